/* The sprax command: finds the subcommand, runs it, and turns its status into an exit status. */
#include "cli.h"

#include <errno.h>
#include <string.h>

static const cli_command *const commands[] = {&cli_solve,     &cli_multiply,  &cli_info, &cli_bench,
                                              &cli_calibrate, &cli_partition, &cli_fit,  &cli_lu,
                                              &cli_convert,   &cli_pagerank,  &cli_list, NULL};

enum { EXIT_DONE, EXIT_FELL_SHORT, EXIT_BAD_INPUT, EXIT_NO_RESOURCE };

static void print_overview(FILE *stream)
{
    fputs("sprax: self-tuning sparse linear algebra\n\n"
          "Usage: sprax COMMAND [ARGUMENTS]\n\nCommands:\n",
          stream);
    for (const cli_command *const *command = commands; *command; command++)
        fprintf(stream, "  %-11s%s\n", (*command)->name, (*command)->summary);
    fputs("\nA matrix is a file, - for standard input, or a generator such as "
          "gallery:poisson27:100.\n"
          "'sprax COMMAND --help' gives a command's flags, and 'sprax --version' what is built "
          "in.\n\n"
          "Examples:\n"
          "  sprax solve A.mtx b.mtx -o x.mtx\n"
          "  sprax solve gallery:poisson27:100 --explain\n"
          "  mpiexec -n 4 sprax solve A.mtx\n"
          "  sprax convert A.rua A.npz\n\n"
          "Exit status: 0 done, 1 did not converge, 2 bad input or usage,\n"
          "3 out of memory or disk, or a device or rank failed.\n",
          stream);
}

static void print_version(void)
{
    const char *parts = sprax_built_with();
    printf("sprax %s\nbuilt with: %s\ninstruction sets:", sprax_version(),
           *parts ? parts : "no optional parts");
    for (int i = 0; sprax_instruction_set(i); i++) printf(" %s", sprax_instruction_set(i));
    putchar('\n');
}

typedef enum { RUN, SHOW_HELP, SHOW_OVERVIEW, SHOW_VERSION, SHOW_USAGE } request;

static sprax_status parse_command(int count, char **words, cli_call *call, request *asked)
{
    for (const cli_command *const *command = commands; *command; command++)
        if (strcmp((*command)->name, words[0]) == 0) call->command = *command;
    if (!call->command)
        return sprax_fail(SPRAX_ERROR_INPUT, "unknown command '%s': see 'sprax --help'", words[0]);
    const size_t prefix = strlen(words[0]) + 1;
    for (const cli_command *const *action = call->command->actions; action && *action; action++) {
        if (count < 2 || strcmp((*action)->name + prefix, words[1]) != 0) continue;
        call->command = *action;
        count--, words++;
        break;
    }
    bool wants_help = false;
    const sprax_status status = cli_parse(count, words, call, &wants_help);
    *asked = wants_help ? SHOW_HELP : RUN;
    return status;
}

static sprax_status parse(int count, char **words, cli_call *call, request *asked)
{
    *asked = SHOW_USAGE;
    if (count < 1) return SPRAX_OK;
    const bool help = strcmp(words[0], "--help") == 0 || strcmp(words[0], "-h") == 0 ||
                      strcmp(words[0], "help") == 0;
    if (help && count > 1)
        return parse_command(2, (char *[]){words[1], "--help", NULL}, call, asked);
    *asked = help ? SHOW_OVERVIEW : strcmp(words[0], "--version") == 0 ? SHOW_VERSION : RUN;
    return *asked == RUN ? parse_command(count, words, call, asked) : SPRAX_OK;
}

/* The flags may choose the MPI and its transport, so the ranks meet only once they are read. Help
 * is given even where they cannot meet. */
static sprax_status start(int count, char **words, cli_call *call, request *asked)
{
    char fault[1024];
    const sprax_status parsed = parse(count, words, call, asked);
    snprintf(fault, sizeof fault, "%s", sprax_last_error());
    const sprax_status joined = cli_join_ranks(call->options);
    if (parsed != SPRAX_OK) return sprax_fail(parsed, "%s", fault);
    return *asked == RUN ? joined : SPRAX_OK;
}

static sprax_status serve(cli_call *call, request asked)
{
    if (asked == SHOW_HELP) cli_print_help(call->command);
    if (asked == SHOW_OVERVIEW) print_overview(stdout);
    if (asked == SHOW_USAGE) print_overview(cli_errors());
    if (asked == SHOW_VERSION) print_version();
    if (asked != RUN) return SPRAX_OK;

    const sprax_context *device = NULL;
    const sprax_status status =
        sprax_context_find(sprax_options_get(call->options, "device"), &device);
    if (status != SPRAX_OK) return status;
    cli_catch_signals();
    return cli_run(call);
}

static int exit_status(sprax_status status)
{
    switch (status) {
    case SPRAX_ERROR_INPUT:
    case SPRAX_ERROR_UNSUPPORTED:
        return EXIT_BAD_INPUT;
    case SPRAX_ERROR_NUMERIC:
        return EXIT_FELL_SHORT;
    default:
        return EXIT_NO_RESOURCE;
    }
}

int main(int count, char **words)
{
    cli_call call = {0};
    request asked = RUN;
    sprax_status status = start(count - 1, words + 1, &call, &asked);
    if (status == SPRAX_OK) status = serve(&call, asked);
    cli_progress_end();
    if (status == SPRAX_OK && (fflush(stdout) != 0 || ferror(stdout)))
        status = sprax_fail(SPRAX_ERROR_SYSTEM, "standard output: %s", strerror(errno));
    status = cli_leave_ranks(status, &call.fell_short);
    sprax_options_destroy(&call.options);
    cli_obey_signal();
    if (status != SPRAX_OK) return exit_status(status);
    if (asked == SHOW_USAGE) return EXIT_BAD_INPUT;
    return call.fell_short ? EXIT_FELL_SHORT : EXIT_DONE;
}

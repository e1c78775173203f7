/* The sprax command: finds the subcommand, runs it, and turns its status into an exit status. */
#include "cli.h"

#include <errno.h>
#include <string.h>

enum { EXIT_DONE, EXIT_FELL_SHORT, EXIT_BAD_INPUT, EXIT_NO_RESOURCE };

typedef enum {
    RUN,
    SHOW_HELP,
    SHOW_OVERVIEW,
    SHOW_VERSION,
    SHOW_MAN,
    SHOW_SCRIPT,
    SHOW_COMPLETIONS,
    SHOW_USAGE
} request;

static sprax_status parse_command(int count, char **words, cli_call *call, request *asked)
{
    int used = 0;
    call->command = cli_find_command(count, words, &used);
    if (!call->command)
        return sprax_fail(SPRAX_ERROR_INPUT, "unknown command '%s': see 'sprax --help'", words[0]);
    bool wants_help = false;
    const sprax_status status = cli_parse(count - used + 1, words + used - 1, call, &wants_help);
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
    *asked = help ? SHOW_OVERVIEW : RUN;
    if (strcmp(words[0], "--version") == 0) *asked = SHOW_VERSION;
    if (strcmp(words[0], "--man") == 0) *asked = SHOW_MAN;
    if (strcmp(words[0], "--completion") == 0) *asked = SHOW_SCRIPT;
    if (strcmp(words[0], "--complete") == 0 && count > 1) *asked = SHOW_COMPLETIONS;
    call->operands = words + 1;
    call->operand_count = count - 1;
    return *asked == RUN ? parse_command(count, words, call, asked) : SPRAX_OK;
}

/* The flags may choose the MPI and its transport, so the ranks meet only once they are read. Help
 * is given even where they cannot meet. A shell or a build may itself be running inside a job, so
 * what it asks for starts no MPI. */
static sprax_status start(int count, char **words, cli_call *call, request *asked)
{
    char fault[1024];
    const sprax_status parsed = parse(count, words, call, asked);
    if (*asked == SHOW_MAN || *asked == SHOW_SCRIPT || *asked == SHOW_COMPLETIONS) return parsed;
    snprintf(fault, sizeof fault, "%s", sprax_last_error());
    const sprax_status joined = cli_join_ranks(call->options);
    if (parsed != SPRAX_OK) return sprax_fail(parsed, "%s", fault);
    return *asked == RUN ? joined : SPRAX_OK;
}

static sprax_status serve(cli_call *call, request asked)
{
    if (asked == SHOW_HELP) cli_print_help(call->command);
    if (asked == SHOW_OVERVIEW) cli_print_overview(stdout);
    if (asked == SHOW_USAGE) cli_print_overview(cli_errors());
    if (asked == SHOW_VERSION) cli_print_version();
    if (asked == SHOW_MAN) cli_print_man_page();
    if (asked == SHOW_COMPLETIONS) cli_print_completions(call->operand_count, call->operands);
    if (asked == SHOW_SCRIPT)
        return cli_print_completion_script(call->operand_count ? call->operands[0] : "");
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

/* The table of subcommands, and what the command says of itself as a whole. */
#include "cli.h"

#include <sprax/modules.h>
#include <string.h>

const cli_command *const cli_commands[] = {&cli_solve,     &cli_multiply,  &cli_info, &cli_bench,
                                           &cli_calibrate, &cli_partition, &cli_fit,  &cli_lu,
                                           &cli_convert,   &cli_pagerank,  &cli_list, NULL};

const char cli_summary[] = "self-tuning sparse linear algebra\n";
const char cli_matrix_note[] =
    "A matrix is a file, - for standard input, or a generator such as gallery:poisson27:100.\n";
const char cli_examples[] = "  sprax solve A.mtx b.mtx -o x.mtx\n"
                            "  sprax solve gallery:poisson27:100 --explain\n"
                            "  mpiexec -n 4 sprax solve A.mtx\n"
                            "  sprax convert A.rua A.npz\n";
const char cli_exit_note[] = "0 done, 1 did not converge, 2 bad input or usage,\n"
                             "3 out of memory or disk, or a device or rank failed.\n";

/* `skipped` is the length of what all the names start with. */
static const cli_command *find_in(const cli_command *const *table, size_t skipped, const char *word)
{
    for (; table && *table; table++)
        if (strcmp((*table)->name + skipped, word) == 0) return *table;
    return NULL;
}

const cli_command *cli_find_command(int count, char **words, int *used)
{
    const cli_command *command = find_in(cli_commands, 0, words[0]);
    const cli_command *action =
        command && count > 1 ? find_in(command->actions, strlen(words[0]) + 1, words[1]) : NULL;
    *used = action ? 2 : 1;
    return action ? action : command;
}

void cli_print_overview(FILE *stream)
{
    fprintf(stream, "sprax: %s\nUsage: sprax COMMAND [ARGUMENTS]\n\nCommands:\n", cli_summary);
    for (const cli_command *const *command = cli_commands; *command; command++)
        fprintf(stream, "  %-11s%s\n", (*command)->name, (*command)->summary);
    fprintf(
        stream,
        "\n%s"
        "'sprax COMMAND --help' gives a command's flags, and 'sprax --version' what is built in.\n"
        "'sprax --man' prints the man page, and 'sprax --completion bash|zsh|fish' a shell's "
        "script.\n"
        "\nExamples:\n%s\nExit status: %s",
        cli_matrix_note, cli_examples, cli_exit_note);
}

static void print_names(const char *title, const char *(*name_at)(int))
{
    printf("%s:%s", title, name_at(0) ? "" : " none");
    for (int i = 0; name_at(i); i++) printf(" %s", name_at(i));
    putchar('\n');
}

void cli_print_version(void)
{
    const char *parts = sprax_built_with();
    printf("sprax %s\nbuilt with: %s\n", sprax_version(), *parts ? parts : "no optional parts");
    print_names("modules", sprax_module_name);
    print_names("instruction sets", sprax_instruction_set);
}

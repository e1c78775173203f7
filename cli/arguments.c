/* Flags, operands and help, the same for every subcommand. */
#include "cli.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

enum { JSON, THREADS, DEVICE, SET, HELP, SHARED_COUNT };

static const cli_flag shared_flags[SHARED_COUNT] = {
    [JSON] = {"json", NULL, "Print one JSON object on standard output.", 0},
    [THREADS] = {"threads", "N", NULL, 0},
    [DEVICE] = {"device", "NAME", NULL, 0},
    [SET] = {"set", "KEY=VALUE", "Set any option; 'sprax list options' names them.", 0},
    [HELP] = {"help", NULL, "Print this help.", 'h'},
};

enum { ALL_FLAGS = CLI_MAX_FLAGS + SHARED_COUNT, FIRST_CODE = 256, HELP_MARGIN = 27, WIDTH = 100 };

/* The command's flags, then the shared ones. Unused places have no name. */
static const cli_flag *flag_at(const cli_command *command, int index)
{
    return index < CLI_MAX_FLAGS ? &command->flags[index] : &shared_flags[index - CLI_MAX_FLAGS];
}

/* What getopt_long returns for a flag. */
static int code_of(const cli_command *command, int index)
{
    const char letter = flag_at(command, index)->letter;
    return letter ? letter : FIRST_CODE + index;
}

const cli_flag *cli_own_flag(const cli_command *command, int index)
{
    return index < CLI_MAX_FLAGS && command->flags[index].name ? &command->flags[index] : NULL;
}

const cli_flag *cli_shared_flag(int index)
{
    return index < SHARED_COUNT ? &shared_flags[index] : NULL;
}

const sprax_option_info *cli_option(const char *name)
{
    for (int i = 0; sprax_option_at(i); i++) {
        const char *option = sprax_option_at(i)->name, *rest = name;
        while (*rest && *option == (*rest == '-' ? '_' : *rest)) option++, rest++;
        if (!*rest && !*option) return sprax_option_at(i);
    }
    return NULL;
}

const char *cli_flag_help(const cli_flag *flag)
{
    if (flag->help) return flag->help;
    const sprax_option_info *option = cli_option(flag->name);
    return option ? option->help : "";
}

static void print_flag(const cli_flag *flag)
{
    int column = flag->letter ? printf("  -%c, --%s", flag->letter, flag->name)
                              : printf("  --%s", flag->name);
    if (flag->argument) column += printf(" %s", flag->argument);
    if (column < HELP_MARGIN) column += printf("%*s", HELP_MARGIN - column, "");
    for (const char *word = cli_flag_help(flag); *word; word += strspn(word, " ")) {
        const int length = (int)strcspn(word, " ");
        if (column + 1 + length > WIDTH) column = printf("\n%*s", HELP_MARGIN, "") - 1;
        column += printf(" %.*s", length, word);
        word += length;
    }
    putchar('\n');
}

void cli_print_help(const cli_command *command)
{
    printf("Usage: sprax %s %s [FLAGS]\n\n%s.\n%s\nFlags:\n", command->name, command->operands,
           command->summary, command->details ? command->details : "");
    for (int i = 0; i < ALL_FLAGS; i++)
        if (flag_at(command, i)->name) print_flag(flag_at(command, i));
    printf("\nExamples:\n%s", command->examples);
}

/* The value is everything after the first '=', so the shell's quotes are the only ones needed. */
static sprax_status set_option(sprax_options *options, const char *setting)
{
    const char *equals = strchr(setting, '=');
    if (!equals) return sprax_fail(SPRAX_ERROR_INPUT, "--set takes KEY=VALUE, not '%s'", setting);
    char *key = strndup(setting, (size_t)(equals - setting));
    if (!key) return sprax_fail(SPRAX_ERROR_MEMORY, "out of memory");
    const sprax_status status = sprax_options_set(options, key, equals + 1);
    free(key);
    return status;
}

static sprax_status take_flag(cli_call *call, int index, const char *value)
{
    const cli_flag *flag = flag_at(call->command, index);
    if (index < CLI_MAX_FLAGS) call->values[index] = value;
    if (flag == &shared_flags[JSON]) call->json = true;
    if (flag == &shared_flags[SET]) return set_option(call->options, value);
    return flag->help ? SPRAX_OK : sprax_options_set(call->options, flag->name, value);
}

typedef struct {
    struct option names[ALL_FLAGS + 1];
    char letters[2 * ALL_FLAGS + 2];
} getopt_tables;

static getopt_tables tables_for(const cli_command *command)
{
    getopt_tables tables = {.letters = ":"};
    for (int i = 0, names = 0, letters = 1; i < ALL_FLAGS; i++) {
        const cli_flag *flag = flag_at(command, i);
        if (!flag->name) continue;
        tables.names[names++] =
            (struct option){flag->name, flag->argument ? required_argument : no_argument, NULL,
                            code_of(command, i)};
        if (flag->letter) tables.letters[letters++] = flag->letter;
        if (flag->letter && flag->argument) tables.letters[letters++] = ':';
    }
    return tables;
}

static sprax_status refuse_flag(const cli_command *command, int code, const char *word)
{
    const char letter[] = {'-', (char)optopt, '\0'};
    if (code == ':') return sprax_fail(SPRAX_ERROR_INPUT, "%s needs a value", word);
    return sprax_fail(SPRAX_ERROR_INPUT, "'%s' is not a flag of %s: see 'sprax %s --help'",
                      optopt > 0 && optopt < FIRST_CODE ? letter : word, command->name,
                      command->name);
}

sprax_status cli_parse(int count, char **words, cli_call *call, bool *wants_help)
{
    const cli_command *command = call->command;
    const getopt_tables tables = tables_for(command);
    sprax_status status = sprax_options_create(NULL, &call->options);
    while (status == SPRAX_OK) {
        const int code = getopt_long(count, words, tables.letters, tables.names, NULL);
        if (code == -1) break;
        if (code == '?' || code == ':') return refuse_flag(command, code, words[optind - 1]);
        if (code == shared_flags[HELP].letter) {
            *wants_help = true;
            return SPRAX_OK;
        }
        int index = 0;
        while (code_of(command, index) != code) index++;
        status = take_flag(call, index, optarg ? optarg : "");
    }
    if (status != SPRAX_OK) return status;

    call->operands = words + optind;
    call->operand_count = count - optind;
    const bool too_few = call->operand_count < command->least_operands;
    if (too_few || call->operand_count > command->most_operands)
        return sprax_fail(SPRAX_ERROR_INPUT, "too %s arguments; the usage is 'sprax %s %s'",
                          too_few ? "few" : "many", command->name, command->operands);
    return SPRAX_OK;
}

const char *cli_value(const cli_call *call, const char *flag)
{
    for (int i = 0; i < CLI_MAX_FLAGS && call->command->flags[i].name; i++)
        if (strcmp(call->command->flags[i].name, flag) == 0) return call->values[i];
    return NULL;
}

sprax_transpose cli_operation(const cli_call *call)
{
    if (cli_value(call, "adjoint")) return SPRAX_ADJOINT;
    return cli_value(call, "transpose") ? SPRAX_TRANSPOSE : SPRAX_NO_TRANSPOSE;
}

sprax_status cli_number(const cli_call *call, const char *flag, double least, double most,
                        double *number)
{
    const char *text = cli_value(call, flag);
    if (!text) return SPRAX_OK;
    char *end = NULL;
    *number = strtod(text, &end);
    if (end != text && !*end && *number >= least && *number <= most) return SPRAX_OK;
    return sprax_fail(SPRAX_ERROR_INPUT, "--%s takes a number from %g to %g, not '%s'", flag, least,
                      most, text);
}

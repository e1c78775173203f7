/* Shell completion. Each shell's script only passes the line to 'sprax --complete WORD...', which
 * answers from the tables of commands and options: a candidate a line, with any description after
 * a tab. Where there is none, the shell offers files. One that ends in = or : wants no space. */
#include "cli.h"

#include <sprax/modules.h>
#include <string.h>

/* clang-format off */
static const struct {
    const char *shell, *script;
} scripts[] = {
    {"bash",
     "_sprax() {\n"
     "    local line=${COMP_LINE:0:COMP_POINT} words found\n"
     "    read -ra words <<< \"$line\" # COMP_WORDS is split at = and : too\n"
     "    [[ $line == *' ' ]] && words+=('')\n"
     "    local typed=${words[${#words[@]} - 1]}\n"
     "    COMPREPLY=()\n"
     "    while IFS=$'\\t' read -r found _; do\n"
     "        COMPREPLY+=(\"${found:${#typed} - ${#2}}\")\n"
     "    done < <(\"${1/#\\~/$HOME}\" --complete \"${words[@]:1}\" 2>/dev/null)\n"
     "    [[ ${COMPREPLY[0]-} != *[=:] ]] || compopt -o nospace\n"
     "}\n"
     "complete -o default -F _sprax sprax\n"},
    {"zsh",
     "#compdef sprax\n"
     "_sprax() {\n"
     "    local -a found whole partial\n"
     "    local line\n"
     "    found=(${(f)\"$(${~words[1]} --complete \"${(@)words[2,CURRENT]}\" 2>/dev/null)\"})\n"
     "    (( $#found )) || { _files; return }\n"
     "    for line in $found; do\n"
     "        if [[ ${line%%$'\\t'*} == *[=:] ]]; then\n"
     "            partial+=(\"${${line//:/\\\\:}/$'\\t'/:}\")\n"
     "        else\n"
     "            whole+=(\"${${line//:/\\\\:}/$'\\t'/:}\")\n"
     "        fi\n"
     "    done\n"
     "    _describe sprax whole -- partial -S ''\n"
     "}\n"
     "if [[ $funcstack[1] == _sprax ]]; then _sprax \"$@\"; else compdef _sprax sprax; fi\n"},
    {"fish",
     "function __sprax_complete\n"
     "    set -l words (commandline -opc)\n"
     "    set -l typed (commandline -ct)\n"
     "    set -l found ($words[1] --complete $words[2..] \"$typed\" 2>/dev/null)\n"
     "    set -q found[1]; and printf '%s\\n' $found\n"
     "end\n"
     "complete -c sprax -f -n '__sprax_complete >/dev/null' -a '(__sprax_complete)'\n"},
};
/* clang-format on */

sprax_status cli_print_completion_script(const char *shell)
{
    for (size_t i = 0; i < sizeof scripts / sizeof *scripts; i++) {
        if (strcmp(scripts[i].shell, shell) != 0) continue;
        fputs(scripts[i].script, stdout);
        return SPRAX_OK;
    }
    return sprax_fail(SPRAX_ERROR_INPUT, "--completion takes bash, zsh or fish, not '%s'", shell);
}

enum { LONGEST_NAME = 128 };

/* The word that is being typed. What lies before `rest` is settled, as in "--set=method=". */
typedef struct {
    const char *word, *rest;
} typing;

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static void offer(typing t, const char *before, const char *name, const char *after,
                  const char *help)
{
    char candidate[LONGEST_NAME];
    snprintf(candidate, sizeof candidate, "%s%s%s", before, name, after);
    if (starts_with(candidate, t.rest))
        printf("%.*s%s%s%s\n", (int)(t.rest - t.word), t.word, candidate, *help ? "\t" : "", help);
}

/* From "a|b" or "[a|b] ...". Text with no bar is a placeholder. */
static void offer_choices(typing t, const char *choices)
{
    if (!strchr(choices, '|')) return;
    choices += *choices == '[';
    do {
        char name[LONGEST_NAME];
        const int length = (int)strcspn(choices, "|] ");
        snprintf(name, sizeof name, "%.*s", length, choices);
        offer(t, "", name, "", "");
        choices += length;
    } while (*choices++ == '|');
}

static void offer_devices(typing t)
{
    offer(t, "", "host", "", "");
    for (int i = 0; sprax_module_name(i); i++)
        if (strcmp(sprax_module_name(i), "opencl") == 0 ||
            strcmp(sprax_module_name(i), "cuda") == 0)
            offer(t, "", sprax_module_name(i), "", "");
}

static void offer_values(typing t, const sprax_option_info *option)
{
    static const struct {
        const char *option;
        sprax_catalogue names;
    } named[] = {{"format", SPRAX_FORMATS},
                 {"method", SPRAX_METHODS},
                 {"preconditioner", SPRAX_PRECONDITIONERS},
                 {"amg_coarsest", SPRAX_PRECONDITIONERS}};
    if (!option) return;
    offer_choices(t, option->kind);
    if (strcmp(option->name, "device") == 0) offer_devices(t);
    for (size_t n = 0; n < sizeof named / sizeof *named; n++)
        if (strcmp(option->name, named[n].option) == 0)
            for (int i = 0; sprax_catalogue_name(named[n].names, i); i++)
                offer(t, "", sprax_catalogue_name(named[n].names, i), "", "");
}

/* Where what is left has an '=', copies the name before it and settles both. */
static bool take_name(typing *t, char name[static LONGEST_NAME])
{
    const char *equals = strchr(t->rest, '=');
    if (!equals) return false;
    snprintf(name, LONGEST_NAME, "%.*s", (int)(equals - t->rest), t->rest);
    t->rest = equals + 1;
    return true;
}

static void offer_settings(typing t)
{
    char key[LONGEST_NAME];
    while (starts_with(t.rest, "inner.")) t.rest += strlen("inner.");
    if (take_name(&t, key))
        offer_values(t, cli_option(key));
    else
        for (int i = 0; sprax_option_at(i); i++)
            offer(t, "", sprax_option_at(i)->name, "=", sprax_option_at(i)->help);
}

/* A flag with its own help may stand for an option too: --sinks for pagerank_sinks. */
static void offer_argument(typing t, const cli_command *command, const cli_flag *flag)
{
    char own[LONGEST_NAME];
    snprintf(own, sizeof own, "%.*s_%s", (int)strcspn(command->name, " "), command->name,
             flag->name);
    const sprax_option_info *option = cli_option(flag->help ? own : flag->name);
    if (strcmp(flag->name, "set") == 0)
        offer_settings(t);
    else if (option)
        offer_values(t, option);
    else
        offer_choices(t, flag->argument);
}

/* The command's own flags, then the shared ones. */
static const cli_flag *flag_at(const cli_command *command, int index)
{
    int own = 0;
    while (cli_own_flag(command, own)) own++;
    return index < own ? cli_own_flag(command, index) : cli_shared_flag(index - own);
}

static const cli_flag *flag_with_argument(const cli_command *command, const char *word)
{
    for (int i = 0; flag_at(command, i); i++) {
        const cli_flag *flag = flag_at(command, i);
        const char letter[] = {'-', flag->letter, '\0'};
        const bool is_named = starts_with(word, "--") && strcmp(word + 2, flag->name) == 0;
        if (flag->argument && (is_named || (flag->letter && strcmp(word, letter) == 0)))
            return flag;
    }
    return NULL;
}

static void offer_commands(typing t, const cli_command *const *table)
{
    for (; *table; table++) {
        const char *name = (*table)->name, *space = strchr(name, ' ');
        offer(t, "", space ? space + 1 : name, "", (*table)->summary);
    }
}

static void offer_within(typing t, const cli_command *command, const char *previous)
{
    char name[LONGEST_NAME];
    const cli_flag *flag = flag_with_argument(command, previous);
    if (!flag && starts_with(t.rest, "--") && take_name(&t, name)) {
        flag = flag_with_argument(command, name);
        if (!flag) return;
    }
    if (flag) {
        offer_argument(t, command, flag);
    } else if (*t.rest == '-') {
        for (int i = 0; flag_at(command, i); i++)
            offer(t, "--", flag_at(command, i)->name, "", cli_flag_help(flag_at(command, i)));
    } else if (command->actions) {
        offer_commands(t, command->actions);
    } else if (starts_with(t.rest, "gallery:")) {
        for (int i = 0; sprax_gallery_at(i); i++)
            offer(t, "gallery:", sprax_gallery_at(i)->name, ":", sprax_gallery_at(i)->help);
    } else {
        offer_choices(t, command->operands);
    }
}

void cli_print_completions(int count, char **words)
{
    const typing t = {words[count - 1], words[count - 1]};
    int used = 0;
    const cli_command *command = count > 1 ? cli_find_command(count - 1, words, &used) : NULL;
    if (command)
        offer_within(t, command, words[count - 2]);
    else if (count == 1 && *t.word == '-')
        offer_choices(t, "--help|--version|--man|--completion");
    else if (count == 1 || (count == 2 && strcmp(words[0], "help") == 0))
        offer_commands(t, cli_commands);
    else if (count == 2 && strcmp(words[0], "--completion") == 0)
        for (size_t i = 0; i < sizeof scripts / sizeof *scripts; i++)
            offer(t, "", scripts[i].shell, "", "");
}

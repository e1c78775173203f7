/* sprax --man: the man page, from the tables that give --help and 'sprax list'. */
#include "cli.h"

/* Text that roff must take as it is. A line that starts with . or ' would be a request. */
static void put(const char *text)
{
    for (const char *c = text; *c; c++) {
        if (*c == '.' && (c == text || c[-1] == '\n')) fputs("\\&", stdout);
        if (*c == '\\')
            fputs("\\e", stdout);
        else if (*c == '-')
            fputs("\\-", stdout);
        else if (*c == '\'')
            fputs("\\(aq", stdout);
        else if (*c == '^')
            fputs("\\(ha", stdout);
        else if (*c == '~')
            fputs("\\(ti", stdout);
        else
            putchar(*c);
    }
}

/* `markup` is roff, in which each % takes the next of `texts`. */
static void put_all(const char *markup, const char *const *texts)
{
    for (; *markup; markup++) {
        if (*markup == '%')
            put(*texts++);
        else
            putchar(*markup);
    }
}

#define PUT(markup, ...) put_all(markup, (const char *const[]){__VA_ARGS__})

static void put_flag(const cli_flag *flag)
{
    puts(".TP");
    if (flag->letter) printf("\\fB\\-%c\\fR, ", flag->letter);
    PUT("\\fB\\-\\-%\\fR", flag->name);
    if (flag->argument) PUT(" \\fI%\\fR", flag->argument);
    PUT("\n%\n", cli_flag_help(flag));
}

static void put_examples(const char *lines)
{
    PUT(".PP\n.EX\n%.EE\n", lines);
}

static void put_commands(const cli_command *const *table)
{
    for (; table && *table; table++) {
        const cli_command *command = *table;
        PUT(".SS \"sprax % %\"\n%.\n%", command->name, command->operands, command->summary,
            command->details ? command->details : "");
        for (int i = 0; cli_own_flag(command, i); i++) put_flag(cli_own_flag(command, i));
        put_examples(command->examples);
        put_commands(command->actions);
    }
}

static void put_options(void)
{
    puts(".SH OPTIONS\nSet these with \\fB\\-\\-set\\fR or \\fBSPRAX_OPTIONS\\fR.");
    for (int i = 0; sprax_option_at(i); i++) {
        const sprax_option_info *option = sprax_option_at(i);
        PUT(".TP\n\\fB%\\fR=\\fI%\\fR\n%\n", option->name, option->kind, option->help);
        if (*option->default_value) PUT("Default: \\fB%\\fR.\n", option->default_value);
    }
}

static void put_generators(void)
{
    puts(".SH GENERATORS");
    for (int i = 0; sprax_gallery_at(i); i++) {
        const sprax_gallery_info *generator = sprax_gallery_at(i);
        PUT(".TP\n\\fBgallery:%:\\fI%\\fR\n%\n", generator->name, generator->arguments,
            generator->help);
    }
}

void cli_print_man_page(void)
{
    PUT(".TH SPRAX 1 \"\" \"sprax %\" \"User Commands\"\n.ad l\n.SH NAME\nsprax \\- %",
        sprax_version(), cli_summary);
    puts(".SH SYNOPSIS\n"
         "\\fBsprax\\fR \\fICOMMAND\\fR [\\fIARGUMENTS\\fR] [\\fIFLAGS\\fR]\n.br\n"
         "\\fBsprax \\-\\-help\\fR | \\fB\\-\\-version\\fR | \\fB\\-\\-man\\fR | "
         "\\fB\\-\\-completion\\fR \\fIbash\\fR|\\fIzsh\\fR|\\fIfish\\fR");
    PUT(".SH DESCRIPTION\n%", cli_matrix_note);
    put_examples(cli_examples);
    puts(".PP\nEvery command takes these flags:");
    for (int i = 0; cli_shared_flag(i); i++) put_flag(cli_shared_flag(i));
    puts(".SH COMMANDS");
    put_commands(cli_commands);
    put_options();
    put_generators();
    PUT(".SH \"EXIT STATUS\"\n%", cli_exit_note);
    puts(".SH ENVIRONMENT\n"
         ".TP\n.B SPRAX_OPTIONS\nOptions as \\fIKEY\\fR=\\fIVALUE\\fR, separated by spaces. "
         "Flags win over them.\n"
         ".TP\n.B SPRAX_MODULES\nThe folder of the modules for MPI, ScaLAPACK and devices. "
         "By default they lie beside libsprax.");
}

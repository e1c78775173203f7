/* sprax list */
#include "cli.h"

#include <string.h>

static void print_option(const sprax_option_info *option)
{
    printf("  %s (%s; default %s)\n      %s\n", option->name, option->kind,
           *option->default_value ? option->default_value : "none", option->help);
}

static void print_option_json(const sprax_option_info *option)
{
    cli_json_open(NULL, '{');
    cli_json_string("name", option->name);
    cli_json_string("kind", option->kind);
    cli_json_string("default", option->default_value);
    cli_json_string("help", option->help);
    cli_json_close('}');
}

static void list_options(bool json, sprax_catalogue unused)
{
    (void)unused;
    for (int i = 0; sprax_option_at(i); i++)
        (json ? print_option_json : print_option)(sprax_option_at(i));
}

static void list_catalogue(bool json, sprax_catalogue which)
{
    for (int i = 0; sprax_catalogue_name(which, i); i++) {
        if (json)
            cli_json_string(NULL, sprax_catalogue_name(which, i));
        else
            printf("  %s\n", sprax_catalogue_name(which, i));
    }
}

static void list_generators(bool json, sprax_catalogue unused)
{
    (void)unused;
    for (int i = 0; sprax_gallery_at(i); i++) {
        const sprax_gallery_info *generator = sprax_gallery_at(i);
        if (!json) {
            printf("  gallery:%s:%s\n      %s\n", generator->name, generator->arguments,
                   generator->help);
            continue;
        }
        cli_json_open(NULL, '{');
        cli_json_string("name", generator->name);
        cli_json_string("arguments", generator->arguments);
        cli_json_string("help", generator->help);
        cli_json_close('}');
    }
}

static const struct {
    const char *name;
    void (*list)(bool json, sprax_catalogue which);
    sprax_catalogue which;
} topics[] = {
    {.name = "options", .list = list_options},
    {"methods", list_catalogue, SPRAX_METHODS},
    {"preconditioners", list_catalogue, SPRAX_PRECONDITIONERS},
    {"formats", list_catalogue, SPRAX_FORMATS},
    {.name = "generators", .list = list_generators},
};

static sprax_status run(cli_call *call)
{
    int first = 0, end = (int)(sizeof topics / sizeof *topics);
    if (call->operand_count > 0) {
        while (first < end && strcmp(topics[first].name, call->operands[0]) != 0) first++;
        if (first == end)
            return sprax_fail(SPRAX_ERROR_INPUT, "there is no list of '%s': try %s",
                              call->operands[0], call->command->operands);
        end = first + 1;
    }
    if (call->json) cli_json_open(NULL, '{');
    for (int i = first; i < end; i++) {
        if (call->json)
            cli_json_open(topics[i].name, '[');
        else
            printf("%s%s:\n", i > first ? "\n" : "", topics[i].name);
        topics[i].list(call->json, topics[i].which);
        if (call->json) cli_json_close(']');
    }
    if (call->json) cli_json_close('}');
    return SPRAX_OK;
}

const cli_command cli_list = {
    .name = "list",
    .operands = "[options|methods|preconditioners|formats|generators]",
    .summary = "Name the options, methods, preconditioners, storage formats and generators",
    .examples = "  sprax list options\n"
                "  sprax list preconditioners --json\n",
    .most_operands = 1,
    .run = run,
};

#include "arguments.h"

#include <ctype.h>

static const char preprocessor_values[] =
    "-I -D -U -A -include -imacros -isystem -iquote -idirafter -iprefix -iwithprefix "
    "-iwithprefixbefore -Xpreprocessor";
static const char other_values[] =
    "-o -x -MF -MT -MQ -L -l -T -u -z -e -B -Xlinker -Xassembler "
    "-Xclang -mllvm -isysroot --sysroot --param -target -dumpbase -dumpdir";

/* Words from a file, with GCC's quoting. One that cannot be read stays a word, as it does there. */
static void add_word(const char *word, int depth, list *words)
{
    enum { DEEPEST = 16 };
    const char *at = word[0] == '@' && depth < DEEPEST ? read_file(word + 1) : NULL;
    if (!at) push(words, word);
    while (at && *(at += strspn(at, " \t\r\n"))) {
        text inner = {0};
        add(&inner, "%s", "");
        for (char quote = 0; *at && (quote || !isspace((unsigned char)*at)); at++) {
            if (quote ? *at == quote : *at == '"' || *at == '\'')
                quote = quote ? 0 : *at;
            else
                add_chars(&inner, *at == '\\' && at[1] ? ++at : at, 1);
        }
        add_word(inner.chars, depth + 1, words);
    }
}

static bool starts_with_any(const char *word, const char *const *prefixes)
{
    while (*prefixes && !starts(word, *prefixes)) prefixes++;
    return *prefixes != NULL;
}

#define STARTS(word, ...) starts_with_any(word, (const char *const[]){__VA_ARGS__, NULL})

static unsigned role_of_option(const char *word)
{
    if (STARTS(word, "-o") || among(word, "-c -S")) return OUTPUT;
    if (STARTS(word, "-M", "-Wp,-M")) return CHECKING;
    if (STARTS(word, "-l", "-L", "-Wl,", "-Xlinker", "-fuse-ld") ||
        among(word, "-T -u -z -e -s -r -shared -static -rdynamic -pie -no-pie"))
        return LINKING;
    if (among(word, preprocessor_values) ||
        STARTS(word, "-I", "-D", "-U", "-i", "-Wp,", "-nostdinc"))
        return starts(word, "-isysroot") ? PREPROCESSING | COMPILING : PREPROCESSING;
    if (STARTS(word, "-pedantic", "-W") && !starts(word, "-Wa,")) return CHECKING;
    if (among(word, "-P -C -CC -H -v") || starts(word, "-x")) return 0;
    if (starts(word, "-finput-charset")) return PREPROCESSING;
    return PREPROCESSING | COMPILING;
}

static bool read_own_option(const char *word, command *c)
{
    if (among(word, "--no-optimise --no-optimize"))
        c->settings.rewrite = false;
    else if (among(word, "--no-remarks --all-remarks"))
        c->settings.remarks = equal(word, "--no-remarks") ? NO_REMARKS : ALL_REMARKS;
    else if (equal(word, "--emit-c"))
        c->settings.readable = true;
    else if (among(word, "--show -show --showme"))
        c->show = true;
    else if (equal(word, "--help"))
        c->help = true;
    else
        return false;
    return true;
}

static void take_note(const argument *a, command *c)
{
    const char *word = a->word;
    const goal wanted = equal(word, "-c")                             ? TO_OBJECT
                        : equal(word, "-S")                           ? TO_ASSEMBLY
                        : among(word, "-E -M -MM -fsyntax-only -###") ? NO_CODE
                                                                      : TO_PROGRAM;
    if (wanted > c->goal) c->goal = wanted;
    if (starts(word, "-o")) c->output = a->value ? a->value : word + 2;
    c->writes_dependencies |= among(word, "-MD -MMD");
    c->names_dependency_file |= starts(word, "-MF");
    c->names_target |= STARTS(word, "-MT", "-MQ");
    if (among(word, "-fstrict-aliasing -fno-strict-aliasing"))
        c->settings.strict_aliasing = equal(word, "-fstrict-aliasing");
    if (starts(word, "-std=") ||
        among(word, "-m32 -m64 -fshort-enums -fms-extensions -funsigned-char -fsigned-char"))
        push(&c->settings.dialect, word);
}

static unsigned role_of_input(const char *word, const char *language)
{
    const char *suffix = strrchr(word, '.');
    const bool is_c =
        equal(language, "none") ? suffix && equal(suffix, ".c") : equal(language, "c");
    return is_c && !equal(word, "-") ? C_SOURCE : OTHER_INPUT;
}

command read_command(int count, char **given)
{
    command c = {.settings = {CANDIDATE_REMARKS, .rewrite = true, .strict_aliasing = true}};
    const char *language = "none";
    list words = {0};
    for (int k = 1; k < count; k++) add_word(given[k], 0, &words);
    for (int k = 0; k < words.count; k++) {
        const char *word = words.at[k];
        if (read_own_option(word, &c)) continue;
        argument *a = NEW(argument);
        const bool is_input = word[0] != '-' || !word[1];
        *a = (argument){word, NULL, is_input ? role_of_input(word, language) : role_of_option(word),
                        language};
        if (among(word, preprocessor_values) || among(word, other_values)) {
            if (++k == words.count) die(2, "%s needs a value", word);
            a->value = words.at[k];
        }
        if (starts(word, "-x")) language = a->value ? a->value : word + 2;
        if (!is_input) take_note(a, &c);
        c.inputs += is_input;
        push(&c.all, a);
    }
    if (c.settings.readable) c.goal = TO_C;
    return c;
}

void add_arguments(const command *c, unsigned roles, list *words)
{
    FOR_EACH (argument, a, c->all) {
        if (a->role & roles) push(words, a->word);
        if (a->role & roles && a->value) push(words, a->value);
    }
}

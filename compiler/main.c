/* sprax-cc: a C compiler's command line, with the optimiser in between.
 *
 * The real compiler checks the user's own text, so errors, warnings and dependency files are its
 * own. It then preprocesses that text, and compiles what the optimiser makes of the result. A file
 * with no parallel loop is compiled as it is. */
#include "apart.h"
#include "arguments.h"
#include "toolchain.h"

#include <stdio.h>

static const char help[] =
    "usage: sprax-cc [options] [compiler flags] FILE...\n\n"
    "Compiles C, and links sprax and MPI. Parallel loops over global arrays become inspectors and\n"
    "executors.\n\n"
    "  --no-optimise   compile the loops as they are written\n"
    "  --emit-c        write the rewritten C, to -o or standard output\n"
    "  --no-remarks    do not say what became of each loop\n"
    "  --all-remarks   say it of loops that need no messages too\n"
    "  --show          print the real compiler's command, and run nothing\n\n"
    "SPRAX_CC names the real compiler.\n\n"
    "examples:\n"
    "  sprax-cc -O2 examples/global/nas_cg.c -o nas_cg && mpiexec -n 2 ./nas_cg A\n"
    "  make CC=sprax-cc\n";

static void add_words(list *words, const char *const *more)
{
    while (*more) push(words, *more++);
}

#define ADD(words, ...) add_words(words, (const char *const[]){__VA_ARGS__, NULL})

static const char *with_suffix(const char *path, const char *suffix)
{
    const char *slash = strrchr(path, '/'), *dot = strrchr(slash ? slash : path, '.');
    return format_text("%.*s%s", (int)(dot ? (size_t)(dot - path) : strlen(path)), path, suffix);
}

static const char *output_for(const command *c, const char *file)
{
    const char *slash = strrchr(file, '/');
    if (c->output) return c->output;
    return with_suffix(slash ? slash + 1 : file, c->goal == TO_ASSEMBLY ? ".s" : ".o");
}

static int check(const command *c, const char *file)
{
    list words = compiler_words();
    add_arguments(c, PREPROCESSING | CHECKING, &words);
    add_include_flags(&words);
    if (c->writes_dependencies && !c->names_dependency_file)
        ADD(&words, "-MF", with_suffix(output_for(c, file), ".d"));
    if (c->writes_dependencies && !c->names_target) ADD(&words, "-MQ", output_for(c, file));
    ADD(&words, "-fsyntax-only", "-xc", file);
    return run(words);
}

static int preprocess(const command *c, const char *file, const char **result)
{
    const char *path = temporary_file("preprocessed.i");
    list words = compiler_words();
    add_arguments(c, PREPROCESSING, &words);
    add_include_flags(&words);
    if (c->goal == TO_C) ADD(&words, "-dD", "-dI");
    ADD(&words, "-DSPRAX_CC_PREPROCESSING", "-w", "-E", "-xc", file, "-o", path);
    const int status = run(words);
    if (status == 0 && !(*result = read_file(path))) die(3, "cannot read %s", path);
    return status;
}

/* Both ways are silent, since the check has said it all. */
static int compile(const command *c, const char *file, const text *rewritten, const char *output)
{
    list words = compiler_words();
    add_arguments(c, rewritten ? COMPILING : PREPROCESSING, &words);
    if (rewritten) {
        const char *copy = temporary_file("rewritten.c");
        write_file(copy, *rewritten);
        ADD(&words, format_text("-fdebug-prefix-map=%s=%s", copy,
                                strchr(file, '=') ? "rewritten.c" : file));
        file = copy;
        ADD(&words, "-undef", "-nostdinc", "-imacros", notation_header());
    } else {
        add_include_flags(&words);
    }
    ADD(&words, "-w", "-xc", file, c->goal == TO_ASSEMBLY ? "-S" : "-c", "-o", output);
    return run(words);
}

/* A source that uses the notation is compiled here, and its argument becomes the object, or none.
 */
static int translate(const command *c, argument *input, int number)
{
    const char *file = input->word, *preprocessed = NULL;
    text code = {0};
    int status = preprocess(c, file, &preprocessed);
    const bool has_loops = status == 0 && (strstr(preprocessed, "SPRAX_FORALL(") ||
                                           strstr(preprocessed, "SPRAX_EACH_RANK("));
    if (status != 0 || (!has_loops && c->goal != TO_C)) return status;
    if ((status = check(c, file)) != 0) return status;
    const bool rewritten = optimise_apart(file, preprocessed, c->settings, &code);
    if (c->goal == TO_C) {
        write_file(c->output && !equal(c->output, "-") ? c->output : NULL, code);
        return 0;
    }
    const char *output =
        c->goal == TO_PROGRAM ? temporary_file(format_text("%d.o", number)) : output_for(c, file);
    input->word = c->goal == TO_PROGRAM ? output : NULL;
    input->replaced = true;
    if (rewritten && compile(c, file, &code, output) == 0) return 0;
    if (rewritten)
        fprintf(stderr, "%s: remark: no loop is optimised: the rewritten C does not compile\n",
                file);
    return compile(c, file, NULL, output);
}

/* The user's command, with what is left of its inputs. */
static int finish(const command *c)
{
    list words = compiler_words();
    int inputs = 0;
    FOR_EACH (argument, a, c->all) {
        const bool typed = a->replaced && a->word && !equal(a->language, "none");
        if (typed) ADD(&words, "-xnone");
        ADD(&words, a->word, a->value);
        if (typed) ADD(&words, format_text("-x%s", a->language));
        inputs += a->word && a->role & (C_SOURCE | OTHER_INPUT);
    }
    if (inputs == 0 && c->inputs > 0) return 0;
    if (inputs > 0 || c->show) add_include_flags(&words);
    if ((inputs > 0 || c->show) && c->goal == TO_PROGRAM) {
        ADD(&words, "-xnone");
        add_link_flags(&words);
    }
    if (!c->show) return run(words);
    FOR_EACH (const char, word, words) printf("%s%c", word, word_k + 1 < words.count ? ' ' : '\n');
    return 0;
}

int main(int count, char **words)
{
    const command c = read_command(count, words);
    if (c.help) return fputs(help, stdout) < 0;
    if (c.goal == TO_C && c.inputs != 1) die(2, "--emit-c takes one C file");
    /* The real compiler refuses -o with -c and several files. */
    const bool ambiguous = c.goal != TO_PROGRAM && c.output && c.inputs > 1;
    const bool translates =
        c.goal == TO_C || (c.settings.rewrite && c.goal != NO_CODE && !c.show && !ambiguous);
    FOR_EACH (argument, a, c.all) {
        if (c.goal == TO_C && a->role == OTHER_INPUT)
            die(2, "--emit-c takes one C file, not %s", a->word);
        const int status = translates && a->role == C_SOURCE ? translate(&c, a, a_k) : 0;
        if (status != 0) return status;
    }
    return c.goal == TO_C ? 0 : finish(&c);
}

#include "apart.h"

#include "toolchain.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* Exit statuses, beside those of `die`. */
enum { REWRITTEN = 0, UNCHANGED = 10, GAVE_UP };

static _Noreturn void work(const char *preprocessed, const settings *s, const char *path)
{
    text code = {0};
    signal(SIGINT, SIG_DFL);
    signal(SIGTERM, SIG_DFL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    limit_work(GAVE_UP);
    const bool rewritten = optimise(preprocessed, s, &code);
    write_file(path, code);
    _exit(rewritten ? REWRITTEN : UNCHANGED);
}

bool optimise_apart(const char *file, const char *preprocessed, settings s, text *result)
{
    const char *path = temporary_file("optimised.c");
    const pid_t process = fork();
    if (process < 0) die(3, "cannot start the optimiser: %s", strerror(errno));
    if (process == 0) work(preprocessed, &s, path);
    const int end = wait_for(process), status = WIFEXITED(end) ? WEXITSTATUS(end) : GAVE_UP;
    if (status == GAVE_UP) {
        if (s.remarks)
            fprintf(stderr, "%s: remark: no loop is optimised: %s\n", file,
                    WIFEXITED(end) ? "the file is too large or too deep to analyse"
                                   : "the optimiser crashed, perhaps on deep nesting");
        s.rewrite = false;
        return optimise(preprocessed, &s, result);
    }
    const char *code = status == REWRITTEN || status == UNCHANGED ? read_file(path) : NULL;
    if (!code) die(3, "the optimiser failed on %s", file);
    add(result, "%s", code);
    return status == REWRITTEN;
}

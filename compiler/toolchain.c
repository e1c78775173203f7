#include "toolchain.h"

#include "configuration.h"

#include <errno.h>
#include <ftw.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static void add_split(const char *joined, const char *separators, list *words)
{
    char *rest = NULL;
    for (char *word = strtok_r(format_text("%s", joined), separators, &rest); word;
         word = strtok_r(NULL, separators, &rest))
        push(words, word);
}

list compiler_words(void)
{
    const char *chosen = getenv("SPRAX_CC");
    list words = {0};
    if (chosen) add_split(chosen, " ", &words);
    if (words.count == 0) push(&words, DEFAULT_COMPILER);
    const char *name = strrchr(words.at[0], '/');
    if (equal(name ? name + 1 : words.at[0], "sprax-cc"))
        die(2, "SPRAX_CC must name the real compiler");
    return words;
}

/* An installed tree may have moved, so its folders are found from this program's. */
static const char *folder(const char *when_built, const char *when_installed)
{
    char own[PATH_MAX], built[PATH_MAX], found[PATH_MAX];
    if (!realpath("/proc/self/exe", own)) die(3, "cannot find itself: %s", strerror(errno));
    *strrchr(own, '/') = '\0';
    if (realpath(BUILT_BIN, built) && equal(own, built)) return when_built;
    const char *wanted = format_text("%s/%s", own, when_installed);
    if (!realpath(wanted, found))
        die(3, "sprax is not installed in %s: %s", wanted, strerror(errno));
    return format_text("%s", found);
}

void add_include_flags(list *words)
{
    push(words, format_text("-I%s", folder(BUILT_INCLUDE, INSTALLED_INCLUDE)));
    add_split(MPI_COMPILE_FLAGS, ";", words);
}

void add_link_flags(list *words)
{
    const char *lib = folder(BUILT_LIB, INSTALLED_LIB);
    push(words, format_text("-L%s", lib));
    add_split(format_text("-Xlinker\n-rpath\n-Xlinker\n%s\n-lsprax", lib), "\n", words);
    add_split(MPI_LINK_FLAGS ";-lm", ";", words);
}

const char *notation_header(void)
{
    return format_text("%s/sprax/notation.h", folder(BUILT_INCLUDE, INSTALLED_INCLUDE));
}

static const char *scratch;
static volatile sig_atomic_t interruption;

static int remove_entry(const char *path, const struct stat *about, int kind, struct FTW *walk)
{
    (void)about, (void)kind, (void)walk;
    return remove(path);
}

static void remove_scratch(void)
{
    nftw(scratch, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

static void note_interruption(int number)
{
    interruption = number;
}

const char *temporary_file(const char *name)
{
    if (!scratch) {
        const char *base = getenv("TMPDIR");
        scratch = mkdtemp(format_text("%s/sprax-cc-XXXXXX", base && *base ? base : "/tmp"));
        if (!scratch) die(3, "cannot make a temporary folder: %s", strerror(errno));
        atexit(remove_scratch);
        const struct sigaction note = {.sa_handler = note_interruption};
        sigaction(SIGINT, &note, NULL);
        sigaction(SIGTERM, &note, NULL);
    }
    return format_text("%s/%s", scratch, name);
}

int wait_for(pid_t process)
{
    int status = 0;
    do
        if (interruption) kill(process, interruption);
    while (waitpid(process, &status, 0) < 0 && errno == EINTR);
    if (interruption) exit(128 + interruption);
    return status;
}

int run(list words)
{
    list terminated = {0};
    push_all(&terminated, words);
    push(&terminated, NULL);
    char **arguments = (char **)terminated.at;
    pid_t process = 0;
    const int error = posix_spawnp(&process, arguments[0], NULL, NULL, arguments, environ);
    if (error) die(3, "cannot run %s: %s", arguments[0], strerror(error));
    const int status = wait_for(process);
    if (WIFSIGNALED(status)) die(3, "%s ended with signal %d", arguments[0], WTERMSIG(status));
    return WEXITSTATUS(status);
}

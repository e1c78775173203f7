#include "io/stream/output.h"

#include "base/memory.h"
#include "base/scope.h"
#include "base/status.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_LINKS = 40, MAX_ATTEMPTS = 1000, MOST_PUSH = 1 << 23 };

typedef struct {
    const char *name;
    char target[PATH_MAX];    /* with links followed */
    char temporary[PATH_MAX]; /* empty where the target is written directly */
    int inherited;            /* the open descriptor that the path names, or -1 */
    bool exists, is_nameless;
    struct stat before;
    int descriptor;
} output;

sprax_status spx_buffer_push(void *target, const void *bytes, size_t count)
{
    spx_buffer *b = target;
    const int64_t needed = b->count + (int64_t)count;
    if (needed > b->room) {
        char *moved = spx_resize(b->bytes, 2 * needed, 1);
        if (!moved) return SPRAX_ERROR_MEMORY;
        *b = (spx_buffer){moved, b->count, 2 * needed};
    }
    memcpy(b->bytes + b->count, bytes, count);
    b->count = needed;
    return SPRAX_OK;
}

/* A path that is wrong is the caller's fault; a disk that is full is not. */
static sprax_status fail(const output *out, int error, bool opening)
{
    const bool exhausted = error == ENOSPC || error == EDQUOT || error == EIO || error == ENOMEM;
    return sprax_fail(opening && !exhausted ? SPRAX_ERROR_INPUT : SPRAX_ERROR_SYSTEM,
                      "%s: cannot be written: %s", out->name, strerror(error));
}

static int descriptor_named(const char *path)
{
    static const char *const folders[] = {"/dev/fd/", "/proc/self/fd/"};
    for (size_t i = 0; i < sizeof folders / sizeof *folders; i++) {
        if (strncmp(path, folders[i], strlen(folders[i])) != 0) continue;
        char *end = NULL;
        const char *digits = path + strlen(folders[i]);
        const long number = strtol(digits, &end, 10);
        if (end > digits && !*end && number >= 0 && number <= INT_MAX) return (int)number;
    }
    return strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0 ? STDOUT_FILENO : -1;
}

static int folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash + 1 - path) : 0;
}

/* Not realpath: a link may lead to a file that does not exist yet. Returns an errno. */
static int follow_links(const char *path, output *out)
{
    if (spx_format(out->target, PATH_MAX, "%s", path) >= PATH_MAX) return ENAMETOOLONG;
    for (int links = 0; links < MAX_LINKS; links++) {
        char link[PATH_MAX];
        out->inherited = descriptor_named(out->target);
        const ssize_t length = out->inherited < 0 ? readlink(out->target, link, sizeof link) : 0;
        if (length <= 0) return 0;
        const int kept = link[0] == '/' ? 0 : folder_length(out->target);
        if (kept + length >= PATH_MAX) return ENAMETOOLONG;
        memcpy(out->target + kept, link, (size_t)length);
        out->target[kept + length] = '\0';
    }
    return ELOOP;
}

static sprax_status locate(const char *path, output *out)
{
    out->name = strcmp(path, "-") == 0 ? "standard output" : path;
    out->temporary[0] = '\0';
    out->descriptor = -1;
    const int error = *path ? follow_links(path, out) : ENOENT;
    if (error) return fail(out, error, true);

    const bool inherited = out->inherited >= 0;
    out->exists = (inherited ? fstat(out->inherited, &out->before) : stat(path, &out->before)) == 0;
    if (!out->exists) return errno == ENOENT ? SPRAX_OK : fail(out, errno, true);
    if (S_ISDIR(out->before.st_mode)) return fail(out, EISDIR, true);
    return inherited || access(path, W_OK) == 0 ? SPRAX_OK : fail(out, errno, true);
}

static bool is_replaced(const output *out)
{
    return out->inherited < 0 && (!out->exists || S_ISREG(out->before.st_mode));
}

static mode_t mode_of(const output *out)
{
    return out->exists ? out->before.st_mode & 0777 : 0666;
}

static void name_descriptor(const output *out, char path[32])
{
    spx_format(path, 32, "/proc/self/fd/%d", out->descriptor);
}

/* Creates the temporary file, or names the nameless one. Not mkstemp: that ignores the umask, which
 * no thread can read without changing it. */
static sprax_status name_temporary(output *out)
{
    static atomic_uint serial;
    char open_file[32];
    name_descriptor(out, open_file);
    for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
        if (spx_format(out->temporary, PATH_MAX, "%.*s.sprax-%d-%u", folder_length(out->target),
                       out->target, (int)getpid(), serial++) >= PATH_MAX)
            return fail(out, ENAMETOOLONG, true);
        const int result =
            out->is_nameless
                ? linkat(AT_FDCWD, open_file, AT_FDCWD, out->temporary, AT_SYMLINK_FOLLOW)
                : (out->descriptor =
                       open(out->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode_of(out)));
        if (result >= 0) return SPRAX_OK;
        if (errno != EEXIST) break;
    }
    out->temporary[0] = '\0';
    return fail(out, errno, true);
}

/* A file with no name leaves nothing even if the process is killed, as a launcher does to all ranks
 * when one dies. Not every file system has them. */
static sprax_status open_temporary(output *out)
{
#ifdef O_TMPFILE
    char folder[PATH_MAX + 1], open_file[32];
    spx_format(folder, sizeof folder, "%.*s.", folder_length(out->target), out->target);
    out->descriptor = open(folder, O_WRONLY | O_TMPFILE | O_CLOEXEC, mode_of(out));
    name_descriptor(out, open_file);
    out->is_nameless = out->descriptor >= 0 && access(open_file, F_OK) == 0;
    if (!out->is_nameless && out->descriptor >= 0) close(out->descriptor);
#endif
    if (!out->is_nameless) SPX_TRY(name_temporary(out));
    if (out->exists) fchmod(out->descriptor, mode_of(out));
    return SPRAX_OK;
}

static sprax_status open_output(const char *path, output *out)
{
    if (is_replaced(out)) return open_temporary(out);
    if (out->inherited == STDOUT_FILENO) { /* what the program has printed comes first */
        fflush(stdout);
        fstat(STDOUT_FILENO, &out->before);
    }
    out->descriptor = out->inherited >= 0 ? fcntl(out->inherited, F_DUPFD_CLOEXEC, 0)
                                          : open(path, O_WRONLY | O_CLOEXEC);
    if (out->descriptor >= 0) return SPRAX_OK;
    const int error = errno;
    SPX_TRY(spx_poll_interrupt());
    return fail(out, error, true);
}

static sprax_status push(void *target, const void *bytes, size_t count)
{
    const output *out = target;
    for (const char *at = bytes; count > 0;) {
        SPX_TRY(spx_poll_interrupt());
        const ssize_t done = write(out->descriptor, at, count < MOST_PUSH ? count : MOST_PUSH);
        if (done < 0 && errno == EINTR) continue;
        if (done < 0) return fail(out, errno, false);
        at += done;
        count -= (size_t)done;
    }
    return SPRAX_OK;
}

static sprax_status finish(output *out, sprax_status status)
{
    if (status != SPRAX_OK && !is_replaced(out) && S_ISREG(out->before.st_mode) &&
        ftruncate(out->descriptor, out->before.st_size) == 0)
        lseek(out->descriptor, 0, SEEK_END);
    if (status == SPRAX_OK && out->is_nameless) status = name_temporary(out);
    if (close(out->descriptor) != 0 && status == SPRAX_OK) status = fail(out, errno, false);
    if (!is_replaced(out)) return status;
    if (status == SPRAX_OK && rename(out->temporary, out->target) != 0)
        status = fail(out, errno, false);
    if (status != SPRAX_OK) unlink(out->temporary);
    return status;
}

sprax_status spx_write_whole(const char *path, spx_producer produce, const void *data)
{
    output out = {0};
    SPX_TRY(locate(path, &out));
    SPX_TRY(open_output(path, &out));
    return finish(&out, produce(&(spx_sink){out.name, push, &out}, data));
}

sprax_status spx_check_writable(const char *path)
{
    output out = {0};
    SPX_TRY(locate(path, &out));
    if (!is_replaced(&out)) return SPRAX_OK; /* a pipe's reader would take a trial for the end */
    SPX_TRY(open_temporary(&out));
    close(out.descriptor);
    unlink(out.temporary);
    return SPRAX_OK;
}

/* The POSIX calls that sprax makes and MinGW-w64 lacks or does otherwise. Paths are UTF-8, and
 * every file is binary. */
#ifndef SPX_WINDOWS_POSIX_H
#define SPX_WINDOWS_POSIX_H

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <locale.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* files.c */

#define EDQUOT ENOSPC
#define NAME_MAX 255
#define O_CLOEXEC (_O_NOINHERIT | _O_BINARY)

int spx_posix_open(const char *path, int flags, ...);
FILE *spx_posix_fopen(const char *path, const char *mode);
int spx_posix_stat(const char *path, struct stat *facts);
int spx_posix_access(const char *path, int mode);
int spx_posix_mkdir(const char *path);
int spx_posix_unlink(const char *path);
int spx_posix_rename(const char *from, const char *to);
int spx_posix_duplicate(int descriptor);
ssize_t pread(int descriptor, void *to, size_t bytes, int64_t offset);
ssize_t pwrite(int descriptor, const void *from, size_t bytes, int64_t offset);
int scandir(const char *folder, struct dirent ***entries, void *unused,
            int (*order)(const struct dirent **, const struct dirent **));
int alphasort(const struct dirent **a, const struct dirent **b);

/* MinGW's `stat` is a macro for a function and a struct of this name. */
#define _stat64(path, facts) spx_posix_stat(path, facts)
#define open(...) spx_posix_open(__VA_ARGS__)
#define fopen(path, mode) spx_posix_fopen(path, mode)
#define mkdir(path, mode) spx_posix_mkdir(path)
#define unlink(path) spx_posix_unlink(path)
#define rename(from, to) spx_posix_rename(from, to)
#define fcntl(descriptor, duplicate, least) spx_posix_duplicate(descriptor)
#define readlink(path, target, size) (-1) /* links are left to the system */
#define realpath(path, whole) _fullpath(whole, path, PATH_MAX)
#define linkat(...) (-1) /* no file is nameless */
#define fchmod(descriptor, mode) ((void)0)
#undef access
#define access(path, mode) spx_posix_access(path, mode)

/* system.c */

enum { RTLD_LAZY, RTLD_NOW = 0, RTLD_LOCAL = 0, RTLD_GLOBAL = 0, RTLD_NOLOAD = 1 };

typedef struct {
    const char *dli_fname;
} Dl_info;

void *dlopen(const char *path, int flags);
void *dlsym(void *library, const char *name);
int dlclose(void *library);
int dladdr(const void *address, Dl_info *info);
const char *dlerror(void);

#undef pthread_atfork
#define pthread_atfork(before, in_parent, in_child) (void)(in_child)

/* Nothing is mapped, and a process has no limits of its own. */
#define MAP_FAILED ((void *)-1)
#define mmap(...) MAP_FAILED
#define munmap(start, length) ((void)(start), (void)(length))

enum { RLIMIT_AS, RLIMIT_DATA, RLIM_INFINITY = -1 };
struct rlimit {
    int64_t rlim_cur;
};
#define getrlimit(resource, limit) ((void)(resource), (limit)->rlim_cur = RLIM_INFINITY, 0)

struct winsize {
    unsigned short ws_col;
};
#define ioctl(...) (-1)

enum { _SC_NPROCESSORS_ONLN, _SC_PHYS_PAGES, _SC_PAGESIZE };
int64_t sysconf(int name);

/* The only locale that is switched to is C's, which is NULL here. */
typedef char *locale_t;
#define newlocale(mask, name, base) NULL
locale_t uselocale(locale_t locale);

void *memmem(const void *text, size_t length, const void *word, size_t word_length);
char *strndup(const char *text, size_t most);

#endif

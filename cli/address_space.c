/* As it is loaded, OpenBLAS's OpenMP build maps a buffer for each processor, and where a limit
 * refuses one it tries again for ever. So the command looks before any library starts. */
#include <stdlib.h>

#if defined(__GLIBC__) && !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { ON_OPENMP = 2, MOST_BUFFERS = 128, BUFFER_MB = 129, SPARE_MB = 4, EXIT_NO_RESOURCE = 3 };

static long buffers_wanted(char **environment)
{
    static const char key[] = "OMP_NUM_THREADS=";
    long count = sysconf(_SC_NPROCESSORS_CONF);
    for (; *environment; environment++) { /* getenv does not work yet */
        if (strncmp(*environment, key, strlen(key)) != 0) continue;
        const long asked = strtol(*environment + strlen(key), NULL, 10);
        if (asked > 0 && asked < count) count = asked;
    }
    return count < MOST_BUFFERS ? count : MOST_BUFFERS;
}

static void check_room(int count, char **words, char **environment)
{
    (void)count, (void)words;
    int (*threading)(void) = (int (*)(void))dlsym(RTLD_DEFAULT, "openblas_get_parallel");
    if (!threading || threading() != ON_OPENMP) return;
    const long buffers = buffers_wanted(environment);
    const size_t bytes = (size_t)(buffers * BUFFER_MB + SPARE_MB) << 20;
    void *room = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (room != MAP_FAILED) {
        munmap(room, bytes);
        return;
    }
    dprintf(STDERR_FILENO,
            "sprax: out of memory: OpenBLAS needs %ld x 128 MB of address space to start: raise "
            "'ulimit -v' or '-d'%s\n",
            buffers, buffers > 1 ? ", or set OMP_NUM_THREADS lower" : "");
    _exit(EXIT_NO_RESOURCE);
}

typedef void (*early_hook)(int count, char **words, char **environment);
__attribute__((section(".preinit_array"), used)) static const early_hook hook = check_room;

#endif

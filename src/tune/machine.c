#include "tune/machine.h"

#include "base/text.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* Typical sizes stand where the system reports none. */
static double cache_bytes[SPX_CACHE_LEVELS] = {32 << 10, 1 << 20, 16 << 20};
static char processor[SPX_PROCESSOR_ROOM] = "unknown";

static void ask_caches(void)
{
#ifdef _SC_LEVEL1_DCACHE_SIZE
    const int names[] = {_SC_LEVEL1_DCACHE_SIZE, _SC_LEVEL2_CACHE_SIZE, _SC_LEVEL3_CACHE_SIZE};
    for (int level = 0; level < SPX_CACHE_LEVELS; level++) {
        const long bytes = sysconf(names[level]);
        if (bytes > 0) cache_bytes[level] = (double)bytes;
    }
#endif
}

static void ask_processor(void)
{
    FILE *file = fopen("/proc/cpuinfo", "re");
    if (!file) return;
    char line[256];
    while (fgets(line, sizeof line, file)) {
        const char *value = strstr(line, ": ");
        if (!value || strncmp(line, "model name", strlen("model name")) != 0) continue;
        spx_format(processor, sizeof processor, "%.*s", (int)strcspn(value + 2, "\n"), value + 2);
        break;
    }
    fclose(file);
}

const double *spx_cache_bytes(void)
{
    static pthread_once_t asked = PTHREAD_ONCE_INIT;
    pthread_once(&asked, ask_caches);
    return cache_bytes;
}

const char *spx_processor(void)
{
    static pthread_once_t asked = PTHREAD_ONCE_INIT;
    pthread_once(&asked, ask_processor);
    return processor;
}

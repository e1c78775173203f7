#include "base/cache.h"

#include <pthread.h>
#include <unistd.h>

static int64_t cache_size[] = {32 << 10, 1 << 20, 16 << 20};

static void ask_system(void)
{
#ifdef _SC_LEVEL1_DCACHE_SIZE
    const int names[] = {_SC_LEVEL1_DCACHE_SIZE, _SC_LEVEL2_CACHE_SIZE, _SC_LEVEL3_CACHE_SIZE};
    for (int level = 0; level < 3; level++) {
        const long bytes = sysconf(names[level]);
        if (bytes > 0) cache_size[level] = bytes;
    }
#endif
}

int64_t spx_cache_size(int level)
{
    static pthread_once_t asked = PTHREAD_ONCE_INIT;
    pthread_once(&asked, ask_system);
    return cache_size[level - 1];
}

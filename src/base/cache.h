/* The sizes of the processor's data caches. */
#ifndef SPX_BASE_CACHE_H
#define SPX_BASE_CACHE_H

#include <sprax/core.h>

/* Bytes at level 1, 2 or 3. A typical size stands where the system reports none. */
int64_t spx_cache_size(int level);

#endif

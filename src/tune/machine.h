/* The machine, as profiles and reports name it. */
#ifndef SPX_TUNE_MACHINE_H
#define SPX_TUNE_MACHINE_H

#include "base/cache.h"

enum { SPX_CACHE_LEVELS = 3, SPX_PROCESSOR_ROOM = 96 };

/* The processor's model name, or "unknown". */
const char *spx_processor(void);

#endif

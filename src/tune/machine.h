/* What the operating system says of the processor. */
#ifndef SPX_TUNE_MACHINE_H
#define SPX_TUNE_MACHINE_H

enum { SPX_CACHE_LEVELS = 3, SPX_PROCESSOR_ROOM = 96 };

/* The bytes of each level of data cache. The last is shared among the cores. */
const double *spx_cache_bytes(void);

/* The model name, or "unknown". */
const char *spx_processor(void);

#endif

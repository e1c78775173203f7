/* Sandhu's indices from hardware counters. */
#ifndef SPX_TUNE_COUNTERS_H
#define SPX_TUNE_COUNTERS_H

#include "tune/stopwatch.h"

/* Misses of each cache for 100 entries, then the percentage of branches that are mispredicted. */
enum { SPX_INDEX_COUNT = 4 };
extern const char *const spx_index_names[SPX_INDEX_COUNT];

/* Why there are no counters, or NULL where there are some. */
const char *spx_counters_missing(void);

/* Counts during products on the calling thread alone. An index is NaN where the processor lacks
 * its counter. */
sprax_status spx_count_indices(const spx_stopwatch *watch, spx_storage *storage, int64_t entries,
                               double indices[SPX_INDEX_COUNT]);

#endif

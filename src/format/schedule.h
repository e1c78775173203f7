/* Sharing a product's rows among threads. */
#ifndef SPX_FORMAT_SCHEDULE_H
#define SPX_FORMAT_SCHEDULE_H

#include "format/csr.h"

/* What a format's `create` is handed. `boundary` has room for SPX_MAX_THREADS + 1. */
sprax_schedule spx_schedule_start(const sprax_csr *a, int parts, int64_t *boundary);

/* Sets the granule, and moves the inner boundaries to its nearest multiples. */
void spx_schedule_align(sprax_schedule *schedule, int64_t granule);

/* The part that computes this row. */
int spx_schedule_part(const sprax_schedule *schedule, int64_t row);

#endif

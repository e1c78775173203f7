/* A parallel loop as data, for the threads that run it. */
#ifndef SPX_BASE_LOOP_H
#define SPX_BASE_LOOP_H

#include "base/parallel.h"

typedef struct {
    int parts;
    int64_t n;
    const int64_t *start; /* NULL for even shares */
    spx_loop_body body;
    void *data;
} spx_loop;

/* Runs parts `member`, `member + members` and so on. Loops within them stay on this thread. */
void spx_loop_run_share(const spx_loop *loop, int member, int members);

#endif

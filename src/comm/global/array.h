/* Global arrays as the library sees them, and what a rank knows about its loops. */
#ifndef SPX_COMM_GLOBAL_ARRAY_H
#define SPX_COMM_GLOBAL_ARRAY_H

#include "comm/global/pending.h"

typedef struct {
    void *handle, *memory;
} spx_window;

typedef struct spx_global {
    sprax_global_head head;
    struct spx_global *next;
    sprax_distribution *d;
    size_t size; /* of an element */
    /* Replicas may follow the owned elements, so that one slot reaches either: room for this many.
     * Pages that no replica touches cost nothing. */
    int64_t room;
    /* Copies of the elements, and of an index set's directory, from the first plain loop on. */
    spx_window window, directory;
    int64_t replica_limit, cache_bytes; /* a negative limit follows free memory */
    spx_pending pending;
} spx_global;

typedef struct {
    spx_global *arrays; /* in the order of their making, which is the same on all ranks */
    struct spx_schedule *schedules;
    const sprax_comm *loop; /* of the parallel loop that is running */
    sprax_global_counts counts;
} spx_global_state;

spx_global_state *spx_globals(void);

/* Whether this is the handle of one of the thread's arrays. It is not dereferenced. */
bool spx_global_exists(const void *array);

sprax_status spx_refuse_in_loop(const char *what);
sprax_status spx_refuse_index(const sprax_distribution *d, int64_t index);

sprax_owned spx_owned_of(const sprax_distribution *d);

/* Whether an array's elements lie where a loop over `d` runs their iterations. */
bool spx_same_layout(const sprax_distribution *a, const sprax_distribution *d);

/* The elements that this rank has in another distribution. Collective. */
sprax_status spx_global_copy(const spx_global *a, const sprax_distribution *to, void *elements);

/* Applies the updates that are pending on this array, if any rank has some. Collective. */
sprax_status spx_global_flush(spx_global *a);

#endif

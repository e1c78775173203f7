/* What an inspection finds (Rolinger, Krieger and Sussman 2022). Their executor looks each index up
 * in a table of replicas; ours reads a slot that the inspector has left for that very access. */
#ifndef SPX_COMM_GLOBAL_SCHEDULE_H
#define SPX_COMM_GLOBAL_SCHEDULE_H

#include "comm/global/array.h"

/* Iterations are inspected, batched and reordered in blocks of this many. */
enum { SPX_ITERATION_BLOCK = 32 };

/* The elements that one use of an array reaches. A read finds the owned items first, and then the
 * ghosts. An update combines into ghosts alone, which include the owned elements that it touches.
 */
typedef struct {
    sprax_distribution *d;
    /* While inspecting: the ghosts' indices as they came, with repeats, or a mark for each index.
     */
    int64_t noted, capacity, *indices;
    uint64_t *marks;
    /* Afterwards. */
    int64_t ghosts, *places;
    spx_exchange *plan;
    char *buffer; /* for items that cannot follow the array's own elements */
    int64_t buffer_bytes;
    bool copied; /* the buffer has this execution's owned items */
} spx_stream;

/* The slots of one access, in the order of its executions. */
typedef struct {
    int64_t count, capacity;
    int32_t *slots;
    int64_t *block_start;
} spx_trace;

typedef struct spx_schedule {
    struct spx_schedule *next;
    sprax_site *site; /* NULL for one that lasts a single loop */
    sprax_distribution *d;
    bool batched; /* it covers the iterations [begin, end), and else all */
    int64_t begin, end, bytes;
    int64_t replica_bytes, slot_bytes;
    double started; /* the inspection */
    bool *waits;    /* whether each block reads a ghost */
    int uses, accesses;
    spx_stream stream[SPRAX_MOST_USES];
    spx_trace trace[SPRAX_MOST_ACCESSES];
    sprax_notes notes[SPRAX_MOST_ACCESSES];
} spx_schedule;

static inline bool spx_is_update(const sprax_use *use)
{
    return use->kind > SPRAX_ACCESS_GET;
}

static inline spx_global *spx_array_of(const sprax_use *use)
{
    return use->array;
}

static inline size_t spx_item_size(const sprax_use *use)
{
    return use->fields ? use->item_size : spx_array_of(use)->size;
}

static inline spx_update spx_update_of(const sprax_use *use)
{
    return (spx_update){use->kind, use->number, spx_array_of(use)->size};
}

/* schedule.c */
sprax_status spx_schedule_create(const sprax_run *run, sprax_site *site, spx_schedule **schedule);
void spx_schedule_destroy(spx_schedule *schedule);
bool spx_schedule_fits(const sprax_run *run, const spx_schedule *schedule);
/* Forgets what was found, and starts again at this iteration. */
void spx_schedule_restart(spx_schedule *schedule, int64_t begin);
/* Lets the buffer hold that many items, and keeps those that it has. */
sprax_status spx_stream_reserve(spx_stream *stream, int64_t items, size_t size);
/* Destroys those that refer to a distribution which no array has any more. */
void spx_schedules_drop_unused(void);

/* admission.c */
/* The answer is the same on all ranks, since they name the same arrays. */
bool spx_loop_is_admitted(const sprax_distribution *d, const sprax_loop_form *form);
/* These two are collective. */
sprax_status spx_check_same_arrays(const sprax_run *run);
sprax_status spx_replicas_fit(const sprax_run *run, bool *fit);
int64_t spx_ghost_bytes(const sprax_loop_form *form, const spx_schedule *schedule);
int64_t spx_cache_limit(const sprax_loop_form *form);

/* inspector.c */
/* Turns the notes of the block that has just run into slots. */
sprax_status spx_inspector_absorb(sprax_run *run);
/* Ends a pass: numbers the ghosts of its streams. Collective. */
sprax_status spx_inspector_number(sprax_run *run);

/* replicas.c. All are collective. */
/* Copies each array whose own elements are read, but lie elsewhere, into the loop's layout. */
sprax_status spx_replicas_align(sprax_run *run);
/* Makes the exchange plans of the pass that has ended. */
sprax_status spx_replicas_plan(sprax_run *run);
/* Fetches what that pass reads, at once and keeping no buffers. */
sprax_status spx_replicas_fetch(sprax_run *run);
/* Refreshes all replicas, with work in between. */
sprax_status spx_replicas_start(sprax_run *run);
sprax_status spx_replicas_finish(sprax_run *run);

/* updates.c */
/* Whether batches update the pending values themselves, since the array is short beside the loop.
 */
bool spx_updates_in_place(const sprax_run *run, const sprax_use *use);
/* Around the executor, or each batch of it. */
sprax_status spx_updates_begin(sprax_run *run);
sprax_status spx_updates_end(sprax_run *run);

#endif

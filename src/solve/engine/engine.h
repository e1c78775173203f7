/* What the files behind solve/iteration.h and sprax/method.h share. */
#ifndef SPX_SOLVE_ENGINE_ENGINE_H
#define SPX_SOLVE_ENGINE_ENGINE_H

#include "solve/engine/pass.h"
#include "solve/iteration.h"

#include <sprax/method.h>

enum { SPX_MAX_WAITING = 32, SPX_BANKS = 4 };

/* Where numbers live on a device: see device.c. */
typedef struct {
    spx_slot *memory;
    int current;
    int64_t first[SPX_BANKS]; /* the slot that each bank begins with */
} spx_banks;

/* The sums that are under way among the ranks: see sprax_step_start_sums. */
typedef struct {

    int count;
    int64_t slot[SPRAX_PACKET_VALUES / 2];
    sprax_scalar sum[SPRAX_PACKET_VALUES / 2];
} spx_travelling;

/* A work vector or a block of host memory. A run takes them in the order of the run before. */
typedef struct {
    sprax_vector *vector;
    void *memory;
    size_t bytes;
} spx_workspace;

struct sprax_iteration {
    const sprax_method *method;
    const sprax_matrix *a, *m;
    const sprax_options *options;
    sprax_matrix *splitting; /* a stationary method's own m, and the version of A that it is for */
    int64_t splitting_version;

    /* The method sees scale A and M^-1 / scale, so that its squares neither overflow nor vanish.
     * A power of two, found at the first product; 0 until then. */
    long double scale;
    int64_t scale_version;

    spx_workspace *work;
    int64_t work_count, work_used;
    sprax_vector *conjugated[2]; /* by sprax_shape: inputs of products with conj(A) */

    sprax_scalar slots[SPRAX_SLOTS];
    int64_t last_slot, last_filled_slot;
    const sprax_context *device; /* where the steps run, or NULL for the host */
    bool banked; /* numbers stay there too; across ranks they are the host's, as on every rank */
    spx_banks banks;
    spx_travelling travelling;

    /* One run */
    spx_run run;
    spx_run_outcome outcome;
    sprax_status status;
    bool over; /* sprax_iteration_next has said so */
    const sprax_vector *b;
    sprax_vector *x;
    bool x_is_set;
    void (*form)(sprax_iteration *it, void *data);
    void *form_data;
    int waiting_count;
    spx_step waiting[SPX_MAX_WAITING]; /* terms that are yet to be added to x */

    spx_pass pass; /* the queued steps. Last, since it is large and mostly untouched. */
};

static inline bool spx_engine_halted(const sprax_iteration *it)
{
    return it->status != SPRAX_OK || it->outcome.broke_down;
}

/* Queues a step, first running those before it where they cannot share a pass. */
void spx_engine_queue(sprax_iteration *it, const spx_step *step);

/* Runs the queued steps. */
void spx_engine_flush(sprax_iteration *it);

/* Runs them, and brings their sums and any breakdown to the host. */
void spx_engine_catch_up(sprax_iteration *it);

/* Queues the terms waiting for x, if `written` is one of their vectors or NULL. */
void spx_engine_release(sprax_iteration *it, const sprax_vector *written);

/* Brings x up to date with all that the method has advanced. */
void spx_engine_settle(sprax_iteration *it);

/* The value of a coefficient. One beyond the range of the vectors' type is a breakdown. */
sprax_scalar spx_engine_coefficient(sprax_iteration *it, sprax_number a);

/* Stores the value of a slot. One that is not finite is a breakdown. */
void spx_engine_fill_slot(sprax_iteration *it, int64_t slot, sprax_scalar value);

/* Refuses a method's step on vectors that do not fit together. */
bool spx_engine_check(sprax_iteration *it, const sprax_vector *x, const sprax_vector *y);

/* device.c */
sprax_status spx_pass_run_on_device(sprax_iteration *it);
sprax_status spx_banks_begin(sprax_iteration *it); /* for each run */
void spx_banks_release(sprax_iteration *it);
void spx_banks_make_room(sprax_iteration *it); /* for one more number */
void spx_banks_fetch(sprax_iteration *it);

/* Its slot's address until the next catching up, or NULL where the host has to supply it. */
const spx_slot *spx_banks_number(const sprax_iteration *it, sprax_number a);

/* a / b, or a b. */
sprax_number spx_banks_calculate(sprax_iteration *it, sprax_number a, sprax_number b, bool divide);

#endif

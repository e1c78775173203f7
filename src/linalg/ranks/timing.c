/* Ranks leave a barrier at different times (Mehrez and others 2018, section 6.2.3), and in a
 * product each waits for its neighbours, so all of them seem as slow as the slowest. So a rank's
 * kernels are timed with nothing awaited, by its own clock, while the other ranks run theirs.
 * Whatever does wait is timed only after one untimed round has brought the ranks into step. */
#include "linalg/ranks/timing.h"

#include "base/clock.h"
#include "base/parallel.h"
#include "base/status.h"
#include "linalg/ranks/shared.h"
#include "tune/stopwatch.h"

#include <math.h>
#include <string.h>

enum { SAMPLES = 5, LONGEST_BATCH = 10000 };

typedef struct {
    const sprax_matrix *a;
    sprax_vector *x, *y;
} operands;

static sprax_status multiply_alone(const operands *o)
{
    return spx_matrix_multiply_alone(o->a, o->x, o->y);
}

static sprax_status multiply(const operands *o)
{
    return sprax_matrix_multiply(o->a, o->x, o->y);
}

/* The values are written afresh, or they would stay in the receiver's cache. */
static sprax_status exchange(const operands *o)
{
    spx_exchange *plan = o->a->shared->exchange;
    const size_t size = sprax_type_size(o->a->type);
    void *outgoing = NULL;
    const void *arrived = NULL;
    SPX_TRY(spx_exchange_outbox(plan, SPX_FORWARD, size, &outgoing));
    if (plan->sends > 0) memset(outgoing, 0, (size_t)plan->sends * size);
    SPX_TRY(spx_exchange_start(plan, SPX_FORWARD, size, NULL));
    return spx_exchange_finish(plan, SPX_FORWARD, size, &arrived);
}

typedef sprax_status (*step)(const operands *o);

static sprax_status time_batch(const operands *o, step run, int64_t batch, double *seconds_each)
{
    const sprax_context *device = sprax_matrix_context(o->a);
    SPX_TRY(spx_poll_interrupt());
    SPX_TRY(spx_comm_check(spx_matrix_comm(o->a)));
    spx_parallel_retry_threads();
    SPX_TRY(run(o));
    SPX_TRY(sprax_context_wait(device));
    const double start = spx_seconds();
    for (int64_t k = 0; k < batch; k++) SPX_TRY(run(o));
    SPX_TRY(sprax_context_wait(device));
    *seconds_each = fmax(spx_seconds() - start, 1e-9) / (double)batch;
    return SPRAX_OK;
}

static sprax_status time_step(const operands *o, step run, double seconds, double *each)
{
    SPX_TRY(time_batch(o, run, 1, each));
    int64_t batch = (int64_t)fmax(1, fmin(LONGEST_BATCH, seconds / SAMPLES / *each));
    SPX_TRY(spx_comm_reduce_integers(spx_matrix_comm(o->a), SPRAX_MIN, 1, &batch));
    spx_runner r = {.samples = SAMPLES};
    for (int k = 0; k < SAMPLES; k++) SPX_TRY(time_batch(o, run, batch, &r.sample[k]));
    spx_runner_summarise(&r);
    *each = r.seconds;
    return SPRAX_OK;
}

static sprax_status time_all(operands *o, double seconds, spx_rank_times *times)
{
    SPX_TRY(spx_matrix_input(o->a, SPRAX_NO_TRANSPOSE, &o->x));
    SPX_TRY(spx_matrix_output(o->a, SPRAX_NO_TRANSPOSE, &o->y));
    SPX_TRY(sprax_vector_fill(1, o->x));
    SPX_TRY(time_step(o, multiply, 0.4 * seconds, &times->product));
    SPX_TRY(time_step(o, multiply_alone, 0.5 * seconds, &times->own));
    if (!spx_matrix_has_border(o->a)) return SPRAX_OK;
    return time_step(o, exchange, 0.1 * seconds, &times->exchange);
}

sprax_status spx_time_ranks(const sprax_matrix *a, double seconds, spx_rank_times *times)
{
    operands o = {a, NULL, NULL};
    *times = (spx_rank_times){0};
    const sprax_status status = time_all(&o, seconds, times);
    sprax_vector_destroy(&o.x);
    sprax_vector_destroy(&o.y);
    return status;
}

sprax_status sprax_matrix_time_rank(const sprax_matrix *a, double seconds, double *rank_seconds)
{
    if (!a) return spx_fail_null("a");
    spx_rank_times times = {0};
    const spx_scope outer = spx_matrix_begin(a);
    sprax_status status =
        rank_seconds ? spx_matrix_need_entries(a, "timing a rank") : spx_fail_null("rank_seconds");
    if (status == SPRAX_OK) status = spx_check_timing(seconds);
    if (status == SPRAX_OK) status = spx_time_ranks(a, seconds, &times);
    if (rank_seconds) *rank_seconds = times.own;
    return spx_matrix_end(a, outer, status);
}

sprax_status spx_check_timing(double seconds)
{
    if (seconds >= 0 && isfinite(seconds)) return SPRAX_OK;
    return sprax_fail(SPRAX_ERROR_INPUT, "the time for timing must be finite and not negative");
}

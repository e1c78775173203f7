/* Timed trials. Each challenger races the leader so far, so two storages exist at most. */
#include "base/clock.h"
#include "tune/plan.h"
#include "tune/stopwatch.h"

#include <math.h>

/* The model is seldom out by more than this factor. */
static const double MODEL_DOUBT = 1.6;

/* A race of this many products, or of this long, separates formats that differ by a few percent. */
static const double RACE_PRODUCTS = 14, RACE_SECONDS = 0.004;

typedef struct {
    const sprax_csr *a;
    spx_plan *plan;
    spx_stopwatch watch;
    spx_candidate *leader;
    spx_runner runners[2]; /* the leader's, and the challenger's */
} contest;

static sprax_status challenge(contest *c, spx_candidate *challenger, double seconds_each)
{
    spx_runner *own = &c->runners[1];
    *own = (spx_runner){0};
    sprax_status status = spx_candidate_convert(c->a, c->plan, challenger, &own->storage);
    if (!own->storage) return status;
    status = spx_race(&c->watch, c->runners, 2, seconds_each);
    if (status == SPRAX_OK) {
        /* All times are given at the speed that the machine had in the first race. */
        if (c->leader->measured_seconds == 0) c->leader->measured_seconds = c->runners[0].seconds;
        challenger->measured_seconds =
            own->seconds / c->runners[0].seconds * c->leader->measured_seconds;
        c->plan->decider = SPX_BY_TRIAL;
    }
    if (status == SPRAX_OK && own->seconds < c->runners[0].seconds) {
        const spx_runner beaten = c->runners[0];
        c->runners[0] = *own;
        *own = beaten;
        c->leader = challenger;
    }
    spx_storage_destroy(&own->storage);
    return status;
}

sprax_status spx_run_trials(const sprax_csr *a, double seconds, spx_plan *plan,
                            spx_candidate *leader, spx_storage **storage)
{
    const double deadline = spx_seconds() + seconds,
                 bar = MODEL_DOUBT * spx_plan_cost(plan, leader);
    contest c = {a, plan, .leader = leader, .runners = {{.storage = *storage}}};
    sprax_status status = SPRAX_OK;
    for (spx_candidate *next = leader + 1; next < plan->candidate + plan->count; next++) {
        if (status != SPRAX_OK || spx_plan_cost(plan, next) > bar) break;
        const double left = deadline - spx_seconds() - next->conversion_seconds;
        const double each = fmin(fmax(RACE_PRODUCTS * next->seconds, RACE_SECONDS), left / 2);
        /* Three samples of each, after a product that warms the cache, are the least. */
        if (each < 6 * next->seconds) continue;
        if (!c.watch.x) status = spx_stopwatch_create(a, false, &c.watch);
        if (status == SPRAX_OK) status = challenge(&c, next, each);
    }
    spx_stopwatch_free(&c.watch);
    *storage = c.runners[0].storage;
    /* Without the memory for a challenger, the leader still serves. */
    return status == SPRAX_ERROR_MEMORY ? SPRAX_OK : status;
}

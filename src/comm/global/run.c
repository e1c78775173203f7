/* The course of an optimised loop. Its code lives in the program, so this is a coroutine: each call
 * does the library's part, and hands back the next stretch of iterations.
 *
 * To replicate: the inspector's passes, unless the site has a schedule; then the exchange starts,
 * the blocks that read no ghost run, the exchange ends, and the others run. To prefetch: the same
 * passes and the executor on one batch after another, until no rank has iterations left. */
#include "comm/global/schedule.h"

#include "base/cache.h"
#include "base/clock.h"
#include "base/memory.h"
#include "base/scalar.h"
#include "base/status.h"

enum { LOCAL, INSPECTING, BATCH, BEFORE_ARRIVAL, AFTER_ARRIVAL, OVER };

static int64_t block_end(const sprax_run *run, int64_t iteration)
{
    return spx_min(iteration + SPX_ITERATION_BLOCK, run->owned.count);
}

/* Hands out [begin, end), with the slots of the accesses that earlier passes have settled. */
static void hand_out(sprax_run *run, int64_t begin, int64_t end)
{
    run->begin = begin;
    run->end = end;
    for (int k = 0; k < run->form->accesses; k++) {
        const spx_trace *trace = &run->schedule->trace[k];
        if (run->pass == SPRAX_EXECUTOR || run->form->use[run->form->use_of[k]].pass < run->pass)
            run->slots[k] = trace->slots + trace->block_start[begin / SPX_ITERATION_BLOCK];
    }
}

static void enter(sprax_run *run, int stage, int pass)
{
    run->stage = stage;
    run->pass = pass;
    run->begin = run->end = run->schedule->begin;
}

static void begin_inspection(sprax_run *run, int64_t begin)
{
    if (!run->holds_memory) spx_memory_hold();
    run->holds_memory = true;
    spx_schedule_restart(run->schedule, begin);
    run->schedule->started = spx_seconds();
    enter(run, INSPECTING, 0);
}

/* Fetching ahead costs time where most items are in the second-level cache. */
static bool outgrows_cache(const sprax_run *run)
{
    int64_t bytes = spx_ghost_bytes(run->form, run->schedule);
    for (const sprax_use *use = run->form->use; use < run->form->use + run->form->uses; use++)
        if (use->kind == SPRAX_ACCESS_GET)
            bytes += spx_array_of(use)->d->local * (int64_t)spx_item_size(use);
    return bytes > 2 * spx_cache_size(2);
}

static sprax_status begin_exchange(sprax_run *run)
{
    run->outgrows_cache = outgrows_cache(run);
    enter(run, BEFORE_ARRIVAL, SPRAX_EXECUTOR);
    spx_globals()->counts.replicating_loops++;
    SPX_TRY(spx_replicas_start(run));
    return spx_updates_begin(run);
}

static void count_inspection(const sprax_run *run)
{
    sprax_global_counts *counts = &spx_globals()->counts;
    spx_schedule *s = run->schedule;
    counts->inspector_seconds += spx_seconds() - s->started;
    ++*(s->batched ? &counts->batches : &counts->inspections);
    if (s->batched) {
        counts->cache_bytes = spx_max(counts->cache_bytes, spx_ghost_bytes(run->form, s));
        return;
    }
    s->replica_bytes = spx_ghost_bytes(run->form, s);
    for (int k = 0; k < s->accesses; k++)
        s->slot_bytes += s->trace[k].count * (int64_t)sizeof(int32_t);
    int64_t replicas = 0, slots = 0;
    for (s = spx_globals()->schedules; s; s = s->next) {
        replicas += s->replica_bytes;
        slots += s->slot_bytes;
    }
    counts->replica_bytes = spx_max(counts->replica_bytes, replicas);
    counts->slot_bytes = spx_max(counts->slot_bytes, slots);
}

static sprax_status new_schedule(sprax_run *run, bool batched)
{
    if (run->site) spx_schedule_destroy(run->site->schedule);
    SPX_TRY(spx_schedule_create(run, run->site, &run->schedule));
    run->schedule->batched = batched;
    run->notes = run->schedule->notes;
    begin_inspection(run, 0);
    return SPRAX_OK;
}

static sprax_status end_pass(sprax_run *run)
{
    const bool batched = run->schedule->batched, last = run->pass + 1 == run->form->passes;
    bool fit = true;
    SPX_TRY(spx_inspector_number(run));
    if (!batched) SPX_TRY(spx_replicas_fit(run, &fit));
    if (!fit) return new_schedule(run, true);
    SPX_TRY(spx_replicas_plan(run));
    if (batched || !last) SPX_TRY(spx_replicas_fetch(run));
    enter(run, last ? BATCH : INSPECTING, last ? SPRAX_EXECUTOR : run->pass + 1);
    if (!last) return SPRAX_OK;
    count_inspection(run);
    return batched ? spx_updates_begin(run) : begin_exchange(run);
}

/* The first pass decides where a batch ends. */
static sprax_status inspect(sprax_run *run)
{
    spx_schedule *s = run->schedule;
    if (run->end > run->begin) SPX_TRY(spx_inspector_absorb(run));
    if (run->pass == 0 && (!s->batched || s->bytes < spx_cache_limit(run->form)))
        s->end = block_end(run, run->end);
    if (run->end == s->end) return end_pass(run);
    hand_out(run, run->end, block_end(run, run->end));
    return SPRAX_OK;
}

static sprax_status execute_batch(sprax_run *run)
{
    spx_schedule *s = run->schedule;
    if (run->end < s->end) {
        hand_out(run, s->begin, s->end);
        return SPRAX_OK;
    }
    bool more = s->end < run->owned.count;
    SPX_TRY(spx_updates_end(run));
    SPX_TRY(spx_comm_any(run->d->comm, &more));
    begin_inspection(run, s->end);
    if (more) return SPRAX_OK;
    run->stage = OVER;
    spx_globals()->counts.prefetching_loops++;
    for (int u = 0; u < run->form->uses; u++)
        if (spx_is_update(&run->form->use[u]))
            SPX_TRY(spx_global_flush(spx_array_of(&run->form->use[u])));
    return SPRAX_OK;
}

/* The end of the blocks from this iteration on that wait for ghosts, or that do not. */
static int64_t end_of_alike(const sprax_run *run, int64_t iteration, bool waiting)
{
    const bool *waits = run->schedule->waits;
    while (iteration < run->owned.count && waits[iteration / SPX_ITERATION_BLOCK] == waiting)
        iteration = block_end(run, iteration);
    return iteration;
}

/* Where iterations must keep their order, only those before the first ghost run early. */
static sprax_status execute_early(sprax_run *run)
{
    const bool any_order = run->form->any_order;
    const int64_t begin = any_order ? end_of_alike(run, run->end, true) : run->end;
    const int64_t end = end_of_alike(run, begin, false);
    if (end > begin) {
        spx_globals()->counts.overlapped_iterations += end - begin;
        hand_out(run, begin, end);
        return SPRAX_OK;
    }
    run->stage = AFTER_ARRIVAL;
    run->begin = run->end = any_order ? 0 : begin;
    return spx_replicas_finish(run);
}

static sprax_status execute_late(sprax_run *run)
{
    const bool any_order = run->form->any_order;
    const int64_t begin = any_order ? end_of_alike(run, run->end, false) : run->end;
    if (begin < run->owned.count) {
        hand_out(run, begin, any_order ? end_of_alike(run, begin, true) : run->owned.count);
        return SPRAX_OK;
    }
    run->stage = OVER;
    return spx_updates_end(run);
}

static sprax_status step(sprax_run *run)
{
    switch (run->stage) {
    case INSPECTING:
        return inspect(run);
    case BATCH:
        return execute_batch(run);
    case BEFORE_ARRIVAL:
        return execute_early(run);
    case AFTER_ARRIVAL:
        return execute_late(run);
    default:
        run->begin = run->end;
        run->end = run->owned.count;
        if (run->begin == run->end) run->stage = OVER;
        return SPRAX_OK;
    }
}

static void close_run(sprax_run *run, sprax_status status)
{
    spx_globals()->loop = NULL;
    if (run->holds_memory) spx_memory_let_go();
    run->holds_memory = false;
    if (!run->site || status != SPRAX_OK) spx_schedule_destroy(run->schedule);
    for (int u = 0; u < run->form->uses; u++)
        if (run->copies >> u & 1) spx_free(run->items[u]);
    run->copies = 0;
    run->schedule = NULL;
    run->stage = OVER;
}

sprax_status sprax_run_advance(sprax_run *run, bool *done)
{
    sprax_status status = SPRAX_OK;
    do status = step(run);
    while (status == SPRAX_OK && run->stage != OVER && run->begin == run->end);
    *done = status != SPRAX_OK || run->stage == OVER;
    if (*done) close_run(run, status);
    return status;
}

static sprax_status find_schedule(sprax_run *run, sprax_strategy strategy)
{
    spx_schedule *s = run->site ? run->site->schedule : NULL;
    bool stale = !s || run->site->stale || !spx_schedule_fits(run, s);
    if (strategy == SPRAX_REPLICATE_AND_AGREE) SPX_TRY(spx_comm_any(run->d->comm, &stale));
    if (stale || !s) {
        SPX_TRY(spx_check_same_arrays(run));
        return new_schedule(run, strategy == SPRAX_PREFETCH);
    }
    run->schedule = s;
    run->notes = s->notes;
    for (int u = 0; u < s->uses; u++) s->stream[u].copied = false;
    if (!s->batched) return begin_exchange(run);
    begin_inspection(run, 0);
    return SPRAX_OK;
}

sprax_status sprax_run_begin(const sprax_distribution *d, const sprax_loop_form *form,
                             sprax_strategy strategy, sprax_site *site, sprax_run *run)
{
    run->accepted = strategy != SPRAX_KEEP_ORIGINAL && spx_loop_is_admitted(d, form);
    if (!run->accepted) return SPRAX_OK;
    *run = (sprax_run){.pass = SPRAX_EXECUTOR,
                       .owned = spx_owned_of(d),
                       .form = form,
                       .d = d,
                       .site = strategy >= SPRAX_REPLICATE ? site : NULL,
                       .stage = LOCAL,
                       .accepted = true};
    for (int u = 0; u < form->uses; u++) run->items[u] = spx_array_of(&form->use[u])->head.elements;
    spx_globals()->loop = d->comm;
    spx_globals()->counts.local_loops += strategy == SPRAX_RUN_LOCALLY;
    sprax_status status = spx_replicas_align(run);
    if (status == SPRAX_OK && strategy != SPRAX_RUN_LOCALLY) status = find_schedule(run, strategy);
    if (status != SPRAX_OK) close_run(run, status);
    return status;
}

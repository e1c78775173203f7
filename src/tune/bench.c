#include "tune/bench.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/options.h"
#include "base/parallel.h"
#include "base/scope.h"
#include "base/status.h"
#include "tune/check_kernels.h"
#include "tune/plan.h"

#include <math.h>
#include <string.h>

enum {
    MOST_FORMATS = 128,
    /* Formats take turns in one race, which is run once they hold this much memory. */
    RACE_BYTES = 512 << 20,
    /* So many products that conversion costs nothing. */
    ENDLESS_PRODUCTS = 1000000000
};

/* One run in the making. */
typedef struct {
    const sprax_csr *a;
    spx_bench_run *run;
    double seconds; /* for each format */
    spx_stopwatch watch;
    const spx_check_kernels *check;
    void *expected, *slack;
    int waiting;
    double waiting_bytes;
    spx_runner runners[MOST_FORMATS];
    spx_timing *timing_of[MOST_FORMATS];
} session;

sprax_status sprax_bench_create(sprax_bench **bench)
{
    if (!bench) return spx_fail_null("bench");
    *bench = spx_alloc_zeroed(1, sizeof **bench);
    return *bench ? SPRAX_OK : SPRAX_ERROR_MEMORY;
}

static void free_run(spx_bench_run *run)
{
    spx_free(run->name);
    spx_free(run->failure);
    spx_free(run->timings);
}

void sprax_bench_destroy(sprax_bench **bench)
{
    if (!bench || !*bench) return;
    for (int64_t r = 0; r < (*bench)->count; r++) free_run(&(*bench)->runs[r]);
    spx_free((*bench)->runs);
    spx_free(*bench);
    *bench = NULL;
}

/* Names the run and appends it if all has gone well, and frees it otherwise. */
static sprax_status keep_run(sprax_status status, const char *name, spx_bench_run *run,
                             sprax_bench *bench)
{
    if (status == SPRAX_OK) run->name = spx_duplicate_text(name);
    const bool is_full = (bench->count & (bench->count - 1)) == 0;
    spx_bench_run *runs = bench->runs;
    if (run->name && is_full) runs = spx_resize(runs, 2 * bench->count + 1, sizeof *runs);
    if (!run->name || !runs) {
        free_run(run);
        return status == SPRAX_OK ? SPRAX_ERROR_MEMORY : status;
    }
    bench->runs = runs;
    runs[bench->count++] = *run;
    return SPRAX_OK;
}

sprax_status sprax_bench_add_failure(sprax_bench *bench, const char *name, const char *cause)
{
    if (!bench || !name || !cause) return spx_fail_null(!bench ? "bench" : name ? "cause" : "name");
    spx_bench_run run = {.failure = spx_duplicate_text(cause)};
    return keep_run(run.failure ? SPRAX_OK : SPRAX_ERROR_MEMORY, name, &run, bench);
}

static sprax_status enlist(const char *format, const spx_plan *plan, spx_bench_run *run)
{
    spx_timing timing = {.outcome = SPX_REFUSED,
                         .seconds = NAN,
                         .deviation = NAN,
                         .conversion_seconds = NAN,
                         .bytes = NAN,
                         .indices = {NAN, NAN, NAN, NAN},
                         .predicted = NAN};
    spx_format(timing.format, sizeof timing.format, "%s", format);
    SPX_TRY(spx_format_check(timing.format));
    for (int k = 0; k < run->count; k++)
        if (strcmp(run->timings[k].format, timing.format) == 0) return SPRAX_OK;
    if (run->count == MOST_FORMATS)
        return sprax_fail(SPRAX_ERROR_UNSUPPORTED, "at most %d formats can be timed", MOST_FORMATS);

    const spx_candidate *candidate = spx_plan_candidate(plan, timing.format);
    if (candidate) {
        timing.predicted = candidate->seconds;
        memcpy(timing.work, candidate->work, sizeof timing.work);
    }
    run->timings[run->count++] = timing;
    return SPRAX_OK;
}

/* A format's name, "candidates" or "all". */
static sprax_status enlist_word(const char *word, const spx_plan *plan, spx_bench_run *run)
{
    const bool all = strcmp(word, "all") == 0;
    if (!all && strcmp(word, "candidates") != 0) return enlist(word, plan, run);
    for (int k = 0; all && spx_format_name(k); k++) SPX_TRY(enlist(spx_format_name(k), plan, run));
    for (int k = 0; k < plan->count; k++) SPX_TRY(enlist(plan->candidate[k].format, plan, run));
    return enlist(run->chosen, plan, run);
}

static sprax_status list_formats(const char *list, const spx_plan *plan, spx_bench_run *run)
{
    run->timings = spx_alloc(MOST_FORMATS, sizeof *run->timings);
    if (!run->timings) return SPRAX_ERROR_MEMORY;
    do {
        char word[SPX_FORMAT_NAME_ROOM];
        const size_t length = strcspn(list, ",:");
        spx_format(word, sizeof word, "%.*s", (int)length, list);
        SPX_TRY(enlist_word(word, plan, run));
        list += length;
    } while (*list++);
    return SPRAX_OK;
}

static sprax_status ask_planner(const sprax_csr *a, const sprax_options *options,
                                spx_bench_run *run)
{
    const spx_plan_request request = {.expected_products = ENDLESS_PRODUCTS, .options = options};
    spx_plan *plan = NULL;
    const double start = spx_seconds();
    sprax_status status = spx_plan_create(a, &request, &plan, NULL);
    run->planning_seconds = spx_seconds() - start;
    if (status == SPRAX_OK) {
        spx_format(run->chosen, sizeof run->chosen, "%s", plan->format);
        status = list_formats(spx_option_text(options, SPX_OPTION_BENCH_FORMATS), plan, run);
    }
    spx_plan_destroy(&plan);
    return status;
}

/* Times the waiting formats if all has gone well, and releases them in any case. */
static sprax_status run_race(sprax_status status, session *s)
{
    if (status == SPRAX_OK) status = spx_race(&s->watch, s->runners, s->waiting, s->seconds);
    for (int k = 0; k < s->waiting; k++) {
        spx_timing *timing = s->timing_of[k];
        timing->seconds = s->runners[k].seconds;
        timing->deviation = s->runners[k].deviation;
        if (status == SPRAX_OK)
            status = spx_count_indices(&s->watch, s->runners[k].storage, spx_csr_entries(s->a),
                                       timing->indices);
        spx_storage_destroy(&s->runners[k].storage);
    }
    s->waiting = 0;
    s->waiting_bytes = 0;
    return status;
}

static sprax_status check_product(const session *s, spx_storage *storage, spx_timing *timing)
{
    /* All bits set is a NaN, so a row that is not written shows. */
    memset(s->watch.y, 0xff, (size_t)s->a->rows * sprax_type_size(s->a->type));
    SPX_TRY(spx_storage_multiply(storage, 1, s->watch.x, s->watch.y));
    const int64_t row = s->check->first_wrong(s->a->rows, s->expected, s->slack, s->watch.y);
    timing->outcome = row < 0 ? SPX_TIMED : SPX_WRONG;
    if (row >= 0)
        spx_format(timing->note, sizeof timing->note, "row %lld differs from the plain product",
                   (long long)row);
    return SPRAX_OK;
}

static sprax_status convert(session *s, spx_timing *timing)
{
    spx_storage *storage = NULL;
    spx_parallel_retry_threads();
    const double start = spx_seconds();
    sprax_status status = spx_storage_create(s->a, timing->format, &storage);
    if (status == SPRAX_ERROR_UNSUPPORTED) {
        spx_format(timing->note, sizeof timing->note, "%s", sprax_last_error());
        return SPRAX_OK;
    }
    if (status != SPRAX_OK) return status;
    timing->conversion_seconds = fmax(spx_seconds() - start, 1e-9);
    timing->bytes = (double)spx_storage_bytes(storage) +
                    (double)(s->a->rows + s->a->cols) * (double)sprax_type_size(s->a->type);

    status = check_product(s, storage, timing);
    if (timing->outcome != SPX_TIMED) {
        spx_storage_destroy(&storage);
        return status;
    }
    s->runners[s->waiting] = (spx_runner){.storage = storage};
    s->timing_of[s->waiting++] = timing;
    s->waiting_bytes += timing->bytes;
    return SPRAX_OK;
}

static sprax_status time_formats(const sprax_csr *a, double seconds, spx_bench_run *run)
{
    session s = {a, run, seconds, .check = spx_kernels(&spx_check_group, a->type)};
    SPX_TRY(spx_stopwatch_create(a, run->cold, &s.watch));
    s.expected = spx_alloc(a->rows, sprax_type_size(a->type));
    s.slack = spx_alloc(a->rows, sprax_type_size(sprax_type_real(a->type)));
    sprax_status status = s.expected && s.slack ? SPRAX_OK : SPRAX_ERROR_MEMORY;
    if (status == SPRAX_OK) s.check->reference(a, s.watch.x, s.expected, s.slack);

    for (int k = 0; k < run->count && status == SPRAX_OK; k++) {
        status = spx_poll_interrupt();
        if (status == SPRAX_OK) status = convert(&s, &run->timings[k]);
        if (s.waiting_bytes > RACE_BYTES) status = run_race(status, &s);
    }
    status = run_race(status, &s);
    spx_free(s.expected);
    spx_free(s.slack);
    spx_stopwatch_free(&s.watch);
    return status;
}

static sprax_status find_bandwidth(sprax_bench *bench, spx_bench_run *run)
{
    const size_t place =
        (size_t)run->threads % (sizeof bench->bandwidth / sizeof *bench->bandwidth);
    if (bench->bandwidth[place].threads != run->threads) {
        SPX_TRY(spx_measure_bandwidth(&bench->bandwidth[place].bytes_a_second));
        bench->bandwidth[place].threads = run->threads;
    }
    run->bandwidth = bench->bandwidth[place].bytes_a_second;
    return SPRAX_OK;
}

sprax_status spx_bench_add(sprax_bench *bench, const char *name, const sprax_csr *a,
                           const sprax_options *options)
{
    spx_bench_run run = {.threads = spx_threads(),
                         .isa = spx_isa_name(spx_active_isa()),
                         .cold = spx_option_is(options, SPX_OPTION_BENCH_CACHE, "cold"),
                         .affinity_margin = spx_option_number(options, SPX_OPTION_BENCH_AFFINITY)};
    const double seconds = spx_option_number(options, SPX_OPTION_BENCH_SECONDS);
    sprax_status status = ask_planner(a, options, &run);
    if (status == SPRAX_OK) {
        run.timings = spx_resize(run.timings, run.count, sizeof *run.timings);
        status = spx_features_find(a, 0, &run.features);
    }
    if (status == SPRAX_OK) status = find_bandwidth(bench, &run);
    if (status == SPRAX_OK) status = time_formats(a, seconds, &run);
    return keep_run(status, name, &run, bench);
}

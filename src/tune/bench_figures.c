/* What follows from a benchmark's timings. */
#include "tune/bench.h"

#include <string.h>

int64_t sprax_bench_wrong_results(const sprax_bench *bench)
{
    int64_t wrong = 0;
    for (int64_t r = 0; bench && r < bench->count; r++)
        for (int k = 0; k < bench->runs[r].count; k++)
            wrong += bench->runs[r].timings[k].outcome == SPX_WRONG;
    return wrong;
}

const spx_timing *spx_run_timing(const spx_bench_run *run, const char *format)
{
    for (int k = 0; k < run->count; k++) {
        const spx_timing *t = &run->timings[k];
        if (t->outcome == SPX_TIMED && strcmp(t->format, format) == 0) return t;
    }
    return NULL;
}

const spx_timing *spx_run_fastest(const spx_bench_run *run)
{
    const spx_timing *best = NULL;
    for (int k = 0; k < run->count; k++) {
        const spx_timing *t = &run->timings[k];
        if (t->outcome == SPX_TIMED && (!best || t->seconds < best->seconds)) best = t;
    }
    return best;
}

const spx_timing *spx_run_affinity(const spx_bench_run *run)
{
    const spx_timing *best = spx_run_fastest(run), *result = NULL;
    for (int k = 0; k < run->count; k++) {
        const spx_timing *t = &run->timings[k];
        if (t->outcome != SPX_TIMED || t == best) continue;
        if (t->seconds < (1 + run->affinity_margin / 100) * best->seconds ||
            t->seconds - best->seconds <= t->deviation + best->deviation)
            return NULL;
        result = best;
    }
    return result;
}

double spx_gflops(const spx_bench_run *run, double seconds)
{
    const double each = sprax_type_is_complex(run->features.type) ? 8 : 2;
    return each * (double)run->features.entries / seconds / 1e9;
}

const char *spx_timing_at(const spx_bench_run *run, const spx_timing *t, int index, double *value)
{
    const struct {
        const char *name;
        double value;
    } table[] = {
        {"seconds", t->seconds},
        {"deviation", t->deviation},
        {"predicted_seconds", t->predicted},
        {"conversion_seconds", t->conversion_seconds},
        {"gflops", spx_gflops(run, t->seconds)},
        {"bytes", t->bytes},
        {"bandwidth_share", t->bytes / t->seconds / run->bandwidth},
        {spx_index_names[0], t->indices[0]},
        {spx_index_names[1], t->indices[1]},
        {spx_index_names[2], t->indices[2]},
        {spx_index_names[3], t->indices[3]},
    };
    if ((size_t)index >= sizeof table / sizeof *table) return NULL;
    *value = table[index].value;
    return table[index].name;
}

const char *spx_outcome_name(spx_outcome outcome)
{
    static const char *const names[] = {"right", "refused", "wrong"};
    return names[outcome];
}

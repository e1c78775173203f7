#include "tune/stopwatch.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "base/scope.h"
#include "base/status.h"
#include "kernel/vector_kernels.h"
#include "tune/machine.h"
#include "tune/median.h"

#include <math.h>
#include <string.h>

enum { FEWEST_SAMPLES = 3, PERIOD = 1021, LARGEST_BALLAST = 1 << 30 };

/* A longer batch would keep an interrupt waiting. */
static const double LONGEST_BATCH = 0.1;

/* A browser's clock may stand still for this long, so a shorter trial can seem to take no time. */
static const double COARSEST_TICK = 1e-3;

/* Enough to push everything else out of the caches. */
static size_t ballast_bytes(int times_last_cache)
{
    return (size_t)fmin(LARGEST_BALLAST, times_last_cache * (double)spx_cache_size(3) +
                                             2.0 * spx_threads() * (double)spx_cache_size(2));
}

static void fill_input(sprax_type type, int64_t n, void *x)
{
    const int64_t first = spx_min(n, PERIOD);
    for (int64_t j = 0; j < first; j++)
        spx_scalar_store(type, __builtin_complex(1 + sinl(j) / 2, cosl(j) / 2), x, j);
    for (int64_t j = first; j < n; j += PERIOD)
        memcpy(spx_element(type, x, j), x, (size_t)spx_min(PERIOD, n - j) * sprax_type_size(type));
}

sprax_status spx_stopwatch_create(const sprax_csr *a, bool cold, spx_stopwatch *watch)
{
    *watch = (spx_stopwatch){.x = spx_alloc(a->cols, sprax_type_size(a->type)),
                             .y = spx_alloc_zeroed(a->rows, sprax_type_size(a->type))};
    if (cold) {
        watch->ballast_bytes = ballast_bytes(2);
        watch->ballast = spx_alloc_zeroed((int64_t)watch->ballast_bytes, 1);
    }
    if (!watch->x || !watch->y || (cold && !watch->ballast)) {
        spx_stopwatch_free(watch);
        return SPRAX_ERROR_MEMORY;
    }
    fill_input(a->type, a->cols, watch->x);
    return SPRAX_OK;
}

void spx_stopwatch_free(spx_stopwatch *watch)
{
    spx_free(watch->x);
    spx_free(watch->y);
    spx_free(watch->ballast);
    *watch = (spx_stopwatch){0};
}

/* memset would not do: it writes large blocks past the caches. */
static void touch_lines(void *data, spx_part part)
{
    unsigned char *ballast = data;
    for (int64_t i = part.begin; i < part.end; i += 64) ballast[i]++;
}

static sprax_status time_batch(const spx_stopwatch *watch, spx_storage *storage, int64_t products,
                               double *seconds_each)
{
    SPX_TRY(spx_poll_interrupt());
    spx_parallel_retry_threads();
    if (watch->ballast)
        spx_parallel_for(spx_threads(), (int64_t)watch->ballast_bytes, touch_lines, watch->ballast);
    const double start = spx_seconds();
    for (int64_t k = 0; k < products; k++)
        SPX_TRY(spx_storage_multiply(storage, 1, watch->x, watch->y));
    *seconds_each = fmax(spx_seconds() - start, 1e-9) / (double)products;
    return SPRAX_OK;
}

/* The others have had the caches and the branch predictor since this runner's last turn. */
static sprax_status take_sample(const spx_stopwatch *watch, spx_runner *r, double seconds)
{
    double each = 0;
    if (!watch->ballast) {
        int64_t trial = r->batch / 3 + 1;
        SPX_TRY(time_batch(watch, r->storage, trial, &each));
        while (each * (double)trial < fmin(COARSEST_TICK, seconds / 8))
            SPX_TRY(time_batch(watch, r->storage, trial *= 4, &each));
        r->batch = (int64_t)fmax(1, fmin(LONGEST_BATCH, 0.75 * seconds) / each);
    }
    return time_batch(watch, r->storage, spx_max(r->batch, 1), &r->sample[r->samples++]);
}

/* Other programs only ever slow a sample, and one that lost its processor would swamp a mean or a
 * variance. So the time is the lower quartile, and the standard deviation is estimated from the
 * median absolute deviation, as for a normal distribution. */
void spx_runner_summarise(spx_runner *r)
{
    double distance[SPX_MOST_SAMPLES];
    const double middle = spx_median(r->sample, r->samples);
    for (int k = 0; k < r->samples; k++) distance[k] = fabs(r->sample[k] - middle);
    r->seconds = r->sample[(r->samples - 1) / 4];
    r->deviation = 1.4826 * spx_median(distance, r->samples);
}

sprax_status spx_race(const spx_stopwatch *watch, spx_runner *runners, int count, double seconds)
{
    for (int k = 0; k < count; k++) runners[k].samples = 0;
    for (int round = 0; round < SPX_MOST_SAMPLES; round++)
        for (spx_runner *r = runners; r < runners + count; r++) {
            /* Only runners too slow for batches drop out early. */
            const bool has_time =
                round < FEWEST_SAMPLES || 2 * round * fmin(r->sample[0], r->sample[1]) < seconds;
            if (has_time) SPX_TRY(take_sample(watch, r, seconds / SPX_MOST_SAMPLES));
        }
    for (int k = 0; k < count; k++) spx_runner_summarise(&runners[k]);
    return SPRAX_OK;
}

typedef struct {
    const spx_vector_kernels *kernels;
    double *x, *y;
} reading;

static void write_share(void *data, spx_part part)
{
    const reading *r = data;
    for (int64_t i = part.begin; i < part.end; i++) r->x[i] = r->y[i] = 1;
}

static void read_share(void *data, spx_part part)
{
    const reading *r = data;
    r->kernels->dot(part.end - part.begin, r->x + part.begin, r->y + part.begin, false);
}

sprax_status spx_measure_bandwidth(double *bandwidth)
{
    const int64_t n = (int64_t)(ballast_bytes(4) / (2 * sizeof(double)));
    reading r = {spx_kernels(&spx_vector_group, SPRAX_DOUBLE), spx_alloc(2 * n, sizeof(double)),
                 NULL};
    if (!r.x) return SPRAX_ERROR_MEMORY;
    r.y = r.x + n;
    spx_parallel_for(spx_threads(), n, write_share, &r);
    *bandwidth = 0;
    for (int round = 0; round < 5; round++) {
        spx_parallel_retry_threads();
        const double start = spx_seconds();
        spx_parallel_for(spx_threads(), n, read_share, &r);
        *bandwidth = fmax(*bandwidth, 2.0 * sizeof(double) * (double)n / (spx_seconds() - start));
    }
    spx_free(r.x);
    return SPRAX_OK;
}

/* The generated matrices that calibration times. Kinds take turns and sizes follow a golden-ratio
 * sequence, so wherever the time runs out, all kinds and sizes are covered evenly. */
#include "base/clock.h"
#include "base/memory.h"
#include "base/options.h"
#include "base/scope.h"
#include "base/status.h"
#include "gallery/gallery.h"
#include "tune/bench.h"

#include <math.h>

/* Entries: from the first-level cache to the last, and for a share of the matrices well beyond. */
static const double FEWEST = 2e3, MOST_CACHED = 3e6, MOST = 24e6, LARGE_SHARE = 0.25;

/* What timing an entry in every format takes, at most. */
static const double SECONDS_AN_ENTRY = 2e-7, BYTES_AN_ENTRY = 200;

enum { KINDS = 17, SPEC_ROOM = 96 };

/* The i-th number in [0, 1) of sequence s. */
static double spread(int i, int s)
{
    static const double steps[] = {0.6180339887, 0.4142135624, 0.7320508076};
    return fmod(0.3 + steps[s] * i, 1);
}

static double between(double least, double most, double share)
{
    return round(least * pow(most / least, share));
}

static void write_mesh(int i, double entries, double unknowns, bool shuffled, char *spec)
{
    const double neighbours = between(3, unknowns > 1 ? 26 : 50, spread(i, 1));
    const double nodes = 8 + round(entries / (unknowns * unknowns * (neighbours + 1)));
    const double window =
        shuffled ? between(nodes / 8, nodes, sqrt(spread(i, 2))) : between(1, 300, spread(i, 2));
    spx_format(spec, SPEC_ROOM, "mesh:%.0f:%.0f:%.0f:%.0f", nodes, unknowns, window, neighbours);
}

static void write_spec(int i, double entries, char *spec)
{
    const double u = spread(i, 1), length = between(1, 80, u), rows = 4 + round(entries / length);
    const bool even = i / KINDS % 2 == 0;
    const char *points = u < 0.5 ? "7" : "27";
    const double box = round(cbrt(entries / (u < 0.5 ? 7 : 27))) + 1;
    switch (i % KINDS) {
    case 0:
    case 9:
        write_mesh(i, entries, 1, false, spec);
        break;
    case 1:
    case 10:
        write_mesh(i, entries, 1, true, spec);
        break;
    case 2:
    case 11:
        write_mesh(i, entries, i % KINDS == 2 ? 3 : 2 + 2 * (i / KINDS % 3), even, spec);
        break;
    case 3:
        spx_format(spec, SPEC_ROOM, "poisson%s:%.0f", points, box);
        break;
    case 4:
        spx_format(spec, SPEC_ROOM, "poisson%d:%.0f", even ? 5 : 9, sqrt(entries / 7));
        break;
    case 5:
    case 14:
        spx_format(spec, SPEC_ROOM, "diffusion%s:%.0f", points, box);
        break;
    case 6:
        spx_format(spec, SPEC_ROOM, "random:%.0f:%.0f:%.0f", fmax(rows, 100), fmax(rows, 100),
                   length);
        break;
    case 7:
    case 15:
        spx_format(spec, SPEC_ROOM, "power-law:%.0f:%.0f", entries / (2 + 14 * u), 2 + 14 * u);
        break;
    case 8:
        spx_format(spec, SPEC_ROOM, "banded:%.0f:%.0f", rows + length, floor(length / 2));
        break;
    case 12:
        spx_format(spec, SPEC_ROOM, "random:%.0f:%.0f:%.0f", rows,
                   length + between(50, 4e6, spread(i, 2)), length);
        break;
    case 13:
        spx_format(spec, SPEC_ROOM, "%s:%.0f:%.0f", even ? "matrow" : "matcol", entries / 5,
                   1 + 4 * u);
        break;
    default:
        spx_format(spec, SPEC_ROOM, "triangular:%.0f", sqrt(fmin(entries, 4e6)));
    }
}

static double entries_of(int i)
{
    const double u = spread(i, 0);
    return u < LARGE_SHARE ? between(MOST_CACHED, MOST, sqrt(u / LARGE_SHARE))
                           : between(FEWEST, MOST_CACHED, (u - LARGE_SHARE) / (1 - LARGE_SHARE));
}

/* Mostly double precision, as in use. */
static sprax_type type_of(int i)
{
    return i % 7 == 3   ? SPRAX_FLOAT
           : i % 7 != 6 ? SPRAX_DOUBLE
           : i % 3      ? SPRAX_COMPLEX_DOUBLE
                        : SPRAX_COMPLEX_FLOAT;
}

static sprax_status add_matrices(sprax_bench *bench, double seconds, const sprax_options *options,
                                 sprax_bench_progress progress, void *data)
{
    const double deadline = spx_seconds() + seconds;
    sprax_status status = SPRAX_OK;
    /* A later call goes on where the last one stopped. */
    for (int i = (int)bench->count; status == SPRAX_OK; i++) {
        const double affordable = fmin((deadline - spx_seconds()) / SECONDS_AN_ENTRY,
                                       spx_memory_available() / BYTES_AN_ENTRY);
        char spec[SPEC_ROOM];
        write_spec(i, fmax(FEWEST, fmin(affordable, entries_of(i))), spec);
        if (progress) progress(data, 1 - (deadline - spx_seconds()) / seconds, spec);
        sprax_csr a = {0};
        status = spx_gallery_generate(spec, type_of(i), &a);
        if (status == SPRAX_OK) status = spx_bench_add(bench, spec, &a, options);
        spx_csr_free(&a);
        if (spx_seconds() >= deadline) break;
    }
    return status;
}

sprax_status sprax_bench_add_gallery(sprax_bench *bench, double seconds,
                                     const sprax_options *options, sprax_bench_progress progress,
                                     void *data)
{
    if (!bench) return spx_fail_null("bench");
    if (!(seconds > 0) || isinf(seconds))
        return sprax_fail(SPRAX_ERROR_INPUT,
                          "the time for calibration must be positive and finite");
    sprax_options *own = NULL;
    SPX_TRY(sprax_options_create(options, &own));
    /* Many matrices timed briefly teach more than few timed well. */
    sprax_status status = sprax_options_parse(own, "bench_formats=candidates selector=model");
    if (status == SPRAX_OK && !spx_option_is_set(own, SPX_OPTION_BENCH_SECONDS))
        status = sprax_options_set(own, "bench_seconds", "0.008");
    const spx_scope outer = spx_scope_enter(own);
    if (status == SPRAX_OK) status = add_matrices(bench, seconds, own, progress, data);
    spx_scope_leave(outer);
    sprax_options_destroy(&own);
    return status;
}

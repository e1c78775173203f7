/* The generated matrices that calibration times. Kinds take turns and sizes follow a golden-ratio
 * sequence, so wherever the time runs out, all kinds and sizes are covered evenly. */
#include "base/clock.h"
#include "base/hash.h"
#include "base/memory.h"
#include "base/options.h"
#include "base/scalar.h"
#include "base/scope.h"
#include "base/status.h"
#include "gallery/gallery.h"
#include "tune/bench.h"
#include "tune/training.h"

#include <math.h>

/* Entries: from the first-level cache to the last, and for a share of the matrices well beyond. */
static const double FEWEST = 2e3, MOST_CACHED = 3e6, MOST = 24e6, LARGE_SHARE = 0.25;

/* What timing an entry in every format takes, at most. */
static const double SECONDS_AN_ENTRY = 2e-7, BYTES_AN_ENTRY = 200;

typedef enum {
    MESH,
    SHUFFLED_MESH,
    REFINED_MESH,
    BOX,
    PLANE,
    DIFFUSION,
    RANDOM,
    OBLONG,
    GRAPH,
    BAND,
    ARROW,
    TRIANGLE
} shape;

/* Meshes are the commonest, and the choice for them is the closest. The count is a prime, so that
 * each kind meets every size and type. */
static const struct {
    shape shape;
    int unknowns; /* of a mesh's node */
} KINDS[] = {{MESH, 1},         {SHUFFLED_MESH, 1}, {REFINED_MESH, 3}, {BOX, 0},
             {REFINED_MESH, 1}, {DIFFUSION, 0},     {RANDOM, 0},       {GRAPH, 0},
             {BAND, 0},         {MESH, 2},          {REFINED_MESH, 1}, {SHUFFLED_MESH, 4},
             {OBLONG, 0},       {ARROW, 0},         {DIFFUSION, 0},    {MESH, 6},
             {PLANE, 0},        {REFINED_MESH, 1},  {TRIANGLE, 0}};

enum { KIND_COUNT = sizeof KINDS / sizeof *KINDS, REFINEMENTS = 8 };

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

static void write_mesh(int i, double entries, char *spec)
{
    const shape order = KINDS[i % KIND_COUNT].shape;
    const double unknowns = KINDS[i % KIND_COUNT].unknowns;
    const double neighbours =
        between(order == REFINED_MESH ? 8 : 3, unknowns > 1 ? 26 : 50, spread(i, 1));
    const double nodes = 8 + round(entries / (unknowns * unknowns * (neighbours + 1)));
    double window = order == MESH ? between(1, 300, spread(i, 2)) : 0;
    if (order == SHUFFLED_MESH) window = between(nodes / 8, nodes, sqrt(spread(i, 2)));
    spx_format(spec, SPX_SPEC_ROOM, "mesh:%.0f:%.0f:%.0f:%.0f", nodes, unknowns, window,
               neighbours);
}

void spx_training_spec(int i, double entries, char *spec)
{
    const double u = spread(i, 1), length = between(2, 80, u), rows = 100 + round(entries / length);
    const bool even = i / KIND_COUNT % 2 == 0;
    const int points = even ? 7 : 27;
    const shape kind = KINDS[i % KIND_COUNT].shape;
    if (kind == BOX || kind == DIFFUSION)
        spx_format(spec, SPX_SPEC_ROOM, "%s%d:%.0f", kind == BOX ? "poisson" : "diffusion", points,
                   1 + cbrt(entries / points));
    else if (kind == PLANE)
        spx_format(spec, SPX_SPEC_ROOM, "poisson%d:%.0f", even ? 5 : 9, sqrt(entries / 7));
    else if (kind == RANDOM || kind == OBLONG)
        spx_format(spec, SPX_SPEC_ROOM, "random:%.0f:%.0f:%.0f", rows,
                   kind == RANDOM ? rows : between(100, 4e6, spread(i, 2)), length);
    else if (kind == GRAPH)
        spx_format(spec, SPX_SPEC_ROOM, "power-law:%.0f:%.0f", entries / (2 + 14 * u), 2 + 14 * u);
    else if (kind == BAND)
        spx_format(spec, SPX_SPEC_ROOM, "banded:%.0f:%.0f", rows, floor(length / 2));
    else if (kind == ARROW)
        spx_format(spec, SPX_SPEC_ROOM, "%s:%.0f:%.0f", even ? "matrow" : "matcol", entries / 5,
                   1 + 4 * u);
    else if (kind == TRIANGLE)
        spx_format(spec, SPX_SPEC_ROOM, "triangular:%.0f", sqrt(fmin(entries, 4e6)));
    else
        write_mesh(i, entries, spec);
}

/* Which refinement adds a node. Each about doubles the mesh. */
static int refinement_of(int64_t node)
{
    const uint64_t random = spx_scramble((uint64_t)node);
    return (int)spx_max(0, REFINEMENTS - 1 - __builtin_clzll(random | 1));
}

/* Numbers the nodes as mesh generators do: refinement by refinement, and by place within each.
 * That is neither banded nor random. */
static sprax_status number_by_refinement(int unknowns, sprax_csr *a)
{
    int32_t *order = spx_alloc(a->rows, sizeof *order), *next = order;
    if (!order) return SPRAX_ERROR_MEMORY;
    for (int refinement = 0; refinement < REFINEMENTS; refinement++)
        for (int32_t i = 0; i < a->rows; i++)
            if (refinement_of(i / unknowns) == refinement) *next++ = i;
    sprax_csr by_place = *a;
    const sprax_status status = spx_csr_permute(&by_place, order, order, a);
    spx_csr_free(&by_place);
    spx_free(order);
    return status;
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
        char spec[SPX_SPEC_ROOM], name[2 * SPX_SPEC_ROOM];
        spx_training_spec(i, fmax(FEWEST, fmin(affordable, entries_of(i))), spec);
        if (progress) progress(data, 1 - (deadline - spx_seconds()) / seconds, spec);
        sprax_csr a = {0};
        status = spx_gallery_generate(spec, type_of(i), &a);
        const bool refined = KINDS[i % KIND_COUNT].shape == REFINED_MESH;
        if (status == SPRAX_OK && refined)
            status = number_by_refinement(KINDS[i % KIND_COUNT].unknowns, &a);
        spx_format(name, sizeof name, "%s%s", spec, refined ? ", refined" : "");
        if (status == SPRAX_OK) status = spx_bench_add(bench, name, &a, options);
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

/* The link matrix of an R-MAT graph (Chakrabarti, Zhan and Faloutsos 2004), with Graph500's
 * quadrant probabilities and shuffled labels. Entry (i, j) is 1 / (links from j) if j links to i.
 *
 * We depart from the paper in two ways. Links are drawn a row at a time: a row's expected count
 * follows from its bits, and each bit of a column is drawn given the row's. And the graph is made
 * on the next power of two, then cut to the vertices whose labels are below n. */
#include "base/memory.h"
#include "base/scalar.h"
#include "base/status.h"
#include "gallery/generator.h"

static const double quadrant[2][2] = {{0.57, 0.19}, {0.19, 0.05}};

typedef struct {
    int64_t n;
    int bits;
    double links; /* in the graph before it is cut */
    const int32_t *label, *vertex;
    uint64_t seed;
    uint64_t threshold[2]; /* of 16 random bits: a column's bit is 1 below this, by the row's bit */
} graph;

static int64_t draw_column(const graph *g, int64_t vertex, uint64_t stream)
{
    int64_t column = 0;
    uint64_t random = 0;
    for (int bit = 0; bit < g->bits; bit++, random >>= 16) {
        if (bit % 4 == 0) random = spx_random_bits(stream, bit);
        column |= (int64_t)((random & 0xffff) < g->threshold[vertex >> bit & 1]) << bit;
    }
    return column;
}

static void write_row(const void *data, int64_t i, spx_row_writer *row)
{
    const graph *g = data;
    const int64_t vertex = g->vertex[i];
    const uint64_t stream = spx_random_bits(~g->seed, i);
    double expected = g->links;
    for (int bit = 0; bit < g->bits; bit++)
        expected *= quadrant[vertex >> bit & 1][0] + quadrant[vertex >> bit & 1][1];
    const int64_t draws = (int64_t)(expected + spx_random_fraction(stream, 0));
    for (int64_t k = 1; k <= draws; k++) {
        const int64_t j = g->label[draw_column(g, vertex, spx_random_bits(stream, k))];
        if (j < g->n) spx_row_put(row, j, 1);
    }
}

static sprax_status add_over_ranks(const sprax_comm *comm, int64_t n, int32_t *counts)
{
    enum { BATCH = 1024 };
    for (int64_t first = 0; first < n; first += BATCH) {
        long double sums[BATCH];
        const int count = (int)spx_min(BATCH, n - first);
        for (int k = 0; k < count; k++) sums[k] = counts[first + k];
        SPX_TRY(spx_comm_reduce(comm, SPRAX_SUM, count, sums));
        for (int k = 0; k < count; k++) counts[first + k] = (int32_t)sums[k];
    }
    return SPRAX_OK;
}

static sprax_status make_columns_sum_to_one(const sprax_comm *comm, const sprax_csr *a)
{
    int32_t *links = spx_alloc_zeroed(a->cols, sizeof *links);
    if (!links) return SPRAX_ERROR_MEMORY;
    double *value = a->value;
    const int64_t entries = spx_csr_entries(a);
    for (int64_t k = 0; k < entries; k++) links[a->col[k]]++;
    const sprax_status status = comm ? add_over_ranks(comm, a->cols, links) : SPRAX_OK;
    for (int64_t k = 0; k < entries; k++) value[k] = 1.0 / links[a->col[k]];
    spx_free(links);
    return status;
}

sprax_status spx_generate_power_law(const int64_t *argument, spx_generated *a)
{
    graph g = {.n = argument[0], .seed = (uint64_t)argument[2]};
    const double n = (double)g.n, degree = (double)(argument[1] < g.n ? argument[1] : g.n);
    SPX_TRY(spx_gallery_check_size(a, n, n,
                                   n * (degree + 2))); /* the labels take under 2 entries a row */
    while (INT64_C(1) << g.bits < g.n) g.bits++;
    const int64_t vertices = INT64_C(1) << g.bits;
    g.links = degree * (double)vertices * (double)vertices / n;
    for (int bit = 0; bit < 2; bit++)
        g.threshold[bit] =
            (uint64_t)(0x1p16 * quadrant[bit][1] / (quadrant[bit][0] + quadrant[bit][1]));

    int32_t *labels = spx_random_labels(vertices, vertices, g.seed);
    if (!labels) return SPRAX_ERROR_MEMORY;
    g.label = labels;
    g.vertex = labels + vertices;
    const sprax_status status =
        spx_gallery_build(&(spx_row_recipe){g.n, g.n, write_row, &g, false}, a);
    spx_free(labels);
    return status == SPRAX_OK ? make_columns_sum_to_one(a->comm, &a->csr) : status;
}

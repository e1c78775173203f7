#include "solve/graph/links.h"

#include "base/options.h"
#include "base/parallel.h"
#include "base/status.h"
#include "linalg/ranks/shared.h"

#include <inttypes.h>

/* Beyond these, a score over a vertex's weight would lose digits or overflow. */
static const double least_weight = 1e-280, most_weight = 1e280;

static void forget_weights(const sprax_csr *part)
{
    double *value = part->value;
    const int64_t entries = part->start ? spx_csr_entries(part) : 0;
    for (int64_t k = 0; k < entries; k++) value[k] = value[k] != 0;
}

sprax_status spx_links_create(const sprax_matrix *graph, const sprax_options *options,
                              sprax_matrix **links)
{
    const bool weighted = spx_option_is(options, SPX_OPTION_PAGERANK_WEIGHTS, "on");
    bool own_format = spx_matrix_needs_other_format(graph, options);
    SPX_TRY(spx_matrix_need_entries(graph, "PageRank"));
    if (sprax_type_is_complex(graph->type))
        return sprax_fail(SPRAX_ERROR_INPUT, "a graph's weights must be real, not complex");
    SPX_TRY(spx_comm_any(graph->rows.comm, &own_format));
    if (graph->type == SPRAX_DOUBLE && weighted && !own_format) {
        *links = spx_matrix_retain(graph);
        return SPRAX_OK;
    }
    SPX_TRY(spx_matrix_retyped(graph, SPRAX_DOUBLE, 1, options, links));
    if (weighted) return SPRAX_OK;
    const spx_split_rows rows = spx_matrix_split(*links);
    forget_weights(&rows.local);
    forget_weights(&rows.halo);
    return SPRAX_OK;
}

typedef struct {
    spx_split_rows rows;
    double *reciprocal;
    struct {
        int64_t sinks, refused; /* the first row that is, or -1 */
        bool negative;
    } found[SPX_MAX_THREADS];
} weighing;

static double row_weight(const sprax_csr *part, int64_t i, bool *negative)
{
    const double *value = part->value;
    double sum = 0;
    bool any = false;
    for (int64_t k = part->start[i], end = part->start[i + 1]; k < end; k++) {
        sum += value[k];
        any |= value[k] < 0;
    }
    *negative |= any;
    return sum;
}

static void weigh_part(void *data, spx_part part)
{
    weighing *job = data;
    int64_t sinks = 0, i = part.begin;
    bool negative = false;
    for (; i < part.end; i++) {
        double weight = row_weight(&job->rows.local, i, &negative);
        if (job->rows.halo.start) weight += row_weight(&job->rows.halo, i, &negative);
        if (negative || weight > most_weight || (weight > 0 && weight < least_weight)) break;
        job->reciprocal[i] = weight > 0 ? 1 / weight : 0;
        sinks += weight == 0;
    }
    job->found[part.index].sinks = sinks;
    job->found[part.index].refused = i < part.end ? i : -1;
    job->found[part.index].negative = negative;
}

static sprax_status refuse(const sprax_matrix *links, int64_t row, bool negative)
{
    const int64_t vertex = spx_global_index(links->rows, row);
    if (negative)
        return sprax_fail(SPRAX_ERROR_INPUT,
                          "vertex %" PRId64 " (counting from 0) has a link of negative weight: set "
                          "pagerank_weights=off to count all links alike",
                          vertex);
    return sprax_fail(SPRAX_ERROR_UNSUPPORTED,
                      "the weights of the links from vertex %" PRId64
                      " (counting from 0) add up to a number outside %g to %g",
                      vertex, least_weight, most_weight);
}

sprax_status spx_links_weigh(const sprax_matrix *links, double *reciprocal, int64_t *sinks)
{
    weighing job = {.rows = spx_matrix_split(links)};
    job.reciprocal = reciprocal;
    const sprax_csr *local = &job.rows.local;
    const int parts = spx_parts_for(spx_csr_entries(local));
    spx_parallel_rows(parts, local->rows, local->start, weigh_part, &job);
    *sinks = 0;
    for (int p = 0; p < parts; p++) {
        if (job.found[p].refused >= 0)
            return refuse(links, job.found[p].refused, job.found[p].negative);
        *sinks += job.found[p].sinks;
    }
    return spx_comm_reduce_integers(links->rows.comm, SPRAX_SUM, 1, sinks);
}

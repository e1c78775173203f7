/* The public calls that partition a matrix. */
#include "linalg/ranks/partition.h"

#include "base/memory.h"
#include "base/status.h"
#include "comm/alike.h"
#include "linalg/ranks/shared.h"

#include <math.h>

static sprax_status check_sides(const sprax_matrix *a)
{
    if (!a->shared || spx_matrix_has_border(a)) return SPRAX_OK;
    return sprax_fail(SPRAX_ERROR_UNSUPPORTED,
                      "a partition needs both rows and columns shared, or both replicated");
}

sprax_status spx_matrix_graph(const sprax_matrix *a, int node_size, spx_graph *g,
                              sprax_matrix **copy)
{
    *copy = NULL;
    *g = (spx_graph){a->rows, .square = a->rows.global == a->cols.global,
                     .node_size = node_size > 1 ? node_size : 1};
    if (a->rows.global % g->node_size != 0)
        return sprax_fail(SPRAX_ERROR_INPUT, "the %lld rows are no whole number of nodes of %d",
                          (long long)a->rows.global, node_size);
    SPX_TRY(check_sides(a));
    if (g->square && !spx_extents_match(a->rows, a->cols)) {
        SPX_TRY(sprax_matrix_redistribute(a, a->rows.map, a->rows.map, copy));
        a = *copy;
    }
    SPX_TRY(spx_matrix_need_csr(spx_matrix_local(a), "a partition", &g->local));
    if (!a->shared) return SPRAX_OK;
    g->halo = &a->shared->halo;
    g->ghost = a->shared->ghost;
    g->exchange = a->shared->exchange;
    if (g->halo->start) return SPRAX_OK;
    return sprax_fail(SPRAX_ERROR_UNSUPPORTED, "a partition needs the matrix's entries");
}

sprax_status spx_partition_shares(int parts, const double *weights, double **shares)
{
    *shares = NULL;
    long double sum = 0;
    for (int p = 0; p < parts; p++) {
        if (weights && !(weights[p] >= 0 && isfinite(weights[p])))
            return sprax_fail(SPRAX_ERROR_INPUT,
                              "the weight of part %d is %g: it must be finite and not negative", p,
                              weights[p]);
        sum += weights ? weights[p] : 1;
    }
    if (sum == 0) return sprax_fail(SPRAX_ERROR_INPUT, "the weights of the parts are all 0");
    *shares = spx_alloc(parts, sizeof **shares);
    if (!*shares) return SPRAX_ERROR_MEMORY;
    for (int p = 0; p < parts; p++) (*shares)[p] = (double)((weights ? weights[p] : 1) / sum);
    return SPRAX_OK;
}

sprax_status spx_shared_rates(const sprax_comm *comm, const sprax_options *options,
                              spx_rates *rates, char origin[SPX_NOTE_ROOM])
{
    if (comm->rank == 0) spx_profile_load(options, rates, origin);
    SPX_TRY(spx_comm_broadcast(comm, 0, sizeof *rates, rates));
    return spx_comm_broadcast(comm, 0, SPX_NOTE_ROOM, origin);
}

int spx_matrix_ranks(const sprax_matrix *a)
{
    return a->rows.map ? a->rows.map->comm->size : 1;
}

sprax_status spx_partition_open(const sprax_matrix *a, const sprax_partition_request *request,
                                spx_partition_job *job)
{
    const sprax_partition_request r = request ? *request : (sprax_partition_request){0};
    const bool square = a->rows.global == a->cols.global;
    *job = (spx_partition_job){a, .method = square ? SPX_BY_CLUSTERS : SPX_BY_BALANCED,
                               .parts.count = r.parts ? r.parts : spx_matrix_ranks(a)};
    if (r.parts < 0 || r.parts > SPRAX_MAX_PARTS)
        return sprax_fail(SPRAX_ERROR_INPUT, "there can be 1 to %d parts, not %d", SPRAX_MAX_PARTS,
                          r.parts);
    if (r.node_size < 0) return sprax_fail(SPRAX_ERROR_INPUT, "the size of a node is negative");
    if (r.method) SPX_TRY(spx_partition_find(r.method, &job->method));
    SPX_TRY(spx_partition_check(job->method, square));
    if (r.weights && !spx_partition_takes_weights(job->method))
        return sprax_fail(SPRAX_ERROR_INPUT, "the partition method '%s' takes no weights",
                          r.method);
    double *shares;
    SPX_TRY(spx_partition_shares(job->parts.count, r.weights, &shares));
    job->parts.share = shares;
    const int asked[] = {job->method, job->parts.count, r.node_size, r.by_columns};
    SPX_TRY(spx_ranks_check_bytes(a->rows.comm, sizeof asked, asked, "the partition's request"));
    SPX_TRY(spx_ranks_check_bytes(a->rows.comm, (size_t)job->parts.count * sizeof *shares, shares,
                                  "the parts' weights"));
    if (r.by_columns) {
        SPX_TRY(sprax_matrix_copy(a, SPRAX_TRANSPOSE, a->type, a->options, &job->transposed));
        job->matrix = job->transposed;
    }
    return spx_matrix_graph(job->matrix, r.node_size, &job->graph, &job->copy);
}

void spx_partition_close(spx_partition_job *job)
{
    spx_free((void *)job->parts.share);
    sprax_matrix_destroy(&job->transposed);
    sprax_matrix_destroy(&job->copy);
}

static sprax_status divide(const spx_partition_job *job, int *part, sprax_distribution **d)
{
    const spx_graph *g = &job->graph;
    if (!d && !part && g->rows.local > 0) return spx_fail_null("part");
    if (d && !g->rows.map)
        return sprax_fail(SPRAX_ERROR_INPUT, "the matrix is not on a communicator");
    if (d && job->parts.count != spx_matrix_ranks(job->matrix))
        return sprax_fail(SPRAX_ERROR_INPUT, "a distribution over %d ranks cannot have %d parts",
                          spx_matrix_ranks(job->matrix), job->parts.count);
    int32_t *marks = spx_graph_new_marks(g);
    if (!marks) return SPRAX_ERROR_MEMORY;
    sprax_status status = spx_partition_rows(g, job->method, job->parts, marks);
    for (int64_t i = 0; i < g->rows.local && part && status == SPRAX_OK; i++) part[i] = marks[i];
    if (status == SPRAX_OK && d) status = sprax_distribution_by_owner(g->rows.map, marks, d);
    spx_free(marks);
    return status;
}

static sprax_status partition(const sprax_matrix *a, const sprax_partition_request *request,
                              int *part, sprax_distribution **d)
{
    if (!a) return spx_fail_null("a");
    spx_partition_job job;
    const spx_scope outer = spx_matrix_begin(a);
    sprax_status status = spx_partition_open(a, request, &job);
    if (status == SPRAX_OK) status = divide(&job, part, d);
    spx_partition_close(&job);
    status = spx_matrix_end(a, outer, status);
    if (status != SPRAX_OK && d) sprax_distribution_destroy(d);
    return status;
}

sprax_status sprax_partition(const sprax_matrix *a, const sprax_partition_request *request,
                             int *part)
{
    return partition(a, request, part, NULL);
}

sprax_status sprax_partition_distribution(const sprax_matrix *a,
                                          const sprax_partition_request *request,
                                          sprax_distribution **d)
{
    if (!d) return spx_fail_null("d");
    *d = NULL;
    return partition(a, request, NULL, d);
}

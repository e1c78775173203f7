/* A rotation about axis k moves the node at x by E_k x, the cross product of e_k and x, and strains
 * nothing. So the true positions are a null vector of M = sum_k E_k^T A E_k, and in a solid they
 * are the only one besides shifts. CG on M x = 0, from a smooth random field, leaves that vector. M
 * is never formed. Its preconditioner is scalar multigrid on L, the Laplacian that the traces of
 * A's blocks form. Supports would resist the rotations, so each node's own is taken off A and L.
 *
 * The quotient x^T M x / x^T L x, strain over gradient, verifies the result: where it stays large,
 * A is no solid's stiffness matrix. */
#include "solve/amg/positions.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "base/status.h"
#include "format/block_shape.h"
#include "format/row_builder.h"
#include "solve/amg/wide_rows.h"
#include "solve/preconditioner.h"

#include <complex.h>
#include <math.h>

enum { MOST_STEPS = 30, LIKELY_STEPS = 8 };

/* Fields hold a row a node and a column an axis. */
enum { X, MX, P, MP, Z, FIELDS };

typedef struct {
    int axes;
    double scale;
    sprax_matrix *a; /* in double precision */
    sprax_matrix *laplacian, *cycle;
    double *support; /* by node: the symmetric part of the sum of its row's blocks */
    sprax_vector *motion, *force;
    sprax_vector *field[FIELDS];
} recovery;

/* A part of this rank's rows. */
typedef struct {
    const recovery *r;
    const sprax_csr *a;
    bool has_diagonal;
} tracing;

/* Also adds to the supports. The part with the diagonal comes last. */
static void trace_rows(const void *data, int64_t begin, int64_t end, spx_row_buffer *out)
{
    const double shift = 1e-6; /* keeps L definite in single precision */
    const tracing *part = data;
    const recovery *r = part->r;
    const sprax_csr *a = part->a;
    const double *value = a->value;
    const int axes = r->axes;
    for (int64_t node = begin; node < end; node++) {
        if (!spx_row_buffer_reserve(out, a->start[(node + 1) * axes] - a->start[node * axes]))
            return;
        spx_block_walk walk = spx_block_walk_start(a, node, axes, axes, true);
        double *traces = out->value, *own = NULL, sum[3][3] = {{0}}, others = 0;
        double *support = r->support + node * axes * axes;
        for (int u = 0; u < axes; u++) others += r->scale * support[u * axes + u];
        for (int32_t block; (block = spx_block_walk_next(&walk)) >= 0; out->count++) {
            double trace = 0;
            for (int c = 0; c < axes; c++)
                for (int64_t k = walk.first[c]; k < walk.last[c]; k++) {
                    sum[c][a->col[k] - block] += value[k];
                    trace += a->col[k] == block + c ? value[k] : 0;
                }
            out->col[out->count] = block / axes;
            traces[out->count] = r->scale * trace;
            if (part->has_diagonal && block == node * axes)
                own = traces + out->count;
            else
                others += traces[out->count];
        }
        if (own) *own = shift * *own - others;
        for (int u = 0; u < axes; u++)
            for (int v = 0; v < axes; v++) support[u * axes + v] += (sum[u][v] + sum[v][u]) / 2;
        out->end[node] = out->count;
    }
}

static sprax_status trace(const tracing *part, sprax_csr *traces)
{
    const int axes = part->r->axes;
    const spx_row_job job = {.type = SPRAX_DOUBLE,
                             .rows = part->a->rows / axes,
                             .cols = part->a->cols / axes,
                             .group = 1,
                             .work = spx_csr_entries(part->a),
                             .likely = spx_csr_entries(part->a) / axes,
                             .build = trace_rows,
                             .data = part};
    return spx_build_rows(&job, traces);
}

static sprax_status trace_halo(const recovery *r, spx_split_rows *traces)
{
    spx_node_halo halo;
    sprax_status status = spx_node_halo_create(r->a, r->axes, &halo);
    if (status == SPRAX_OK) status = trace(&(tracing){r, &halo.a, false}, &traces->halo);
    traces->ghost = halo.node;
    halo.node = NULL;
    spx_node_halo_free(&halo);
    return status;
}

static sprax_status trace_matrix(const sprax_options *options, recovery *r)
{
    const tracing local = {r, spx_matrix_csr(spx_matrix_local(r->a)), true};
    spx_split_rows traces = {0};
    sprax_distribution *nodes = NULL;
    sprax_status status = r->a->shared ? trace_halo(r, &traces) : SPRAX_OK;
    if (status == SPRAX_OK) status = trace(&local, &traces.local);
    if (status == SPRAX_OK && r->a->shared)
        status = sprax_distribution_sized(r->a->rows.comm, traces.local.rows, &nodes);
    if (status == SPRAX_OK)
        status = nodes ? spx_matrix_adopt_split(&traces, nodes, nodes, options, &r->laplacian)
                       : spx_matrix_adopt(&traces.local, options, &r->laplacian);
    spx_split_rows_free(&traces);
    sprax_distribution_destroy(&nodes);
    return status;
}

static sprax_status make_laplacian(const sprax_options *given, recovery *r)
{
    SPX_TRY(trace_matrix(given, r));
    SPX_TRY(sprax_options_parse(
        r->laplacian->options,
        "amg_block_size=1 amg_degree=1 amg_coarsest=auto amg_coarsest_rows=150"));
    const sprax_problem scalar = {
        .a = r->laplacian, .options = r->laplacian->options, .hermitian = true, .symmetric = true};
    SPX_TRY(spx_preconditioner_create(&spx_amg, &scalar, &r->cycle));
    return spx_matrix_prepare(r->laplacian, SPRAX_NO_TRANSPOSE, (int64_t)r->axes * LIKELY_STEPS,
                              true);
}

/* The rotation in the plane of axes u and v. */
typedef struct {
    int axes, u, v;
    int64_t nodes;
    double scale;
    const double *from, *support;
    double *motion;
    double *to;
} turning;

/* motion = scale E x */
static void turn_part(void *data, spx_part part)
{
    const turning t = *(const turning *)data;
    for (int64_t i = part.begin; i < part.end; i++) {
        if (t.axes == 3) t.motion[3 * i + 3 - t.u - t.v] = 0;
        t.motion[i * t.axes + t.u] = -t.scale * t.from[t.v * t.nodes + i];
        t.motion[i * t.axes + t.v] = t.scale * t.from[t.u * t.nodes + i];
    }
}

/* to += E^T (force - support motion) */
static void turn_back_part(void *data, spx_part part)
{
    const turning t = *(const turning *)data;
    for (int64_t i = part.begin; i < part.end; i++) {
        const int64_t u = i * t.axes + t.u, v = i * t.axes + t.v;
        const double *on_u = t.support + u * t.axes, *on_v = t.support + v * t.axes;
        t.to[t.v * t.nodes + i] -= t.from[u] - on_u[t.u] * t.motion[u] - on_u[t.v] * t.motion[v];
        t.to[t.u * t.nodes + i] += t.from[v] - on_v[t.u] * t.motion[u] - on_v[t.v] * t.motion[v];
    }
}

static sprax_status turn(const recovery *r, int plane, spx_loop_body body, const sprax_vector *from,
                         sprax_vector *to)
{
    spx_accesses open = {0};
    turning job = {.axes = r->axes,
                   .u = plane,
                   .v = (plane + 1) % r->axes,
                   .nodes = r->laplacian->rows.local,
                   .scale = r->scale,
                   .support = r->support};
    job.motion = spx_open(&open, r->motion, SPRAX_WRITE);
    job.to = spx_open(&open, to, SPRAX_WRITE);
    job.from = spx_open(&open, from, SPRAX_READ);
    if (open.status == SPRAX_OK)
        spx_parallel_for(spx_parts_for(r->a->rows.local), job.nodes, body, &job);
    return spx_close(&open);
}

/* y = M x */
static sprax_status strain(const recovery *r, const sprax_vector *x, sprax_vector *y)
{
    SPX_TRY(sprax_vector_fill(0, y));
    for (int plane = 0; plane < (r->axes == 3 ? 3 : 1); plane++) {
        SPX_TRY(turn(r, plane, turn_part, x, r->motion));
        SPX_TRY(sprax_matrix_multiply(r->a, r->motion, r->force));
        SPX_TRY(turn(r, plane, turn_back_part, r->force, y));
    }
    return SPRAX_OK;
}

/* Uniform in [-1, 1), by Knuth's congruential generator. */
static sprax_status fill_noise(sprax_vector *x)
{
    spx_accesses open = {0};
    double *value = spx_open(&open, x, SPRAX_WRITE_ONLY);
    uint64_t state = 1 + (uint64_t)spx_extent_first(x->rows);
    for (int64_t i = 0; value && i < spx_vector_length(x); i++) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        value[i] = (double)(state >> 11) * 0x1p-52 - 1;
    }
    return spx_close(&open);
}

static sprax_status centre(sprax_vector *x)
{
    const int64_t nodes = x->rows.local;
    spx_accesses open = {0};
    double *value = spx_open(&open, x, SPRAX_WRITE);
    long double sums[3] = {0};
    for (int64_t axis = 0; value && axis < x->columns; axis++) {
        double sum = 0;
        for (int64_t i = 0; i < nodes; i++) sum += value[axis * nodes + i];
        sums[axis] = sum;
    }
    if (open.status == SPRAX_OK)
        open.status = spx_comm_reduce(x->rows.comm, SPRAX_SUM, (int)x->columns, sums);
    for (int64_t axis = 0; open.status == SPRAX_OK && axis < x->columns; axis++) {
        const double mean = (double)sums[axis] / (double)x->rows.global;
        for (int64_t i = 0; i < nodes; i++) value[axis * nodes + i] -= mean;
    }
    return spx_close(&open);
}

/* A smooth field with no pattern to it, of length 1. */
static sprax_status start(const recovery *r)
{
    enum { SMOOTHINGS = 2 };
    sprax_vector *const *f = r->field;
    SPX_TRY(fill_noise(f[X]));
    SPX_TRY(centre(f[X]));
    for (int k = 0; k < SMOOTHINGS; k++) {
        long double length = 0;
        SPX_TRY(sprax_matrix_multiply(r->cycle, f[X], f[Z]));
        SPX_TRY(centre(f[Z]));
        SPX_TRY(sprax_vector_norm(f[Z], SPRAX_NORM_2, &length));
        SPX_TRY(sprax_vector_assign(length > 0 ? 1 / length : 0, f[Z], f[X]));
    }
    return strain(r, f[X], f[MX]);
}

/* A failure sticks in `status`. */
static double dot(const recovery *r, int x, int y, sprax_status *status)
{
    sprax_scalar sum = 0;
    if (*status == SPRAX_OK) *status = sprax_vector_dot(r->field[x], r->field[y], &sum);
    return (double)creall(sum);
}

/* One step of CG on M x = 0. `rho` is the last step's, or 0 at first and after a breakdown. */
static sprax_status descend(const recovery *r, double *rho)
{
    sprax_vector *const *f = r->field;
    const double earlier = *rho;
    sprax_status status = sprax_matrix_multiply(r->cycle, f[MX], f[Z]);
    if (status == SPRAX_OK) status = centre(f[Z]);
    const double slope = dot(r, MX, Z, &status);
    if (status != SPRAX_OK) return status;
    SPX_TRY(sprax_vector_add(1, f[Z], earlier != 0 ? slope / earlier : 0, f[P]));
    status = strain(r, f[P], f[MP]);
    const double alpha = slope / dot(r, P, MP, &status);
    *rho = isfinite(alpha) && alpha > 0 ? slope : 0;
    if (status != SPRAX_OK || *rho == 0) return status;
    SPX_TRY(sprax_vector_add(-alpha, f[P], 1, f[X]));
    return sprax_vector_add(-alpha, f[MP], 1, f[MX]);
}

/* An arbitrary field has a quotient near 1 - 1 / axes. Cutting the supports is inexact, so that of
 * the positions may lie a little below 0. */
static sprax_status search(const recovery *r, bool *found)
{
    const double accurate = 0.005, useful = 0.1, stalled = 0.95;
    sprax_vector *const *f = r->field;
    sprax_status status = start(r);
    double rho = 0, quotient = HUGE_VAL;
    for (int step = 0; step < MOST_STEPS && status == SPRAX_OK; step++) {
        const double before = quotient;
        status = spx_poll_interrupt();
        if (status == SPRAX_OK) status = descend(r, &rho);
        if (status == SPRAX_OK) status = sprax_matrix_multiply(r->laplacian, f[X], f[Z]);
        quotient = dot(r, X, MX, &status) / dot(r, X, Z, &status);
        if (rho == 0 || !(quotient > accurate && quotient < stalled * before)) break;
    }
    *found = fabs(quotient) < useful;
    return status;
}

static sprax_status prepare(const sprax_problem *problem, recovery *r)
{
    if (problem->a->type == SPRAX_DOUBLE) {
        r->a = spx_matrix_retain(problem->a);
    } else {
        SPX_TRY(spx_matrix_retyped(problem->a, SPRAX_DOUBLE, r->scale, problem->options, &r->a));
        r->scale = 1;
    }
    r->support = spx_alloc_zeroed(r->a->rows.local * r->axes, sizeof *r->support);
    if (!r->support) return SPRAX_ERROR_MEMORY;
    SPX_TRY(make_laplacian(problem->options, r));
    SPX_TRY(spx_matrix_prepare(r->a, SPRAX_NO_TRANSPOSE, 4 * (int64_t)LIKELY_STEPS, true));
    SPX_TRY(spx_matrix_input(r->a, SPRAX_NO_TRANSPOSE, &r->motion));
    SPX_TRY(spx_matrix_output(r->a, SPRAX_NO_TRANSPOSE, &r->force));
    for (int k = 0; k < FIELDS; k++)
        SPX_TRY(spx_vector_allocate(SPRAX_DOUBLE, r->laplacian->rows, r->axes, &r->field[k]));
    return SPRAX_OK;
}

sprax_status spx_recover_positions(const sprax_problem *problem, int axes, long double scale,
                                   sprax_vector **positions)
{
    *positions = NULL;
    if (axes < 2 || axes > 3 || !problem->hermitian || sprax_type_is_complex(problem->a->type))
        return SPRAX_OK;
    recovery r = {.axes = axes, .scale = (double)scale};
    bool found = false;
    sprax_status status = prepare(problem, &r);
    if (status == SPRAX_OK) status = search(&r, &found);
    if (status == SPRAX_OK && found) {
        *positions = r.field[X];
        r.field[X] = NULL;
    }
    for (int k = 0; k < FIELDS; k++) sprax_vector_destroy(&r.field[k]);
    spx_free(r.support);
    sprax_vector_destroy(&r.motion);
    sprax_vector_destroy(&r.force);
    sprax_matrix_destroy(&r.cycle);
    sprax_matrix_destroy(&r.laplacian);
    sprax_matrix_destroy(&r.a);
    return status;
}

/* Supports would resist the rotations, so each node's own is taken off A and L.
 *
 * That leaves the surface open where a support was cut away, and the blocks of the nodes on its rim
 * with an antisymmetric sum. With x measured from the middle of that rim, those sums act as if the
 * surface were closed; from anywhere else they make M indefinite, and bend its null vector. */
#include "solve/amg/strain.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "base/status.h"
#include "format/block_shape.h"
#include "format/row_builder.h"
#include "solve/amg/wide_rows.h"

#include <math.h>

/* A part of this rank's rows. */
typedef struct {
    const spx_strain *r;
    const sprax_csr *a;
    bool has_diagonal;
} tracing;

/* Also adds to the supports. The part with the diagonal comes last. */
static void trace_rows(const void *data, int64_t begin, int64_t end, spx_row_buffer *out)
{
    const double shift = 1e-6; /* keeps L definite in single precision */
    const tracing *part = data;
    const spx_strain *r = part->r;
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
        if (own) *own = others != 0 ? shift * *own - others : 0; /* a fixed node has no position */
        for (int u = 0; u < axes; u++)
            for (int v = 0; v < axes; v++) support[u * axes + v] += sum[u][v];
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

static sprax_status trace_halo(const spx_strain *r, spx_split_rows *traces)
{
    spx_node_halo halo;
    sprax_status status = spx_node_halo_create(r->a, r->axes, &halo);
    if (status == SPRAX_OK) status = trace(&(tracing){r, &halo.a, false}, &traces->halo);
    traces->ghost = halo.node;
    halo.node = NULL;
    spx_node_halo_free(&halo);
    return status;
}

static sprax_status trace_matrix(const sprax_options *options, spx_strain *r)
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

static sprax_status find_rim(const spx_strain *r)
{
    const spx_extent nodes = r->laplacian->rows;
    const int axes = r->axes;
    long double total = 0;
    for (int64_t i = 0; i < nodes.local; i++) {
        double *block = r->support + i * axes * axes;
        r->rim[i] = 0;
        for (int u = 0; u < axes; u++)
            for (int v = 0; v < u; v++) {
                const double odd = (block[u * axes + v] - block[v * axes + u]) / 2;
                block[v * axes + u] = block[u * axes + v] -= odd;
                r->rim[i] += fabs(r->scale * odd);
            }
        total += r->rim[i];
    }
    SPX_TRY(spx_comm_reduce(nodes.comm, SPRAX_SUM, 1, &total));
    for (int64_t i = 0; i < nodes.local; i++)
        r->rim[i] = total > 0 ? r->rim[i] / (double)total : 1 / (double)nodes.global;
    return SPRAX_OK;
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

static sprax_status turn(const spx_strain *r, int plane, spx_loop_body body,
                         const sprax_vector *from, sprax_vector *to)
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

/* Each column loses `along` times its sum weighted by `by`. NULL stands for ones or, where both are
 * NULL, takes off the mean. */
static sprax_status take_off(const double *along, const double *by, sprax_vector *x)
{
    const int64_t nodes = x->rows.local;
    spx_accesses open = {0};
    double *value = spx_open(&open, x, SPRAX_WRITE);
    long double sums[3] = {0};
    for (int64_t axis = 0; value && axis < x->columns; axis++) {
        double sum = 0;
        for (int64_t i = 0; i < nodes; i++) sum += (by ? by[i] : 1) * value[axis * nodes + i];
        sums[axis] = along || by ? sum : sum / (double)x->rows.global;
    }
    if (open.status == SPRAX_OK)
        open.status = spx_comm_reduce(x->rows.comm, SPRAX_SUM, (int)x->columns, sums);
    for (int64_t axis = 0; value && open.status == SPRAX_OK && axis < x->columns; axis++) {
        const double sum = (double)sums[axis];
        for (int64_t i = 0; i < nodes; i++) value[axis * nodes + i] -= (along ? along[i] : 1) * sum;
    }
    return spx_close(&open);
}

sprax_status spx_field_take_off_mean(sprax_vector *x)
{
    return take_off(NULL, NULL, x);
}

sprax_status spx_strain_centre(const spx_strain *r, sprax_vector *x)
{
    return take_off(NULL, r->rim, x);
}

/* The transpose of centring comes last, which keeps M symmetric. */
sprax_status spx_strain_apply(const spx_strain *r, const sprax_vector *x, sprax_vector *y)
{
    SPX_TRY(sprax_vector_fill(0, y));
    for (int plane = 0; plane < (r->axes == 3 ? 3 : 1); plane++) {
        SPX_TRY(turn(r, plane, turn_part, x, r->motion));
        SPX_TRY(sprax_matrix_multiply(r->a, r->motion, r->force));
        SPX_TRY(turn(r, plane, turn_back_part, r->force, y));
    }
    return take_off(r->rim, NULL, y);
}

/* The motion becomes column k of x along axis b alone. */
static sprax_status move_along(const spx_strain *r, const double *x, int k, int b)
{
    const int64_t nodes = r->laplacian->rows.local;
    spx_accesses open = {0};
    double *motion = spx_open(&open, r->motion, SPRAX_WRITE_ONLY);
    for (int64_t i = 0; open.status == SPRAX_OK && i < nodes; i++)
        for (int a = 0; a < r->axes; a++)
            motion[i * r->axes + a] = a == b ? r->scale * x[k * nodes + i] : 0;
    return spx_close(&open);
}

/* work[j axes + a] is that of this motion's force, over column j of x along axis a. */
static sprax_status find_work(const spx_strain *r, const double *x, int k, int b, long double *work)
{
    const int64_t nodes = r->laplacian->rows.local;
    const int axes = r->axes;
    double sum[SPX_MOST_MIXTURES] = {0};
    SPX_TRY(move_along(r, x, k, b));
    SPX_TRY(sprax_matrix_multiply(r->a, r->motion, r->force));
    spx_accesses open = {0};
    const double *force = spx_open(&open, r->force, SPRAX_READ);
    for (int64_t i = 0; open.status == SPRAX_OK && i < nodes; i++)
        for (int a = 0; a < axes; a++) {
            const double held = r->support[(i * axes + a) * axes + b] * r->scale * x[k * nodes + i];
            for (int j = 0; j < axes; j++)
                sum[j * axes + a] += x[j * nodes + i] * (force[i * axes + a] - held);
        }
    for (int p = 0; p < axes * axes; p++) work[p] = sum[p];
    SPX_TRY(spx_close(&open));
    return spx_comm_reduce(r->a->rows.comm, SPRAX_SUM, axes * axes, work);
}

/* A block of M is the trace of A's block, less its transpose. */
sprax_status spx_strain_project(const spx_strain *r, const sprax_vector *x,
                                double m[SPX_MOST_MIXTURES][SPX_MOST_MIXTURES])
{
    const int axes = r->axes, count = axes * axes;
    long double work[SPX_MOST_MIXTURES][SPX_MOST_MIXTURES] = {{0}};
    spx_accesses open = {0};
    const double *values = spx_open(&open, x, SPRAX_READ);
    for (int p = 0; open.status == SPRAX_OK && p < count; p++)
        open.status = find_work(r, values, p / axes, p % axes, work[p]);
    for (int p = 0; p < count; p++)
        for (int q = 0; q < count; q++) {
            const int c = p % axes, d = q % axes;
            m[p][q] = (double)-work[p - c + d][q - d + c];
            for (int a = 0; c == d && a < axes; a++) m[p][q] += (double)work[p - c + a][q - d + a];
        }
    return spx_close(&open);
}

sprax_status spx_strain_create(const sprax_problem *problem, int axes, long double scale,
                               spx_strain *r)
{
    *r = (spx_strain){.axes = axes, .scale = (double)scale};
    if (problem->a->type == SPRAX_DOUBLE) {
        r->a = spx_matrix_retain(problem->a);
    } else {
        SPX_TRY(spx_matrix_retyped(problem->a, SPRAX_DOUBLE, scale, problem->options, &r->a));
        r->scale = 1;
    }
    r->support = spx_alloc_zeroed(r->a->rows.local * axes, sizeof *r->support);
    r->rim = spx_alloc(r->a->rows.local / axes, sizeof *r->rim);
    if (!r->support || !r->rim) return SPRAX_ERROR_MEMORY;
    SPX_TRY(trace_matrix(problem->options, r));
    SPX_TRY(find_rim(r));
    SPX_TRY(spx_matrix_input(r->a, SPRAX_NO_TRANSPOSE, &r->motion));
    return spx_matrix_output(r->a, SPRAX_NO_TRANSPOSE, &r->force);
}

void spx_strain_free(spx_strain *r)
{
    spx_free(r->support);
    spx_free(r->rim);
    sprax_vector_destroy(&r->motion);
    sprax_vector_destroy(&r->force);
    sprax_matrix_destroy(&r->laplacian);
    sprax_matrix_destroy(&r->a);
}

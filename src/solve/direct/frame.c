/* Equilibration in the max-norm: rows then columns, or Ruiz's iteration (2001) where symmetry must
 * be kept. The scales are powers of two, so B is exact. */
#include "solve/direct/frame.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "base/status.h"
#include "format/csr.h"
#include "kernel/vector_kernels.h"

#include <math.h>
#include <string.h>

enum {
    MOST_SWEEPS = 12, /* each halves the exponents' spread, which starts below 2^12 */
    WIDEST_EXPONENT = 1000,
    NARROW_SPREAD = 1 << 16 /* a rank tolerance can live with columns that differ by this much */
};

/* The power of two that brings size^(1 / root) near 1. */
static double inverse_power(double size, int root)
{
    if (size == 0) return 1;
    uint64_t bits;
    memcpy(&bits, &size, sizeof bits);
    const int64_t exponent = ((int64_t)(bits >> 52) - 1023) / root;
    bits = (uint64_t)(1023 - spx_max(-WIDEST_EXPONENT, spx_min(exponent, WIDEST_EXPONENT))) << 52;
    memcpy(&size, &bits, sizeof bits);
    return size;
}

static double largest_in_row(const sprax_csr *b, int64_t i, const double *col_scale)
{
    const bool is_complex = b->type == SPRAX_COMPLEX_DOUBLE;
    double largest = 0;
    for (int64_t k = b->start[i]; k < b->start[i + 1]; k++) {
        const double size = spx_entry_size(b->value, is_complex, k) * col_scale[b->col[k]];
        largest = size > largest ? size : largest;
    }
    return largest;
}

/* A pass over B's rows. */
typedef struct {
    const sprax_csr *b;
    const double *row, *col;
    double *new_row;
} scaling;

static void for_rows(spx_loop_body body, scaling job)
{
    spx_parallel_rows(spx_parts_for(spx_csr_entries(job.b)), job.b->rows, job.b->start, body, &job);
}

static void find_row_scales(void *data, spx_part part)
{
    const scaling *job = data;
    for (int64_t i = part.begin; i < part.end; i++)
        job->new_row[i] = inverse_power(largest_in_row(job->b, i, job->col), 1);
}

static void sweep_symmetrically(void *data, spx_part part)
{
    const scaling *job = data;
    for (int64_t i = part.begin; i < part.end; i++)
        job->new_row[i] *= inverse_power(job->col[i] * largest_in_row(job->b, i, job->col), 2);
}

static void scale_columns(const sprax_csr *b, const double *row_scale, double *scale)
{
    const bool is_complex = b->type == SPRAX_COMPLEX_DOUBLE;
    memset(scale, 0, (size_t)b->cols * sizeof *scale);
    for (int64_t i = 0; i < b->rows; i++)
        for (int64_t k = b->start[i]; k < b->start[i + 1]; k++) {
            const double size = spx_entry_size(b->value, is_complex, k) * row_scale[i];
            scale[b->col[k]] = size > scale[b->col[k]] ? size : scale[b->col[k]];
        }
    for (int64_t j = 0; j < b->cols; j++) scale[j] = inverse_power(scale[j], 1);
}

/* `row` and `col` come as ones, and end alike. */
static void scale_symmetrically(const sprax_csr *b, double *row, double *col)
{
    const size_t bytes = (size_t)b->rows * sizeof *row;
    for (int sweep = 0; sweep < MOST_SWEEPS; sweep++) {
        for_rows(sweep_symmetrically, (scaling){b, .col = col, .new_row = row});
        if (memcmp(col, row, bytes) == 0) return;
        spx_parallel_copy(col, row, bytes);
    }
}

/* The least scale, and how many times larger the largest is. */
static double least_scale(const spx_frame_side *side, double *spread)
{
    double least = INFINITY, most = 0;
    for (int64_t i = 0; i < side->count; i++) {
        least = fmin(least, side->scale[i]);
        most = fmax(most, side->scale[i]);
    }
    *spread = most / least;
    return least;
}

static void flatten_if_narrow(const spx_frame_side *side)
{
    double spread;
    const double least = least_scale(side, &spread);
    for (int64_t i = 0; spread <= NARROW_SPREAD && i < side->count; i++) side->scale[i] = least;
}

static void scale_entries(void *data, spx_part part)
{
    const scaling *job = data;
    const sprax_csr *b = job->b;
    const bool is_complex = b->type == SPRAX_COMPLEX_DOUBLE;
    double *value = b->value;
    for (int64_t i = part.begin; i < part.end; i++) {
        const double row = job->row[i];
        for (int64_t k = b->start[i]; k < b->start[i + 1]; k++) {
            const double col = job->col[b->col[k]];
            double *entry = value + (is_complex ? 2 * k : k);
            entry[0] = entry[0] * row * col;
            if (is_complex) entry[1] = entry[1] * row * col;
        }
    }
}

/* The power of two that brings long doubles near 1; other types fit a double as they are. */
static long double unit_of(sprax_type type, int64_t count, const void *values)
{
    if (!spx_type_is_long(type)) return 1;
    const spx_vector_kernels *kernels = spx_kernels(&spx_vector_group, type);
    const long double largest = kernels->largest(count, values);
    return isnormal(largest) ? scalbnl(1, -ilogbl(largest)) : 1;
}

static spx_frame_side unscaled_side(int64_t count)
{
    const spx_frame_side side = {.count = count, .scale = spx_alloc(count, sizeof(double))};
    for (int64_t i = 0; side.scale && i < count; i++) side.scale[i] = 1;
    return side;
}

sprax_status spx_frame_create(const sprax_csr *a, bool symmetric, spx_frame *frame, sprax_csr *b)
{
    const sprax_type inner = spx_type_with_precision(a->type, SPRAX_DOUBLE);
    const int64_t longer = spx_max(a->rows, a->cols);
    *frame = (spx_frame){.type = a->type,
                         .inner = inner,
                         .unit = unit_of(a->type, spx_csr_entries(a), a->value),
                         .row = unscaled_side(a->rows),
                         .col = unscaled_side(a->cols),
                         .in = spx_alloc(longer, sprax_type_size(inner)),
                         .out = spx_alloc(longer, sprax_type_size(inner))};
    SPX_TRY(spx_csr_copy(a, inner, frame->unit, b));
    double *row = frame->row.scale, *col = frame->col.scale;
    if (!row || !col || !frame->in || !frame->out) return spx_fail_memory();

    if (symmetric && a->rows == a->cols) {
        scale_symmetrically(b, row, col);
    } else {
        if (a->rows <= a->cols) for_rows(find_row_scales, (scaling){b, .col = col, .new_row = row});
        if (a->rows >= a->cols) scale_columns(b, row, col);
        if (a->rows != a->cols) flatten_if_narrow(a->rows < a->cols ? &frame->row : &frame->col);
    }
    for_rows(scale_entries, (scaling){b, .row = row, .col = col});
    return SPRAX_OK;
}

void spx_frame_free(spx_frame *frame)
{
    spx_free(frame->row.scale);
    spx_free(frame->row.order);
    spx_free(frame->col.scale);
    spx_free(frame->col.order);
    spx_free(frame->in);
    spx_free(frame->out);
    *frame = (spx_frame){0};
}

void spx_frame_rescale(spx_frame *frame, const double *row, const double *col, sprax_csr *b)
{
    for_rows(scale_entries, (scaling){b, .row = row, .col = col});
    for (int64_t i = 0; i < b->rows; i++) frame->row.scale[i] *= row[i];
    for (int64_t j = 0; j < b->cols; j++) frame->col.scale[j] *= col[j];
}

bool spx_frame_flatten(spx_frame *frame, sprax_csr *b)
{
    if (b->rows == b->cols) return false;
    const bool wide = b->rows < b->cols;
    const spx_frame_side *side = wide ? &frame->row : &frame->col;
    double spread, *step = frame->in;
    const double least = least_scale(side, &spread);
    if (!(spread > 1)) return false;
    for (int64_t i = 0; i < side->count; i++) step[i] = least / side->scale[i];
    /* The long side's scales are all ones. */
    spx_frame_rescale(frame, wide ? step : frame->row.scale, wide ? frame->col.scale : step, b);
    return true;
}

typedef struct {
    const spx_frame_side *side;
    bool inward, is_complex;
    double sign; /* of imaginary parts */
    const double *x;
    double *y;
} carriage;

static void carry_part(void *data, spx_part part)
{
    const carriage c = *(const carriage *)data;
    const double *scale = c.side->scale;
    const int32_t *order = c.side->order;
    if (!order && !c.is_complex) {
        for (int64_t i = part.begin; i < part.end; i++) c.y[i] = scale[i] * c.x[i];
        return;
    }
    for (int64_t i = part.begin; i < part.end; i++) {
        const int64_t outer = order ? order[i] : i;
        const int64_t from = c.inward ? outer : i, to = c.inward ? i : outer;
        if (c.is_complex) {
            c.y[2 * to] = scale[outer] * c.x[2 * from];
            c.y[2 * to + 1] = c.sign * scale[outer] * c.x[2 * from + 1];
        } else {
            c.y[to] = scale[outer] * c.x[from];
        }
    }
}

/* Scales and permutes from A's numbering to B's, or back. A^-T r = conj(A^-H conj(r)). */
static void carry(const spx_frame_side *side, bool inward, bool is_complex, sprax_transpose op,
                  const double *x, double *y)
{
    carriage job = {side, inward, is_complex, op == SPRAX_TRANSPOSE ? -1 : 1, x, y};
    spx_parallel_for(spx_parts_for(side->count), side->count, carry_part, &job);
}

long double spx_frame_enter(const spx_frame *frame, sprax_transpose op, const void *r, void *b)
{
    const spx_frame_side *side = op == SPRAX_NO_TRANSPOSE ? &frame->row : &frame->col;
    const spx_vector_kernels *inner = spx_kernels(&spx_vector_group, frame->inner);
    const long double unit = unit_of(frame->type, side->count, r);
    const bool converts = frame->type != frame->inner;
    if (converts) inner->assign(side->count, unit, frame->type, r, frame->out);
    carry(side, true, sprax_type_is_complex(frame->type), op, converts ? frame->out : r, b);
    return unit;
}

void spx_frame_leave(const spx_frame *frame, sprax_transpose op, long double unit, const void *x,
                     void *z)
{
    const spx_frame_side *side = op == SPRAX_NO_TRANSPOSE ? &frame->col : &frame->row;
    const spx_vector_kernels *outer = spx_kernels(&spx_vector_group, frame->type);
    const bool converts = frame->type != frame->inner;
    carry(side, false, sprax_type_is_complex(frame->type), op, x, converts ? frame->in : z);
    if (converts) outer->assign(side->count, frame->unit / unit, frame->inner, frame->in, z);
}

sprax_status spx_frame_solve(const spx_frame *frame, spx_inner_solve solve, void *self,
                             sprax_transpose op, const void *r, void *z)
{
    const long double unit = spx_frame_enter(frame, op, r, frame->in);
    SPX_TRY(solve(self, op != SPRAX_NO_TRANSPOSE, frame->in, frame->out));
    spx_frame_leave(frame, op, unit, frame->out, z);
    return SPRAX_OK;
}

double spx_frame_subtract_product(const sprax_csr *b, const double *x, double *r)
{
    const bool is_complex = b->type != SPRAX_DOUBLE;
    const double *value = b->value;
    double largest = 0;
    for (int64_t i = 0; i < b->rows; i++) {
        double re = 0, im = 0;
        for (int64_t k = b->start[i]; k < b->start[i + 1]; k++) {
            const int64_t j = b->col[k];
            re += is_complex ? value[2 * k] * x[2 * j] - value[2 * k + 1] * x[2 * j + 1]
                             : value[k] * x[j];
            if (is_complex) im += value[2 * k] * x[2 * j + 1] + value[2 * k + 1] * x[2 * j];
        }
        r[is_complex ? 2 * i : i] -= re;
        if (is_complex) r[2 * i + 1] -= im;
        const double size = isfinite(re + im) ? spx_entry_size(r, is_complex, i) : INFINITY;
        largest = size > largest ? size : largest;
    }
    return largest;
}

double spx_frame_probe(const spx_frame *frame, const sprax_csr *b)
{
    const double golden = 0.6180339887498949;
    double *x = frame->out, turn = 0;
    for (int64_t i = 0; i < b->cols * (b->type == SPRAX_DOUBLE ? 1 : 2); i++) {
        turn += turn < 1 - golden ? golden : golden - 1;
        x[i] = 0.5 + turn;
    }
    memset(frame->in, 0, (size_t)b->rows * sprax_type_size(b->type));
    return spx_frame_subtract_product(b, x, frame->in);
}

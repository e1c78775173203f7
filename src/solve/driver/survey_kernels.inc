#include "format/csr.h"
#include "kernel/instance.h"
#include "solve/driver/survey_kernels.h"

/* Assembly sums a few dozen terms into an entry, in an order that differs from its mirror's. */
static const real rounding = 64 * REAL_EPSILON;

/* A row of a differential operator sums to less than this share of its diagonal entry. */
static const real balance = (real)0.02;

/* A Dirichlet or penalty row has less than this share of its diagonal entry beside it. Its sign is
 * its author's habit, and says nothing of the operator's. */
static const real fixing = (real)1e-4;

static void tally_diagonal(scalar diagonal, real total, scalar sum, spx_row_tally *tally)
{
    const real size = rough_magnitude(diagonal), others = total - size;
    tally->zero_sum += rough_magnitude(sum) <= 4 * REAL_EPSILON * total;
    tally->zero_diagonal += size == 0;
    if (size == 0) return;
    const real sign = real_part(diagonal) != 0 ? real_part(diagonal) : imaginary_part(diagonal);
    const bool coupled = others > fixing * size;
    tally->positive += sign > 0;
    tally->negative += sign < 0;
    tally->coupled_positive += coupled && sign > 0;
    tally->coupled_negative += coupled && sign < 0;
    tally->dominant += others <= size + rounding * size;
    tally->balanced += rough_magnitude(sum) <= balance * size;
    tally->faint += others >= 100 * size;
    tally->off_diagonal += others < 100 * size ? (double)(others / size) : 100;
    tally->leakage += others < 100 * size ? (double)(rough_magnitude(sum) / size) : 100;
}

typedef struct {
    int64_t left; /* entries before the diagonal */
    real total, size;
    scalar sum;
} row_sums;

static inline void add_entries(const sprax_csr *a, int64_t i, row_sums *row)
{
    const scalar *value = a->value;
    for (int64_t k = a->start[i]; k < a->start[i + 1]; k++) {
        row->left += a->col[k] < i;
        row->sum += value[k];
        row->total += rough_magnitude(value[k]);
        row->size = larger(row->size, rough_magnitude(value[k]));
    }
}

static spx_row_tally tally(const sprax_csr *a, const sprax_csr *halo, int64_t begin, int64_t end)
{
    const scalar *value = a->value;
    const int64_t hub =
        8 * (spx_csr_entries(a) + (halo ? spx_csr_entries(halo) : 0)) / (a->rows + 1) + 8;
    spx_row_tally tally = {0};
    real largest = 0, smallest = (real)INFINITY, earlier_total = 0;
    for (int64_t i = begin; i < end; i++) {
        row_sums row = {0};
        add_entries(a, i, &row);
        const int64_t k = a->start[i] + row.left;
        if (halo) add_entries(halo, i, &row);
        const bool stored = k < a->start[i + 1] && a->col[k] == i;
        tally_diagonal(stored ? value[k] : 0, row.total, row.sum, &tally);
        tally.repeated += row.total == earlier_total;
        earlier_total = row.total;
        tally.hubs +=
            a->start[i + 1] - a->start[i] + (halo ? halo->start[i + 1] - halo->start[i] : 0) > hub;
        largest = larger(largest, row.size);
        if (row.size > 0 && row.size < smallest) smallest = row.size;
    }
    tally.largest = largest;
    tally.smallest = smallest;
    return tally;
}

static scalar entry_at(const sprax_csr *a, int64_t i, int64_t j)
{
    const int64_t k = spx_csr_find(a, i, (int32_t)j);
    return k < 0 ? 0 : ((const scalar *)a->value)[k];
}

/* An entry that cancelled to nearly nothing is measured against the diagonal. */
static bool nearly_equal(const sprax_csr *a, int64_t i, int64_t j, scalar u, scalar v)
{
    const real gap = rough_magnitude(u - v);
    if (gap <= rounding * rough_magnitude(u)) return true;
    return gap <= rounding * rough_magnitude(entry_at(a, i, i)) &&
           gap <= rounding * rough_magnitude(entry_at(a, j, j));
}

/* u is entry (i, j) and v entry (j, i). Returns whether either symmetry still holds. */
static inline bool compare(const sprax_csr *a, int64_t i, int64_t j, scalar u, scalar v,
                           spx_mirror *mirror)
{
    if (mirror->symmetric && u != v) mirror->symmetric = nearly_equal(a, i, j, u, v);
    if (!SPX_COMPLEX)
        mirror->hermitian = mirror->symmetric;
    else if (mirror->hermitian && u != conjugate(v))
        mirror->hermitian = nearly_equal(a, i, j, u, conjugate(v));
    return mirror->symmetric || mirror->hermitian;
}

static spx_mirror sample_mirror(const sprax_csr *a, int64_t step)
{
    enum { ENTRIES_A_ROW = 8 };
    const scalar *value = a->value;
    spx_mirror mirror = {true, true};
    for (int64_t i = 0; i < a->rows; i += step) {
        const int64_t stride = 1 + (a->start[i + 1] - a->start[i]) / ENTRIES_A_ROW;
        for (int64_t k = a->start[i] + i % stride; k < a->start[i + 1]; k += stride)
            if (!compare(a, i, a->col[k], value[k], entry_at(a, a->col[k], i), &mirror))
                return mirror;
    }
    return mirror;
}

/* Rows are taken in order, so the mirror images in row j come up from left to right: cursor[j] is
 * the first not yet matched. One that is passed over has no mirror image stored. */
static spx_mirror check_mirror(const sprax_csr *a, int64_t *cursor)
{
    const scalar *value = a->value;
    spx_mirror mirror = {true, true};
    for (int64_t i = 0; i < a->rows; i++) cursor[i] = a->start[i];
    for (int64_t i = 0; i < a->rows; i++)
        for (int64_t k = cursor[i]; k < a->start[i + 1]; k++) {
            const int64_t j = a->col[k], end = a->start[j + 1];
            scalar image = j == i ? value[k] : 0;
            for (; j > i && cursor[j] < end && a->col[cursor[j]] <= i; cursor[j]++) {
                const int64_t other = a->col[cursor[j]];
                if (other == i)
                    image = value[cursor[j]];
                else
                    compare(a, j, other, value[cursor[j]], 0, &mirror);
            }
            if (!compare(a, i, j, value[k], image, &mirror)) return mirror;
        }
    return mirror;
}

static void weigh(const sprax_csr *a, const sprax_csr *halo, int64_t begin, int64_t end,
                  long double empty, void *weight)
{
    const real least = REAL_FUNCTION(nextafter)(0, 1) / REAL_EPSILON; /* its inverse is finite */
    for (int64_t i = begin; i < end; i++) {
        row_sums row = {0};
        add_entries(a, i, &row);
        if (halo) add_entries(halo, i, &row);
        ((scalar *)weight)[i] = 1 / larger(least, row.size > 0 ? row.size : (real)empty);
    }
}

typedef struct {
    long double re, im; /* of the residual */
    wide_real level;
    scalar product;
} row_audit;

static inline void subtract_terms(const sprax_csr *a, int64_t i, const scalar *x, row_audit *row)
{
    const scalar *value = a->value;
    for (int64_t k = a->start[i]; k < a->start[i + 1]; k++) {
        const scalar u = value[k], v = x[a->col[k]];
        row->level += (wide_real)rough_magnitude(u) * rough_magnitude(v);
        row->product += times(u, v);
        row->re -= (long double)real_part(u) * real_part(v);
        if (!SPX_COMPLEX) continue;
        row->re += (long double)imaginary_part(u) * imaginary_part(v);
        row->im -= (long double)real_part(u) * imaginary_part(v) +
                   (long double)imaginary_part(u) * real_part(v);
    }
}

static spx_audit_sums audit(const spx_audit *job, int64_t begin, int64_t end)
{
    const scalar *b = job->b, *weight = job->weight;
    spx_audit_sums sums = {0};
    for (int64_t i = begin; i < end; i++) {
        row_audit row = {real_part(b[i]), imaginary_part(b[i]), rough_magnitude(b[i]), 0};
        subtract_terms(job->a, i, job->x, &row);
        if (job->halo) subtract_terms(job->halo, i, job->ghosts, &row);
        const scalar r = make_scalar((real)row.re, (real)row.im);
        const bool noise = job->drop_noise && rough_magnitude(r) <= REAL_EPSILON * row.level;
        ((scalar *)job->r)[i] = noise ? 0 : r;

        const long double size = job->scale * magnitude(r), floor = job->scale * row.level;
        const long double textbook = job->scale * magnitude(b[i] - row.product);
        const long double w = weight ? real_part(weight[i]) : 1;
        sums.residual += size * size;
        sums.textbook_residual += textbook * textbook;
        sums.level += floor * floor;
        sums.weighted_residual += (w * size) * (w * size);
        sums.weighted_level += (w * floor) * (w * floor);
    }
    return sums;
}

const spx_survey_kernels SPX_INSTANCE = {
    .tally = tally,
    .sample_mirror = sample_mirror,
    .check_mirror = check_mirror,
    .weigh = weigh,
    .audit = audit,
};

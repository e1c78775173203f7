/* Substitution with factors that may be narrower than the vectors. The arithmetic is always the
 * vectors', so M stays a linear map to full precision. */
#include "kernel/instance.h"
#include "solve/incomplete/triangle_kernels.h"

#define ALWAYS_INLINE static inline __attribute__((always_inline))

/* Only double precision is worth narrowing. */
#define CAN_NARROW (SPX_PRECISION == 2)

#if SPX_COMPLEX
typedef float _Complex narrow_scalar;
#else
typedef float narrow_scalar;
#endif

ALWAYS_INLINE scalar entry(bool narrow, const void *values, int64_t k)
{
    return CAN_NARROW && narrow ? ((const narrow_scalar *)values)[k] : ((const scalar *)values)[k];
}

ALWAYS_INLINE void set_entry(bool narrow, scalar value, void *values, int64_t k)
{
    if (CAN_NARROW && narrow)
        ((narrow_scalar *)values)[k] = (narrow_scalar)value;
    else
        ((scalar *)values)[k] = value;
}

#include "solve/incomplete/rows.inc"

/* The product of z with `length` entries from `first`, in steps of 1 or -1. Rows are read towards
 * the diagonal, so the unknown that was just computed is needed last. */
ALWAYS_INLINE scalar row_product(bool narrow, const int32_t *col, const void *value, int64_t first,
                                 int64_t length, int direction, const scalar *z)
{
    const int64_t end = first + direction * length;
#if SPX_COMPLEX && SPX_PRECISION < 3
    /* The four real products are summed apart, two to a vector. */
    typedef real pair
        __attribute__((vector_size(sizeof(scalar)), aligned(sizeof(real)), may_alias));
    typedef float narrow_pair
        __attribute__((vector_size(sizeof(narrow_scalar)), aligned(sizeof(float)), may_alias));
    pair straight = {0}, crossed = {0};
    for (int64_t k = first; k != end; k += direction) {
        const pair a = narrow ? __builtin_convertvector(((const narrow_pair *)value)[k], pair)
                              : ((const pair *)value)[k];
        const pair x = ((const pair *)z)[col[k]];
        straight += a * x;
        crossed += a * (pair){x[1], x[0]};
    }
    return make_scalar(straight[0] - straight[1], crossed[0] + crossed[1]);
#else
    scalar sum = 0;
    for (int64_t k = first; k != end; k += direction)
        sum += times(entry(narrow, value, k), z[col[k]]);
    return sum;
#endif
}

ALWAYS_INLINE void forward_as(bool narrow, const spx_triangles *m, int segment, const scalar *r,
                              scalar *z)
{
    const spx_triangle *l = &m->lower;
    const int32_t *col = l->col, *rows = m->row, *lengths = l->length,
                  last = m->first_step[segment + 1];
    const void *value = l->value;
    int64_t k = l->begin[segment];
    for (int32_t step = m->first_step[segment]; step < last; step++) {
        const int32_t row = rows[step], length = lengths[step];
        z[row] = r[row] - row_product(narrow, col, value, k, length, 1, z);
        k += length;
    }
}

ALWAYS_INLINE void backward_as(bool narrow, const spx_triangles *m, int segment, scalar *z)
{
    const spx_triangle *u = &m->upper;
    const int32_t *col = u->col, *rows = m->row, *lengths = u->length,
                  first = m->first_step[segment];
    const scalar *inverse = m->inverse;
    const void *value = u->value;
    int64_t k = u->end[segment] - 1;
    for (int32_t step = m->first_step[segment + 1] - 1; step >= first; step--) {
        const int32_t row = rows[step], length = lengths[step];
        z[row] = times(inverse[step], z[row]) - row_product(narrow, col, value, k, length, -1, z);
        k -= length;
    }
}

static void forward(const spx_triangles *m, int segment, const void *r, void *z)
{
    if (CAN_NARROW && m->narrow)
        forward_as(true, m, segment, r, z);
    else
        forward_as(false, m, segment, r, z);
}

static void backward(const spx_triangles *m, int segment, void *z)
{
    if (CAN_NARROW && m->narrow)
        backward_as(true, m, segment, z);
    else
        backward_as(false, m, segment, z);
}

static void solve_transposed(const spx_triangles *m, void *vector)
{
    const scalar *inverse = m->inverse;
    scalar *z = vector;
    for (int segment = 0; segment <= m->parts; segment++) {
        int64_t k = m->upper.begin[segment];
        for (int32_t step = m->first_step[segment]; step < m->first_step[segment + 1]; step++) {
            subtract_row(m, &m->upper, k, m->upper.length[step], z[m->row[step]], z);
            k += m->upper.length[step];
            z[m->row[step]] = times(inverse[step], z[m->row[step]]);
        }
    }
    for (int segment = m->parts; segment >= 0; segment--) {
        int64_t k = m->lower.end[segment];
        for (int32_t step = m->first_step[segment + 1]; step-- > m->first_step[segment];) {
            k -= m->lower.length[step];
            subtract_row(m, &m->lower, k, m->lower.length[step], z[m->row[step]], z);
        }
    }
}

static void mirror(const spx_triangles *m, bool conjugates, int64_t *next)
{
    for (int segment = 0; segment <= m->parts; segment++) {
        int64_t k = m->upper.begin[segment];
        for (int32_t step = m->first_step[segment]; step < m->first_step[segment + 1]; step++)
            for (const int64_t end = k + m->upper.length[step]; k < end; k++) {
                const scalar value = entry(m->narrow, m->upper.value, k);
                const int64_t to = next[m->upper.col[k]]++;
                m->lower.col[to] = m->row[step];
                set_entry(m->narrow, conjugates ? conjugate(value) : value, m->lower.value, to);
            }
    }
}

const spx_triangle_kernels SPX_INSTANCE = {make_rows, forward, backward, solve_transposed, mirror};

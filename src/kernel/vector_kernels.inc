/* Plain loops that the compiler vectorises. Sums are kept in LANES separate totals, since it may
 * not reorder them itself. */
#include "kernel/instance.h"
#include "kernel/vector_kernels.h"

/* Sums are taken in the arrays' own precision over BLOCK reals, and the blocks in long double. */
enum { LANES = SPX_PRECISION == 3 ? 2 : 128 / sizeof(real), BLOCK = 2048 };

static void fill(int64_t n, const void *value, void *y_)
{
    scalar *y = y_;
    const scalar v = *(const scalar *)value;
    for (int64_t i = 0; i < n; i++) y[i] = v;
}

static void combine(int64_t n, const void *alpha, const void *x_, const void *beta, const void *y_,
                    void *z_)
{
    const scalar a = *(const scalar *)alpha, b = y_ ? *(const scalar *)beta : 0;
    if (imaginary_part(a) == 0 && imaginary_part(b) == 0) {
        const real *x = x_, *y = y_;
        real *z = z_;
        if (!y)
            for (int64_t i = 0; i < REALS_PER_SCALAR * n; i++) z[i] = real_part(a) * x[i];
        else
            for (int64_t i = 0; i < REALS_PER_SCALAR * n; i++)
                z[i] = real_part(a) * x[i] + real_part(b) * y[i];
        return;
    }
    const scalar *x = x_, *y = y_;
    scalar *z = z_;
    if (!y)
        for (int64_t i = 0; i < n; i++) z[i] = times(a, x[i]);
    else
        for (int64_t i = 0; i < n; i++) z[i] = times(a, x[i]) + times(b, y[i]);
}

static void assign(int64_t n, sprax_scalar alpha, sprax_type x_type, const void *x, void *y_)
{
    const wide_real a = (wide_real)creall(alpha);
    const bool plain = cimagl(alpha) == 0 && (a != 0 || creall(alpha) == 0) && isfinite(a) &&
                       sprax_type_is_complex(x_type) == SPX_COMPLEX && !spx_type_is_long(x_type);
    real *y = y_;
    if (!plain)
        for (int64_t i = 0; i < n; i++)
            ((scalar *)y_)[i] = (scalar)(alpha == 1 ? spx_scalar_load(x_type, x, i)
                                                    : alpha * spx_scalar_load(x_type, x, i));
    else if (sprax_type_real(x_type) == SPRAX_FLOAT)
        for (int64_t i = 0; i < REALS_PER_SCALAR * n; i++) y[i] = (real)(a * ((const float *)x)[i]);
    else
        for (int64_t i = 0; i < REALS_PER_SCALAR * n; i++)
            y[i] = (real)(a * ((const double *)x)[i]);
}

static void multiply(int64_t n, const void *x_, const void *y_, void *z_)
{
    const scalar *x = x_, *y = y_;
    scalar *z = z_;
    for (int64_t i = 0; i < n; i++) z[i] = times(x[i], y[i]);
}

static void conjugate_all(int64_t n, const void *x_, void *y_)
{
    const scalar *x = x_;
    scalar *y = y_;
    for (int64_t i = 0; i < n; i++) y[i] = conjugate(x[i]);
}

static void gather(int64_t n, const int32_t *index, const void *x_, void *y_)
{
    const scalar *x = x_;
    scalar *y = y_;
    for (int64_t i = 0; i < n; i++) y[i] = x[index[i]];
}

static void scatter(int64_t n, const int32_t *index, const void *x_, void *y_)
{
    const scalar *x = x_;
    scalar *y = y_;
    for (int64_t i = 0; i < n; i++) y[index[i]] = x[i];
}

typedef struct {
    long double even, odd;
} pair_of_sums;

/* The sums of x_i y_j over even and over odd i, where j = i, or with `crossed` its pair. */
static inline pair_of_sums sum_products(int64_t n, const real *x, const real *y, bool crossed)
{
    pair_of_sums total = {0, 0};
    for (int64_t first = 0; first < n; first += BLOCK) {
        const int64_t end = spx_min(n, first + BLOCK);
        real lane[LANES] = {0}, even = 0, odd = 0;
        int64_t i = first;
        for (; i + LANES <= end; i += LANES)
            for (int l = 0; l < LANES; l++) lane[l] += x[i + l] * y[i + (l ^ crossed)];
        for (int l = 0; l < LANES; l += 2) {
            even += lane[l];
            odd += lane[l + 1];
        }
        for (; i + 1 < end; i += 2) {
            even += x[i] * y[i + crossed];
            odd += x[i + 1] * y[i + !crossed];
        }
        if (i < end) even += x[i] * y[i];
        total.even += even;
        total.odd += odd;
    }
    return total;
}

static sprax_scalar dot(int64_t n, const void *x, const void *y, bool conjugate_x)
{
    const pair_of_sums like = sum_products(REALS_PER_SCALAR * n, x, y, false);
    if (!SPX_COMPLEX) return like.even + like.odd;
    const pair_of_sums unlike = sum_products(REALS_PER_SCALAR * n, x, y, true);
    return conjugate_x ? __builtin_complex(like.even + like.odd, unlike.even - unlike.odd)
                       : __builtin_complex(like.even - like.odd, unlike.even + unlike.odd);
}

static long double sum_squares(int64_t n, long double scale, const void *x_)
{
    const real *x = x_;
    if (scale == 1) {
        const pair_of_sums sums = sum_products(REALS_PER_SCALAR * n, x, x, false);
        return sums.even + sums.odd;
    }
    long double total = 0;
    for (int64_t i = 0; i < REALS_PER_SCALAR * n; i++) total += (scale * x[i]) * (scale * x[i]);
    return total;
}

static long double sum_magnitudes(int64_t n, const void *x_)
{
    const scalar *x = x_;
    long double total = 0;
    for (int64_t i = 0; i < n; i++) total += magnitude(x[i]);
    return total;
}

static int64_t first_not_finite(int64_t n, const void *x_)
{
    const real *x = x_;
    const int64_t reals = REALS_PER_SCALAR * n;
    for (int64_t first = 0; first < reals; first += BLOCK) {
        const int64_t end = spx_min(reals, first + BLOCK);
        int bad = 0;
        for (int64_t i = first; i < end; i++) bad |= x[i] * 0 != 0;
        for (int64_t i = first; bad && i < end; i++)
            if (!isfinite(x[i])) return i / REALS_PER_SCALAR;
    }
    return n;
}

static long double largest(int64_t n, const void *x_)
{
    const scalar *x = x_;
    real most = 0;
    for (int64_t i = 0; i < n; i++) {
        if (rough_magnitude(x[i]) <= most) continue;
        const real size = magnitude(x[i]);
        if (isnan(size)) return size;
        if (size > most) most = size;
    }
    return most;
}

const spx_vector_kernels SPX_INSTANCE = {
    .fill = fill,
    .assign = assign,
    .combine = combine,
    .multiply = multiply,
    .conjugate = conjugate_all,
    .gather = gather,
    .scatter = scatter,
    .dot = dot,
    .sum_squares = sum_squares,
    .sum_magnitudes = sum_magnitudes,
    .largest = largest,
    .first_not_finite = first_not_finite,
};

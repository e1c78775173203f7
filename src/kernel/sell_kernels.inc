#include "kernel/sell_kernels.h"

#if SPX_COMPLEX
#define SPX_MOST_LANES 16
#else
#define SPX_MOST_LANES 8
#endif
#include "kernel/simd.h"

enum { LANES = SPX_SLICE_LANES, VECS = LANES / VEC_SCALARS, CACHE_LINE = 64 };

/* How far ahead of its use a stream is fetched, in bytes. */
enum { VALUES_AHEAD = 3072, OFFSETS_AHEAD = VALUES_AHEAD / 4 };

static bool exact_as_floats(int64_t n, const void *values)
{
    const real *value = values;
    if (SPX_PRECISION == 1) return false;
    for (int64_t k = 0; k < n * REALS_PER_SCALAR; k++) {
        const real size = REAL_FUNCTION(fabs)(value[k]);
        if (size != 0 && (size < FLT_MIN || size > FLT_MAX || (float)size != size)) return false;
    }
    return true;
}

ALWAYS_INLINE void fill_as(const sprax_csr *a, spx_slice_source source, bool floats, bool wide,
                           spx_slice *slice, void *values)
{
    static const real kept[2] = {0, 1}; /* a product, since a branch here would be hard to guess */
    const real *restrict value = a->value;
    const int32_t *restrict col = a->col, base = slice->base;
    const int64_t steps = slice->steps;
    for (int64_t step = 0; step < steps; step++)
        for (int l = 0; l < LANES; l++) {
            const int64_t wanted = source.first[l] + step * source.stride;
            const int64_t k = spx_min(wanted, source.last[l]), slot = step * LANES + l;
            if (wide)
                ((uint32_t *)(slice + 1))[slot] = (uint32_t)(col[k] - base);
            else
                ((uint16_t *)(slice + 1))[slot] = (uint16_t)(col[k] - base);
            for (int c = 0; c < REALS_PER_SCALAR; c++) {
                const real v = value[k * REALS_PER_SCALAR + c] * kept[k == wanted];
                if (floats)
                    ((float *)values)[slot * REALS_PER_SCALAR + c] = (float)v;
                else
                    ((real *)values)[slot * REALS_PER_SCALAR + c] = v;
            }
        }
}

static void fill(const sprax_csr *a, const spx_slice_source *source, bool floats, spx_slice *slice,
                 void *values)
{
    if (floats || slice->wide)
        fill_as(a, *source, floats, slice->wide, slice, values);
    else
        fill_as(a, *source, false, false, slice, values);
}

static void pick(int n, const int64_t *position, const void *values, void *picked)
{
    for (int i = 0; i < n; i++) ((scalar *)picked)[i] = ((const scalar *)values)[position[i]];
}

/* A step's 16-bit offsets by two loads, not eight: loads are what a gather runs short of. */
ALWAYS_INLINE void unpack(const char *packed, uint32_t *offset)
{
    UNROLLED
    for (int l = 0; l < LANES; l++) {
        const int place = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? l % 4 : 3 - l % 4;
        uint64_t four;
        memcpy(&four, packed + l / 4 * sizeof four, sizeof four);
        const uint32_t two = (uint32_t)(place < 2 ? four : four >> 32);
        offset[l] = place % 2 ? two >> 16 : two & UINT16_MAX;
    }
}

/* One slice. The last three arguments are constants, so that each case has a loop of its own. */
ALWAYS_INLINE void add_slice(const spx_window *window, const spx_slice *slice, const char *value,
                             const scalar *x, scalar *y, bool floats, bool mirrored, size_t width)
{
    const size_t vec_bytes = floats ? VEC_LANES * sizeof(float) : sizeof(vec);
    const vec flip = vec_splat(make_scalar(1, window->conjugate ? -1 : 1));
    const scalar *x_base = pinned(x + slice->base);
    scalar *y_base = mirrored ? pinned(y + (slice->base - window->first_row)) : y;
    vec sum[VECS], x_own[VECS];
    UNROLLED
    for (int v = 0; v < VECS; v++) {
        sum[v] = (vec){0};
        if (mirrored) x_own[v] = vec_gather(x + window->first_row, slice->row + v * VEC_SCALARS, 1);
    }

    const char *offset = (const char *)(slice + 1), *end = offset + width * LANES * slice->steps;
    do {
        uint32_t col[LANES];
        prefetch_ahead(offset, OFFSETS_AHEAD);
        if (width == 2) {
            unpack(offset, col);
        } else {
            UNROLLED
            for (int l = 0; l < LANES; l++) col[l] = (uint32_t)index_at(offset, width, l);
        }
        offset += width * LANES;
        UNROLLED
        for (int v = 0; v < VECS; v++, value += vec_bytes) {
            if (v * vec_bytes % CACHE_LINE == 0) prefetch_ahead(value, VALUES_AHEAD);
            const vec a =
                floats ? vec_load_floats((const float *)value) : vec_load((const scalar *)value);
            const uint32_t *at = col + v * VEC_SCALARS;
            sum[v] = vec_add_product(sum[v], a, vec_gather(x_base, at, sizeof *at));
            if (mirrored)
                vec_scatter_add(vec_times(SPX_COMPLEX ? a * flip : a, x_own[v]), y_base, at,
                                sizeof *at);
        }
    } while (offset < end);

    UNROLLED
    for (int v = 0; v < VECS; v++) vec_scatter_add(sum[v], y, slice->row + v * VEC_SCALARS, 1);
}

ALWAYS_INLINE void add_slices(spx_window window, const scalar *x, scalar *y, bool floats)
{
    const size_t step_bytes = LANES * (floats ? REALS_PER_SCALAR * sizeof(float) : sizeof(scalar));
    const char *value = window.values;
    for (const spx_slice *slice = window.slices; slice < window.end;) {
        const size_t steps = slice->steps, wide = slice->wide;
        if (!slice->mirrored && !wide)
            add_slice(&window, slice, value, x, y, floats, false, 2);
        else if (!slice->mirrored)
            add_slice(&window, slice, value, x, y, floats, false, 4);
        else if (!wide)
            add_slice(&window, slice, value, x, y, floats, true, 2);
        else
            add_slice(&window, slice, value, x, y, floats, true, 4);
        value += steps * step_bytes;
        slice += 1 + (steps << wide);
    }
}

static void add(const spx_window *window, const void *x, void *y)
{
    if (SPX_PRECISION > 1 && window->floats)
        add_slices(*window, x, y, true);
    else
        add_slices(*window, x, y, false);
}

static void finish(int64_t n, const void *carried, const void *diagonal, const void *input,
                   void *output)
{
    const scalar *sums = carried, *d = diagonal, *x = input;
    scalar *y = output;
    int64_t i = 0;
    for (; i + VEC_SCALARS <= n; i += VEC_SCALARS)
        vec_store(vec_add_product(vec_load(sums + i), vec_load(d + i), vec_load(x + i)), y + i);
    for (; i < n; i++) y[i] = sums[i] + times(d[i], x[i]);
}

const spx_sell_kernels SPX_INSTANCE = {exact_as_floats, fill, pick, add, finish};

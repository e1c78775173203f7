#include "kernel/sell_kernels.h"

#define SPX_MOST_LANES (8 << SPX_COMPLEX)
#include "kernel/simd.h"

enum { LANES = SPX_SLICE_LANES, VECS = LANES / VEC_SCALARS, CACHE_LINE = 64 };

/* How far ahead of its use a stream is fetched, in bytes. */
enum { VALUES_AHEAD = 2560, OFFSETS_AHEAD = 768 };

/* Nearby rows name the same columns at about the same steps, and their mirrors would wait for each
 * other. So each lane of a mirrored slice starts this many entries after the one before, and wraps.
 */
enum { STAGGER = 3 };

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
    const int64_t steps = slice->steps, stagger = slice->kind & SPX_SLICE_MIRRORED ? STAGGER : 0;
    int64_t turn[LANES] = {0};
    for (int l = 1; l < LANES && stagger > 0; l++) turn[l] = l * stagger % steps;
    for (int64_t step = 0; step < steps; step++)
        for (int l = 0; l < LANES; l++) {
            const int64_t wanted = source.first[l] + turn[l] * source.stride;
            turn[l] = turn[l] + 1 < steps ? turn[l] + 1 : 0;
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
    const bool wide = slice->kind & SPX_SLICE_WIDE;
    if (floats || wide)
        fill_as(a, *source, floats, wide, slice, values);
    else
        fill_as(a, *source, false, false, slice, values);
}

static void pick(int n, const int64_t *position, const void *values, void *picked)
{
    for (int i = 0; i < n; i++) ((scalar *)picked)[i] = ((const scalar *)values)[position[i]];
}

/* A slice's worth of indices. Narrow ones come by wide loads: those are what a gather runs short
 * of, except in WebAssembly, where every address costs arithmetic. */
ALWAYS_INLINE void unpack(const void *packed, size_t width, uint32_t *index)
{
#ifdef __wasm__
    const bool by_words = false;
#else
    const bool by_words = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__;
#endif
    UNROLLED
    for (size_t l = 0; l < LANES; l++) {
        const size_t byte = l * width, bit = byte % 8 * 8;
        uint64_t word;
        memcpy(&word, (const char *)packed + byte / 8 * 8, sizeof word);
        const uint32_t half = (uint32_t)(bit < 32 ? word : word >> 32);
        index[l] = width < 4 && by_words ? half >> bit % 32 & ((1U << 8 * width % 32) - 1)
                                         : (uint32_t)index_at(packed, width, (int64_t)l);
    }
}

ALWAYS_INLINE void end_slice(const spx_slice *slice, const vec *sum, bool mirrored, scalar *y)
{
    uint32_t row[LANES];
    unpack(slice->row, 1, row);
    if (mirrored || slice->ending == SPX_SLICE_ADDS) {
        UNROLLED
        for (int l = 0; l < LANES; l += VEC_SCALARS)
            vec_scatter_add(*sum++, y, row + l, sizeof *row);
    } else if (slice->ending == SPX_SLICE_SETS) {
        UNROLLED
        for (int l = 0; l < LANES; l++) y[row[l]] = vec_at(sum[l / VEC_SCALARS], l % VEC_SCALARS);
    } else {
        UNROLLED
        for (int l = 0; l < LANES; l += VEC_SCALARS) vec_store(*sum++, y + row[0] + l);
    }
}

ALWAYS_INLINE void fetch_upcoming(spx_window *window)
{
    for (size_t b = 0; b < LANES * sizeof(scalar); b += CACHE_LINE)
        for (int v = 0; v < SPX_WINDOW_VECTORS; v++)
            prefetch_ahead(window->upcoming[v], window->fetched + b);
    window->fetched += LANES * sizeof(scalar);
}

/* Takes slices from the window while they are of this kind. The last two arguments are constants.
 */
ALWAYS_INLINE void add_slices(spx_window *window, const scalar *x, scalar *y, bool floats, int kind)
{
    const bool mirrored = kind & SPX_SLICE_MIRRORED;
    const size_t width = kind & SPX_SLICE_WIDE ? 4 : 2;
    const size_t vec_bytes = floats ? VEC_LANES * sizeof(float) : sizeof(vec);

    const spx_slice *slice = window->slices;
    do {
        const char *value = window->values[window->turn];
        const scalar *x_base = pinned(x + slice->base);
        scalar *y_base = mirrored ? pinned(y + (slice->base - window->first_row)) : y;
        uint32_t index[LANES];
        vec sum[VECS];
        vec_factor x_own[VECS];
        unpack(slice->row, 1, index);
        UNROLLED
        for (int v = 0; v < VECS; v++) {
            sum[v] = (vec){0};
            if (!mirrored) continue;
            const vec own =
                vec_gather(pinned(x + window->first_row), &index[v * VEC_SCALARS], sizeof *index);
            x_own[v] = vec_factor_of(own, window->conjugate);
        }

        if (mirrored) fetch_upcoming(window);

        const char *offset = (const char *)(slice + 1),
                   *end = offset + width * LANES * slice->steps;
        do {
            prefetch_ahead(offset, OFFSETS_AHEAD);
            unpack(offset, width, index);
            offset += width * LANES;
            UNROLLED
            for (int v = 0; v < VECS; v++, value += vec_bytes) {
                if (v * vec_bytes % CACHE_LINE == 0) prefetch_ahead(value, VALUES_AHEAD);
                const vec a = floats ? vec_load_floats((const float *)value)
                                     : vec_load((const scalar *)value);
                const uint32_t *at = &index[v * VEC_SCALARS];
                sum[v] = vec_add_scaled(sum[v], a,
                                        vec_factor_of(vec_gather(x_base, at, sizeof *at), false));
                if (mirrored)
                    vec_scatter_add(vec_add_scaled(-(vec){0}, a, x_own[v]), y_base, at, sizeof *at);
            }
        } while (offset != end);
        window->values[window->turn] = value;
        window->turn = (window->turn + 1) % SPX_SLICE_STREAMS;
        /* Pinning keeps the rows from being unpacked before the loop, and spilt. */
        end_slice((const spx_slice *)pinned((const scalar *)slice), sum, mirrored, y);
        slice = (const spx_slice *)offset;
    } while (slice < window->end && slice->kind == kind);
    window->slices = slice;
}

/* A function for each case, so that each has the registers to itself. */
#define ADDER(name, floats, kind)                                                                  \
    static void name(spx_window *window, const scalar *x, scalar *y)                               \
    {                                                                                              \
        add_slices(window, x, y, floats, kind);                                                    \
    }

ADDER(add_narrow, false, 0)
ADDER(add_wide, false, SPX_SLICE_WIDE)
ADDER(mirror_narrow, false, SPX_SLICE_MIRRORED)
ADDER(mirror_wide, false, SPX_SLICE_MIRRORED | SPX_SLICE_WIDE)
#if SPX_PRECISION > 1
ADDER(add_narrow_floats, true, 0)
ADDER(add_wide_floats, true, SPX_SLICE_WIDE)
ADDER(mirror_narrow_floats, true, SPX_SLICE_MIRRORED)
ADDER(mirror_wide_floats, true, SPX_SLICE_MIRRORED | SPX_SLICE_WIDE)
#endif

static void (*const adders[][4])(spx_window *, const scalar *, scalar *) = {
    {add_narrow, add_wide, mirror_narrow, mirror_wide},
#if SPX_PRECISION > 1
    {add_narrow_floats, add_wide_floats, mirror_narrow_floats, mirror_wide_floats},
#endif
};

static void add(spx_window *window, const void *x, void *y)
{
    while (window->slices < window->end) adders[window->floats][window->slices->kind](window, x, y);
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

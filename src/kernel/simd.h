/* Vectors for kernel templates, on the compiler's vector extensions: + - * and v[lane] just work.
 *
 * A `vec` holds VEC_LANES reals, which are VEC_SCALARS scalars laid out as in memory. It is as wide
 * as the instruction set allows, unless the template first defines SPX_MOST_LANES (a power of two,
 * at least 4). No pointer here needs alignment. Only simd_x86.h and simd_wasm.h know of particular
 * instructions. */
#ifndef SPX_KERNEL_SIMD_H
#define SPX_KERNEL_SIMD_H

#include "kernel/instance.h"

#include <string.h>

/* Under the sanitizers, specialised and unrolled loops take many times as long to compile. */
#ifdef __SANITIZE_ADDRESS__
#define ALWAYS_INLINE static inline
#define UNROLLED
#elif defined(__clang__)
/* Given a count, Clang would unroll before inlining shows the loop's length. */
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("clang loop unroll(full)")
#else
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 16")
#endif

#if SPX_PRECISION == 3
#define NATIVE_LANES 2
#elif defined(SPX_ISA_AVX512_BUILD)
#define NATIVE_LANES (16 / SPX_PRECISION)
#elif defined(SPX_ISA_AVX2_BUILD)
#define NATIVE_LANES (8 / SPX_PRECISION)
#else
#define NATIVE_LANES (4 / SPX_PRECISION)
#endif

#if defined(SPX_MOST_LANES) && SPX_MOST_LANES < NATIVE_LANES
#define VEC_LANES SPX_MOST_LANES
#else
#define VEC_LANES NATIVE_LANES
#endif
#define VEC_SCALARS (VEC_LANES / (1 + SPX_COMPLEX))

typedef real vec __attribute__((vector_size(VEC_LANES * sizeof(real))));

/* What comparing vectors gives: lanes of all ones or all zeros. */
#if SPX_PRECISION == 1
typedef int32_t vec_mask __attribute__((vector_size(sizeof(vec))));
#else
typedef int64_t vec_mask __attribute__((vector_size(sizeof(vec))));
#endif

/* f(0), f(1) and so on, n times: vectors built from such lists compile to the best code. */
#define LIST_2(f) f(0), f(1)
#define LIST_4(f) LIST_2(f), f(2), f(3)
#define LIST_8(f) LIST_4(f), f(4), f(5), f(6), f(7)
#define LIST_16(f) LIST_8(f), f(8), f(9), f(10), f(11), f(12), f(13), f(14), f(15)
#if VEC_LANES == 2
#define EACH_LANE LIST_2
#elif VEC_LANES == 4
#define EACH_LANE LIST_4
#elif VEC_LANES == 8
#define EACH_LANE LIST_8
#else
#define EACH_LANE LIST_16
#endif

/* The vector whose lane l is v[f(l)]. */
#if defined(__clang__) || __GNUC__ >= 12
#define VEC_PERMUTE(v, f) __builtin_shufflevector(v, v, EACH_LANE(f))
#else
#define VEC_PERMUTE(v, f) __builtin_shuffle(v, (__typeof__((v) < (v))){EACH_LANE(f)})
#endif

#if !defined(SPX_ISA_PORTABLE_BUILD) && SPX_PRECISION < 3
#include "kernel/simd_x86.h"
#elif defined(__wasm_simd128__) && SPX_PRECISION < 3
#include "kernel/simd_wasm.h"
#endif

ALWAYS_INLINE vec vec_load(const scalar *p)
{
    vec v;
    memcpy(&v, p, sizeof v);
    return v;
}

/* For a vector with several uses, each of which the compiler would otherwise load afresh. */
ALWAYS_INLINE vec vec_load_once(const scalar *p)
{
    vec v = vec_load(p);
#ifdef X86_KEEP_IN_REGISTER
    X86_KEEP_IN_REGISTER(v);
#endif
    return v;
}

ALWAYS_INLINE void vec_store(vec v, scalar *p)
{
    memcpy(p, &v, sizeof v);
}

/* The first n scalars, for n in [0, VEC_SCALARS], then zeros. Memory past them is not touched. */
ALWAYS_INLINE vec vec_load_first(const scalar *p, int n)
{
#ifdef X86_LOAD_FIRST
    return X86_LOAD_FIRST((const real *)p, n * REALS_PER_SCALAR);
#else
#define LANE(l) ((l) < n * REALS_PER_SCALAR ? ((const real *)p)[l] : 0)
    return (vec){EACH_LANE(LANE)};
#undef LANE
#endif
}

/* VEC_LANES floats, widened. */
ALWAYS_INLINE vec vec_load_floats(const float *p)
{
#ifdef X86_LOAD_FLOATS
    return X86_LOAD_FLOATS(p);
#elif defined(WASM_LOAD_FLOATS)
    return WASM_LOAD_FLOATS(p);
#else
#define LANE(l) p[l]
    return (vec){EACH_LANE(LANE)};
#undef LANE
#endif
}

ALWAYS_INLINE vec vec_splat(scalar a)
{
#define LANE(l) (SPX_COMPLEX && (l) % 2 ? imaginary_part(a) : real_part(a))
    return (vec){EACH_LANE(LANE)};
#undef LANE
}

/* Scalar i of the vector. */
ALWAYS_INLINE scalar vec_at(vec v, int i)
{
    return make_scalar(v[i * REALS_PER_SCALAR], v[i * REALS_PER_SCALAR + SPX_COMPLEX]);
}

/* The same address, which the compiler must now keep in a register of its own. Otherwise it takes
 * base + offset apart again, and pays an addition for every index. */
ALWAYS_INLINE scalar *pinned(const scalar *p)
{
    __asm__("" : "+r"(p));
    return (scalar *)p;
}

/* Index i of an array of unsigned integers that are `width` bytes each: a constant 1, 2 or 4. */
ALWAYS_INLINE size_t index_at(const void *index, size_t width, int64_t i)
{
    if (width == 1) return ((const uint8_t *)index)[i];
    return width == 2 ? ((const uint16_t *)index)[i] : ((const uint32_t *)index)[i];
}

/* x[index[0]], x[index[1]] and so on. It uses ordinary loads: gather instructions are at best level
 * with them, and several times slower on AMD's processors and on Intel's with mitigations. */
ALWAYS_INLINE vec vec_gather(const scalar *x, const void *index, size_t width)
{
#ifdef WASM_GATHER
#define PLACE(i) (x + index_at(index, width, i))
    return WASM_GATHER(PLACE);
#undef PLACE
#elif SPX_COMPLEX && SPX_PRECISION == 1
    typedef double pairs __attribute__((vector_size(sizeof(vec))));
    double pair[VEC_SCALARS];
    UNROLLED
    for (int i = 0; i < VEC_SCALARS; i++)
        memcpy(&pair[i], x + index_at(index, width, i), sizeof *x);
#define PAIR(i) pair[i]
#if VEC_SCALARS == 2
    return (vec)(pairs){LIST_2(PAIR)};
#elif VEC_SCALARS == 4
    return (vec)(pairs){LIST_4(PAIR)};
#else
    return (vec)(pairs){LIST_8(PAIR)};
#endif
#undef PAIR
#elif SPX_COMPLEX && VEC_SCALARS == 1
    return vec_load(x + index_at(index, width, 0));
#elif SPX_COMPLEX
#define PAIR(i) (const double *)(x + index_at(index, width, i))
    return X86_JOIN_PAIRS(PAIR);
#undef PAIR
#else
#define LANE(l) x[index_at(index, width, l)]
    return (vec){EACH_LANE(LANE)};
#undef LANE
#endif
}

/* y[index[i]] += scalar i of v, one after the other, so indices may repeat. */
ALWAYS_INLINE void vec_scatter_add(vec v, scalar *y, const void *index, size_t width)
{
    typedef real one __attribute__((vector_size(sizeof(scalar)), aligned(sizeof(real)), may_alias));
    scalar *same_y = pinned(y); /* or each address is computed ahead, for the load and store */
    typedef union {
        vec whole;
        one part[VEC_SCALARS];
    } split;
    UNROLLED
    for (int i = 0; i < VEC_SCALARS; i++) {
        const size_t j = index_at(index, width, i);
        if (SPX_COMPLEX)
            *(one *)(same_y + j) = *(one *)(y + j) + (split){v}.part[i];
        else
            same_y[j] = y[j] + v[i];
    }
}

ALWAYS_INLINE vec vec_conjugate(vec v)
{
    return SPX_COMPLEX ? v * vec_splat(make_scalar(1, -1)) : v;
}

/* sum + a b, scalar by scalar. Most of the shuffling falls on b: pass a loop's invariant there. */
ALWAYS_INLINE vec vec_add_product(vec sum, vec a, vec b)
{
#if SPX_COMPLEX
#define REAL_LANE(l) ((l) & ~1)
#define IMAGINARY_LANE(l) ((l) | 1)
#define OTHER_LANE(l) ((l) ^ 1)
    const vec b_imaginary = VEC_PERMUTE(b, IMAGINARY_LANE) * vec_splat(make_scalar(-1, 1));
    return sum + a * VEC_PERMUTE(b, REAL_LANE) + VEC_PERMUTE(a, OTHER_LANE) * b_imaginary;
#else
    return sum + a * b;
#endif
}

/* b made ready for products a b, or conj(a) b: as Re(a) b + Im(a) (+-i b). Where one a meets
 * several factors, or a factor several a, this shuffles least. */
typedef struct {
    vec plain, turned;
} vec_factor;

ALWAYS_INLINE vec_factor vec_factor_of(vec b, bool conjugate_a)
{
#if SPX_COMPLEX
    const real sign = conjugate_a ? -1 : 1;
    return (vec_factor){b, VEC_PERMUTE(b, OTHER_LANE) * vec_splat(make_scalar(-sign, sign))};
#else
    (void)conjugate_a;
    return (vec_factor){b, b};
#endif
}

ALWAYS_INLINE vec vec_add_scaled(vec sum, vec a, vec_factor b)
{
#if SPX_COMPLEX
    return sum + VEC_PERMUTE(a, REAL_LANE) * b.plain + VEC_PERMUTE(a, IMAGINARY_LANE) * b.turned;
#else
    return sum + a * b.plain;
#endif
}

/* Adding -0 changes no value, so the compiler drops it. */
ALWAYS_INLINE vec vec_times(vec a, vec b)
{
    return vec_add_product(-(vec){0}, a, b);
}

/* The sum of the scalars, by halves. */
ALWAYS_INLINE scalar vec_sum(vec v)
{
#define ACROSS_8(l) ((l) ^ (8 % VEC_LANES))
#define ACROSS_4(l) ((l) ^ (4 % VEC_LANES))
#define ACROSS_2(l) ((l) ^ (2 % VEC_LANES))
#define ACROSS_1(l) ((l) ^ 1)
    if (VEC_LANES > 8) v += VEC_PERMUTE(v, ACROSS_8);
    if (VEC_LANES > 4) v += VEC_PERMUTE(v, ACROSS_4);
    if (VEC_LANES > 2) v += VEC_PERMUTE(v, ACROSS_2);
    if (!SPX_COMPLEX) v += VEC_PERMUTE(v, ACROSS_1);
    return vec_at(v, 0);
}

static inline bool all_finite(int64_t n, const scalar *x)
{
    vec_mask spoilt = {0};
    int64_t i = 0;
    for (; i + VEC_SCALARS <= n; i += VEC_SCALARS) spoilt |= (vec_mask)(vec_load(x + i) * 0 != 0);
    spoilt |= (vec_mask)(vec_load_first(x + i, (int)(n - i)) * 0 != 0);
    return vec_sum((vec)spoilt) == 0; /* a lane of ones is a NaN */
}

/* Asks for the line this far along a stream that is read once. It may lie past the array's end. */
ALWAYS_INLINE void prefetch_ahead(const void *p, size_t bytes)
{
    __builtin_prefetch((const void *)((uintptr_t)p + bytes)); // NOLINT(performance-no-int-to-ptr)
}

#endif

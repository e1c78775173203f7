/* The few helpers of simd.h that vector extensions cannot say well, for AVX2 and AVX-512.
 * The tests define SPX_EMULATE_X86 to run them on any processor. */
#ifndef SPX_KERNEL_SIMD_X86_H
#define SPX_KERNEL_SIMD_X86_H

#ifdef SPX_EMULATE_X86
#include "support/emulated_x86.h"
#else
#include <immintrin.h>
#endif

#define X86_BITS (VEC_LANES * SPX_PRECISION * 32)

#ifndef SPX_EMULATE_X86
#define X86_KEEP_IN_REGISTER(v) __asm__("" : "+v"(v))
#endif

#define X86_LANE_NUMBER(l) (l)
#define X86_FIRST(n) ((vec_mask){EACH_LANE(X86_LANE_NUMBER)} < (n))

#if X86_BITS == 512 && SPX_PRECISION == 1
#define X86_LOAD_FIRST(p, n) (vec) _mm512_maskz_loadu_ps((__mmask16)((1U << (n)) - 1), p)
#elif X86_BITS == 512
#define X86_LOAD_FIRST(p, n) (vec) _mm512_maskz_loadu_pd((__mmask8)((1U << (n)) - 1), p)
#define X86_LOAD_FLOATS(p) (vec) _mm512_cvtps_pd(_mm256_loadu_ps(p))
#define X86_JOIN_PAIRS(f)                                                                          \
    (vec) _mm512_insertf64x4(_mm512_castpd256_pd512(_mm256_loadu2_m128d(f(1), f(0))),              \
                             _mm256_loadu2_m128d(f(3), f(2)), 1)
#elif X86_BITS == 256 && SPX_PRECISION == 1
#define X86_LOAD_FIRST(p, n) (vec) _mm256_maskload_ps(p, (__m256i)X86_FIRST(n))
#elif X86_BITS == 256
#define X86_LOAD_FIRST(p, n) (vec) _mm256_maskload_pd(p, (__m256i)X86_FIRST(n))
#define X86_LOAD_FLOATS(p) (vec) _mm256_cvtps_pd(_mm_loadu_ps(p))
#define X86_JOIN_PAIRS(f) (vec) _mm256_loadu2_m128d(f(1), f(0))
#else
#define X86_LOAD_FIRST(p, n) (vec) _mm_maskload_ps(p, (__m128i)X86_FIRST(n))
#endif

#endif

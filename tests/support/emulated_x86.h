/* The intrinsics of kernel/simd_x86.h in plain C, for processors that lack them. */
#ifndef TESTS_EMULATED_X86_H
#define TESTS_EMULATED_X86_H

#define EMULATED(type, bytes) type __attribute__((vector_size(bytes)))

/* The vector whose lane l is `value` where `wanted`, and else 0. Operands are evaluated again for
 * each lane, which is harmless in simd_x86.h. */
#define EMULATED_LANES(type, bytes, l, wanted, value)                                              \
    __extension__({                                                                                \
        EMULATED(type, bytes) lanes_##l = {0};                                                     \
        for (int l = 0; l < (int)((bytes) / sizeof(type)); l++)                                    \
            if (wanted) lanes_##l[l] = (value);                                                    \
        lanes_##l;                                                                                 \
    })

// NOLINTBEGIN(bugprone-reserved-identifier): these stand in for the compiler's own
#define __m128i EMULATED(int64_t, 16)
#define __m256i EMULATED(int64_t, 32)
#define __mmask8 uint8_t
#define __mmask16 uint16_t

#define _mm_loadu_ps(p) EMULATED_LANES(float, 16, a, true, (p)[a])
#define _mm256_loadu_ps(p) EMULATED_LANES(float, 32, a, true, (p)[a])
#define _mm256_loadu2_m128d(high, low)                                                             \
    EMULATED_LANES(double, 32, a, true, a < 2 ? (low)[a] : (high)[a - 2])

#define _mm_maskload_ps(p, mask)                                                                   \
    EMULATED_LANES(float, 16, b, ((EMULATED(int32_t, 16))(mask))[b] < 0, (p)[b])
#define _mm256_maskload_ps(p, mask)                                                                \
    EMULATED_LANES(float, 32, b, ((EMULATED(int32_t, 32))(mask))[b] < 0, (p)[b])
#define _mm256_maskload_pd(p, mask) EMULATED_LANES(double, 32, b, (mask)[b] < 0, (p)[b])
#define _mm512_maskz_loadu_ps(mask, p) EMULATED_LANES(float, 64, b, (mask) >> b & 1, (p)[b])
#define _mm512_maskz_loadu_pd(mask, p) EMULATED_LANES(double, 64, b, (mask) >> b & 1, (p)[b])

#define _mm256_cvtps_pd(v) EMULATED_LANES(double, 32, b, true, (v)[b])
#define _mm512_cvtps_pd(v) EMULATED_LANES(double, 64, b, true, (v)[b])
#define _mm512_castpd256_pd512(v) EMULATED_LANES(double, 64, b, b < 4, (v)[b])
#define _mm512_insertf64x4(v, half, place)                                                         \
    EMULATED_LANES(double, 64, c, true, c / 4 == (place) ? (half)[c % 4] : (v)[c])
// NOLINTEND(bugprone-reserved-identifier)

#endif

/* The helpers of simd.h that vector extensions cannot say well for WebAssembly: a compiler would
 * load each lane as a scalar and then move it. */
#ifndef SPX_KERNEL_SIMD_WASM_H
#define SPX_KERNEL_SIMD_WASM_H

#include <wasm_simd128.h>

/* The vector whose scalar i lies at f(i). */
#if VEC_SCALARS == 2
#define WASM_GATHER(f) (vec) wasm_v128_load64_lane(f(1), wasm_v128_load64_zero(f(0)), 1)
#elif VEC_SCALARS == 4
#define WASM_LOW_HALF(f) wasm_v128_load32_lane(f(1), wasm_v128_load32_zero(f(0)), 1)
#define WASM_GATHER(f)                                                                             \
    (vec) wasm_v128_load32_lane(f(3), wasm_v128_load32_lane(f(2), WASM_LOW_HALF(f), 2), 3)
#endif

#if SPX_PRECISION == 2
#define WASM_LOAD_FLOATS(p) (vec) wasm_f64x2_promote_low_f32x4(wasm_v128_load64_zero(p))
#endif

#endif

#include "base/cpu.h"
#include "base/parallel.h"
#include "base/scalar.h"

#include <stdatomic.h>
#include <stdlib.h>

#ifdef SPX_HAVE_OPENMP
#include <omp.h>
#endif

spx_isa spx_best_isa(void)
{
#ifdef __x86_64__
    /* The same lists as the compiler flags in cmake/templates.cmake; FMA implies F16C. */
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") ||
        !__builtin_cpu_supports("bmi2"))
        return SPX_ISA_PORTABLE;
    const bool avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
                        __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq");
    return avx512 ? SPX_ISA_AVX512 : SPX_ISA_AVX2;
#else
    return SPX_ISA_PORTABLE;
#endif
}

const char *spx_isa_name(spx_isa isa)
{
    static const char *const names[SPX_ISA_COUNT] = {"portable", "avx2", "avx512"};
    return names[isa];
}

const char *sprax_instruction_set(int index)
{
    const int best = (int)spx_best_isa();
    return index < 0 || index > best ? NULL : spx_isa_name((spx_isa)(best - index));
}

static atomic_int cpu_sharers = 1;

void spx_share_cpus(int processes)
{
    if (processes > cpu_sharers) cpu_sharers = processes;
}

int spx_default_threads(void)
{
#ifdef SPX_HAVE_OPENMP
    static atomic_int ceiling;
    if (ceiling == 0) {
        const int granted = (int)spx_min(omp_get_num_procs(), spx_cpu_quota());
        ceiling =
            getenv("OMP_NUM_THREADS") ? SPX_MAX_THREADS : (int)spx_min(granted, SPX_MAX_THREADS);
    }

    const int share =
        cpu_sharers > 1 && !getenv("OMP_NUM_THREADS") ? ceiling / cpu_sharers : ceiling;
    return (int)spx_min(spx_max(share, 1), omp_get_max_threads());
#else
    return 1;
#endif
}

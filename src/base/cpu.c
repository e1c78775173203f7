#include "base/cpu.h"
#include "base/parallel.h"
#include "base/scalar.h"

#include <stdatomic.h>
#include <stdlib.h>

#ifdef SPX_HAVE_OPENMP
#include <omp.h>
#else
#include <sched.h>
#include <unistd.h>
#endif

spx_isa spx_best_isa(void)
{
#if defined(__x86_64__) && !defined(SPX_WITHOUT_AVX)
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

#ifdef SPX_HAVE_OPENMP

static int usable_cpus(void)
{
    return omp_get_num_procs();
}

static int asked_threads(void)
{
    return omp_get_max_threads();
}

#else

static int usable_cpus(void)
{
#ifdef __linux__
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
#endif
    return (int)sysconf(_SC_NPROCESSORS_ONLN);
}

static int asked_threads(void)
{
    static atomic_int asked;
    if (asked == 0) {
        const char *setting = getenv("OMP_NUM_THREADS");
        const long number = setting ? strtol(setting, NULL, 10) : 0;
        asked = (int)spx_max(1, spx_min(number > 0 ? number : usable_cpus(), SPX_MAX_THREADS));
    }
    return asked;
}

#endif

int spx_default_threads(void)
{
    static atomic_int ceiling;
    if (ceiling == 0) {
        const int granted = (int)spx_min(usable_cpus(), spx_cpu_quota());
        ceiling =
            getenv("OMP_NUM_THREADS") ? SPX_MAX_THREADS : (int)spx_min(granted, SPX_MAX_THREADS);
    }

    const int share =
        cpu_sharers > 1 && !getenv("OMP_NUM_THREADS") ? ceiling / cpu_sharers : ceiling;
    return (int)spx_min(spx_max(share, 1), asked_threads());
}

#include "base/blas.h"

#include "base/parallel.h"
#include "base/scope.h"

#ifdef _OPENMP

#include <omp.h>

/* Both settings belong to the calling thread alone. With no active levels, even CHOLMOD's loops,
 * which name their own thread count, stay on this thread. */
spx_blas_setting spx_blas_enter(double operations)
{
    const double worth_sharing = 2e8;
    const spx_blas_setting outer = {omp_get_max_threads(), omp_get_max_active_levels()};
    const int threads = spx_threads_usable() && operations > worth_sharing ? spx_threads() : 1;
    omp_set_num_threads(threads);
    if (threads == 1) omp_set_max_active_levels(0);
    return outer;
}

void spx_blas_leave(spx_blas_setting outer)
{
    omp_set_num_threads(outer.threads);
    omp_set_max_active_levels(outer.levels);
}

#else

spx_blas_setting spx_blas_enter(double operations)
{
    (void)operations;
    return (spx_blas_setting){0};
}

void spx_blas_leave(spx_blas_setting outer)
{
    (void)outer;
}

#endif

#include "base/blas.h"

#include "base/granted.h"
#include "base/memory.h"
#include "base/pages.h"
#include "base/parallel.h"
#include "base/scope.h"
#include "base/team.h"

#include <pthread.h>
#include <stdatomic.h>

static pthread_mutex_t one_buffer = PTHREAD_MUTEX_INITIALIZER;

#ifdef __linux__

#include <dlfcn.h>

/* OpenBLAS maps a buffer for each call and thread at work, and keeps it for the next. Where the
 * mapping is refused it tries again for ever. */
sprax_status spx_blas_reserve(void)
{
    enum { BUFFER = (128 << 20) + SPX_HUGE_PAGE };
    static atomic_bool reserved;
    if (reserved || !spx_address_space_is_capped()) return SPRAX_OK;
    void *(*take)(int) = (void *(*)(int))dlsym(RTLD_DEFAULT, "blas_memory_alloc");
    void (*give)(void *) = (void (*)(void *))dlsym(RTLD_DEFAULT, "blas_memory_free");
    if (!take || !give) return SPRAX_OK;

    pthread_mutex_lock(&one_buffer);
    bool fresh = false;
    void *room = spx_pages_take(BUFFER, &fresh);
    if (room) {
        spx_pages_drop(room, BUFFER);
        give(take(0));
        reserved = true;
    }
    pthread_mutex_unlock(&one_buffer);
    if (reserved) return SPRAX_OK;
    return sprax_fail(SPRAX_ERROR_MEMORY,
                      "out of memory: the limit on address space leaves no 128 MB for OpenBLAS");
}

#else

sprax_status spx_blas_reserve(void)
{
    return SPRAX_OK;
}

#endif

#ifdef _OPENMP

#include <omp.h>

/* Both settings belong to the calling thread alone. With no active levels, even CHOLMOD's loops,
 * which name their own thread count, stay on this thread. */
static spx_blas_setting set_threads(int threads)
{
    const spx_blas_setting outer = {.threads = omp_get_max_threads(),
                                    .levels = omp_get_max_active_levels()};
    omp_set_num_threads(threads);
    if (threads == 1) omp_set_max_active_levels(0);
    return outer;
}

static void restore_threads(spx_blas_setting outer)
{
    omp_set_num_threads(outer.threads);
    omp_set_max_active_levels(outer.levels);
}

#else

static spx_blas_setting set_threads(int threads)
{
    (void)threads;
    return (spx_blas_setting){0};
}

static void restore_threads(spx_blas_setting outer)
{
    (void)outer;
}

#endif

/* CHOLMOD's loops take four threads, whatever the setting. */
static int affordable_threads(void)
{
    enum { OF_CHOLMOD = 4 };
    const int wanted = spx_threads();
    if (wanted == 1) return 1;
    const int granted = spx_team_affordable(wanted > OF_CHOLMOD ? wanted : OF_CHOLMOD);
    if (granted < OF_CHOLMOD) return 1;
    return granted < wanted ? granted : wanted;
}

spx_blas_setting spx_blas_enter(double operations)
{
    const double worth_sharing = 2e8;
    const bool capped = spx_address_space_is_capped();
    const bool shared = !capped && spx_threads_usable() && operations > worth_sharing;
    if (capped) pthread_mutex_lock(&one_buffer);
    spx_blas_setting outer = set_threads(shared ? affordable_threads() : 1);
    outer.took_turn = capped;
    return outer;
}

void spx_blas_leave(spx_blas_setting outer)
{
    restore_threads(outer);
    if (outer.took_turn) pthread_mutex_unlock(&one_buffer);
}

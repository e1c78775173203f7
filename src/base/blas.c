#include "base/blas.h"

#include "base/granted.h"
#include "base/parallel.h"
#include "base/scalar.h"
#include "base/scope.h"
#include "base/team.h"

#include <pthread.h>
#include <stdatomic.h>

static pthread_mutex_t one_buffer = PTHREAD_MUTEX_INITIALIZER;

#ifdef __linux__

#include <dlfcn.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* OpenBLAS maps a buffer for each processor as its OpenMP build is loaded, and one for each call at
 * work, which it keeps for the next. Where a mapping is refused it tries again for ever. */
enum { BUFFER_MB = 130, MOST_BUFFERS = 128, CODE_MB = 64 };

static bool has_room(long megabytes)
{
    const size_t bytes = (size_t)megabytes << 20;
    void *room = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return room != MAP_FAILED && munmap(room, bytes) == 0;
}

sprax_status spx_blas_check_room_to_load(const char *path)
{
    if (!spx_address_space_is_capped() || dlopen(path, RTLD_NOW | RTLD_NOLOAD)) return SPRAX_OK;
    const char *text = getenv("OMP_NUM_THREADS");
    const long asked = text ? strtol(text, NULL, 10) : 0;
    const long processors = spx_min(sysconf(_SC_NPROCESSORS_CONF), MOST_BUFFERS);
    const long buffers = asked > 0 ? spx_min(asked, processors) : processors;
    if (has_room(buffers * BUFFER_MB + CODE_MB)) return SPRAX_OK;
    return sprax_fail(SPRAX_ERROR_MEMORY,
                      "out of memory: OpenBLAS needs %ld x 128 MB of address space to start: raise "
                      "'ulimit -v' or '-d'%s",
                      buffers, buffers > 1 ? ", or set OMP_NUM_THREADS lower" : "");
}

sprax_status spx_blas_reserve(void *library)
{
    static atomic_bool reserved;
    if (reserved || !spx_address_space_is_capped()) return SPRAX_OK;
    void *scope = library ? library : RTLD_DEFAULT;
    void *(*take)(int) = (void *(*)(int))dlsym(scope, "blas_memory_alloc");
    void (*give)(void *) = (void (*)(void *))dlsym(scope, "blas_memory_free");
    if (!take || !give) return SPRAX_OK;

    pthread_mutex_lock(&one_buffer);
    if (!reserved && has_room(BUFFER_MB)) {
        give(take(0));
        reserved = true;
    }
    pthread_mutex_unlock(&one_buffer);
    if (reserved) return SPRAX_OK;
    return sprax_fail(SPRAX_ERROR_MEMORY,
                      "out of memory: the limit on address space leaves no 128 MB for OpenBLAS");
}

#else

sprax_status spx_blas_check_room_to_load(const char *path)
{
    (void)path;
    return SPRAX_OK;
}

sprax_status spx_blas_reserve(void *library)
{
    (void)library;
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

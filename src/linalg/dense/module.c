/* Loading the ScaLAPACK module of the MPI in use, and taking turns at it. */
#include "base/options.h"
#include "base/status.h"
#include "base/text.h"
#include "linalg/dense/dense.h"
#include "runtime/library.h"

#include <math.h>
#include <pthread.h>

static pthread_mutex_t blacs = PTHREAD_MUTEX_INITIALIZER;

sprax_status spx_scalapack_load(const sprax_comm *comm, const sprax_options *options,
                                const spx_scalapack **module)
{
    if (comm->size > 1 && !comm->transport.adapter[0])
        return sprax_fail(SPRAX_ERROR_UNSUPPORTED, "ScaLAPACK needs ranks that MPI connects");
    const char *family = comm->size > 1 ? comm->transport.adapter : spx_mpi_family(options);
    if (!family)
        family = spx_library_exists("scalapack-mpich") && !spx_library_exists("scalapack-openmpi")
                     ? "mpich"
                     : "openmpi";
    char name[64], needs[64];
    spx_format(name, sizeof name, "scalapack-%s", family);
    spx_format(needs, sizeof needs, "libscalapack-%s-dev", family);
    void *symbol = NULL;
    const sprax_status status = spx_library_symbol(
        &(spx_library){name, needs, SPRAX_ERROR_UNSUPPORTED, .global = true, .uses_blas = true},
        "sprax_scalapack", &symbol);
    if (status != SPRAX_OK) return spx_fail_within(status, "ScaLAPACK is not available");
    *module = symbol;
    return spx_library_check_version("ScaLAPACK", (*module)->version);
}

/* The model's ranks have a core each, so BLAS gets more threads only where they are asked for. */
spx_scalapack_turn spx_scalapack_enter(const sprax_dense *d)
{
    const bool threaded = spx_option_integer(d->options, SPX_OPTION_THREADS, 1) > 1;
    pthread_mutex_lock(&blacs);
    const spx_blas_setting blas = spx_blas_enter(threaded ? INFINITY : 0);
    return (spx_scalapack_turn){blas, d->module->set_threads(threaded ? spx_threads() : 1)};
}

void spx_scalapack_leave(const sprax_dense *d, spx_scalapack_turn turn)
{
    d->module->set_threads(turn.threads);
    spx_blas_leave(turn.blas);
    pthread_mutex_unlock(&blacs);
}

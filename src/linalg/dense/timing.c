/* Timed factorisations of random matrices.
 *
 * Ranks pass through the steps out of step with each other, so their own timers mostly measure
 * waiting. A step is instead charged the time from when the last rank ended the step before it to
 * when the last rank ends this one. These times add up to the whole factorisation's. */
#include "base/clock.h"
#include "base/memory.h"
#include "base/options.h"
#include "base/status.h"
#include "comm/alike.h"
#include "linalg/dense/dense.h"
#include "linalg/ranks/rows.h"
#include "tune/lu/model.h"
#include "tune/machine.h"

#include <string.h>

static void fill(const sprax_dense *d)
{
    const sprax_dense_info *a = &d->info;
    double *values = a->values;
    for (int64_t k = 0; k < a->stride * a->cols; k++)
        values[k] = spx_dense_random(((uint64_t)d->comm->rank << 32) + (uint64_t)k);
}

/* One panel comes first, untimed, in which BLAS and MPI set up their buffers. */
static sprax_status measure(const sprax_dense *d, int panels, double (*ends)[SPRAX_LU_STEPS])
{
    for (int timed = 0; timed < 2; timed++) {
        fill(d);
        SPX_TRY(spx_poll_interrupt());
        SPX_TRY(spx_comm_check(d->comm));
        if (d->blocks.grid < 0) continue;
        const spx_scalapack_turn turn = spx_scalapack_enter(d);
        const double start = spx_seconds();
        if (timed && !panels) {
            d->module->factorise(&d->blocks, d->pivots);
            ends[0][0] = spx_seconds() - start;
        } else {
            d->module->time_steps(&d->blocks, d->pivots, timed ? panels : 1, ends);
        }
        spx_scalapack_leave(d, turn);
    }
    return sprax_comm_reduce(d->comm, SPRAX_MAX, panels ? panels * SPRAX_LU_STEPS : 1, ends[0]);
}

static sprax_status record(const sprax_dense *d, int panels, double (*ends)[SPRAX_LU_STEPS],
                           sprax_lu_timings *timings)
{
    SPX_TRY(spx_lu_timings_add(timings, &d->info.layout));
    if (!panels) timings->runs[timings->count - 1].seconds = ends[0][0];
    double before = 0;
    for (int k = 0; k < panels; k++) {
        double step[SPRAX_LU_STEPS];
        for (int s = 0; s < SPRAX_LU_STEPS; s++) step[s] = ends[k][s] - before, before = ends[k][s];
        SPX_TRY(spx_lu_timings_add_line(timings, step));
    }

    /* OpenBLAS falls back to its oldest kernels on a processor newer than itself. */
    const char *kernels = d->module->kernels();
    const bool too_old = kernels && strcmp(kernels, "Prescott") == 0 && spx_best_isa();
    spx_format(timings->source, sizeof timings->source, "%s, %d thread(s) a rank%s%s%s%s",
               spx_processor(), (int)spx_option_integer(d->options, SPX_OPTION_THREADS, 1),
               kernels ? ", OpenBLAS's kernels for " : "", kernels ? kernels : "",
               too_old ? ", which are slow here: set OPENBLAS_CORETYPE=" : "",
               too_old ? spx_best_isa() == SPX_ISA_AVX512 ? "SkylakeX" : "Haswell" : "");
    return SPRAX_OK;
}

static sprax_status time_run(const sprax_comm *comm, const sprax_lu_layout *given, bool by_step,
                             const sprax_options *options, sprax_lu_timings *timings)
{
    SPX_TRY(spx_lu_layout_check(given));
    sprax_lu_layout layout = *given;
    SPX_TRY(spx_comm_broadcast(comm, 0, sizeof layout, &layout));
    SPX_TRY(spx_ranks_check_alike(comm, by_step, "by_step"));
    sprax_dense *d = NULL;
    SPX_TRY(spx_dense_lay_out(comm, SPRAX_DOUBLE, &layout, options, &d));
    const int panels = by_step ? (int)spx_lu_panels(&layout) : 0;
    double(*ends)[SPRAX_LU_STEPS] = spx_alloc_zeroed(panels + 1, sizeof *ends);
    const spx_scope outer = spx_scope_enter(options);
    sprax_status status = ends ? measure(d, panels, ends) : SPRAX_ERROR_MEMORY;
    spx_scope_leave(outer);
    if (status == SPRAX_OK) status = record(d, panels, ends, timings);
    spx_free(ends);
    sprax_dense_destroy(&d);
    return status;
}

sprax_status sprax_lu_time(const sprax_comm *comm, const sprax_lu_layout *layout, bool by_step,
                           const sprax_options *options, sprax_lu_timings *timings)
{
    if (!comm) return spx_fail_null("comm");
    if (!timings) return sprax_comm_agree(comm, spx_fail_null("timings"));
    const int64_t before = timings->count;
    spx_collective_begin(comm);
    const sprax_status status =
        spx_collective_end(comm, time_run(comm, layout, by_step, options, timings));
    if (status != SPRAX_OK) spx_lu_timings_cut(timings, before);
    return status;
}

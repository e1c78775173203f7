/* The list of timed factorisations. */
#include "base/memory.h"
#include "base/status.h"
#include "tune/lu/model.h"

sprax_status sprax_lu_timings_create(sprax_lu_timings **timings)
{
    if (!timings) return spx_fail_null("timings");
    *timings = spx_alloc_zeroed(1, sizeof **timings);
    return *timings ? SPRAX_OK : SPRAX_ERROR_MEMORY;
}

void spx_lu_timings_cut(sprax_lu_timings *timings, int64_t count)
{
    while (timings->count > count) spx_free(timings->runs[--timings->count].step);
    if (count > 0) return;
    spx_free(timings->runs);
    *timings = (sprax_lu_timings){0};
}

void sprax_lu_timings_destroy(sprax_lu_timings **timings)
{
    if (!timings || !*timings) return;
    spx_lu_timings_cut(*timings, 0);
    spx_free(*timings);
    *timings = NULL;
}

sprax_status spx_lu_timings_add(sprax_lu_timings *timings, const sprax_lu_layout *layout)
{
    if (timings->count == timings->room) {
        spx_lu_run *grown = spx_resize(timings->runs, 2 * timings->room + 8, sizeof *grown);
        if (!grown) return SPRAX_ERROR_MEMORY;
        timings->runs = grown;
        timings->room = 2 * timings->room + 8;
    }
    timings->runs[timings->count++] = (spx_lu_run){.layout = *layout};
    return SPRAX_OK;
}

sprax_status spx_lu_timings_add_line(sprax_lu_timings *timings, const double *step)
{
    spx_lu_run *run = &timings->runs[timings->count - 1];
    if ((run->lines & (run->lines - 1)) == 0) { /* the room is a power of two */
        void *grown = spx_resize(run->step, run->lines ? 2 * run->lines : 1, sizeof *run->step);
        if (!grown) return SPRAX_ERROR_MEMORY;
        run->step = grown;
    }
    for (int s = 0; s < SPRAX_LU_STEPS; s++) run->seconds += run->step[run->lines][s] = step[s];
    run->lines++;
    return SPRAX_OK;
}

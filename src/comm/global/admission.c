/* What only the running program can tell about an optimised loop: whether its arrays allow it, and
 * whether its replicas fit. */
#include "comm/global/schedule.h"

#include "base/hash.h"
#include "base/memory.h"
#include "base/scalar.h"
#include "base/status.h"

static bool admits_use(const sprax_distribution *d, const sprax_use *use)
{
    if (!spx_global_exists(use->array)) return false;
    const spx_global *a = spx_array_of(use);
    if (use->kind == SPRAX_ACCESS_AT && spx_same_layout(a->d, d)) return true;
    if (a->d->comm != d->comm) return false;
    if (use->kind == SPRAX_ACCESS_AT) return use->movable && a->d->global == d->global;
    return !spx_is_update(use) ||
           (a->d->kind != SPX_REPLICATED &&
            spx_update_check((spx_update){use->kind, use->number, a->size}) == SPRAX_OK);
}

bool spx_loop_is_admitted(const sprax_distribution *d, const sprax_loop_form *form)
{
    const sprax_use *use = form->use;
    if (!d || spx_globals()->loop) return false;
    for (int u = 0; u < form->uses; u++) {
        if (!admits_use(d, &use[u])) return false;
        for (int v = 0; v < form->uses; v++) {
            const bool both_update = u != v && spx_is_update(&use[u]) && spx_is_update(&use[v]);
            if (use[u].array == use[v].array && (use[u].needs & use[v].changes || both_update))
                return false;
        }
    }
    return true;
}

sprax_status spx_check_same_arrays(const sprax_run *run)
{
    uint64_t hash = 0;
    for (int u = 0; u < run->form->uses; u++)
        for (const spx_global *a = spx_globals()->arrays; a; a = a->next)
            if (a->d->comm == run->d->comm)
                hash = spx_scramble(hash + (a == run->form->use[u].array));
    const int64_t own = (int64_t)(hash >> 16);
    int64_t most[] = {own, -own};
    SPX_TRY(spx_comm_reduce_integers(run->d->comm, SPRAX_MAX, 2, most));
    if (most[0] == -most[1]) return SPRAX_OK;
    return sprax_fail(SPRAX_ERROR_INPUT, "the ranks name different arrays in a parallel loop");
}

int64_t spx_ghost_bytes(const sprax_loop_form *form, const spx_schedule *s)
{
    int64_t bytes = 0;
    for (int u = 0; u < s->uses; u++)
        bytes += s->stream[u].ghosts * (int64_t)spx_item_size(&form->use[u]);
    return bytes;
}

sprax_status spx_replicas_fit(const sprax_run *run, bool *fit)
{
    enum { SHARE_OF_MEMORY = 4 };
    const int64_t bytes = spx_ghost_bytes(run->form, run->schedule);
    const int sharers = run->d->comm->transport.node_size;
    *fit = true;
    for (int u = 0; u < run->form->uses; u++) {
        const int64_t limit = spx_array_of(&run->form->use[u])->replica_limit;
        if (run->schedule->stream[u].d)
            *fit &= limit >= 0 ? bytes <= limit
                               : spx_memory_fits((double)bytes * SHARE_OF_MEMORY * sharers);
    }
    return spx_comm_all(run->d->comm, fit);
}

int64_t spx_cache_limit(const sprax_loop_form *form)
{
    int64_t least = INT64_MAX;
    for (int u = 0; u < form->uses; u++)
        if (form->use[u].kind != SPRAX_ACCESS_AT)
            least = spx_min(least, spx_array_of(&form->use[u])->cache_bytes);
    return least;
}

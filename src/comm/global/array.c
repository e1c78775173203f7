/* Making, moving and destroying global arrays. */
#include "comm/global/array.h"

#include "base/memory.h"
#include "base/options.h"
#include "base/scalar.h"
#include "base/status.h"
#include "comm/global/schedule.h"

#include <inttypes.h>
#include <string.h>

enum { LEAST_ROOM = 1024, ROOM_PER_OWNED = 3 };

spx_global_state *spx_globals(void)
{
    static _Thread_local spx_global_state state;
    return &state;
}

void sprax_global_count(sprax_global_counts *counts)
{
    if (counts) *counts = spx_globals()->counts;
}

sprax_status spx_refuse_in_loop(const char *what)
{
    if (!spx_globals()->loop) return SPRAX_OK;
    return sprax_fail(SPRAX_ERROR_INPUT,
                      "%s inside a parallel loop, or after one was left by return or goto", what);
}

sprax_status spx_refuse_index(const sprax_distribution *d, int64_t index)
{
    if (index >= 0 && index < d->global) return SPRAX_OK;
    return sprax_fail(SPRAX_ERROR_INPUT,
                      "the index %" PRId64 " is outside a global array of %" PRId64 " elements",
                      index, d->global);
}

sprax_owned spx_owned_of(const sprax_distribution *d)
{
    sprax_owned owned = {d->local, .list = d->index};
    if (spx_distribution_is_consecutive(d)) owned.first = d->first[d->comm->rank];
    if (d->kind == SPX_CYCLIC)
        owned = (sprax_owned){d->local, d->chunk * d->comm->rank, d->chunk,
                              d->chunk * d->comm->size, NULL};
    return owned;
}

bool spx_same_layout(const sprax_distribution *a, const sprax_distribution *d)
{
    return a == d || (a->comm == d->comm && spx_extents_match(spx_extent_of(a), spx_extent_of(d)));
}

static sprax_status lay_out(const sprax_distribution *d, spx_global *a)
{
    const sprax_owned owned = spx_owned_of(d);
    a->d = sprax_distribution_retain(d);
    a->window = a->directory = (spx_window){0};
    a->room = spx_min(d->global - d->local, LEAST_ROOM + ROOM_PER_OWNED * d->local);
    a->head = (sprax_global_head){spx_alloc(d->local + a->room, a->size), owned.first,
                                  owned.list || owned.chunk ? 0 : d->local};
    if (!a->head.elements) return SPRAX_ERROR_MEMORY;
    memset(a->head.elements, 0, (size_t)d->local * a->size);
    return SPRAX_OK;
}

static void release_layout(spx_global *a)
{
    if (!a->d) return;
    const sprax_transport *t = &a->d->comm->transport;
    if (a->window.handle) t->close_window(t->self, a->window.handle);
    if (a->directory.handle) t->close_window(t->self, a->directory.handle);
    spx_free(a->head.elements);
    sprax_distribution_destroy(&a->d);
}

static sprax_status read_limits(const sprax_options *given, spx_global *a)
{
    sprax_options *options = NULL;
    SPX_TRY(sprax_options_create(given, &options));
    a->replica_limit = spx_option_integer(options, SPX_OPTION_REPLICA_LIMIT, -1);
    a->cache_bytes = spx_option_integer(options, SPX_OPTION_PREFETCH_CACHE, 0);
    sprax_options_destroy(&options);
    return SPRAX_OK;
}

static sprax_status create(const sprax_distribution *d, size_t size, const sprax_options *options,
                           spx_global **a)
{
    if (size == 0) return sprax_fail(SPRAX_ERROR_INPUT, "the size of an element is 0");
    *a = spx_alloc_zeroed(1, sizeof **a);
    if (!*a) return SPRAX_ERROR_MEMORY;
    (*a)->size = size;
    SPX_TRY(read_limits(options, *a));
    return lay_out(d, *a);
}

/* A handle has the caller's type, so it is copied as bytes. */
static void set_handle(void *handle, const spx_global *a)
{
    if (handle) memcpy(handle, &a, sizeof a);
}

static spx_global **link_to(const spx_global *a)
{
    spx_global **link = &spx_globals()->arrays;
    while (*link && *link != a) link = &(*link)->next;
    return link;
}

bool spx_global_exists(const void *array)
{
    return *link_to(array) != NULL;
}

sprax_status sprax_global_create(const sprax_distribution *d, size_t element_size,
                                 const sprax_options *options, void *handle)
{
    spx_global *a = NULL;
    set_handle(handle, NULL);
    if (!d) return spx_fail_null("d");
    SPX_TRY(spx_refuse_in_loop("a global array is made"));
    const sprax_status status = sprax_comm_agree(
        d->comm, handle ? create(d, element_size, options, &a) : spx_fail_null("handle"));
    if (status == SPRAX_OK) {
        *link_to(NULL) = a;
        set_handle(handle, a);
    } else if (a) {
        release_layout(a);
        spx_free(a);
    }
    return status;
}

void sprax_global_destroy(void *handle)
{
    spx_global *a = NULL;
    if (handle) memcpy(&a, handle, sizeof a);
    set_handle(handle, NULL);
    if (!a || !spx_global_exists(a)) return;
    *link_to(a) = a->next;
    spx_pending_clear(&a->pending);
    release_layout(a);
    spx_free(a);
    spx_schedules_drop_unused();
}

sprax_status spx_global_copy(const spx_global *a, const sprax_distribution *to, void *elements)
{
    spx_move *move = NULL;
    SPX_TRY(spx_move_create(a->d, to, &move));
    const sprax_status status =
        spx_move_items(move, SPX_FORWARD, a->size, a->head.elements, elements);
    spx_move_destroy(&move);
    return status;
}

static sprax_status move_elements(const spx_global *a, const sprax_distribution *to,
                                  spx_global *moved)
{
    if (!to) return spx_fail_null("to");
    SPX_TRY(lay_out(to, moved));
    return spx_global_copy(a, to, moved->head.elements);
}

sprax_status sprax_global_redistribute(void *array, const sprax_distribution *to)
{
    spx_global *a = array;
    if (!a) return spx_fail_null("array");
    SPX_TRY(spx_refuse_in_loop("a global array is redistributed"));
    spx_global moved = *a, old = *a;
    moved.d = NULL;
    spx_collective_begin(a->d->comm);
    const sprax_status status = spx_collective_end(a->d->comm, move_elements(a, to, &moved));
    if (status == SPRAX_OK) *a = moved;
    release_layout(status == SPRAX_OK ? &old : &moved);
    spx_schedules_drop_unused();
    return status;
}

const sprax_distribution *sprax_global_distribution(const void *array)
{
    return array ? ((const spx_global *)array)->d : NULL;
}

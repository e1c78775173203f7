/* From the indices that an inspector notes to slots. An owned element's slot is its local index at
 * once. A ghost's is first ~n, where n finds the ghost again, and is settled when the pass ends. */
#include "comm/global/schedule.h"

#include "base/memory.h"
#include "base/scalar.h"
#include "base/status.h"
#include "comm/marks.h"

#include <string.h>

enum { LEAST_CAPACITY = 256 };

sprax_status sprax_notes_grow(sprax_notes *notes)
{
    const int64_t count = notes->begin ? notes->end - notes->begin : 0;
    const int64_t capacity = 2 * count + LEAST_CAPACITY;
    int64_t *grown = spx_resize(notes->begin, capacity, sizeof *grown);
    if (!grown) return SPRAX_ERROR_MEMORY;
    *notes = (sprax_notes){grown + count, grown + capacity, grown};
    return SPRAX_OK;
}

/* Room for `needed` entries, of which `used` are kept. Copying costs more than untouched pages, so
 * it reserves what the iterations so far promise for all. */
static void *reserve(const sprax_run *run, void *list, size_t size, int64_t used, int64_t needed,
                     int64_t *capacity)
{
    enum { MOST_GROWTH = 64 };
    if (list && needed <= *capacity) return list;
    const int64_t to_come = run->schedule->batched ? 1 : run->owned.count / run->end;
    const int64_t reserved = LEAST_CAPACITY + needed * spx_min(to_come + 1, MOST_GROWTH);
    void *grown = spx_alloc(reserved, size);
    if (!grown) return NULL;
    if (list) memcpy(grown, list, (size_t)used * size);
    spx_free(list);
    *capacity = reserved;
    return grown;
}

/* Where an index is its place and fits a slot, and a bit for each costs less than the slots will,
 * the slot holds the index itself and no list is needed. */
static bool suits_marks(const sprax_run *run, const spx_stream *stream)
{
    const sprax_distribution *d = stream->d;
    return !run->schedule->batched && spx_distribution_is_consecutive(d) &&
           d->global <= INT32_MAX && d->global / SPX_MARKS_A_WORD <= run->owned.count;
}

/* `owned` is 0 for an update. It has no branch, since nothing predicts which accesses are remote.
 */
static void to_slots(const int64_t *indices, int64_t count, int64_t first, int64_t owned,
                     int32_t *slots)
{
    for (int64_t k = 0; k < count; k++) {
        const uint32_t index = (uint32_t)indices[k], local = index - (uint32_t)first;
        slots[k] = (int32_t)(local < (uint32_t)owned ? local : ~index);
    }
}

/* It overwrites the indices. */
static sprax_status absorb_marked(const sprax_use *use, int64_t *indices, int64_t count,
                                  spx_stream *stream, int32_t *slots)
{
    const sprax_distribution *d = stream->d;
    if (!stream->marks) stream->marks = spx_marks_create(d->global);
    uint64_t *marks = stream->marks;
    if (!marks) return SPRAX_ERROR_MEMORY;
    to_slots(indices, count, d->first[d->comm->rank], spx_is_update(use) ? 0 : d->local, slots);
    int64_t ghosts = 0;
    for (int64_t k = 0; k < count; k++) {
        indices[ghosts] = ~slots[k];
        ghosts += slots[k] < 0;
    }
    for (int64_t k = 0; k < ghosts; k++) spx_mark((uint64_t)indices[k], marks);
    return SPRAX_OK;
}

static sprax_status absorb_listed(const sprax_run *run, const sprax_use *use,
                                  const int64_t *indices, int64_t count, spx_stream *stream,
                                  int32_t *slots)
{
    int64_t noted = stream->noted;
    if (noted + count > INT32_MAX)
        return sprax_fail(SPRAX_ERROR_UNSUPPORTED,
                          "a rank makes more than 2^31 remote accesses in one loop");
    int64_t *list =
        reserve(run, stream->indices, sizeof *list, noted, noted + count, &stream->capacity);
    if (!list) return SPRAX_ERROR_MEMORY;
    stream->indices = list;
    const sprax_global_head head = spx_array_of(use)->head;
    const bool reads = !spx_is_update(use);
    for (int64_t k = 0; k < count; k++) {
        const int64_t local = head.count || !reads
                                  ? indices[k] - head.first
                                  : sprax_distribution_to_local(stream->d, indices[k]);
        const bool owned = reads & ((uint64_t)local < (uint64_t)stream->d->local);
        slots[k] = (int32_t)(owned ? local : ~noted);
        list[noted] = indices[k];
        noted += !owned;
    }
    stream->noted = noted;
    return SPRAX_OK;
}

static sprax_status check_indices(const sprax_distribution *d, const int64_t *indices,
                                  int64_t count)
{
    uint64_t signs = 0;
    for (int64_t k = 0; k < count; k++)
        signs |= (uint64_t)indices[k] | ((uint64_t)d->global - 1 - (uint64_t)indices[k]);
    for (int64_t k = 0; k < count && signs > INT64_MAX; k++)
        SPX_TRY(spx_refuse_index(d, indices[k]));
    return SPRAX_OK;
}

static sprax_status absorb(sprax_run *run, int access)
{
    spx_schedule *s = run->schedule;
    const sprax_use *use = &run->form->use[run->form->use_of[access]];
    spx_stream *stream = &s->stream[run->form->use_of[access]];
    spx_trace *trace = &s->trace[access];
    sprax_notes *notes = &s->notes[access];
    const int64_t count = notes->begin ? notes->next - notes->begin : 0;
    const int64_t block = run->begin / SPX_ITERATION_BLOCK;
    notes->next = notes->begin;
    SPX_TRY(check_indices(stream->d, notes->begin, count));
    int32_t *slots = reserve(run, trace->slots, sizeof *slots, trace->count,
                             trace->count + count + SPRAX_SLOTS_AHEAD, &trace->capacity);
    if (!slots) return SPRAX_ERROR_MEMORY;
    trace->slots = slots;
    slots += trace->count;
    if (spx_updates_in_place(run, use))
        SPX_TRY(spx_pending_mark(&spx_array_of(use)->pending, spx_update_of(use), stream->d->global,
                                 count, notes->begin, slots));
    else if (suits_marks(run, stream))
        SPX_TRY(absorb_marked(use, notes->begin, count, stream, slots));
    else
        SPX_TRY(absorb_listed(run, use, notes->begin, count, stream, slots));
    memset(slots + count, 0, SPRAX_SLOTS_AHEAD * sizeof *slots);
    int32_t signs = 0;
    for (int64_t k = 0; k < count; k++) signs |= slots[k];
    s->waits[block] |= signs < 0 && !spx_is_update(use);
    s->bytes += count * (int64_t)(spx_item_size(use) + sizeof *slots + sizeof *stream->indices);
    trace->block_start[block] = trace->count;
    trace->count += count;
    return SPRAX_OK;
}

sprax_status spx_inspector_absorb(sprax_run *run)
{
    for (int k = 0; k < run->form->accesses; k++)
        if (run->form->use[run->form->use_of[k]].pass == run->pass) SPX_TRY(absorb(run, k));
    return SPRAX_OK;
}

/* Lists the marked places. number[n] becomes the ghost that ~n stood for. */
static sprax_status number_marked(spx_stream *stream, int32_t **number)
{
    const int64_t range = stream->marks ? stream->d->global : 0;
    stream->places = spx_alloc(spx_marks_count(range, stream->marks), sizeof *stream->places);
    *number = spx_alloc(range + 1, sizeof **number);
    if (!stream->places || !*number) return SPRAX_ERROR_MEMORY;
    stream->ghosts = spx_marks_list(range, stream->marks, 0, stream->places);
    (*number)[0] = 0;
    for (int32_t k = 0; k < stream->ghosts; k++) (*number)[stream->places[k]] = k;
    spx_free(stream->marks);
    stream->marks = NULL;
    return SPRAX_OK;
}

static sprax_status number_listed(spx_stream *stream, int32_t **number)
{
    int64_t count = stream->noted;
    stream->places = stream->indices;
    stream->indices = NULL;
    *number = spx_alloc(count + 1, sizeof **number);
    if (!*number) return SPRAX_ERROR_MEMORY;
    (*number)[0] = 0;
    SPX_TRY(spx_distribution_places(stream->d, count, stream->places, stream->places));
    SPX_TRY(spx_places_compact(&count, stream->places, *number));
    stream->ghosts = count;
    return SPRAX_OK;
}

static void settle(const int32_t *number, int32_t first_ghost, spx_trace *trace)
{
    int32_t *slots = trace->slots;
    for (int64_t k = 0, count = trace->count; k < count; k++) {
        const int32_t is_ghost = -(slots[k] < 0);
        const int32_t ghost = first_ghost + number[~slots[k] & is_ghost];
        slots[k] = (ghost & is_ghost) | (slots[k] & ~is_ghost);
    }
}

static sprax_status number_stream(sprax_run *run, int u)
{
    spx_stream *stream = &run->schedule->stream[u];
    const int64_t first_ghost = spx_is_update(&run->form->use[u]) ? 0 : stream->d->local;
    int32_t *number = NULL;
    sprax_status status =
        suits_marks(run, stream) ? number_marked(stream, &number) : number_listed(stream, &number);
    if (status == SPRAX_OK && first_ghost + stream->ghosts > INT32_MAX)
        status = sprax_fail(SPRAX_ERROR_UNSUPPORTED,
                            "a rank reaches more than 2^31 elements of an array in one loop");
    for (int k = 0; k < run->form->accesses && status == SPRAX_OK && stream->ghosts > 0; k++)
        if (run->form->use_of[k] == u)
            settle(number, (int32_t)first_ghost, &run->schedule->trace[k]);
    spx_free(number);
    return status;
}

sprax_status spx_inspector_number(sprax_run *run)
{
    for (int u = 0; u < run->form->uses; u++)
        if (run->schedule->stream[u].d && run->form->use[u].pass == run->pass)
            SPX_TRY(number_stream(run, u));
    return SPRAX_OK;
}

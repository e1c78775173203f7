/* The life of a schedule. */
#include "comm/global/schedule.h"

#include "base/memory.h"

static sprax_status fill(const sprax_run *run, spx_schedule *s)
{
    const int64_t blocks = run->owned.count / SPX_ITERATION_BLOCK + 2;
    s->d = sprax_distribution_retain(run->d);
    s->uses = run->form->uses;
    s->accesses = run->form->accesses;
    for (int u = 0; u < s->uses; u++)
        if (run->form->use[u].kind != SPRAX_ACCESS_AT)
            s->stream[u].d = sprax_distribution_retain(spx_array_of(&run->form->use[u])->d);
    for (int k = 0; k < s->accesses; k++)
        if (!(s->trace[k].block_start = spx_alloc(blocks, sizeof(int64_t))))
            return SPRAX_ERROR_MEMORY;
    s->waits = spx_alloc_zeroed(blocks, sizeof *s->waits);
    return s->waits ? SPRAX_OK : SPRAX_ERROR_MEMORY;
}

sprax_status spx_schedule_create(const sprax_run *run, sprax_site *site, spx_schedule **schedule)
{
    spx_schedule *s = *schedule = spx_alloc_zeroed(1, sizeof *s);
    if (!s) return SPRAX_ERROR_MEMORY;
    s->next = spx_globals()->schedules;
    spx_globals()->schedules = s;
    s->site = site;
    if (site) *site = (sprax_site){s, false};
    return fill(run, s);
}

void spx_schedule_restart(spx_schedule *s, int64_t begin)
{
    s->begin = s->end = begin;
    s->bytes = 0;
    for (int k = 0; k < s->accesses; k++) s->trace[k].count = 0;
    for (spx_stream *stream = s->stream; stream < s->stream + s->uses; stream++) {
        spx_exchange_destroy(&stream->plan);
        spx_free(stream->places);
        stream->places = NULL;
        stream->noted = stream->ghosts = 0;
    }
}

void spx_schedule_destroy(spx_schedule *s)
{
    if (!s) return;
    spx_schedule **link = &spx_globals()->schedules;
    while (*link != s) link = &(*link)->next;
    *link = s->next;
    if (s->site) s->site->schedule = NULL;
    spx_schedule_restart(s, 0);
    for (int u = 0; u < s->uses; u++) {
        sprax_distribution_destroy(&s->stream[u].d);
        spx_free(s->stream[u].indices);
        spx_free(s->stream[u].marks);
        spx_free(s->stream[u].buffer);
    }
    for (int k = 0; k < s->accesses; k++) {
        spx_free(s->trace[k].slots);
        spx_free(s->trace[k].block_start);
        spx_free(s->notes[k].begin);
    }
    sprax_distribution_destroy(&s->d);
    spx_free(s->waits);
    spx_free(s);
}

bool spx_schedule_fits(const sprax_run *run, const spx_schedule *s)
{
    for (int u = 0; u < s->uses; u++)
        if (s->stream[u].d && !spx_same_layout(spx_array_of(&run->form->use[u])->d, s->stream[u].d))
            return false;
    return spx_same_layout(run->d, s->d);
}

static bool is_in_use(const sprax_distribution *d)
{
    const spx_global *a = spx_globals()->arrays;
    while (a && !spx_same_layout(a->d, d)) a = a->next;
    return a != NULL;
}

void spx_schedules_drop_unused(void)
{
    for (spx_schedule *s = spx_globals()->schedules, *next = NULL; s; s = next) {
        bool used = true;
        for (int u = 0; u < s->uses; u++) used &= !s->stream[u].d || is_in_use(s->stream[u].d);
        next = s->next;
        if (!used) spx_schedule_destroy(s);
    }
}

sprax_status spx_stream_reserve(spx_stream *stream, int64_t items, size_t size)
{
    if (stream->buffer && items * (int64_t)size <= stream->buffer_bytes) return SPRAX_OK;
    char *grown = spx_resize(stream->buffer, items, size);
    if (!grown) return SPRAX_ERROR_MEMORY;
    stream->buffer = grown;
    stream->buffer_bytes = items * (int64_t)size;
    return SPRAX_OK;
}

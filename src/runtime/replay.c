#include "runtime/replay.h"
#include "base/hash.h"
#include "base/memory.h"
#include "base/status.h"

#include <string.h>

/* A W-cycle on eight levels fits one batch. A graph costs some ten runs to build, so a batch must
 * first show that it comes back. */
enum { LONGEST = 2048, REMEMBERED = 32, SIGHTINGS = 2 };

typedef struct {
    uint64_t hash;
    int64_t count, sightings, last_seen;
    sprax_launch *launches; /* NULL until it has been seen often enough */
    void *graph;            /* NULL on a device that has none */
} known_batch;

struct spx_replay {
    const sprax_device *device;
    void *stream;
    int64_t count, clock;
    known_batch known[REMEMBERED];
    sprax_launch batch[LONGEST];
};

sprax_status spx_replay_create(const sprax_device *device, void *stream, spx_replay **replay)
{
    *replay = spx_alloc(1, sizeof **replay);
    if (!*replay) return SPRAX_ERROR_MEMORY;
    memset(*replay, 0, offsetof(spx_replay, batch));
    (*replay)->device = device;
    (*replay)->stream = stream;
    return SPRAX_OK;
}

static void forget(const spx_replay *replay, known_batch *known)
{
    if (known->graph) replay->device->graph_destroy(known->graph);
    spx_free(known->launches);
    *known = (known_batch){0};
}

void spx_replay_destroy(spx_replay **replay)
{
    for (int i = 0; *replay && i < REMEMBERED; i++) forget(*replay, &(*replay)->known[i]);
    spx_free(*replay);
    *replay = NULL;
}

bool spx_replay_add(spx_replay *replay, const sprax_launch *launch)
{
    if (replay->count == LONGEST) return false;
    replay->batch[replay->count++] = *launch;
    return true;
}

static uint64_t hash_of(const void *data, size_t bytes)
{
    uint64_t hash = 0;
    for (size_t i = 0; i + sizeof hash <= bytes; i += sizeof hash) {
        uint64_t word = 0;
        memcpy(&word, (const char *)data + i, sizeof word);
        hash = spx_hash_add(hash, word);
    }
    return hash;
}

/* The batch's entry, which if new takes the place of the one unseen for longest. */
static known_batch *recognise(spx_replay *replay)
{
    const size_t bytes = (size_t)replay->count * sizeof *replay->batch;
    const uint64_t hash = hash_of(replay->batch, bytes);
    known_batch *oldest = replay->known;
    for (known_batch *known = replay->known; known < replay->known + REMEMBERED; known++) {
        if (known->hash == hash && known->count == replay->count &&
            (!known->launches ||
             memcmp((void *)known->launches, (void *)replay->batch, bytes) == 0))
            return known;
        if (known->last_seen < oldest->last_seen) oldest = known;
    }
    forget(replay, oldest);
    *oldest = (known_batch){.hash = hash, .count = replay->count};
    return oldest;
}

/* A graph is a gain, not a need: where it cannot be made, the kernels are launched one by one. */
static void learn(const spx_replay *replay, known_batch *known)
{
    known->launches = spx_duplicate(replay->batch, known->count, sizeof *replay->batch);
    if (!known->launches || !replay->device->graph_create ||
        replay->device->graph_create(known->count, known->launches, &known->graph) == SPRAX_OK)
        return;
    spx_free(known->launches);
    known->launches = known->graph = NULL;
}

sprax_status spx_replay_submit(spx_replay *replay, int64_t *replayed)
{
    const int64_t count = replay->count;
    known_batch *known = count > 1 ? recognise(replay) : NULL;
    replay->count = *replayed = 0;
    if (known) {
        known->last_seen = ++replay->clock;
        if (++known->sightings == SIGHTINGS) learn(replay, known);
        if (known->launches) *replayed = count;
        if (known->graph) return replay->device->graph_launch(replay->stream, known->graph);
    }
    for (int64_t i = 0; i < count; i++)
        SPX_TRY(replay->device->launch(replay->stream, &replay->batch[i]));
    return SPRAX_OK;
}

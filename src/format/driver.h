/* The inside of a storage, which storage.c and bundles.c share. */
#ifndef SPX_FORMAT_DRIVER_H
#define SPX_FORMAT_DRIVER_H

#include "base/parallel.h"
#include "base/scalar.h"
#include "base/scope.h"
#include "format/formats.h"
#include "format/storage.h"

struct spx_storage {
    const sprax_format *format;
    void *self;
    char name[SPX_FORMAT_NAME_ROOM];
    sprax_type type;
    int64_t rows, cols;
    sprax_schedule schedule;
    int64_t chunk; /* rows, a multiple of the granule */
    bool bundles_pay;
    void *work; /* made by the first stream: a chunk a part, or all of y for `multiply` */
    void *held; /* all of y, of which a stream in two goes touches the chunks that it holds back */
    void *bundles; /* made by the first bundle: a chunk of it a part, then all of x */
    int64_t boundary[SPX_MAX_THREADS + 1];
};

/* The rows between the chunks of two parts, which share no cache line. */
static inline int64_t spx_chunk_stride(const spx_storage *s)
{
    enum { CACHE_LINE = 64 };
    return (spx_min(s->chunk, s->rows) / CACHE_LINE + 1) * CACHE_LINE;
}

/* Hands `body` the schedule's parts: several at a time, if the scope has fewer threads. */
static inline void spx_run_shares(const spx_storage *s, spx_loop_body body, void *data)
{
    spx_parallel_for((int)spx_min(s->schedule.parts, spx_threads()), s->schedule.parts, body, data);
}

/* Rows [begin, end), within one part of the schedule. */
typedef struct {
    int64_t part, begin, end;
} spx_chunk;

/* Where a walk over a share of the schedule's parts stands before its first chunk. */
static inline spx_chunk spx_before_chunks(const spx_storage *s, spx_part share)
{
    return (spx_chunk){share.begin, s->boundary[share.begin], s->boundary[share.begin]};
}

/* Moves on to at most `rows` more, or returns false at the end of the share. */
static inline bool spx_next_chunk(const spx_storage *s, spx_part share, int64_t rows, spx_chunk *c)
{
    while (c->part < share.end && c->end >= s->boundary[c->part + 1]) c->part++;
    if (c->part == share.end) return false;
    c->begin = c->end;
    c->end = spx_min(c->begin + rows, s->boundary[c->part + 1]);
    return true;
}

/* y = A x for up to SPRAX_BUNDLE vectors in one pass, unless `*done` comes back false: the format
 * takes no bundles, or x is not finite. */
sprax_status spx_multiply_bundle(spx_storage *storage, int columns, const void *x, void *y,
                                 bool *done);

#endif

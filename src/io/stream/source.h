/* A stream of bytes with a window on it: a file, a pipe, a decompressor or an archive's member. */
#ifndef SPX_IO_STREAM_SOURCE_H
#define SPX_IO_STREAM_SOURCE_H

#include "comm/comm.h"

typedef struct {
    const char *begin, *end;
} spx_span;

/* Delivers up to `room` bytes, and none only at the end. */
typedef sprax_status (*spx_pull)(void *origin, char *to, size_t room, size_t *got);

typedef struct {
    const char *name; /* for messages */
    const char *path; /* where it can be opened again from the start, or NULL */
    spx_pull pull;
    void *origin;   /* NULL for the source itself */
    int64_t unread; /* the bytes not yet pulled; -1 where unknown */
    bool ended;     /* all of them have been */
    char *at, *end; /* the window: pulled, and not yet consumed */
    int64_t line;   /* the lines consumed */
    bool lines_end_in_return;
    char *buffer;
    size_t room;
    char *ahead_buffer;
    spx_span ahead;         /* bytes that wait to be pulled */
    const sprax_comm *comm; /* the ranks that read it together: see shares.h */
    int descriptor;         /* or -1 */
    bool owns_descriptor;

    /* A regular file, a block of memory, or a slice of either. */
    bool can_seek;
    const char *memory;
    int64_t position, limit; /* of the next byte to pull, and of the end */
} spx_source;

/* The path "-" is standard input. Close the source even after a failure. */
sprax_status spx_source_open(const char *path, spx_source *source);
spx_source spx_source_from(const char *name, spx_pull pull, void *origin, int64_t size);

/* What takes the place of `packed`, once it is unpacked into memory. */
spx_source spx_source_unpacked(const spx_source *packed, const char *bytes, int64_t count);

const char *spx_source_name(const char *path);
sprax_status spx_pull_descriptor(void *origin, char *to, size_t room, size_t *got);

/* These are for a source that can seek, and count bytes from the start of the whole file. */

int64_t spx_source_offset(const spx_source *source);

/* Makes it deliver just the bytes from `begin` to `end`. */
void spx_source_narrow(spx_source *source, int64_t begin, int64_t end);

/* A source of those bytes, which works for as long as the file is open or the memory is there. */
spx_source spx_source_slice(const spx_source *source, int64_t begin, int64_t end);
sprax_status spx_source_read_at(const spx_source *source, int64_t offset, int64_t bytes, void *to);

/* A source of the bytes that another has in its window. It consumes none of them. */
spx_source spx_source_preview(const spx_source *source);
void spx_source_close(spx_source *source);

/* Widens the window to `bytes`, or to the end of the stream. Earlier pointers into it lapse. */
sprax_status spx_source_fill(spx_source *source, size_t bytes);
sprax_status spx_source_fill_all(spx_source *source);

/* Fetches up to that many bytes for later, and leaves the window alone: so one thread can
 * decompress while others parse. For one process. */
sprax_status spx_source_read_ahead(spx_source *source, size_t bytes);

static inline int64_t spx_source_at_hand(const spx_source *source)
{
    return source->at ? source->end - source->at : 0;
}

/* The bytes not yet consumed; INT64_MAX where unknown. */
int64_t spx_source_left(const spx_source *source);

bool spx_source_starts_with(const spx_source *source, const void *magic, size_t length);

/* Consumes exactly that many bytes. */
sprax_status spx_source_read(spx_source *source, void *to, size_t bytes);

/* Consumes the rest of a stream, so that a checksum at its end is seen. */
sprax_status spx_source_drain(spx_source *source);

/* Passes over a byte-order mark, and notes how the lines in the window end. */
void spx_source_begin_text(spx_source *source);

/* Consumes and counts a line, which comes without its end. `begin` is NULL past the last. */
sprax_status spx_source_line(spx_source *source, spx_span *line);

/* Consumes about `bytes` of whole lines, uncounted, each with its '\n'. None past the last. */
sprax_status spx_source_lines(spx_source *source, size_t bytes, spx_span *lines);

/* Refuses, naming the file, work that needs more memory than there is. */
sprax_status spx_check_memory(const char *name, double bytes);

/* Refuses the input with "NAME:LINE: cause", or for line 0 with "NAME: cause". */
sprax_status spx_refuse(const spx_source *source, int64_t line, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

sprax_status spx_refuse_early_end(const spx_source *source);

/* shared_source.c */

/* Collective. The ranks must then consume it by the same calls, unless it can seek. */
sprax_status spx_source_open_shared(const char *path, const sprax_comm *comm, spx_source *source);

/* spx_collective_end, but a fault of the file is told as one process would tell it. */
sprax_status spx_end_file_call(const sprax_comm *comm, sprax_status status);

typedef struct {
    int64_t first, count;
} spx_share;

/* This rank's block of n items. */
spx_share spx_share_of(const sprax_comm *comm, int64_t n);

static inline bool spx_share_has(spx_share share, int64_t k)
{
    return k >= share.first && k - share.first < share.count;
}

#endif

/* A file that appears whole or not at all.
 *
 * The bytes go to a temporary file beside the target, which a rename then replaces. A symbolic
 * link is followed, not replaced. Pipes, devices and open descriptors cannot be replaced, so they
 * are written directly; if one of them is a regular file, a failure cuts it back. */
#ifndef SPX_IO_STREAM_OUTPUT_H
#define SPX_IO_STREAM_OUTPUT_H

#include <sprax/core.h>

/* Where a writer sends bytes: a file, a compressor or an archive's member. */
typedef struct {
    const char *name; /* for messages */
    sprax_status (*push)(void *target, const void *bytes, size_t count);
    void *target;
} spx_sink;

static inline sprax_status spx_put(const spx_sink *sink, const void *bytes, size_t count)
{
    return count > 0 ? sink->push(sink->target, bytes, count) : SPRAX_OK;
}

/* The target of a sink that gathers its bytes by spx_buffer_push. Start from {0}; free `bytes`. */
typedef struct {
    char *bytes;
    int64_t count, room;
} spx_buffer;

sprax_status spx_buffer_push(void *target, const void *bytes, size_t count);

typedef sprax_status (*spx_producer)(const spx_sink *sink, const void *data);

/* The path "-" is standard output. */
sprax_status spx_write_whole(const char *path, spx_producer produce, const void *data);

/* Refuses a path that spx_write_whole could not open. */
sprax_status spx_check_writable(const char *path);

#endif

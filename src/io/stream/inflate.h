/* Inflating in one go, by libdeflate, which is several times as fast as zlib but cannot stream. */
#ifndef SPX_IO_STREAM_INFLATE_H
#define SPX_IO_STREAM_INFLATE_H

#include "io/stream/source.h"

typedef struct {
    enum { SPX_RAW_DEFLATE, SPX_GZIP, SPX_ZLIB } wrapping;
    int64_t offset, packed_bytes, bytes; /* the first two in the source */
    char *packed;
    char *plain; /* the result, for spx_free */
} spx_deflated;

/* Inflates streams of a source that can seek, side by side and on every rank. It declines where
 * libdeflate is missing, they would take much memory or time, or one is not what it was said to be.
 * Collective. Free the results even after a failure. */
sprax_status spx_inflate_whole(const spx_source *source, int count, spx_deflated *streams,
                               bool *is_done);

#endif

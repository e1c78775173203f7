#include "io/stream/inflate.h"

#ifdef SPX_HAVE_LIBDEFLATE

#include "base/memory.h"
#include "base/parallel.h"
#include "base/scalar.h"
#include "base/status.h"

#include <libdeflate.h>
#include <stdatomic.h>

/* On one machine. It takes about a second, during which no interrupt is seen. */
static const double most_bytes = 1 << 29;

enum { BEST_RATIO = 1032, MEMORY_MARGIN = 4 };

typedef struct {
    spx_deflated *streams;
    int count;
    atomic_int taken;
    bool _Atomic failed;
} inflation;

static bool inflate_stream(struct libdeflate_decompressor *inflater, const spx_deflated *s)
{
    size_t used = 0;
    const enum libdeflate_result result =
        (s->wrapping == SPX_GZIP   ? libdeflate_gzip_decompress_ex
         : s->wrapping == SPX_ZLIB ? libdeflate_zlib_decompress_ex
                                   : libdeflate_deflate_decompress_ex)(
            inflater, s->packed, (size_t)s->packed_bytes, s->plain, (size_t)s->bytes, &used, NULL);
    return result == LIBDEFLATE_SUCCESS && (int64_t)used == s->packed_bytes;
}

static void inflate_streams(void *data, spx_part part)
{
    (void)part;
    inflation *job = data;
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    for (int k = 0; (k = job->taken++) < job->count;)
        if (!inflater || !inflate_stream(inflater, &job->streams[k])) job->failed = true;
    libdeflate_free_decompressor(inflater);
}

static sprax_status fetch(const spx_source *source, spx_deflated *s)
{
    s->packed = source->memory ? (char *)source->memory + s->offset : spx_alloc(s->packed_bytes, 1);
    s->plain = spx_alloc(s->bytes, 1);
    if (!s->packed || !s->plain) return SPRAX_ERROR_MEMORY;
    return source->memory ? SPRAX_OK
                          : spx_source_read_at(source, s->offset, s->packed_bytes, s->packed);
}

sprax_status spx_inflate_whole(const spx_source *source, int count, spx_deflated *streams,
                               bool *is_done)
{
    double bytes = 0;
    *is_done = true;
    for (const spx_deflated *s = streams; s < streams + count; s++) {
        bytes += (double)spx_max(s->bytes, s->packed_bytes);
        *is_done &= s->bytes / BEST_RATIO <= s->packed_bytes;
    }
    bytes *= source->comm->transport.node_size;
    *is_done = *is_done && bytes <= most_bytes && spx_memory_fits(MEMORY_MARGIN * bytes);
    SPX_TRY(spx_comm_all(source->comm, is_done));
    if (!*is_done || count == 0) return SPRAX_OK;

    sprax_status status = SPRAX_OK;
    for (int k = 0; k < count && status == SPRAX_OK; k++) status = fetch(source, &streams[k]);
    inflation job = {streams, count, 0, false};
    const int parts = (int)spx_min(count, spx_parts_for((int64_t)bytes / 4));
    if (status == SPRAX_OK) spx_parallel_for(parts, parts, inflate_streams, &job);
    for (int k = 0; k < count && !source->memory; k++) spx_free(streams[k].packed);
    SPX_TRY(status);
    *is_done = !job.failed;
    return spx_comm_all(source->comm, is_done);
}

#else

sprax_status spx_inflate_whole(const spx_source *source, int count, spx_deflated *streams,
                               bool *is_done)
{
    (void)source, (void)count, (void)streams;
    *is_done = false;
    return SPRAX_OK;
}

#endif

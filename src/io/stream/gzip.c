/* Inflates with zlib itself: libarchive's gzip reader skips the checksum, so damage can pass it. */
#include "io/stream/packing.h"

#ifdef SPX_HAVE_ZLIB

#include "base/memory.h"
#include "base/scalar.h"
#include "base/status.h"
#include "io/stream/binary.h"
#include "io/stream/inflate.h"

#include <limits.h>
#include <zlib.h>

typedef struct {
    spx_source *packed;
    z_stream stream;
    bool between_members; /* gzip files may be joined end to end */
} inflater;

static sprax_status inflate_some(inflater *z)
{
    spx_source *packed = z->packed;
    if (z->between_members) inflateReset(&z->stream);
    z->stream.next_in = (Bytef *)packed->at;
    z->stream.avail_in = (uInt)spx_min(spx_source_at_hand(packed), UINT_MAX);
    const int result = inflate(&z->stream, Z_NO_FLUSH);
    packed->at = (char *)z->stream.next_in;
    z->between_members = result == Z_STREAM_END;
    if (result == Z_OK || result == Z_STREAM_END) return SPRAX_OK;
    if (result == Z_MEM_ERROR) return spx_fail_memory();
    if (result == Z_BUF_ERROR) return spx_refuse(packed, 0, "the compressed data are truncated");
    return spx_refuse(packed, 0, "the compressed data are corrupt (%s)",
                      z->stream.msg ? z->stream.msg : "no dictionary");
}

static sprax_status pull_inflated(void *origin, char *to, size_t room, size_t *got)
{
    inflater *z = origin;
    z->stream.next_out = (Bytef *)to;
    z->stream.avail_out = (uInt)room;
    while (z->stream.avail_out > 0) {
        SPX_TRY(spx_source_fill(z->packed, 1));
        if (z->between_members && spx_source_at_hand(z->packed) == 0) break;
        if (z->between_members && *z->packed->at == '\0') /* padding, as on a tape */
            z->packed->at++;
        else
            SPX_TRY(inflate_some(z));
    }
    *got = room - z->stream.avail_out;
    return SPRAX_OK;
}

static sprax_status stream(spx_source *source, spx_consumer consume, void *data)
{
    enum { EITHER_HEADER = 32 };
    inflater z = {.packed = source};
    if (inflateInit2(&z.stream, MAX_WBITS + EITHER_HEADER) != Z_OK) return spx_fail_memory();
    spx_source plain = spx_source_from(source->name, pull_inflated, &z, -1);
    plain.comm = source->comm;
    const sprax_status status = consume(&plain, data);
    spx_source_close(&plain);
    inflateEnd(&z.stream);
    return status;
}

/* A gzip file ends with its length. Of several joined, that is only the last one's. */
static sprax_status try_whole(const spx_source *source, spx_deflated *whole, bool *is_done)
{
    char length[4];
    *whole = (spx_deflated){SPX_GZIP, spx_source_offset(source),
                            .packed_bytes = spx_source_left(source)};
    if (whole->packed_bytes < (int64_t)sizeof length) return SPRAX_OK;
    SPX_TRY(spx_source_read_at(source, source->limit - 4, 4, length));
    whole->bytes = spx_decode_integer((spx_encoding){'u', 4, false}, length, 0);
    if (whole->bytes < whole->packed_bytes / 2) return SPRAX_OK;
    return spx_inflate_whole(source, 1, whole, is_done);
}

sprax_status spx_inflate(spx_source *source, spx_consumer consume, void *data)
{
    spx_deflated whole = {0};
    bool is_done = false;
    sprax_status status = source->can_seek ? try_whole(source, &whole, &is_done) : SPRAX_OK;
    if (status == SPRAX_OK && is_done) {
        spx_source plain = spx_source_unpacked(source, whole.plain, whole.bytes);
        status = consume(&plain, data);
        spx_source_close(&plain);
    }
    spx_free(whole.plain);
    return status != SPRAX_OK || is_done ? status : stream(source, consume, data);
}

#else

sprax_status spx_inflate(spx_source *source, spx_consumer consume, void *data)
{
    (void)consume, (void)data;
    return spx_fail_missing(source->name, "zlib", "zlib1g-dev");
}

#endif

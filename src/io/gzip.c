/* Inflates with zlib itself: libarchive's gzip reader skips the checksum, so damage can pass it. */
#include "io/packing.h"

#ifdef SPX_HAVE_ZLIB

#include "base/memory.h"
#include "base/scalar.h"
#include "base/status.h"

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

sprax_status spx_inflate(spx_source *source, spx_consumer consume, void *data)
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

#else

sprax_status spx_inflate(spx_source *source, spx_consumer consume, void *data)
{
    (void)consume, (void)data;
    return spx_fail_missing(source->name, "zlib", "zlib1g-dev");
}

#endif

/* Writes compressed files on threads. The bytes are cut into blocks of one length, so the file does
 * not depend on the threads. For bzip2, xz and zstd each block is a stream, and streams may be
 * joined. Browsers refuse joined gzip files, so there the blocks make one stream, as pigz's do. */
#include "base/memory.h"
#include "base/parallel.h"
#include "base/scalar.h"
#include "base/scope.h"
#include "base/status.h"
#include "io/stream/binary.h"
#include "io/stream/packing.h"
#include "io/text/words.h"

#include <string.h>

#ifdef SPX_HAVE_ZLIB
#include <zlib.h>
#endif

/* xz takes 100 MB a thread, and a good part of a second over a slice. */
enum { BLOCK = 1 << 22, SLICE = 1 << 18, MOST_PARTS = 16 };

typedef struct compressor compressor;

typedef struct {
    compressor *owner;
    spx_span plain;
    spx_buffer packed;
    uint32_t checksum;
    sprax_status status;
} block;

struct compressor {
    const spx_sink *sink;
    spx_span extension;
    bool is_gzip;
    spx_buffer waiting; /* up to a block for each part */
    int parts;
    block blocks[MOST_PARTS];
    bool _Atomic is_interrupted;
    uint32_t checksum; /* of the bytes sent */
    int64_t sent;
};

#ifdef SPX_HAVE_ZLIB

/* A flush ends the block at a whole byte, so the next one can follow it. */
static sprax_status deflate_block(const spx_sink *sink, block *b)
{
    /* On digits, zlib's default level takes more than twice as long to save another 3%. */
    enum { LEVEL = 4, MEMORY_LEVEL = 8 };
    z_stream z = {.next_in = (Bytef *)b->plain.begin,
                  .avail_in = (uInt)(b->plain.end - b->plain.begin)};
    b->checksum = (uint32_t)crc32(0, z.next_in, z.avail_in);
    if (deflateInit2(&z, LEVEL, Z_DEFLATED, -MAX_WBITS, MEMORY_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
        return spx_fail_memory();
    sprax_status status = SPRAX_OK;
    for (Bytef packed[1 << 14]; z.avail_out == 0 && status == SPRAX_OK;) {
        z.next_out = packed;
        z.avail_out = sizeof packed;
        deflate(&z, Z_SYNC_FLUSH);
        status = spx_put(sink, packed, sizeof packed - z.avail_out);
    }
    deflateEnd(&z);
    return status;
}

static void add_checksum(compressor *c, const block *b)
{
    c->checksum = (uint32_t)crc32_combine(c->checksum, b->checksum, b->plain.end - b->plain.begin);
}

#else

static sprax_status deflate_block(const spx_sink *sink, block *b)
{
    (void)b;
    return spx_fail_missing(sink->name, "zlib", "zlib1g-dev");
}

static void add_checksum(compressor *c, const block *b)
{
    (void)c, (void)b;
}

#endif

static sprax_status put_slices(const spx_sink *sink, const void *data)
{
    const block *b = data;
    for (const char *at = b->plain.begin; at < b->plain.end;
         at += spx_min(SLICE, b->plain.end - at)) {
        if (spx_poll_interrupt() != SPRAX_OK) b->owner->is_interrupted = true;
        if (b->owner->is_interrupted) return SPRAX_ERROR_INTERRUPTED;
        SPX_TRY(spx_put(sink, at, (size_t)spx_min(SLICE, b->plain.end - at)));
    }
    return SPRAX_OK;
}

static sprax_status compress_block(block *b)
{
    const compressor *c = b->owner;
    const spx_sink sink = {c->sink->name, spx_buffer_push, &b->packed};
    b->packed.count = 0;
    return c->is_gzip ? deflate_block(&sink, b)
                      : spx_write_stream(&sink, c->extension, put_slices, b);
}

static void compress_part(void *data, spx_part part)
{
    block *b = &((compressor *)data)->blocks[part.index];
    b->status = compress_block(b);
}

static sprax_status send_waiting(compressor *c)
{
    const int64_t bytes = c->waiting.count;
    const int parts = (int)((bytes + BLOCK - 1) / BLOCK);
    for (int64_t k = 0; k < parts; k++) {
        c->blocks[k].owner = c;
        c->blocks[k].plain = (spx_span){c->waiting.bytes + k * BLOCK,
                                        c->waiting.bytes + spx_min((k + 1) * BLOCK, bytes)};
    }
    if (parts > 0) spx_parallel_for(parts, parts, compress_part, c);
    if (c->is_interrupted) return SPRAX_ERROR_INTERRUPTED;
    for (block *b = c->blocks; b < c->blocks + parts; b++) {
        /* Once more on this thread, which is the one that needs the message. */
        if (b->status != SPRAX_OK) SPX_TRY(compress_block(b));
        SPX_TRY(spx_put(c->sink, b->packed.bytes, (size_t)b->packed.count));
        add_checksum(c, b);
    }
    c->sent += bytes;
    c->waiting.count = 0;
    return SPRAX_OK;
}

static sprax_status push(void *target, const void *bytes, size_t count)
{
    compressor *c = target;
    for (int64_t done = 0, length = 0; done < (int64_t)count; done += length) {
        if (c->waiting.count == (int64_t)c->parts * BLOCK) SPX_TRY(send_waiting(c));
        length = spx_min((int64_t)count - done, (int64_t)c->parts * BLOCK - c->waiting.count);
        SPX_TRY(spx_buffer_push(&c->waiting, (const char *)bytes + done, (size_t)length));
    }
    return SPRAX_OK;
}

/* gzip's frame is that of RFC 1952, with no name and no time. */
static sprax_status compress_all(compressor *c, spx_producer produce, const void *data)
{
    static const unsigned char header[] = {0x1F, 0x8B, 8, 0, 0, 0, 0, 0, 0, 0xFF};
    static const unsigned char empty_last_block[] = {3, 0};
    if (c->is_gzip) SPX_TRY(spx_put(c->sink, header, sizeof header));
    SPX_TRY(produce(&(spx_sink){c->sink->name, push, c}, data));
    SPX_TRY(send_waiting(c));
    if (!c->is_gzip)
        return c->sent > 0 ? SPRAX_OK
                           : spx_write_stream(c->sink, c->extension, put_slices, c->blocks);
    SPX_TRY(spx_put(c->sink, empty_last_block, sizeof empty_last_block));
    return spx_put_encoded(c->sink, spx_integer_encoding(8), (int64_t[]){c->checksum, c->sent}, 2,
                           (spx_encoding){'i', 4, false});
}

sprax_status spx_write_compressed(const spx_sink *sink, spx_span extension, spx_producer produce,
                                  const void *data)
{
    compressor c = {sink, extension, spx_word_is(extension, "gz"),
                    .parts = (int)spx_min(spx_threads(), MOST_PARTS)};
    const sprax_status status = compress_all(&c, produce, data);
    for (int k = 0; k < c.parts; k++) spx_free(c.blocks[k].packed.bytes);
    spx_free(c.waiting.bytes);
    return status;
}

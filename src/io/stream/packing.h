/* Compressed streams and archives. Where their libraries are not built in, these name the package
 * that is missing. */
#ifndef SPX_IO_STREAM_PACKING_H
#define SPX_IO_STREAM_PACKING_H

#include "io/stream/output.h"
#include "io/stream/source.h"

typedef sprax_status (*spx_consumer)(spx_source *source, void *data);

/* gzip.c: hands `consume` what a gzip or zlib stream holds. */
sprax_status spx_inflate(spx_source *source, spx_consumer consume, void *data);

/* unpack.c */

/* The same for bzip2, xz and zstd. */
sprax_status spx_decompress(spx_source *source, spx_consumer consume, void *data);

/* Hands `consume` each file of a tar or zip archive. Its name is the archive's, '/', and its own.
 */
sprax_status spx_each_member(spx_source *source, spx_consumer consume, void *data);

/* Names a member as that does, hands it to `consume`, and closes it. */
sprax_status spx_visit_member(const spx_source *archive, spx_span path, spx_source member,
                              spx_consumer consume, void *data);

/* tar.c: the same for tar alone, with no library. */
sprax_status spx_each_tar_member(spx_source *source, spx_consumer consume, void *data);

/* compress.c: sends what `produce` makes through the compressor that an extension names. */
sprax_status spx_write_compressed(const spx_sink *sink, spx_span extension, spx_producer produce,
                                  const void *data);

/* pack.c */

/* The same for "bz2", "xz" and "zst", as one stream and on one thread. */
sprax_status spx_write_stream(const spx_sink *sink, spx_span extension, spx_producer produce,
                              const void *data);

typedef struct {
    const char *name;
    int64_t bytes;
    spx_producer produce;
    const void *data;
} spx_member;

/* The members are stored, not compressed. */
sprax_status spx_write_zip(const spx_sink *sink, const spx_member *members, int count);

static inline sprax_status spx_fail_missing(const char *name, const char *library,
                                            const char *package)
{
#ifdef __EMSCRIPTEN__
    (void)package;
    return sprax_fail(SPRAX_ERROR_UNSUPPORTED,
                      "%s: needs %s, which the WebAssembly build lacks: use .mtx or .mtx.gz", name,
                      library);
#else
    return sprax_fail(SPRAX_ERROR_UNSUPPORTED,
                      "%s: needs %s, which is not built in: install %s and build sprax again", name,
                      library, package);
#endif
}

#endif

/* A stretch of a source, of which each rank can ask for any range. A file is read where it is
 * needed. Of a stream each rank keeps every so-manyth page, and they ask each other; one process
 * has it all in the source's window. All of this is collective, but for _free. */
#ifndef SPX_IO_STREAM_STORE_H
#define SPX_IO_STREAM_STORE_H

#include "comm/distribution.h"
#include "io/stream/source.h"

typedef struct {
    int64_t bytes;
    const char *window;
    spx_source file; /* a slice, where the source can seek */
    sprax_distribution *owners;
    char *pages;
    void *viewed;
    int64_t pulled; /* by the source that spx_store_source made */
} spx_store;

/* Consumes `most` bytes, or fewer where the source ends. Free the store even after a failure. */
sprax_status spx_store_fill(spx_source *source, int64_t most, spx_store *store);
void spx_store_free(spx_store *store);

sprax_status spx_store_copy(const spx_store *store, int64_t offset, int64_t bytes, void *to);

/* The same into a new array. Free it even after a failure. */
sprax_status spx_store_take(const spx_store *store, int64_t offset, int64_t bytes, void **array);

/* The same into one that lasts until the next view. */
sprax_status spx_store_view(spx_store *store, int64_t offset, int64_t bytes, const void **viewed);

/* The stored bytes from their start, as a source that stands where `model` stood. Close it. */
spx_source spx_store_source(spx_store *store, const spx_source *model);

#endif

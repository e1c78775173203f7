/* A matrix held in one format in a device's memory. As on the host, the transposed product is that
 * of another storage. Products are queued on a stream; a storage serves one stream at a time. */
#ifndef SPX_FORMAT_DEVICE_STORAGE_H
#define SPX_FORMAT_DEVICE_STORAGE_H

#include "format/csr.h"
#include "runtime/device_vector.h"

typedef struct spx_device_storage spx_device_storage;

/* The formats that devices have; NULL past the last. */
const char *spx_device_format_name(int index);

/* Converts, uploads and waits; `a` is not read afterwards. SPRAX_ERROR_UNSUPPORTED says that
 * devices have no such format or type, or that the format would blow up in memory. */
sprax_status spx_device_storage_create(const sprax_context *context, const sprax_csr *a,
                                       const char *format, spx_device_storage **storage);
void spx_device_storage_destroy(spx_device_storage **storage);

/* What a format would make of a matrix, judged from a sample. */
typedef struct {
    const char *obstacle; /* why it is not worth building, or NULL */
    double bytes;         /* of matrix data */
    double slots;         /* values, padding included */
    double narrow;        /* the share of the columns that take 16 bits */
    double chain;         /* the most entries that one thread takes, one after the other */
    bool is_staged;       /* terms pass through a group's shared memory */
} spx_device_size;

/* For the format that spx_device_format_name gives at this index. */
spx_device_size spx_device_format_size(int index, const sprax_csr *a);

const char *spx_device_storage_format(const spx_device_storage *storage);

/* The bytes of matrix data that were uploaded. */
int64_t spx_device_storage_bytes(const spx_device_storage *storage);

/* The update with t = A x. update->z differs from x. */
sprax_status spx_device_product(spx_stream *stream, const spx_device_storage *storage,
                                const void *x, const spx_update *update);

/* The smoothing step, for a square A. smoothing->next differs from x. */
sprax_status spx_device_smooth(spx_stream *stream, const spx_device_storage *storage, const void *x,
                               const spx_smoothing *smoothing);

#endif

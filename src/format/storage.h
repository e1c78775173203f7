/* A matrix held in one format, ready to be multiplied. Formats compute y = A x alone: the
 * transposed product is that of another storage, and scaling and sums are done by a sink. */
#ifndef SPX_FORMAT_STORAGE_H
#define SPX_FORMAT_STORAGE_H

#include "format/csr.h"

typedef struct spx_storage spx_storage;

/* Refuses a name that is no format's. */
sprax_status spx_format_check(const char *name);

/* The names worth listing, variants included; NULL past the last. */
const char *spx_format_name(int index);

/* The threads that a product with A would use in this scope. */
int spx_product_parts(const sprax_csr *a);

/* Converts for the scope's thread count. SPRAX_ERROR_UNSUPPORTED says that the format cannot hold
 * this matrix, or would blow up in memory. */
sprax_status spx_storage_create(const sprax_csr *a, const char *format, spx_storage **storage);

/* The same for this many parts, however little work each gets. */
sprax_status spx_storage_create_in_parts(const sprax_csr *a, const char *format, int parts,
                                         spx_storage **storage);

/* A^T or A^H, multiplied straight from A's arrays: costs nothing to make. */
sprax_status spx_storage_transposed(const sprax_csr *a, bool conjugate, spx_storage **storage);
void spx_storage_destroy(spx_storage **storage);

const char *spx_storage_format(const spx_storage *storage);

/* Whether it still reads the arrays that it was made from, as "csr" does. */
bool spx_storage_borrows(const spx_storage *storage);

/* The bytes of matrix data that one product reads. */
int64_t spx_storage_bytes(const spx_storage *storage);

/* y = A x for `columns` vectors, stored one after the other. One product at a time. */
sprax_status spx_storage_multiply(spx_storage *storage, int64_t columns, const void *x, void *y);

/* Takes rows [begin, end) of A x, from ax[0], while they are in cache. It is called from a parallel
 * loop, once for each row; calls with the same `part` come in a fixed order from one thread, and
 * `part` is below the scope's thread count. It must not write to x. */
typedef void (*spx_row_sink)(void *data, int part, int64_t begin, int64_t end, const void *ax);

/* Computes A x for one vector and hands it to `sink`: how a product is fused with what follows.
 * Unless y is NULL the rows are computed there, which spares a sink that wants them there a copy.
 */
sprax_status spx_storage_stream(spx_storage *storage, const void *x, void *y, spx_row_sink sink,
                                void *data);

/* Takes the memory that the first stream would, after which none can fail. */
sprax_status spx_storage_reserve(spx_storage *storage);

/* Rows whose results the sink cannot take yet. */
typedef struct {
    int64_t count;
    const int32_t *row; /* ascending */
} spx_late_rows;

/* A stream in two goes. The first holds back the chunks that have late rows, or all of them in a
 * format that computes no chunks. The second hands over the rest, in buffers that its sink may
 * change. Neither can fail once their memory is taken; given a y, they need none. */
sprax_status spx_storage_reserve_held(spx_storage *storage);
void spx_storage_stream_first(const spx_storage *storage, const void *x, void *y,
                              const spx_late_rows *late, spx_row_sink sink, void *data);
void spx_storage_stream_rest(const spx_storage *storage, void *y, const spx_late_rows *late,
                             spx_row_sink sink, void *data);

#endif

/* What the readers share. Each file format has one reader, which fills a spx_reading. */
#ifndef SPX_IO_READING_H
#define SPX_IO_READING_H

#include "format/csr.h"
#include "io/stream/source.h"

/* Columns, one after the other. */
typedef struct {
    sprax_type type;
    int64_t rows, columns;
    void *value;
} spx_dense;

/* It settles what plain text means, and which variable of several is meant. */
typedef enum { SPX_WANT_EITHER, SPX_WANT_MATRIX, SPX_WANT_VECTOR } spx_wanted;

typedef struct {
    const sprax_options *options;
    sprax_type real;
    spx_wanted wanted;
    bool wants_rhs;
    int depth; /* the compressed streams and archives around the source */

    /* A reader sets one of the first two. After a failure they are only freed. Where ranks share
     * the source, these hold one block of rows each. */
    sprax_csr sparse;
    spx_dense dense, rhs;
} spx_reading;

typedef sprax_status (*spx_reader)(spx_source *source, spx_reading *reading);

/* Finds the compression and the format, and reads. */
sprax_status spx_read_any(spx_source *source, spx_reading *reading);

/* The same for a source inside another, which it then reads to its end. */
sprax_status spx_read_nested(spx_source *source, spx_reading *reading);

/* The tests look at the window and consume nothing. */
bool spx_is_matrix_market(const spx_source *source);
bool spx_is_harwell_boeing(const spx_source *source);
bool spx_is_petsc(const spx_source *source);
bool spx_is_npy(const spx_source *source);
bool spx_is_matlab(const spx_source *source);
bool spx_is_archive(const spx_source *source);

sprax_status spx_read_matrix_market(spx_source *source, spx_reading *reading);
sprax_status spx_read_harwell_boeing(spx_source *source, spx_reading *reading);
sprax_status spx_read_petsc(spx_source *source, spx_reading *reading);
sprax_status spx_read_npy(spx_source *source, spx_reading *reading);
sprax_status spx_read_matlab(spx_source *source, spx_reading *reading);
sprax_status spx_read_archive(spx_source *source, spx_reading *reading);
sprax_status spx_read_metis(spx_source *source, spx_reading *reading);
sprax_status spx_read_edges(spx_source *source, spx_reading *reading);
sprax_status spx_read_columns(spx_source *source, spx_reading *reading);

/* Text with no header: one of the last three. */
sprax_status spx_read_plain_text(spx_source *source, spx_reading *reading);

/* reading.c */

/* Frees what was read, and leaves the request. */
void spx_reading_clear(spx_reading *reading);

sprax_type spx_reading_type(const spx_reading *reading, bool is_complex);

static inline int64_t spx_reading_rows(const spx_reading *reading)
{
    return reading->sparse.start ? reading->sparse.rows : reading->dense.rows;
}

/* Makes what was read sparse or dense, as is wanted. A right-hand side is the vector wanted. */
sprax_status spx_reading_convert(const spx_source *source, spx_reading *reading);

/* Refuses a size that is negative or past the limit. `line` may be 0. */
sprax_status spx_check_size(const spx_source *source, int64_t line, int64_t rows, int64_t cols);

/* What a header says. */
typedef struct {
    int64_t line; /* or 0 */
    double entries;
    double file_bytes;   /* the least that the rest of the file must hold */
    double memory_bytes; /* what reading will take */
} spx_promise;

/* Refuses a header that the file or the memory cannot keep. */
sprax_status spx_check_promise(const spx_source *source, spx_promise promise);

/* About what it takes to assemble a sparse matrix. */
double spx_sparse_bytes(sprax_type type, int64_t rows, double entries);

/* Puts the source's name before the message of a failed status. */
sprax_status spx_blame(const spx_source *source, sprax_status status);

/* Checks a rank's own arrays, and assembles them. */
sprax_status spx_assemble_held(const spx_source *source, const sprax_arrays *arrays, sprax_csr *a);

/* Makes reading->sparse of arrays that have the whole matrix's shape and this rank's entries: any
 * triplets, or its block of compressed rows or columns, with offsets from 0. */
sprax_status spx_reading_assemble(const spx_source *source, const sprax_arrays *arrays,
                                  spx_reading *reading);

/* The same where the columns and values of CSR are the blocks *col and *value. Those that can serve
 * as they are become the matrix's, and NULL. */
sprax_status spx_reading_adopt(const spx_source *source, const sprax_arrays *arrays, void **col,
                               void **value, spx_reading *reading);

/* Replaces *values, which may be NULL, by `count` ones. */
sprax_status spx_make_ones(sprax_type type, int64_t count, void **values);

/* dense.c */

/* `name` is the file's, for messages. */
sprax_status spx_dense_zeros(const char *name, sprax_type type, int64_t rows, int64_t columns,
                             spx_dense *dense);
void spx_dense_free(spx_dense *dense);

/* Rearranges values that were stored row by row. */
sprax_status spx_dense_from_rows(spx_dense *dense);

/* Zeros are left out. */
sprax_status spx_dense_to_csr(const spx_dense *dense, sprax_csr *a);

sprax_status spx_csr_to_dense(const sprax_csr *a, const char *name, spx_dense *dense);

/* mirror.c */

typedef enum { SPX_GENERAL, SPX_SYMMETRIC, SPX_SKEW_SYMMETRIC, SPX_HERMITIAN } spx_symmetry;

/* Adds to each entry off the diagonal its mirror image. Refuses a matrix that holds both, and
 * counts indices from `base` in the message. */
sprax_status spx_mirror(const spx_source *source, spx_symmetry symmetry, int base, sprax_csr *a);

#endif

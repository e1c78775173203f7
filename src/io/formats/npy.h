/* NumPy's .npy arrays (numpy.lib.format, versions 1 to 3), alone and as the parts of an .npz. */
#ifndef SPX_IO_FORMATS_NPY_H
#define SPX_IO_FORMATS_NPY_H

#include "io/reading.h"
#include "io/stream/binary.h"
#include "io/stream/store.h"

enum { SPX_NPY_MAX_RANK = 3, SPX_NPY_HEADER_BYTES = 128 };

typedef struct {
    spx_encoding encoding; /* of a number, or part of one; a string has the kind 'S' */
    bool is_complex;
    bool by_columns; /* Fortran's order */
    int rank;
    int64_t shape[SPX_NPY_MAX_RANK]; /* 1 past the rank */
    bool is_read;
    spx_share held; /* the elements in `data` */
    void *data;
    spx_store store; /* where ranks share the source: all elements, as `stored` */
    spx_encoding stored;
} spx_npy;

static inline int64_t spx_npy_count(const spx_npy *array)
{
    return array->shape[0] * array->shape[1] * array->shape[2];
}

/* Free it even after a failure. */
sprax_status spx_npy_read(spx_source *source, spx_npy *array);
void spx_npy_free(spx_npy *array);

/* Makes it hold at least these elements. Collective; one process holds all of them anyway. */
sprax_status spx_npy_hold(spx_npy *array, spx_share wanted);

/* Converts the elements held to the reading's precision, and gives their type. */
sprax_status spx_npy_convert(const spx_source *source, const spx_reading *reading, spx_npy *array,
                             sprax_type *type);

/* Moves the array into reading->dense. */
sprax_status spx_npy_to_dense(const spx_source *source, spx_npy *array, spx_reading *reading);

sprax_status spx_npy_put_header(const spx_sink *sink, const spx_npy *array);
int64_t spx_npy_data_bytes(const spx_npy *array);

/* npz.c: the arrays of scipy.sparse.save_npz. Start from {0}. */

enum { SPX_NPZ_PARTS = 9 };

typedef struct {
    spx_npy part[SPX_NPZ_PARTS];
} spx_npz;

/* Where the member of this name belongs, or NULL if it is none of SciPy's. */
spx_npy *spx_npz_place(spx_npz *npz, spx_span member);
bool spx_npz_is_empty(const spx_npz *npz);
sprax_status spx_npz_assemble(const spx_source *source, spx_npz *npz, spx_reading *reading);
void spx_npz_free(spx_npz *npz);

#endif

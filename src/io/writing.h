/* What the writers share. Each is a spx_producer whose data is a spx_writing. */
#ifndef SPX_IO_WRITING_H
#define SPX_IO_WRITING_H

#include "io/output.h"
#include "io/reading.h"

/* One of `sparse` and `dense` is set: whichever the writer asked for in write.c. */
typedef struct {
    const sprax_options *options;
    const sprax_csr *sparse;
    const spx_dense *dense;
} spx_writing;

sprax_status spx_write_matrix_market(const spx_sink *sink, const void *writing);
sprax_status spx_write_columns(const spx_sink *sink, const void *writing);
sprax_status spx_write_npy(const spx_sink *sink, const void *writing);
sprax_status spx_write_npz(const spx_sink *sink, const void *writing);
sprax_status spx_write_petsc(const spx_sink *sink, const void *writing);

#endif

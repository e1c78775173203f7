/* Generated matrices. The same specification gives the same bits on any number of threads and
 * ranks. */
#ifndef SPX_GALLERY_GALLERY_H
#define SPX_GALLERY_GALLERY_H

#include "comm/distribution.h"
#include "format/csr.h"

#include <sprax/gallery.h>

/* Canonical CSR from a specification such as "poisson27:100". Values are made in double precision
 * and then converted to `type`. */
sprax_status spx_gallery_generate(const char *spec, sprax_type type, sprax_csr *a);

/* A rank's rows of such a matrix. Set the first two; a NULL `comm` asks for all rows. */
typedef struct {
    const sprax_comm *comm;
    const sprax_options *options;
    sprax_distribution *rows;
    sprax_csr csr;
    int64_t
        *wide_col; /* in place of csr.col, and not canonical, past SPRAX_MAX_DIMENSION columns */
} spx_generated;

/* Collective. Free the rows even after a failure. */
sprax_status spx_gallery_generate_rows(const char *spec, sprax_type type, spx_generated *a);
void spx_generated_free(spx_generated *a);

/* The generators, one by one; NULL past the last. */
const sprax_gallery_info *spx_gallery_at(int index);

#endif

/* Generated matrices. The same specification gives the same bits on any number of threads. */
#ifndef SPX_GALLERY_GALLERY_H
#define SPX_GALLERY_GALLERY_H

#include "format/csr.h"

#include <sprax/gallery.h>

/* Canonical CSR from a specification such as "poisson27:100". Values are made in double precision
 * and then converted to `type`. */
sprax_status spx_gallery_generate(const char *spec, sprax_type type, sprax_csr *a);

/* The generators, one by one; NULL past the last. */
const sprax_gallery_info *spx_gallery_at(int index);

#endif

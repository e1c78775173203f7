/* Generated matrices. */
#ifndef SPRAX_GALLERY_H
#define SPRAX_GALLERY_H

#include <sprax/ranks.h>

/* `spec` is a generator's name and its arguments, joined by colons: "poisson27:100". */
SPRAX_API sprax_status sprax_gallery(const char *spec, const sprax_options *options,
                                     sprax_matrix **a);

/* The same matrix on the ranks of `comm`: each makes the rows that the `distribution` option gives
 * it. Collective. A NULL `comm` is the call above. */
SPRAX_API sprax_status sprax_gallery_shared(const sprax_comm *comm, const char *spec,
                                            const sprax_options *options, sprax_matrix **a);

typedef struct {
    const char *name, *arguments, *help;
} sprax_gallery_info;

/* The generators, one by one; NULL past the last. */
SPRAX_API const sprax_gallery_info *sprax_gallery_at(int index);

#endif

/* A rank's rows of a shared square matrix with the rows around them, as a matrix of one process.
 *
 * Its indices ascend by place: ghosts of earlier ranks, the rank's own, ghosts of later ranks. On
 * one process it is the matrix itself. */
#ifndef SPX_SOLVE_RANKS_NEIGHBOURHOOD_H
#define SPX_SOLVE_RANKS_NEIGHBOURHOOD_H

#include "solve/ranks/rows.h"

/* What the rows of the outermost layer hold. */
typedef enum {
    SPX_RIM_CUT,     /* their entries within the neighbourhood */
    SPX_RIM_MIRRORS, /* their diagonal, and their entries in this rank's columns */
    SPX_RIM_EMPTY
} spx_rim;

typedef struct {
    sprax_matrix *a;
    const sprax_comm *comm;
    int64_t rows, first, own; /* all its rows; where the rank's own begin, and how many they are */
    spx_exchange *plan;       /* of the others; NULL where no rank has any */
} spx_neighbourhood;

/* Each layer adds the columns that the rows so far reach. Free it even after a failure. */
sprax_status spx_neighbourhood_create(const sprax_matrix *a, int layers, spx_rim rim,
                                      spx_neighbourhood *near);
void spx_neighbourhood_free(spx_neighbourhood *near);

/* Given an item for each row, replaces those of the ghosts by their owners'. */
sprax_status spx_neighbourhood_fill(const spx_neighbourhood *near, size_t item_size, void *items);

/* From the rank's part of a vector to one over the neighbourhood, with the ghosts' values or zeros
 * for them; and back, with the ghosts' values added to their owners' or dropped. */
sprax_status spx_neighbourhood_extend(const spx_neighbourhood *near, bool with_ghosts,
                                      const sprax_vector *x, sprax_vector *wide);
sprax_status spx_neighbourhood_fold(const spx_neighbourhood *near, bool with_ghosts,
                                    const sprax_vector *wide, sprax_vector *x);

#endif

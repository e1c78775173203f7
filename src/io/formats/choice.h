/* Choosing one of a file's members or variables: the one of the highest rank, if there is only
 * one. Start from {0}. */
#ifndef SPX_IO_FORMATS_CHOICE_H
#define SPX_IO_FORMATS_CHOICE_H

#include "io/stream/source.h"

typedef struct {
    int rank, ties;
    char names[256]; /* of those that tie */
} spx_choice;

/* Whether this one is now the best. Rank 0 never is. */
bool spx_choice_offer(spx_choice *choice, spx_span name, int rank);

/* Refuses no candidate, or a tie. `selected` is the `select` option. */
sprax_status spx_choice_check(const spx_choice *choice, const spx_source *source,
                              const char *selected);

#endif

/* The optimiser: preprocessed C in, C out. */
#ifndef SPRAX_CC_OPTIMISE_H
#define SPRAX_CC_OPTIMISE_H

#include "support.h"

typedef enum { NO_REMARKS, CANDIDATE_REMARKS, ALL_REMARKS } verbosity;

typedef struct {
    verbosity remarks;
    bool readable, rewrite, strict_aliasing;
    list dialect; /* the flags that change how C is parsed */
} settings;

/* Returns whether any loop was rewritten. The result needs the macros of sprax/notation.h. */
bool optimise(const char *preprocessed, const settings *s, text *result);

#endif

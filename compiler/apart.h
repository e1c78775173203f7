/* The optimiser in a process of its own. Valid C must compile even where it is too much for the
 * optimiser, or for libclang's stack. */
#ifndef SPRAX_CC_APART_H
#define SPRAX_CC_APART_H

#include "optimise.h"

/* As `optimise`. If that gives up or crashes, the result is the text as it is written. */
bool optimise_apart(const char *file, const char *preprocessed, settings s, text *result);

#endif

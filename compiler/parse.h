/* From text to the tree, through libclang. */
#ifndef SPRAX_CC_PARSE_H
#define SPRAX_CC_PARSE_H

#include "notation.h"

/* Fills in `unit` from its source. Returns NULL, or why libclang cannot read the user's code. */
const char *parse(const char *disguised, list forms, list dialect);

#endif

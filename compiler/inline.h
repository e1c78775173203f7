/* An inspector must see every access, so the functions that make some are first copied into the
 * parallel loops that call them. */
#ifndef SPRAX_CC_INLINE_H
#define SPRAX_CC_INLINE_H

#include "tree.h"

/* Edits one level of such calls, for printed_unit. Returns whether there were any. */
bool inline_calls(void);

#endif

/* The shorter form of a stencil that kernel/dictionary_kernels.h describes. */
#ifndef SPX_FORMAT_LINE_SUMS_H
#define SPX_FORMAT_LINE_SUMS_H

#include "kernel/dictionary_kernels.h"

/* Appends that form to the plain terms of `s` if it saves work, and returns how many terms it
 * added: fewer than s->length. */
int64_t spx_add_line_sums(sprax_type type, spx_stencil *s, int32_t *offset, void *value);

#endif

/* The notation of global arrays, which is still unexpanded in the source. For the parser each use
 * is overwritten by ordinary C of the same length and types, so that every offset stays true:
 *
 *     SPRAX_FORALL(i, d)     SPRAX_GET(a, j)     SPRAX_ADD(a, j, v)
 *     for(long     i;;d)     0        [a][j]     (0       [a][j]=v)
 */
#ifndef SPRAX_CC_NOTATION_H
#define SPRAX_CC_NOTATION_H

#include "tree.h"

typedef struct {
    node_kind kind;
    sprax_access_kind access;
    int begin, end;
} form;

/* The text for the parser, with no directives. `forms` ascend. */
char *disguise(const source *s, list *forms);

const form *form_at(list forms, int begin);

#endif

/* What the parser's files share: libclang's cursors, and the entities behind them. */
#ifndef SPRAX_CC_CURSOR_H
#define SPRAX_CC_CURSOR_H

#include "notation.h"

#include <clang-c/Index.h>

typedef struct {
    list forms;
    void **declared; /* at each offset of the text, the variable or field that is declared there */
    function *current;
    bool hidden_calls; /* an attribute names a function, which is then called unseen */
    int depth;         /* of the expression in hand */
} parser;

/* cursor.c */
list children_of(CXCursor c); /* of CXCursor */
int begin_of(CXCursor c);
int end_of(CXCursor c);
int offset_of(CXSourceLocation location);
const char *string_of(CXString string);
type type_of(CXCursor c);
bool has_attribute(CXCursor c, const char *names);
variable *variable_of(parser *p, CXCursor declaration);
function *function_of(parser *p, CXCursor declaration);
const field *field_of(parser *p, CXCursor member, CXCursor base);

static inline CXCursor cursor_at(list cursors, int k)
{
    return *(CXCursor *)cursors.at[k];
}

/* convert.c */
node *convert_statement(parser *p, CXCursor c);
node *convert_declaration(parser *p, CXCursor c);

#endif

/* Writing C. The source is copied, with what the nodes say goes before, after and instead of them.
 */
#ifndef SPRAX_CC_PRINT_H
#define SPRAX_CC_PRINT_H

#include "loop.h"

typedef enum {
    AS_WRITTEN,
    WITH_SLOTS /* accesses go through slots */
} style;

/* print.c */
const char *printed(node *n, style how);
const char *line_directive(int offset); /* with a newline on either side */
void add_indented(text *t, int depth, const char *code);
/* Makes each access that bounds this inner loop, into a variable. */
const char *printed_bounds(const node *inner_loop, bool only_needed);
/* Where it is to be read, each header of the system's is an #include again. */
text printed_unit(const char *preamble, bool readable);

/* print_inspector.c: the body for the slice that is marked. */
void print_inspector(const loop *l, int depth, text *out);

/* print_loop.c. The first marks where a loop's schedules go stale, which may be inside other loops;
 * so it comes before any loop's node gets its replacement from the second. */
void assign_sites(loop *l, int number, text *preamble);
void rewrite_loop(loop *l, int number, text *preamble);

#endif

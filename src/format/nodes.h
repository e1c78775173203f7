/* Finding how many neighbouring unknowns belong to one node of a mesh. */
#ifndef SPX_FORMAT_NODES_H
#define SPX_FORMAT_NODES_H

#include "format/csr.h"

/* From the pattern's square blocks or, where zeros leave those too empty to see, from the shifts
 * that A does not resist. 1 where neither shows. */
int spx_node_size_of(const sprax_csr *a);

/* The same from the shifts alone, for unknowns that are listed field by field: one component of
 * every node, and then the next. Row i has place order[i] in that list, or i for NULL. */
int spx_field_count_of(const sprax_csr *a, const int32_t *order);

#endif

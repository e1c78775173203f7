/* What the user is told about each candidate, on standard error. */
#ifndef SPRAX_CC_REMARKS_H
#define SPRAX_CC_REMARKS_H

#include "loop.h"
#include "optimise.h"

void remark_on_loop(const loop *l, verbosity level);

/* For indirect accesses in serial loops, which fail V1. */
void remark_on_serial_loops(node *root);

#endif

/* What the functions of the C library, of MPI and of sprax do. Any other function without a body is
 * unknown: it may change whatever it can reach, and call whatever it can name. */
#ifndef SPRAX_CC_LIBRARY_H
#define SPRAX_CC_LIBRARY_H

#include "tree.h"

enum {
    OUTSIDE = 1, /* its effect or result depends on more than its arguments */
    COLLECTIVE = 2,
    EXITS = 4,
    ALLOCATES = 8,     /* its result is new memory */
    CONSTRUCTS = 16,   /* it stores a new handle */
    COPIES = 32,       /* what its pointers point at may move from one to another */
    READS_LAYOUT = 64, /* of the global array that it takes first */
    CHANGES_LAYOUT = 128
};

typedef struct {
    const char *names;
    unsigned does;
    unsigned
        writes; /* a bit for each argument that it writes through; the last stands for all others */
} behaviour;

/* NULL for an unknown function. A known one keeps no pointer and calls nothing of the user's. */
const behaviour *behaviour_of(const node *call);
bool writes_through(const behaviour *b, int argument);

/* The function that certainly runs, if we have its body. */
function *callee_of(const node *call);

#endif

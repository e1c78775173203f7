/* What pointers may point to. */
#ifndef SPRAX_CC_POINTS_TO_H
#define SPRAX_CC_POINTS_TO_H

#include "tree.h"

/* A function, and the calls that led to it. With no call, its caller may be any. */
typedef struct path {
    function *function;
    node *call;
    const struct path *caller;
    int number; /* among the function's paths */
} path;

/* Stands for all memory that other files can reach. */
extern object outside;

void solve_points_to(void);

/* Add the objects that a value may point into, and those that an lvalue may be part of. */
void add_targets(node *n, const path *p, list *objects);
void add_holders(node *n, const path *p, list *objects);

bool may_overlap(list objects, list others);

/* The expression that gives a variable its only value, and in *p the path on which to read it. */
node *definition_of(const variable *v, const path **p);

/* Follows variables that merely copy others. */
node *origin_of(node *value, const path **p);

#endif

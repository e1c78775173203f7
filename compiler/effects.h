/* What a piece of code may read, write and otherwise do, with all that it calls. */
#ifndef SPRAX_CC_EFFECTS_H
#define SPRAX_CC_EFFECTS_H

#include "points_to.h"

typedef enum {
    MEMORY,
    LAYOUT,    /* how a global array is distributed */
    STRIDE,    /* the length of a row, which its type took from a variable at some time */
    REACHABLE, /* whatever an unknown function can reach */
    EVERYTHING
} extent;

typedef struct {
    extent extent;
    list objects;
    type type;          /* only a scalar's tells it from other memory */
    const field *field; /* the outermost that holds it */
    variable *variable; /* where it is named, with no pointer in between */
    node *access;       /* where it is named as an element of a global array */
    node *where;
    const path *path;
    bool in_callee;
    bool shared; /* other calls lead here too, and are not listed */
} location;

typedef struct {
    list reads, writes;
    /* The first of each. */
    node *unknown, *outside, *exit, *collective, *rounding;
    node *remote_in_callee; /* an access that may be to another rank's element */
} effects;

void add_effects(node *n, const path *p, effects *e);
location *location_of(node *lvalue, const path *p);

bool may_alias(const location *write, const location *read);
const char *describe_change(const location *write, const location *read);

/* Whether it is an automatic variable of a function that is called, which ends with that call. */
bool is_temporary(const location *l);

/* NULL if evaluating the code does nothing but give a value and assign variables by name. */
node *impurity_of(const effects *e);

#endif

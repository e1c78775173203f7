/* A parallel loop, and what the checks make of it. They are those of Rolinger, Krieger and Sussman
 * (2022): breaking V1 to V4 could give a wrong answer, and P1 to P3 only a slow one. */
#ifndef SPRAX_CC_LOOP_H
#define SPRAX_CC_LOOP_H

#include "effects.h"

typedef struct {
    const char *check; /* NULL for none */
    const node *where;
    const char *why;
} objection;

/* One way in which the loop uses one array: a sprax_use. */
typedef struct {
    node *handle;
    const char *name; /* of its items in the code that we write */
    sprax_access_kind kind;
    int pass;
    uint64_t needs, changes;
    bool movable; /* it is only read, so a copy in the loop's own layout will do */
    list fields;  /* those that are replicated; none for whole elements */
} use;

/* An access whose array is known before the loop begins. */
typedef struct access {
    node *node, *handle;
    bool own;       /* to the iteration's own element; it needs no slots */
    bool steers;    /* an inspector reads its value */
    node *bound_of; /* the inner loop in whose condition it stays the same, and is made once */
    int number, pass;
    use *use;
} access;

typedef struct {
    const path *path;
    sprax_strategy strategy;
    objection objection;
    node *anchor;       /* the serial loop within which one inspection holds */
    list branches;      /* of that loop, which may change what was inspected */
    const char *inputs; /* equal for paths on which the inspector reads the same */
    int site;
} verdict;

typedef struct {
    node *node;
    list accesses, uses;
    int slots, passes;
    list steering; /* the expressions that inspectors evaluate */
    list privates; /* variables from outside that each iteration sets before it reads them */
    bool any_order;
    objection objection; /* on every path */
    list verdicts;
} loop;

/* Keeps the first objection, and returns false. */
bool object_to(objection *o, const char *check, const node *where, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

/* Each of these steps returns false, or leaves an objection, where the original must stay. */
bool find_accesses(loop *l);                     /* accesses.c */
bool assign_passes(loop *l);                     /* slice.c */
bool group_uses(loop *l);                        /* uses.c */
bool check_validity(loop *l, verdict *v);        /* validity.c */
void choose_strategy(const loop *l, verdict *v); /* profit.c */

/* Marks the nodes that the inspector of one pass runs. */
void mark_slice(loop *l, int pass);
bool declares_for_slice(const node *declarations);

/* What the inspectors read on this path, besides the loop's own variables. */
list inspected_reads(const loop *l, const path *p);

/* The fields that an access names, a bit each. */
uint64_t fields_of(const access *a);

#endif

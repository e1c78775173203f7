/* The program as the analyses see it. Parentheses and implicit conversions have no nodes. */
#ifndef SPRAX_CC_TREE_H
#define SPRAX_CC_TREE_H

#include "source.h"

#include <sprax/global.h>

typedef enum {
    /* Expressions. Nothing is assumed of OTHER, not even which children it evaluates. */
    OTHER,
    CONSTANT,
    VARIABLE,
    FUNCTION,
    DOT,
    ARROW,
    SUBSCRIPT, /* the array or pointer comes first */
    DEREFERENCE,
    ADDRESS,
    CAST,
    ARITHMETIC,
    AND,
    OR,
    COMMA,
    CHOICE,
    ASSIGN,
    MODIFY, /* += and the like, ++ and -- */
    CALL,   /* the function, then the arguments */
    BRACES,
    LITERAL, /* a string or compound literal */
    UNEVALUATED,
    STATEMENT_EXPRESSION,
    ACCESS, /* the array, the index, and an update's value */
    /* Statements */
    STATEMENT,
    BLOCK,
    DECLARATIONS,
    DECLARATION,
    TYPE_DECLARATION,
    IF,
    SWITCH,
    CASE,
    FOR,
    WHILE,
    DO,
    FORALL,
    EACH_RANK,
    BREAK,
    CONTINUE,
    RETURN,
    GOTO,
    LABEL,
    ASSEMBLY
} node_kind;

typedef enum { INTEGER, REAL, POINTER, ARRAY, RECORD, ANY_TYPE } type_kind;

typedef struct {
    type_kind kind;
    int size;
    const void *pointee; /* equal for pointers to one type, however it is qualified */
    bool is_void, stride_varies;
    bool is_volatile, varies; /* atomic counts as volatile; `varies` has a run-time length */
} type;

typedef struct {
    const char *name;
    int record; /* identifies the struct */
    int index, siblings;
    bool in_union, is_bits;
} field;

typedef struct node node;
typedef struct function function;

/* A piece of memory: a variable, or all that one call or literal makes. */
typedef struct {
    list points_to;
    bool escaped; /* other files may know its address */
    bool exposed; /* it can be reached from a variable that is not automatic */
    bool constant;
} object;

typedef struct {
    const char *name;
    object object;
    type type;
    function *owner; /* of an automatic variable */
    int parameter;   /* its position, or -1 */
    int offset;      /* of its name */
    int begin, end;  /* of a parameter's declaration */
    bool address_taken, holds_rank;
    int assignments;  /* an initialiser counts, and a parameter has one from its caller */
    node *last_value; /* what the last plain one gives */
    bool in_slice;
} variable;

struct function {
    const char *name;
    node *body;             /* NULL where it is not the user's, or not in this file */
    list parameters, calls; /* the calls of it */
    list results;           /* what they may point to */
    bool from_library, address_taken;
    bool exposed;     /* code that we cannot see may call it */
    bool replaceable; /* the linker may choose another definition */
    list paths;
    bool tracked; /* the program keeps track of the path by which it was called */
    int begin;
    bool variadic;
};

struct node {
    node_kind kind;
    type type;
    int begin, end; /* in the text. A statement's end is after its semicolon. */
    node *parent;
    list children;
    function *owner;
    variable *variable; /* VARIABLE, DECLARATION, and the index of FORALL */
    function *function; /* FUNCTION, and a direct CALL */
    const field *field; /* DOT and ARROW; NULL for a member of an anonymous member */
    sprax_access_kind access;
    /* The roles of children. `value` is an initialiser, a cast's operand or a loop's distribution.
     */
    node *start, *condition, *step, *body, *value;
    object *made;    /* by a CALL or LITERAL */
    bool threaded;   /* under an OpenMP directive */
    bool hides_call; /* a DECLARATION with a cleanup function */
    int lead;        /* where a statement begins if its pragmas count */

    /* For the slice in hand, and for writing the result. */
    bool needed, kept, noted;
    struct access *role;
    text before, after;
    const char *replacement;
    const char *spelling; /* of a node that is not in the source */
};

typedef struct {
    source source;
    list functions, variables;
    list roots;   /* bodies and the declarations outside them, in order */
    list inlined; /* the names of the functions that have been copied into parallel loops */
    int preamble; /* where declarations of ours may go */
    bool strict_aliasing, loose_reals;
} program;

/* The unit in hand. */
extern program unit;

static inline node *child(const node *n, int k)
{
    return n->children.at[k];
}

static inline bool is_serial_loop(const node *n)
{
    return n->kind == FOR || n->kind == WHILE || n->kind == DO;
}

static inline bool is_within(const node *n, const node *outer)
{
    return n->begin >= outer->begin && n->end <= outer->end;
}

static inline bool is_declared_in(const variable *v, const node *outer)
{
    return v->owner && v->offset >= outer->begin && v->offset < outer->end;
}

/* This node and all below it, in the order of the text; or just those that may be evaluated. */
list all_nodes(node *n);
list evaluated_nodes(node *n);
node *find_kind(node *n, node_kind kind);

/* The lvalue of which this one is a member or an element, without following a pointer. */
node *whole_of(const node *lvalue);
node *outermost(node *lvalue);
variable *root_variable(node *lvalue); /* or NULL */

/* The greatest member or element of this lvalue that the expression names. */
node *innermost(node *lvalue);
bool is_assigned(const node *lvalue);
bool is_pointed_at(const node *lvalue);

/* The one value that an automatic variable ever has, unless it is a parameter. Else NULL. */
node *only_value(const variable *v);
bool is_fixed_parameter(const variable *v);

/* The loop or switch that a break or continue leaves. */
node *jump_target(const node *jump);

/* Whether control can enter other than at the top. */
bool has_side_entry(node *statement);

const char *text_of(const node *n); /* on one line */
const char *name_of(const node *n); /* for a remark */
const char *place_of(const node *n);

#endif

/* Calls are followed into their bodies, each with its own arguments. Past a budget, or in a
 * recursion, a function is read once more for all its callers together. */
#include "effects.h"

#include "library.h"

enum { MOST_CALLS = 2000 };

typedef struct {
    effects *e;
    const path *top;
    int calls;
    list shared; /* the functions that have been read for all callers */
    bool in_shared;
} walker;

static void walk(walker *w, node *n, const path *p);

location *location_of(node *lvalue, const path *p)
{
    location *l = NEW(location);
    node *root = outermost(lvalue);
    *l = (location){MEMORY,
                    .type = lvalue->type,
                    .variable = root_variable(lvalue),
                    .access = root->kind == ACCESS ? root : NULL,
                    .where = lvalue,
                    .path = p};
    add_holders(lvalue, p, &l->objects);
    for (const node *n = lvalue; n; n = whole_of(n)) {
        if (n->kind != DOT && n->kind != ARROW) continue;
        l->field = n->field && !n->field->in_union ? n->field : NULL;
        if (!l->field || l->field->is_bits) l->type.kind = ANY_TYPE;
    }
    return l;
}

static void record(walker *w, location *l, list *into)
{
    l->in_callee = l->path != w->top;
    l->shared = w->in_shared;
    push(into, l);
}

static location *record_new(walker *w, extent reach, node *where, const path *p, list *into)
{
    location *l = NEW(location);
    *l = (location){reach, .type = {ANY_TYPE}, .where = where, .path = p};
    record(w, l, into);
    return l;
}

static void remember(node **first, node *n)
{
    if (!*first) *first = n;
}

static void record_unknown(walker *w, extent reach, node *n, const path *p)
{
    remember(&w->e->unknown, n);
    record_new(w, reach, n, p, &w->e->writes);
}

static void record_birth(walker *w, variable *v, node *where, const path *p)
{
    location *l = record_new(w, MEMORY, where, p, &w->e->writes);
    l->variable = v;
    push(&l->objects, &v->object);
}

static void walk_known_call(walker *w, node *call, const behaviour *b, const path *p)
{
    effects *e = w->e;
    if (b->does & OUTSIDE) remember(&e->outside, call);
    if (b->does & COLLECTIVE) remember(&e->collective, call);
    if (b->does & EXITS) remember(&e->exit, call);
    if (b->does & (ALLOCATES | CONSTRUCTS))
        push(&record_new(w, MEMORY, call, p, &e->writes)->objects, call->made);
    for (int k = 1; k < call->children.count; k++) {
        node *argument = child(call, k);
        const bool layout = k == 1 && b->does & (READS_LAYOUT | CHANGES_LAYOUT);
        const bool writes = layout ? b->does & CHANGES_LAYOUT : writes_through(b, k - 1);
        /* Communicators and distributions never change. */
        if (argument->type.kind < POINTER ||
            (!layout && !writes && starts(call->function->name, "sprax_")))
            continue;
        location *l =
            record_new(w, layout ? LAYOUT : MEMORY, call, p, writes ? &e->writes : &e->reads);
        add_targets(argument, p, &l->objects);
    }
}

static void walk_callee(walker *w, node *call, function *f, const path *p)
{
    bool recursive = false;
    for (const path *outer = p; outer; outer = outer->caller) recursive |= outer->function == f;
    const bool share = recursive || w->in_shared || ++w->calls > MOST_CALLS,
               was_shared = w->in_shared;
    if (share && has(w->shared, f)) return;
    if (share) push(&w->shared, f);
    path *inner = NEW(path);
    *inner = share ? (path){.function = f} : (path){f, call, p, 0};
    w->in_shared = share;
    FOR_EACH (variable, v, f->parameters)
        if (v->address_taken) record_birth(w, v, f->body, inner);
    walk(w, f->body, inner);
    w->in_shared = was_shared;
}

static void walk_call(walker *w, node *call, const path *p)
{
    const behaviour *b = behaviour_of(call);
    if (callee_of(call))
        walk_callee(w, call, call->function, p);
    else if (b)
        walk_known_call(w, call, b, p);
    else
        record_unknown(w, REACHABLE, call, p);
}

static void walk_lvalue(walker *w, node *n, const path *p)
{
    /* A SPRAX_GET reads its element even where only an address comes of it. */
    const bool gets = outermost(n)->kind == ACCESS && outermost(n)->access == SPRAX_ACCESS_GET;
    if (innermost(n) != n || (!gets && (n->parent->kind == ADDRESS || n->type.kind == ARRAY)))
        return;
    const bool updates = n->kind == ACCESS && n->access > SPRAX_ACCESS_GET;
    location *l = location_of(n, p);
    if (n->type.is_volatile) remember(&w->e->outside, n);
    if (updates || is_assigned(n)) record(w, l, &w->e->writes);
    if (!updates && !(is_assigned(n) && n->parent->kind == ASSIGN)) record(w, l, &w->e->reads);
}

static bool takes_pointer(const node *n)
{
    FOR_EACH (node, operand, n->children)
        if (operand->type.kind == POINTER || operand->type.kind == ARRAY) return true;
    return is_assigned(innermost((node *)n));
}

static bool rounds(const node *n)
{
    if (n->kind == MODIFY)
        return n->type.kind == REAL || child(n, n->children.count - 1)->type.kind == REAL;
    return (n->kind == ARITHMETIC || (n->kind == CALL && !callee_of(n))) && n->type.kind == REAL;
}

static void walk(walker *w, node *n, const path *p)
{
    if (n->kind == UNEVALUATED) return;
    FOR_EACH (node, inner, n->children) walk(w, inner, p);
    if (n->kind == CALL) walk_call(w, n, p);
    const bool inherits_stride =
        n->kind == SUBSCRIPT || n->kind == DEREFERENCE || n->kind == ARITHMETIC;
    if (n->type.stride_varies && !inherits_stride) record_new(w, STRIDE, n, p, &w->e->reads);
    if (rounds(n)) remember(&w->e->rounding, n);
    if (n->kind == ASSEMBLY) record_unknown(w, EVERYTHING, n, p);
    if (n->hides_call || (n->kind == OTHER && takes_pointer(n))) record_unknown(w, REACHABLE, n, p);
    if (n->kind == FORALL || n->kind == EACH_RANK) remember(&w->e->collective, n);
    if (n->kind == DECLARATION && n->variable->owner) record_birth(w, n->variable, n, p);
    if (n->kind == LITERAL && n->value) {
        location *l = record_new(w, MEMORY, n, p, &w->e->writes);
        push(&l->objects, n->made);
    }
    if (n->kind == ACCESS && n->access != SPRAX_ACCESS_AT && p != w->top)
        remember(&w->e->remote_in_callee, n);
    if ((n->kind >= VARIABLE && n->kind <= DEREFERENCE && n->kind != FUNCTION) || n->kind == ACCESS)
        walk_lvalue(w, n, p);
}

void add_effects(node *n, const path *p, effects *e)
{
    walk(&(walker){.e = e, .top = p}, n, p);
}

/* C17 6.5, paragraph 7. */
static bool types_differ(type a, type b)
{
    const bool bytes = (a.kind == INTEGER && a.size == 1) || (b.kind == INTEGER && b.size == 1);
    return unit.strict_aliasing && !bytes && a.kind <= POINTER && b.kind <= POINTER &&
           (a.kind != b.kind || a.size != b.size);
}

static bool is_reachable(const location *l)
{
    FOR_EACH (object, o, l->objects)
        if ((o->escaped || o->exposed) && !o->constant) return true;
    return false;
}

bool may_alias(const location *write, const location *read)
{
    if (write->extent == EVERYTHING) return true;
    if (write->extent == REACHABLE) return is_reachable(read);
    if (write->extent != read->extent || types_differ(write->type, read->type)) return false;
    if (write->field && read->field && write->field != read->field &&
        write->field->record == read->field->record)
        return false;
    return may_overlap(write->objects, read->objects);
}

const char *describe_change(const location *write, const location *read)
{
    const char *cause = name_of(write->where), *changed = name_of(read->where);
    return equal(cause, changed) ? format_text("%s changes", changed)
                                 : format_text("%s may change %s", cause, changed);
}

bool is_temporary(const location *l)
{
    return l->in_callee && l->variable && l->variable->owner;
}

node *impurity_of(const effects *e)
{
    FOR_EACH (location, write, e->writes)
        if (!(write->variable && write->variable->owner) && write->where->kind != LITERAL)
            return write->where;
    return e->outside ? e->outside : e->collective ? e->collective : e->remote_in_callee;
}

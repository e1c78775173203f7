/* An inspector is the slice (Weiser 1984) of the loop's body that decides which accesses are made,
 * and with what indices. A variable is in it with all its assignments, or not at all.
 *
 * A node is `needed` where the inspector uses its value, `noted` where it records its index, and
 * `kept` where it holds either. An access whose slice needs another belongs to a later pass. */
#include "loop.h"

typedef struct {
    loop *loop;
    list nodes;
    bool grew;
} slicer;

static void need(slicer *s, node *n);

static void keep(slicer *s, node *n)
{
    for (; n != s->loop->node; n = n->parent) {
        s->grew |= !n->kept;
        n->kept = true;
        node *condition = n->parent->condition;
        if (condition && (n != condition || is_serial_loop(n->parent))) need(s, condition);
    }
}

static void need(slicer *s, node *n)
{
    if (n->needed) return;
    const list parts = all_nodes(n);
    FOR_EACH (node, part, parts) {
        part->needed = true;
        if (part->variable) part->variable->in_slice = true;
    }
    keep(s, n);
}

static void note(slicer *s, const access *a)
{
    a->node->noted = true;
    if (!a->bound_of) {
        need(s, child(a->node, 1));
        return;
    }
    /* It is noted before its loop, which need not run. */
    const list parts = all_nodes(child(a->node, 1));
    FOR_EACH (node, part, parts)
        if (part->variable) part->variable->in_slice = true;
    a->bound_of->noted = true;
    node *around = a->bound_of->parent;
    if (around == s->loop->node) return;
    keep(s, around);
    if (around->condition) need(s, around->condition);
}

/* A break decides how long its loop runs; a continue only skips what follows it. */
static bool jump_matters(const slicer *s, const node *jump)
{
    const node *target = jump_target(jump);
    if (jump->kind == BREAK) return target->kept;
    FOR_EACH (node, n, s->nodes)
        if ((n->kept || n->noted) && n->begin > jump->begin && is_within(n, target->body))
            return true;
    return false;
}

bool declares_for_slice(const node *declarations)
{
    FOR_EACH (node, d, declarations->children)
        if (d->kind == TYPE_DECLARATION || d->variable->in_slice) return true;
    return false;
}

/* A declaration is kept whole, though a scalar's initialiser may be dropped. */
static void grow_declaration(slicer *s, node *n)
{
    if (n->kind == TYPE_DECLARATION ? n->parent->parent->kept : n->variable->in_slice) keep(s, n);
    if (!n->parent->kept || !declares_for_slice(n->parent)) return;
    FOR_EACH (node, part, n->children)
        if (part != n->value || n->variable->in_slice || n->type.kind > POINTER ||
            part->kind == BRACES)
            need(s, part);
}

static void grow(slicer *s, node *n)
{
    if (n->kind == ASSIGN || n->kind == MODIFY) {
        const variable *v = root_variable(child(n, 0));
        if (v && v->in_slice) need(s, n);
    }
    if (n->kind == DECLARATION || n->kind == TYPE_DECLARATION) grow_declaration(s, n);
    if ((n->kind == BREAK || n->kind == CONTINUE) && jump_matters(s, n)) keep(s, n);
    if (n->kind == CASE && jump_target(n)->body->kept) keep(s, n);
    if (n->kept && n->kind == OTHER) need(s, n);
}

static void slice(loop *l, list targets)
{
    slicer s = {l, evaluated_nodes(l->node->body)};
    const list nodes = all_nodes(l->node->body);
    FOR_EACH (node, n, nodes) {
        n->needed = n->kept = n->noted = false;
        if (n->variable) n->variable->in_slice = false;
    }
    l->node->variable->in_slice = false;
    FOR_EACH (access, a, targets) note(&s, a);
    do {
        s.grew = false;
        FOR_EACH (node, n, s.nodes) grow(&s, n);
    } while (s.grew);
}

void mark_slice(loop *l, int pass)
{
    list targets = {0};
    FOR_EACH (access, a, l->accesses)
        if (!a->own && (a->pass == pass || pass < 0)) push(&targets, a);
    slice(l, targets);
}

static bool mentions(node *n, const variable *v)
{
    const list nodes = evaluated_nodes(n);
    FOR_EACH (node, part, nodes)
        if (part->variable == v) return true;
    return false;
}

static bool sets(const node *n, const variable *v)
{
    if (n && n->kind == STATEMENT) return sets(child(n, 0), v);
    if (n && n->kind == FOR) return sets(n->start, v);
    if (n && n->kind == COMMA) return sets(child(n, mentions(child(n, 0), v) ? 0 : 1), v);
    return n && n->kind == ASSIGN && child(n, 0)->variable == v && !mentions(child(n, 1), v);
}

/* Whether the statement sets a variable before it reads it, on any path through it. */
static bool sets_before_reading(node *n, const variable *v)
{
    if (sets(n, v) || !mentions(n, v)) return true;
    if (n->kind != BLOCK && n->kind != IF && !is_serial_loop(n)) return false;
    FOR_EACH (node, part, n->children) {
        if (n->kind == BLOCK && sets(part, v)) return true;
        if (!sets_before_reading(part, v)) return false;
    }
    return true;
}

static bool check_variable(loop *l, node *n)
{
    variable *v = n->variable;
    if (is_declared_in(v, l->node) && v->address_taken)
        return object_to(&l->objection, "V3", n, "an index depends on %s, whose address is taken",
                         v->name);
    if (is_declared_in(v, l->node) || !is_assigned(innermost(n)) || has(l->privates, v))
        return true;
    if (!v->owner || v->address_taken || v->type.kind > POINTER ||
        !sets_before_reading(l->node->body, v))
        return object_to(&l->objection, v->type.kind > POINTER ? "V4" : "V3", n,
                         "an index depends on %s, which earlier iterations change", v->name);
    push(&l->privates, v);
    return true;
}

static bool check_whole_slice(loop *l)
{
    mark_slice(l, -1);
    const list nodes = evaluated_nodes(l->node->body);
    FOR_EACH (node, n, nodes) {
        if (n->kind == BREAK && jump_target(n) == l->node)
            return object_to(&l->objection, "V3", n, "a break ends it early");
        if (n->kind == VARIABLE && n->variable->in_slice && !check_variable(l, n)) return false;
        const access *around = n->parent->role;
        const bool bounds = around && around->bound_of && n == child(n->parent, 1);
        if (bounds || (n->needed && !n->parent->needed)) push(&l->steering, n);
    }
    FOR_EACH (access, a, l->accesses)
        FOR_EACH (node, n, l->steering) a->steers |= is_within(a->node, n);
    return true;
}

static list depends_on(loop *l, const access *a)
{
    list alone = {0}, earlier = {0};
    push(&alone, a);
    slice(l, alone);
    FOR_EACH (access, other, l->accesses)
        if (!other->own && other->node->needed) push(&earlier, other);
    return earlier;
}

bool assign_passes(loop *l)
{
    if (l->slots == 0) return true;
    if (!check_whole_slice(l)) return false;
    list *earlier = allocate((size_t)l->slots * sizeof *earlier);
    FOR_EACH (access, a, l->accesses) {
        if (a->own) continue;
        earlier[a->number] = depends_on(l, a);
        if (has(earlier[a->number], a))
            return object_to(&l->objection, "V3", a->node,
                             "the value of %s decides whether, or where, it is read again",
                             text_of(a->node));
    }
    for (int round = 0; round < l->slots; round++)
        FOR_EACH (access, a, l->accesses)
            for (int k = 0; !a->own && k < earlier[a->number].count; k++) {
                const access *before = earlier[a->number].at[k];
                if (a->pass <= before->pass) a->pass = before->pass + 1;
            }
    FOR_EACH (access, a, l->accesses)
        if (a->pass >= l->passes) l->passes = a->pass + 1;
    if (l->passes > l->slots)
        return object_to(&l->objection, "V3", l->node,
                         "its accesses depend on each other in a circle");
    FOR_EACH (access, a, l->accesses)
        if (a->node->access > SPRAX_ACCESS_GET) a->pass = l->passes - 1;
    return true;
}

list inspected_reads(const loop *l, const path *p)
{
    effects e = {0};
    list reads = {0};
    FOR_EACH (node, n, l->steering) add_effects(n, p, &e);
    FOR_EACH (location, read, e.reads) {
        const variable *v = read->variable;
        if (!is_temporary(read) && !(v && (is_declared_in(v, l->node) || has(l->privates, v))))
            push(&reads, read);
    }
    return reads;
}

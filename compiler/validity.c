/* The checks that depend on the path by which a loop is reached: V2, and the part of V3 and V4 that
 * looks into called functions and through pointers. */
#include "loop.h"
#include "paths.h"

static bool mentions_rank(node *n, const path *p, int depth)
{
    enum { DEEPEST = 6 };
    if (n->kind == CALL) return n->function && equal(n->function->name, "sprax_comm_rank");
    if (n->kind == VARIABLE) {
        node *definition = depth < DEEPEST ? definition_of(n->variable, &p) : NULL;
        return n->variable->holds_rank || (definition && mentions_rank(definition, p, depth + 1));
    }
    FOR_EACH (node, part, n->children)
        if (mentions_rank(part, p, depth)) return true;
    return false;
}

static bool check_surroundings(const loop *l, verdict *v)
{
    objection *o = &v->objection;
    const path *p = v->path;
    FOR_EACH (use, u, l->uses)
        if (mentions_rank(u->handle, p, 0))
            return object_to(o, "V2", u->handle, "which array %s is depends on the rank",
                             text_of(u->handle));
    for (const node *n = l->node; n; n = enclosing(n, &p)) {
        if (n->threaded) return object_to(o, "V2", n, "it is inside a threaded region");
        if (n != l->node && (n->kind == FORALL || n->kind == EACH_RANK))
            return object_to(o, "V2", n, "it is inside another parallel loop");
        if (n->condition && mentions_rank(n->condition, p, 0))
            return object_to(o, "V2", n, "whether it runs depends on the rank");
    }
    return true;
}

static bool check_calls(const loop *l, const effects *body, verdict *v)
{
    objection *o = &v->objection;
    if (body->collective) return object_to(o, "V2", body->collective, "it makes a collective call");
    if (body->unknown)
        return object_to(o, "V4", body->unknown, "%s may change any array", name_of(body->unknown));
    if (body->remote_in_callee)
        return object_to(o, "V3", body->remote_in_callee,
                         "%s is in the function %s, which cannot be inlined",
                         text_of(body->remote_in_callee), body->remote_in_callee->owner->name);
    if (body->exit && l->slots > 0)
        return object_to(o, "V3", body->exit, "%s may end it early", name_of(body->exit));
    effects steering = {0};
    FOR_EACH (node, n, l->steering) add_effects(n, v->path, &steering);
    if (steering.rounding && unit.loose_reals)
        return object_to(o, "V3", steering.rounding,
                         "an index depends on %s, which this compiler may round in two ways",
                         name_of(steering.rounding));
    const node *impure = impurity_of(&steering);
    return !impure ||
           object_to(o, "V3", impure, "an index depends on %s, which cannot be run twice",
                     name_of(impure));
}

static const access *role_of(const location *l)
{
    return l->access && !l->in_callee ? l->access->role : NULL;
}

static bool is_same_array(const access *a, const access *b, const path *p)
{
    const path *path_a = p, *path_b = p;
    const node *origin_a = origin_of(a->handle, &path_a), *origin_b = origin_of(b->handle, &path_b);
    return equal(text_of(a->handle), text_of(b->handle)) ||
           (origin_a->variable && origin_a->variable == origin_b->variable && path_a == path_b &&
            (origin_a->variable->assignments == 0 || origin_a->parent == origin_b->parent));
}

/* Where both arrays are known before the loop, the library compares them when it begins. */
static bool conflict(const location *write, const location *read, const path *p)
{
    const access *writer = role_of(write), *reader = role_of(read);
    if (is_temporary(write) || (writer && !writer->own)) return false; /* an update waits */
    if (writer && reader)
        return fields_of(writer) & fields_of(reader) && is_same_array(writer, reader, p);
    return may_alias(write, read);
}

static bool check_stores(const loop *l, const effects *body, verdict *v)
{
    effects handles = {0};
    list reads = inspected_reads(l, v->path);
    FOR_EACH (use, u, l->uses) add_effects(u->handle, v->path, &handles);
    push_all(&reads, handles.reads);
    FOR_EACH (location, read, body->reads)
        if (role_of(read) && !role_of(read)->own) push(&reads, read);
    FOR_EACH (location, read, reads)
        FOR_EACH (location, write, body->writes)
            if (conflict(write, read, v->path))
                return object_to(&v->objection, "V4", write->where, "%s",
                                 describe_change(write, read));
    return true;
}

/* Each iteration writes only its own elements and variables, and reads those of no other. */
static bool runs_in_any_order(const loop *l, const effects *body, const path *p)
{
    if (body->outside) return false;
    FOR_EACH (location, write, body->writes) {
        if (is_temporary(write) || (write->variable && is_declared_in(write->variable, l->node)))
            continue;
        if (!role_of(write) || !role_of(write)->own) return false;
        FOR_EACH (location, read, body->reads)
            if (!role_of(read) && conflict(write, read, p)) return false;
    }
    return true;
}

static void find_movable(const effects *body, const path *p)
{
    FOR_EACH (location, read, body->reads)
        FOR_EACH (location, write, body->writes)
            if (role_of(read) && conflict(write, read, p)) role_of(read)->use->movable = false;
}

bool check_validity(loop *l, verdict *v)
{
    effects body = {0};
    add_effects(l->node->body, v->path, &body);
    if (!check_surroundings(l, v) || !check_calls(l, &body, v) || !check_stores(l, &body, v))
        return false;
    find_movable(&body, v->path);
    l->any_order &= runs_in_any_order(l, &body, v->path);
    return true;
}

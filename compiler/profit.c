/* Whether replication pays: P1 to P3. The *anchor* is the outermost serial loop, in this function
 * or a caller, that leaves all that the inspector reads alone. Entering it makes the schedule
 * stale. Where only some branches of the innermost loop change those things, so does entering a
 * branch. */
#include "loop.h"
#include "paths.h"

#include <ctype.h>

enum { MOST_DEFINITIONS = 1000 };

/* One serial loop, tried as the anchor. */
typedef struct {
    const loop *loop;
    node *serial;
    const path *path; /* of its function */
    effects effects;
    objection objection;
    list branches;
    text inputs;
    int definitions; /* that have been followed */
} trial;

/* The outermost branch on the way to a store that cannot run the parallel loop. */
static node *branch_around(const trial *t, const location *write)
{
    node *branch = NULL;
    const path *p = write->path;
    if (write->shared) return NULL;
    for (node *n = write->where; n && (n != t->serial || p != t->path); n = enclosing(n, &p)) {
        if (n->threaded) return NULL;
        if (n->parent && n->parent->kind == IF && n != n->parent->condition &&
            n->begin > unit.preamble && !is_within(t->loop->node, n) &&
            !may_call(n, t->loop->node->owner) && !has_side_entry(n))
            branch = n;
    }
    return branch;
}

/* A variable may hold what was read some time ago, so only a `current` read may have branches. */
static bool is_left_alone(trial *t, const location *read, bool current)
{
    FOR_EACH (location, write, t->effects.writes) {
        if (!may_alias(write, read)) continue;
        node *branch = current ? branch_around(t, write) : NULL;
        if (!branch)
            return object_to(&t->objection, "P2", write->where, "%s between executions",
                             describe_change(write, read));
        if (!has(t->branches, branch)) push(&t->branches, branch);
    }
    return true;
}

static bool is_born_within(const trial *t, const variable *v, const path *p)
{
    return v && v->owner && (p != t->path || is_declared_in(v, t->serial));
}

/* Adds a definition to the description of the inputs. False if it takes the address of a variable
 * that is born again for each execution. */
static bool name_value(trial *t, node *definition, const path *p)
{
    const list parts = evaluated_nodes(definition);
    if (definition->kind != VARIABLE) add(&t->inputs, "(%s) ", text_of(definition));
    FOR_EACH (node, n, parts) {
        if (n->kind == CONSTANT && !isdigit((unsigned char)*text_of(n)))
            add(&t->inputs, "c%d ", n->begin); /* its name may mean another thing elsewhere */
        if (n->kind != VARIABLE || !is_pointed_at(innermost(n))) continue;
        if (is_born_within(t, n->variable, p)) return false;
        add(&t->inputs, "a%d ", n->variable->offset);
    }
    return true;
}

/* A variable's type takes its lengths when the variable is declared. */
static bool keeps_stride(trial *t, const location *read)
{
    const variable *v = read->where->variable;
    return (v && v->owner && !is_born_within(t, v, read->path)) ||
           object_to(&t->objection, "P2", read->where,
                     "the rows of %s may differ in length between executions",
                     name_of(read->where));
}

/* A variable that comes into being within the loop is steady if its only value is. */
static bool is_steady(trial *t, const location *read, bool current)
{
    const variable *v = read->variable;
    const path *p = read->path;
    if (is_temporary(read)) return true;
    if (read->extent == STRIDE) return keeps_stride(t, read);
    if (!is_born_within(t, v, p)) {
        add(&t->inputs, "%d ", v ? v->offset : read->where->begin);
        return is_left_alone(t, read, current);
    }
    node *definition = t->definitions++ < MOST_DEFINITIONS ? definition_of(v, &p) : NULL;
    effects e = {0};
    if (definition) add_effects(definition, p, &e);
    bool steady = definition && !impurity_of(&e);
    FOR_EACH (location, write, e.writes) steady &= is_temporary(write);
    if (!steady)
        return object_to(&t->objection, "P2", read->where, "%s may differ between executions",
                         v->name);
    if (v->type.kind != definition->type.kind || v->type.size != definition->type.size)
        add(&t->inputs, "to%d ", v->offset); /* a conversion may change the value */
    if (!name_value(t, definition, p))
        return object_to(&t->objection, "P2", read->where,
                         "%s points to a variable of one execution", v->name);
    FOR_EACH (location, inner, e.reads)
        if (!is_steady(t, inner, false)) return false;
    return true;
}

static bool are_steady(trial *t, list reads)
{
    FOR_EACH (location, read, reads)
        if (!is_steady(t, read, true)) return false;
    return true;
}

/* The library notices a new distribution by itself, so this is only about speed. */
static bool keeps_distributions(trial *t, const path *p)
{
    FOR_EACH (use, u, t->loop->uses) {
        location layout = {LAYOUT, .type = {ANY_TYPE}, .where = u->handle};
        add_targets(u->handle, p, &layout.objects);
        FOR_EACH (location, write, t->effects.writes)
            if (write->extent == LAYOUT && may_alias(write, &layout) && !branch_around(t, write))
                return object_to(&t->objection, "P3", write->where,
                                 "%s is redistributed between executions", text_of(u->handle));
    }
    return true;
}

static trial try_anchor(const loop *l, const path *at_loop, node *serial, const path *p)
{
    trial t = {l, serial, p};
    FOR_EACH (node, part, serial->children)
        if (part != serial->start) add_effects(part, p, &t.effects);
    if (has_side_entry(serial))
        object_to(&t.objection, "P1", serial, "a jump may enter the loop around it");
    else if ((t.effects.unknown && is_reentrant(serial->owner)) || may_call(serial, serial->owner))
        object_to(&t.objection, "P2", t.effects.unknown ? t.effects.unknown : serial,
                  "a call may enter %s again", serial->owner->name);
    else if (are_steady(&t, inspected_reads(l, at_loop)))
        keeps_distributions(&t, at_loop);
    return t;
}

static bool repeats(const node *serial, const node *inner)
{
    return is_serial_loop(serial) && inner != serial->start && serial->begin > unit.preamble &&
           !(serial->condition && equal(text_of(serial->condition), "0"));
}

void choose_strategy(const loop *l, verdict *v)
{
    v->strategy = l->slots == 0 ? SPRAX_RUN_LOCALLY : SPRAX_PREFETCH;
    if (l->slots == 0) return;
    const path *p = v->path;
    for (node *inner = l->node, *outer = NULL; (outer = enclosing(inner, &p)); inner = outer) {
        if (!repeats(outer, inner)) continue;
        const trial t = try_anchor(l, v->path, outer, p);
        if (!v->anchor) v->objection = t.objection;
        if (t.objection.check || (v->anchor && t.branches.count > v->branches.count)) return;
        v->strategy = t.branches.count > 0 ? SPRAX_REPLICATE_AND_AGREE : SPRAX_REPLICATE;
        v->anchor = outer;
        v->branches = t.branches;
        v->inputs = t.inputs.chars ? t.inputs.chars : "";
    }
    if (!v->anchor) object_to(&v->objection, "P1", l->node, "no serial loop is known to repeat it");
}

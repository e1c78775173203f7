/* Andersen's analysis (1994), in which an object's fields and the order of statements do not count.
 * A query then sharpens it along one call path: a variable that has only one value stands for the
 * expression, or the argument, that gives it. */
#include "points_to.h"

#include "library.h"

enum { MOST_SUBSTITUTIONS = 8, MOST_COPIES = 64 };

object outside = {.escaped = true};

static bool changed;
static list made; /* the objects that are not variables */

static void insert(list *objects, const object *o)
{
    if (!has(*objects, o)) push(objects, o);
}

static void insert_all(list *objects, list more)
{
    FOR_EACH (object, o, more) insert(objects, o);
}

static void store(list *into, list objects)
{
    const int before = into->count;
    insert_all(into, objects);
    changed |= into->count > before;
}

static void escape(list objects)
{
    FOR_EACH (object, o, objects) {
        changed |= !o->escaped;
        o->escaped = true;
    }
}

static void add_contents(list holders, list *objects)
{
    FOR_EACH (object, o, holders) {
        insert_all(objects, o->points_to);
        if (o->escaped) insert(objects, &outside);
    }
}

node *definition_of(const variable *v, const path **p)
{
    if (!is_fixed_parameter(v)) return only_value(v);
    const node *call = *p ? (*p)->call : NULL;
    if (!call || v->parameter + 1 >= call->children.count) return NULL;
    *p = (*p)->caller;
    return child(call, v->parameter + 1);
}

node *origin_of(node *value, const path **p)
{
    for (int k = 0; k < MOST_COPIES && value->kind == VARIABLE; k++) {
        const path *outer = *p;
        node *definition = definition_of(value->variable, &outer);
        if (!definition || definition->kind != VARIABLE) break;
        value = definition;
        *p = outer;
    }
    return value;
}

static bool is_in_union(const node *lvalue)
{
    for (const node *n = lvalue; n; n = whole_of(n))
        if ((n->kind == DOT || n->kind == ARROW) && (!n->field || n->field->in_union)) return true;
    return false;
}

/* A pointer can be copied byte by byte. Wider integers that come from one let it escape instead. */
static bool may_hold_pointer(const node *n)
{
    return n->type.kind >= POINTER || (n->type.kind == INTEGER && n->type.size == 1);
}

static void add_result(node *call, const path *p, list *objects)
{
    const behaviour *b = behaviour_of(call);
    if (callee_of(call)) insert_all(objects, call->function->results);
    if (!b && !callee_of(call)) insert(objects, &outside);
    if (!b) return;
    insert(objects, call->made);
    if (call->children.count > 1 && (b->does & COPIES || !(b->does & (ALLOCATES | READS_LAYOUT))))
        add_targets(child(call, 1), p, objects);
}

static void add_loaded(node *lvalue, const path *p, list *objects)
{
    static int depth;
    const path *outer = p;
    node *definition = p && lvalue->kind == VARIABLE && depth < MOST_SUBSTITUTIONS
                           ? definition_of(lvalue->variable, &outer)
                           : NULL;
    list holders = {0};
    if (definition) {
        depth++;
        add_targets(definition, outer, objects);
        depth--;
        return;
    }
    add_holders(lvalue, p, &holders);
    add_contents(holders, objects);
    if (is_in_union(lvalue)) insert(objects, &outside);
}

void add_targets(node *n, const path *p, list *objects)
{
    if (!may_hold_pointer(n) || n->kind == CONSTANT || n->kind == FUNCTION ||
        n->kind == UNEVALUATED)
        return;
    if (n->kind == ADDRESS) {
        add_holders(child(n, 0), p, objects);
    } else if (n->kind == CALL) {
        add_result(n, p, objects);
    } else if ((n->kind >= VARIABLE && n->kind <= DEREFERENCE) || n->kind == LITERAL ||
               n->kind == ACCESS) {
        (n->type.kind == ARRAY ? add_holders : add_loaded)(n, p, objects);
    } else if (n->kind == STATEMENT_EXPRESSION) {
        const list nodes = evaluated_nodes(n);
        FOR_EACH (node, inner, nodes)
            if (inner->kind == STATEMENT) add_targets(child(inner, 0), p, objects);
    } else {
        const bool from_integer = n->kind == CAST && n->type.kind == POINTER &&
                                  n->value->type.kind == INTEGER && !equal(text_of(n->value), "0");
        if (from_integer || n->kind == OTHER) insert(objects, &outside);
        FOR_EACH (node, operand, n->children)
            if (operand != n->condition) add_targets(operand, p, objects);
    }
}

void add_holders(node *n, const path *p, list *objects)
{
    if (n->kind == VARIABLE) {
        insert(objects, &n->variable->object);
    } else if (n->kind == DOT) {
        add_holders(child(n, 0), p, objects);
    } else if (n->kind == ARROW || n->kind == SUBSCRIPT || n->kind == DEREFERENCE ||
               n->kind == ACCESS) {
        add_targets(child(n, 0), p, objects);
    } else if (n->kind != FUNCTION) { /* a literal, a struct that is a value, or OTHER */
        if (!n->made) n->made = NEW(object);
        insert(&made, n->made);
        insert(objects, n->made);
        if (n->kind == OTHER) insert(objects, &outside);
        list contents = {0};
        if (n->kind != LITERAL && n->type.kind != ARRAY) add_targets(n, NULL, &contents);
        if (n->kind == LITERAL && n->value) add_targets(n->value, NULL, &contents);
        store(&n->made->points_to, contents);
    }
}

static list targets_of(node *value)
{
    list objects = {0};
    add_targets(value, NULL, &objects);
    return objects;
}

static void store_in_all(list holders, list objects)
{
    FOR_EACH (object, o, holders) store(&o->points_to, objects);
}

static void follow_known_call(node *call, const behaviour *b)
{
    list stored = {0};
    if (call->type.kind == POINTER || b->does & CONSTRUCTS) insert(&made, call->made);
    if (!b->writes) return;
    if (b->does & CONSTRUCTS) push(&stored, call->made);
    for (int k = 1; k < call->children.count && b->does & COPIES; k++)
        add_contents(targets_of(child(call, k)), &stored);
    if (b->does & COPIES) store(&call->made->points_to, stored);
    if (starts(call->function->name, "strto")) add_targets(child(call, 1), NULL, &stored);
    for (int k = 1; k < call->children.count; k++)
        if (writes_through(b, k - 1)) store_in_all(targets_of(child(call, k)), stored);
}

static void follow_call(node *call)
{
    const function *f = callee_of(call);
    const behaviour *b = behaviour_of(call);
    if (b) follow_known_call(call, b);
    for (int k = 1; k < call->children.count && !b; k++) {
        const list objects = targets_of(child(call, k));
        if (f && k <= f->parameters.count)
            store(&((variable *)f->parameters.at[k - 1])->object.points_to, objects);
        else
            escape(objects);
    }
}

static void follow(node *n)
{
    list holders = {0};
    if (n->kind == DECLARATION && n->value)
        store(&n->variable->object.points_to, targets_of(n->value));
    if (n->kind == RETURN && n->children.count) store(&n->owner->results, targets_of(child(n, 0)));
    if (n->kind == CALL) follow_call(n);
    if (n->kind == CAST && n->type.kind == INTEGER && n->value->type.kind != INTEGER)
        escape(targets_of(n->value));
    if (n->kind == ASSIGN || (n->kind == ACCESS && n->access == SPRAX_ACCESS_PUT)) {
        node *lvalue = n->kind == ASSIGN ? child(n, 0) : n;
        const list objects = targets_of(child(n, n->children.count - 1));
        if (objects.count > 0) add_holders(lvalue, NULL, &holders);
        store_in_all(holders, objects);
        if (is_in_union(lvalue)) escape(objects);
    }
    if (n->kind != OTHER && n->kind != ASSEMBLY) return;
    FOR_EACH (node, operand, n->children) {
        add_targets(operand, NULL, &holders);
        if (operand->kind < STATEMENT && is_pointed_at(operand))
            add_holders(operand, NULL, &holders);
    }
    escape(holders);
}

static void spread(object *o)
{
    if (o->escaped) escape(o->points_to);
    FOR_EACH (object, target, o->points_to) {
        changed |= o->exposed && !target->exposed;
        target->exposed |= o->exposed;
    }
}

void solve_points_to(void)
{
    list nodes = {0};
    outside = (object){.escaped = true};
    made = (list){0};
    push(&made, &outside);
    FOR_EACH (node, root, unit.roots) push_all(&nodes, evaluated_nodes(root));
    FOR_EACH (function, f, unit.functions)
        FOR_EACH (variable, v, f->parameters)
            if (f->exposed) insert(&v->object.points_to, &outside);
    do {
        changed = false;
        FOR_EACH (node, n, nodes) follow(n);
        FOR_EACH (function, f, unit.functions)
            if (f->exposed) escape(f->results);
        FOR_EACH (variable, v, unit.variables) spread(&v->object);
        FOR_EACH (object, o, made) spread(o);
    } while (changed);
}

static bool reaches(list objects, list others)
{
    FOR_EACH (object, o, objects)
        if (has(others, o) || (o->escaped && !o->constant && has(others, &outside))) return true;
    return false;
}

bool may_overlap(list objects, list others)
{
    return reaches(objects, others) || reaches(others, objects);
}

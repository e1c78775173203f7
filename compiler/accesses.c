/* The shape of a loop: what its body may contain, and which accesses it makes. */
#include "loop.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>

bool object_to(objection *o, const char *check, const node *where, const char *format, ...)
{
    enum { LONGEST = 400 };
    if (o->check) return false;
    char *why = allocate(LONGEST);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(why, LONGEST, format, arguments);
    va_end(arguments);
    *o = (objection){check, where, why};
    return false;
}

/* The body is written out more than once, and must end by falling off its end. */
static bool check_statement(loop *l, node *n)
{
    objection *o = &l->objection;
    if (n->kind == FORALL || n->kind == EACH_RANK)
        return object_to(o, "V2", n, "it holds another parallel loop");
    if (n->threaded) return object_to(o, "V2", n, "it holds a threaded region");
    if (n->kind == RETURN || n->kind == GOTO || n->kind == LABEL)
        return object_to(o, "V3", n, "it has a return, goto or label");
    if (n->kind == CASE && (jump_target(n)->kind != SWITCH || !is_within(jump_target(n), l->node)))
        return object_to(o, "V3", n, "a case label jumps into a loop");
    for (const node *outer = n;
         (n->kind == BREAK || n->kind == CONTINUE) && outer != jump_target(n);
         outer = outer->parent)
        if (outer->kind == STATEMENT_EXPRESSION)
            return object_to(o, "V3", n, "a jump leaves an expression");
    if (n->kind == DECLARATION && !n->variable->owner)
        return object_to(o, "V3", n, "it declares the static variable %s", n->variable->name);
    if (n->kind == VARIABLE && n->variable == l->node->variable &&
        (is_assigned(n) || is_pointed_at(n)))
        return object_to(o, "V3", n, "the body may change the index %s", n->variable->name);
    return true;
}

/* Whether an iteration may skip this node, other than by an inner loop that is empty. */
static bool is_guarded(const loop *l, const node *n, list body)
{
    FOR_EACH (node, jump, body)
        if ((jump->kind == BREAK || jump->kind == CONTINUE) && jump->begin < n->begin &&
            is_within(n, jump_target(jump)))
            return true;
    for (; n != l->node->body; n = n->parent)
        if (n->parent->condition && n != n->parent->condition && !is_serial_loop(n->parent))
            return true;
    return false;
}

static const char *followed_by(const node *n)
{
    return n->kind == SUBSCRIPT                         ? text_of(n)
           : n->kind == ARROW || n->kind == DEREFERENCE ? text_of(child(n, 0))
                                                        : NULL;
}

/* A pointer under a guard may be invalid, unless every iteration follows it anyway. */
static bool is_safe_to_follow(const loop *l, const node *step, list body)
{
    const char *pointer = followed_by(step);
    if (!pointer || !is_guarded(l, step, body)) return true;
    FOR_EACH (node, n, body)
        if (followed_by(n) && n->parent->kind != ADDRESS && equal(followed_by(n), pointer) &&
            !is_guarded(l, n, body))
            return true;
    return false;
}

/* Looks through variables of the body that have one value, of their own type. */
static node *without_copies(const loop *l, node *n)
{
    while (n->kind == VARIABLE && is_declared_in(n->variable, l->node)) {
        node *value = only_value(n->variable);
        if (!value || value->end > n->begin || value->type.kind != n->type.kind ||
            value->type.size != n->type.size || value->type.pointee != n->type.pointee)
            break;
        n = value;
    }
    return n;
}

/* An expression for the same value that can be evaluated before the loop, or NULL: a variable from
 * outside, or what members and elements lead to from such. */
static node *hoisted(const loop *l, node *given, list body, int *budget)
{
    node *n = without_copies(l, given);
    const bool arithmetic =
        n->kind == ARITHMETIC && n->type.kind == INTEGER && !strpbrk(text_of(n), "/%");
    if (((n->kind < CONSTANT || n->kind > ADDRESS) && !arithmetic) || --*budget < 0 ||
        n->type.is_volatile || (n->kind == VARIABLE && is_declared_in(n->variable, l->node)))
        return NULL;
    const bool named_constant = n->kind == CONSTANT && !isdigit((unsigned char)*text_of(n));
    if (named_constant && find_kind(l->node->body, TYPE_DECLARATION)) return NULL;
    node *copy = NEW(node);
    text spelling = {0};
    *copy =
        (node){n->kind,          n->type, n->begin, n->end, given->parent, .variable = n->variable,
               .field = n->field};
    int at = n->begin;
    FOR_EACH (node, part, n->children) {
        node *inner = hoisted(l, part, body, budget);
        if (!inner) return NULL;
        inner->parent = copy;
        push(&copy->children, inner);
        add(&spelling, "%s%s", text_of(&(node){.begin = at, .end = part->begin}), text_of(inner));
        at = part->end;
    }
    add(&spelling, "%s", text_of(&(node){.begin = at, .end = n->end}));
    const node *pointer = copy->children.count > 0 ? child(copy, 0) : NULL;
    const bool to_variable = pointer && n->kind == ARROW && pointer->kind == ADDRESS &&
                             child(pointer, 0)->kind == VARIABLE;
    if (to_variable && n->field)
        spelling.chars = format_text("%s.%s", text_of(child(pointer, 0)), n->field->name);
    if (!to_variable && !is_safe_to_follow(l, n, body)) return NULL;
    const bool binds_loosely = n != given && n->kind >= DEREFERENCE;
    copy->spelling = binds_loosely ? format_text("(%s)", spelling.chars) : spelling.chars;
    return copy;
}

static bool is_invariant_in(node *index, node *inner)
{
    const list parts = evaluated_nodes(index), changes = evaluated_nodes(inner);
    FOR_EACH (node, n, parts) {
        if (n->kind == ASSIGN || n->kind == MODIFY || n->kind == CALL ||
            n->kind == STATEMENT_EXPRESSION)
            return false;
        if (n->kind == ACCESS && !(n->role && n->role->own)) return false;
        FOR_EACH (node, change, changes)
            if (n->kind == VARIABLE && change->variable == n->variable &&
                (change->kind == DECLARATION || is_assigned(innermost(change))))
                return false;
    }
    return true;
}

/* As in `k < SPRAX_GET(start, i + 1)`, which would otherwise decide how often it is made itself. */
static node *loop_bounded_by(node *n)
{
    node *condition = n;
    while (condition->parent->kind == ARITHMETIC || condition->parent->kind == CAST ||
           condition->parent->kind == DOT || condition->parent->condition == condition)
        if ((condition = condition->parent)->kind >= STATEMENT) break;
    const bool tests_first = condition->kind == FOR || condition->kind == WHILE;
    return tests_first && is_within(n, condition->condition) &&
                   is_invariant_in(child(n, 1), condition)
               ? condition
               : NULL;
}

static bool add_access(loop *l, node *n, list body)
{
    enum { MOST_PARTS = 64 };
    node *handle = hoisted(l, child(n, 0), body, &(int){MOST_PARTS});
    const node *index = without_copies(l, child(n, 1));
    const bool own = n->access <= SPRAX_ACCESS_GET && index->kind == VARIABLE &&
                     index->variable == l->node->variable;
    if (n->access == SPRAX_ACCESS_AT && !(own && handle)) return true; /* it stays as it is */
    if (!handle)
        return object_to(&l->objection, "V4", n, "the array %s is not known before the loop begins",
                         text_of(child(n, 0)));
    for (const node *outer = n->parent; outer != l->node; outer = outer->parent)
        if (outer->kind == OTHER || (outer->kind == ACCESS && n->access > SPRAX_ACCESS_GET))
            return object_to(&l->objection, "V3", n,
                             "an access is inside an expression that is not analysed");
    access *a = n->role = NEW(access);
    *a = (access){n, handle, own};
    push(&l->accesses, a);
    return true;
}

bool find_accesses(loop *l)
{
    const list body = evaluated_nodes(l->node->body);
    if (l->node->begin < unit.preamble)
        return object_to(&l->objection, "V1", l->node, "it comes before the end of sprax/global.h");
    FOR_EACH (node, n, body)
        if (!check_statement(l, n)) return false;
    FOR_EACH (node, n, body)
        if (n->kind == ACCESS && !add_access(l, n, body)) return false;
    FOR_EACH (access, a, l->accesses) {
        if (!a->own) a->number = l->slots++;
        if (!a->own && a->node->access == SPRAX_ACCESS_GET) a->bound_of = loop_bounded_by(a->node);
    }
    if (l->slots > SPRAX_MOST_ACCESSES)
        return object_to(&l->objection, "limit", l->node,
                         "it has more than %d accesses to other elements than its own",
                         SPRAX_MOST_ACCESSES);
    return true;
}

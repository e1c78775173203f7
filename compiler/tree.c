#include "tree.h"

#include <ctype.h>

program unit;

static void gather(node *n, bool all, list *nodes)
{
    if (!all && n->kind == UNEVALUATED) return;
    push(nodes, n);
    FOR_EACH (node, c, n->children) gather(c, all, nodes);
}

list all_nodes(node *n)
{
    list nodes = {0};
    gather(n, true, &nodes);
    return nodes;
}

list evaluated_nodes(node *n)
{
    list nodes = {0};
    gather(n, false, &nodes);
    return nodes;
}

node *find_kind(node *n, node_kind kind)
{
    if (n->kind == kind) return n;
    node *found = NULL;
    for (int k = 0; k < n->children.count && !found; k++) found = find_kind(child(n, k), kind);
    return found;
}

node *whole_of(const node *lvalue)
{
    const bool in_array =
        (lvalue->kind == SUBSCRIPT || lvalue->kind == DEREFERENCE || lvalue->kind == ARROW) &&
        child(lvalue, 0)->type.kind == ARRAY;
    return lvalue->kind == DOT || in_array ? child(lvalue, 0) : NULL;
}

node *outermost(node *lvalue)
{
    while (whole_of(lvalue)) lvalue = whole_of(lvalue);
    return lvalue;
}

variable *root_variable(node *lvalue)
{
    const node *root = outermost(lvalue);
    return root->kind == VARIABLE ? root->variable : NULL;
}

node *innermost(node *lvalue)
{
    while (lvalue->parent && whole_of(lvalue->parent) == lvalue) lvalue = lvalue->parent;
    return lvalue;
}

bool is_assigned(const node *lvalue)
{
    const node *parent = lvalue->parent;
    return (parent->kind == ASSIGN || parent->kind == MODIFY) && child(parent, 0) == lvalue;
}

/* _Generic and its like may pass an lvalue on. */
bool is_pointed_at(const node *lvalue)
{
    node *parent = lvalue->parent;
    if (parent->kind == OTHER &&
        (is_assigned(innermost(parent)) || is_pointed_at(innermost(parent))))
        return true;
    return parent->kind == ADDRESS || parent->kind == ASSEMBLY || lvalue->type.kind == ARRAY;
}

static bool is_fixed(const variable *v)
{
    return v->owner && v->assignments == 1 && !v->address_taken && !v->type.is_volatile;
}

node *only_value(const variable *v)
{
    return is_fixed(v) ? v->last_value : NULL;
}

bool is_fixed_parameter(const variable *v)
{
    return is_fixed(v) && v->parameter >= 0;
}

node *jump_target(const node *jump)
{
    node *n = jump->parent;
    while (n && !is_serial_loop(n) && n->kind != FORALL && n->kind != EACH_RANK &&
           !(n->kind == SWITCH && jump->kind != CONTINUE))
        n = n->parent;
    return n;
}

bool has_side_entry(node *statement)
{
    const list nodes = all_nodes(statement);
    FOR_EACH (node, n, nodes) {
        const node *chooser = n;
        while (n->kind == CASE && chooser->kind != SWITCH) chooser = chooser->parent;
        if (n->kind == LABEL || !is_within(chooser, statement)) return true;
        if (n->kind == FUNCTION && strstr(n->function->name, "setjmp")) return true;
    }
    return false;
}

const char *text_of(const node *n)
{
    const char *chars = unit.source.text.chars;
    text t = {0};
    if (n->spelling) return n->spelling;
    add(&t, "%s", "");
    for (int at = n->begin; at < n->end; at = token_end(chars, at)) {
        if (chars[at] != '#' && !isspace((unsigned char)chars[at]))
            add_chars(&t, chars + at, token_end(chars, at) - at);
        else if (t.length == 0 || t.chars[t.length - 1] != ' ')
            add(&t, " ");
    }
    return t.chars;
}

const char *place_of(const node *n)
{
    return place_at(&unit.source, n->begin);
}

const char *name_of(const node *n)
{
    if (n->kind == CALL) return n->function ? n->function->name : "a call through a pointer";
    if (n->kind == DECLARATION) return n->variable->name;
    return n->kind == ASSEMBLY ? "assembly code" : text_of(n);
}

/* `s += f(a);` becomes `T result; { P argument = a; { P p = argument; ... result = e; } } s +=
 * result;` C leaves open when in a statement its calls run, so they may all run first. */
#include "inline.h"

#include "library.h"
#include "paths.h"
#include "print.h"

#include <ctype.h>

enum { LONGEST_FUNCTION = 20000, MOST_CALLS = 500 };

static bool makes_accesses(function *f, list *seen)
{
    if (!f || has(*seen, f)) return false;
    push(seen, f);
    const list nodes = evaluated_nodes(f->body);
    FOR_EACH (node, n, nodes)
        if (n->kind == ACCESS || (n->kind == CALL && makes_accesses(callee_of(n), seen)))
            return true;
    return false;
}

static const char *declaration_of(const variable *parameter, const char *name)
{
    const int after = parameter->offset + (int)strlen(parameter->name);
    return format_text("%s%s%s",
                       text_of(&(node){.begin = parameter->begin, .end = parameter->offset}), name,
                       text_of(&(node){.begin = after, .end = parameter->end}));
}

static bool is_array_parameter(const variable *parameter)
{
    return starts(unit.source.text.chars + parameter->offset + strlen(parameter->name), "[]");
}

static bool has_plain_parameters(const function *f)
{
    FOR_EACH (variable, v, f->parameters) {
        if (!starts(unit.source.text.chars + v->offset, v->name)) return false; /* it has escapes */
        const char *declaration = declaration_of(v, v->name);
        if (!*v->name || v->begin == v->offset || v->type.varies ||
            strstr(declaration, "register") || find_outside_brackets(declaration, 0, ",;") >= 0 ||
            (!v->type.pointee && v->type.kind == POINTER && !is_array_parameter(v)))
            return false;
    }
    return !f->variadic;
}

/* Each return must be able to become a break. */
static bool has_plain_body(function *f)
{
    const list nodes = evaluated_nodes(f->body);
    FOR_EACH (node, n, nodes) {
        if (n->kind == LABEL || n->kind == FORALL || n->kind == EACH_RANK ||
            (n->kind == RETURN && jump_target(n)) ||
            (n->kind == DECLARATION && !n->variable->owner) ||
            (n->kind == FUNCTION && strstr(n->function->name, "alloca")))
            return false;
    }
    return f->body->end - f->begin <= LONGEST_FUNCTION && !may_call(f->body, f);
}

static bool declares(const function *f, const char *name)
{
    FOR_EACH (variable, v, unit.variables)
        if (v->offset >= f->begin && v->offset < f->body->end && equal(v->name, name)) return true;
    return false;
}

/* Whether each name in the function means the same inside the caller. */
static bool keeps_its_meaning(const function *f, function *caller)
{
    const char *chars = unit.source.text.chars;
    const list nodes = all_nodes(f->body);
    if (f->body->end > caller->begin || find_kind(caller->body, TYPE_DECLARATION)) return false;
    FOR_EACH (node, n, nodes)
        if ((n->kind == FUNCTION || (n->kind == VARIABLE && !n->variable->owner)) &&
            declares(caller, text_of(n)))
            return false;
    for (int at = f->begin; at < f->body->end; at = token_end(chars, at)) {
        if (!isalpha((unsigned char)chars[at]) && chars[at] != '_') continue;
        const char *word = format_text("%.*s", token_end(chars, at) - at, chars + at);
        const bool is_member = chars[at - 1] == '.' || starts(chars + at - 2, "->");
        if (among(word, "__func__ __FUNCTION__ __PRETTY_FUNCTION__")) return false;
        if (!is_member && declares(caller, word) && !declares(f, word)) return false;
    }
    return true;
}

/* The statement that begins by evaluating this call, whatever else it does. */
static node *statement_of(node *call)
{
    node *n = call;
    for (; n->parent->kind < STATEMENT; n = n->parent) {
        const node_kind kind = n->parent->kind;
        const bool sequenced = kind == COMMA || n->parent->condition ||
                               (kind == BRACES && n->parent->parent->kind != DECLARATION);
        if (kind == OTHER || (sequenced && n != child(n->parent, 0))) return NULL;
    }
    node *statement = n->parent;
    if (statement->kind == DECLARATION)
        return statement == child(statement->parent, 0) && statement->parent->parent->kind == BLOCK
                   ? statement->parent
                   : NULL;
    return statement->kind == STATEMENT || statement->kind == IF || statement->kind == SWITCH
               ? statement
               : NULL;
}

static bool can_inline(node *call)
{
    function *f = call->kind == CALL ? callee_of(call) : NULL;
    return f && call->children.count == f->parameters.count + 1 && makes_accesses(f, &(list){0}) &&
           statement_of(call) && has_plain_parameters(f) && has_plain_body(f) &&
           keeps_its_meaning(f, call->owner);
}

static const char *body_with_result(function *f, const char *result)
{
    const list nodes = evaluated_nodes(f->body);
    bool breaks = false;
    FOR_EACH (node, n, nodes) {
        if (n->kind != RETURN) continue;
        const bool last = n == child(f->body, f->body->children.count - 1);
        const char *value = n->children.count ? printed(child(n, 0), AS_WRITTEN) : "0";
        n->replacement = format_text("{ %s%s(%s);%s }", result ? result : "(void)",
                                     result ? " = " : "", value, last ? "" : " break;");
        breaks |= !last;
    }
    const char *body = printed(f->body, AS_WRITTEN);
    FOR_EACH (node, n, nodes) n->replacement = NULL;
    return format_text(breaks ? "%sdo %s while (0);" : "%s%s", line_directive(f->body->begin),
                       body);
}

static void inline_call(node *call, int number)
{
    function *f = call->function;
    node *statement = statement_of(call);
    text *t = &statement->before, parameters = {0};
    const char *result = call->type.is_void ? NULL : format_text("sprax_result%d", number);
    if (statement->parent->kind != BLOCK) {
        add(t, "{ ");
        add(&statement->after, " }");
    }
    if (result) add(t, "__typeof__(%s) %s; ", text_of(call), result);
    add(t, "{ ");
    add(&parameters, "{ ");
    FOR_EACH (variable, v, f->parameters) {
        const char *argument = format_text("sprax_argument%d_%s", number, v->name),
                   *star = is_array_parameter(v) ? "(*%s)" : "%s";
        variable bare = *v;
        if (is_array_parameter(v)) bare.name = format_text("%s[]", v->name);
        add(t, "%s = (%s); ", declaration_of(&bare, format_text(star, argument)),
            printed(child(call, v_k + 1), AS_WRITTEN));
        add(&parameters, "%s = %s; ", declaration_of(&bare, format_text(star, v->name)), argument);
    }
    add(t, "%s%s } }%s", parameters.chars, body_with_result(f, result),
        line_directive(statement->lead));
    call->replacement = result ? result : "(void)0";
    push(&unit.inlined, f->name);
}

/* Calls among the arguments go first, and this one waits for the next round. */
static bool inline_within(node *n, bool in_loop)
{
    bool any = false;
    FOR_EACH (node, part, n->children)
        if (part->kind != UNEVALUATED)
            any |= inline_within(part, in_loop || (n->kind == FORALL && part == n->body));
    if (any || !in_loop || unit.inlined.count >= MOST_CALLS || !can_inline(n)) return any;
    inline_call(n, unit.inlined.count);
    return true;
}

bool inline_calls(void)
{
    bool any = false;
    FOR_EACH (node, root, unit.roots) any |= inline_within(root, false);
    return any;
}

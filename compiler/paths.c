#include "paths.h"

#include "library.h"

enum { MOST_PATHS = 32 };

static void add_callers(function *f, list *callers)
{
    if (!f || has(*callers, f)) return;
    push(callers, f);
    FOR_EACH (node, call, f->calls) add_callers(call->owner, callers);
}

static list callers_of(function *f)
{
    list callers = {0};
    add_callers(f, &callers);
    return callers;
}

bool may_call(node *n, function *f)
{
    const list callers = callers_of(f), nodes = evaluated_nodes(n);
    FOR_EACH (node, inner, nodes)
        if (inner->kind == CALL && has(callers, inner->function)) return true;
    return false;
}

bool is_reentrant(function *f)
{
    const list callers = callers_of(f);
    FOR_EACH (function, caller, callers)
        if (caller->address_taken || (caller->exposed && !equal(caller->name, "main"))) return true;
    return false;
}

/* The number waits in a variable, so no other call of the user's may come between it and its call.
 */
static bool can_pass_number(node *call)
{
    if (!call->owner || call->begin < unit.preamble || call->function->replaceable ||
        has(callers_of(call->owner), call->function))
        return false;
    node *whole = call;
    for (node *n = call; n; n = n->parent) {
        if (n->kind == OTHER) return false;
        if (n->kind < STATEMENT) whole = n;
    }
    const list nodes = evaluated_nodes(whole);
    FOR_EACH (node, other, nodes)
        if (other->kind == CALL && !is_within(call, other) && !behaviour_of(other)) return false;
    return true;
}

static void add_path(function *f, node *call, const path *caller, list *paths)
{
    path *p = NEW(path);
    *p = (path){f, call, caller, call ? paths->count + 1 : 0};
    push(paths, p);
}

list paths_of(function *f)
{
    if (f->paths.count > 0) return f->paths;
    list paths = {0};
    bool unknown = f->exposed || f->calls.count == 0;
    FOR_EACH (node, call, f->calls) {
        const list outer = can_pass_number(call) ? paths_of(call->owner) : (list){0};
        const bool followed = outer.count > 0 && paths.count + outer.count <= MOST_PATHS;
        unknown |= !followed;
        FOR_EACH (path, caller, outer)
            if (followed) add_path(f, call, caller, &paths);
    }
    if (unknown) add_path(f, NULL, NULL, &paths);
    return f->paths = paths;
}

/* The paths through one call have consecutive numbers, in the order of the caller's paths. */
static void pass_number(function *f, const path *first, text *preamble)
{
    node *call = first->call;
    const list outer = call->owner->paths;
    add(&call->before, "(sprax_path_of_%s = ", f->name);
    if (outer.count == 1) {
        add(&call->before, "%d, ", first->number);
    } else {
        track_paths(call->owner, preamble);
        add(&call->before, "(const int[]){");
        FOR_EACH (path, caller, outer)
            add(&call->before, "%s[%d] = %d", caller_k ? ", " : "", caller->number,
                first->number + caller_k);
        add(&call->before, "}[sprax_path], ");
    }
    add(&call->after, ")");
}

void track_paths(function *f, text *preamble)
{
    if (f->tracked) return;
    f->tracked = true;
    add(preamble, "static _Thread_local int sprax_path_of_%s;\n", f->name);
    add(&f->body->before, "{ const int sprax_path = sprax_path_of_%s; sprax_path_of_%s = 0; ",
        f->name, f->name);
    add(&f->body->after, "}");
    const node *previous = NULL;
    FOR_EACH (path, p, f->paths) {
        if (p->call && p->call != previous) pass_number(f, p, preamble);
        previous = p->call;
    }
}

node *enclosing(const node *n, const path **p)
{
    if (n->parent) return n->parent;
    node *call = (*p)->call;
    if (call) *p = (*p)->caller;
    return call;
}

const char *describe_path(const path *p)
{
    if (!p->call) return "from other callers";
    text t = {0};
    for (; p->call; p = p->caller)
        add(&t, "%s %s", t.length ? " from" : "called at", place_of(p->call));
    return t.chars;
}

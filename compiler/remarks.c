#include "remarks.h"

#include "paths.h"

#include <stdio.h>

static const char *objection_text(const objection *o)
{
    return format_text("%s fails at %s: %s", o->check, place_of(o->where), o->why);
}

static const char *describe_uses(const loop *l, const char *reading)
{
    text t = {0};
    FOR_EACH (use, u, l->uses) {
        if (u->kind == SPRAX_ACCESS_AT) continue;
        add(&t, "%s%s %s", t.length ? ", " : "",
            u->kind == SPRAX_ACCESS_GET ? reading : "aggregates updates of", text_of(u->handle));
        FOR_EACH (field, f, u->fields) add(&t, "%s%s", f_k ? ", " : " (only ", f->name);
        if (u->fields.count > 0) add(&t, ")");
    }
    if (l->passes > 1) add(&t, ", in %d passes", l->passes);
    return t.chars;
}

static const char *describe(const loop *l, const verdict *v)
{
    if (v->strategy == SPRAX_KEEP_ORIGINAL)
        return format_text("not optimised: %s", objection_text(&v->objection));
    if (v->strategy == SPRAX_RUN_LOCALLY)
        return "optimised: uses only its own elements, and needs no barrier";
    if (v->strategy == SPRAX_PREFETCH)
        return format_text("optimised in batches: %s; %s", describe_uses(l, "prefetches"),
                           objection_text(&v->objection));
    text t = {0};
    add(&t, "optimised: %s; inspects once in the loop at %s", describe_uses(l, "replicates"),
        place_of(v->anchor));
    FOR_EACH (node, branch, v->branches)
        add(&t, "%s %s", branch_k ? " or" : ", and again after", place_of(branch));
    return t.chars;
}

void remark_on_loop(const loop *l, verbosity level)
{
    const char *place = place_of(l->node);
    if (l->objection.check) {
        fprintf(stderr, "%s: remark: not optimised: %s\n", place, objection_text(&l->objection));
        return;
    }
    const char *first = describe(l, l->verdicts.at[0]);
    bool alike = true;
    FOR_EACH (verdict, v, l->verdicts) alike &= equal(describe(l, v), first);
    FOR_EACH (verdict, v, l->verdicts) {
        if (v->strategy == SPRAX_RUN_LOCALLY && level < ALL_REMARKS) continue;
        fprintf(stderr, "%s: remark: %s%s%s\n", place, alike ? "" : describe_path(v->path),
                alike ? "" : ": ", describe(l, v));
        if (alike) break;
    }
}

static bool is_indirect(const node *n)
{
    if (n->kind != ACCESS || n->access == SPRAX_ACCESS_AT) return false;
    node *index = child(n, 1);
    if (index->kind == VARIABLE && only_value(index->variable)) index = only_value(index->variable);
    return find_kind(index, SUBSCRIPT) || find_kind(index, ACCESS) || find_kind(index, DEREFERENCE);
}

/* An access in a function that a parallel loop calls is that loop's candidate. */
static bool is_called_in_parallel(const function *f)
{
    FOR_EACH (node, call, f->calls)
        for (const node *n = call; n; n = n->parent)
            if (n->kind == FORALL) return true;
    FOR_EACH (const char, name, unit.inlined)
        if (equal(name, f->name)) return true;
    return false;
}

static const node *find_indirect(const node *n)
{
    const node *found = is_indirect(n) ? n : NULL;
    for (int k = 0; k < n->children.count && !found && n->kind != FORALL; k++)
        found = find_indirect(child(n, k));
    return found;
}

void remark_on_serial_loops(node *root)
{
    if (root->kind == FORALL || !root->owner ||
        (!root->parent && is_called_in_parallel(root->owner)))
        return;
    const node *indirect = is_serial_loop(root) ? find_indirect(root) : NULL;
    if (indirect)
        fprintf(stderr, "%s: remark: not optimised: V1 fails at %s: %s is not in a SPRAX_FORALL\n",
                place_of(root), place_of(indirect), text_of(indirect));
    else
        FOR_EACH (node, part, root->children) remark_on_serial_loops(part);
}

/* Accesses that reach the same array in the same way share one replica and one exchange. */
#include "loop.h"

#include <ctype.h>

static const field *field_named_by(const access *a)
{
    const node *parent = a->node->parent;
    return parent->kind == DOT && parent->field && !parent->field->in_union ? parent->field : NULL;
}

uint64_t fields_of(const access *a)
{
    enum { LAST_BIT = 63 };
    const field *f = field_named_by(a);
    return f ? UINT64_C(1) << (f->index < LAST_BIT ? f->index : LAST_BIT) : UINT64_MAX;
}

/* No other name that we make up ends in an underscore and a number. */
static const char *name_for(const node *handle, int number)
{
    text name = {0};
    add(&name, "sprax_");
    for (const char *c = text_of(handle); *c; c++)
        if (isalnum((unsigned char)*c) || name.chars[name.length - 1] != '_')
            add(&name, "%c", isalnum((unsigned char)*c) ? *c : '_');
    add(&name, "%s%d", name.chars[name.length - 1] == '_' ? "" : "_", number);
    return name.chars;
}

static use *use_for(loop *l, const access *a)
{
    const sprax_access_kind kind = a->own ? SPRAX_ACCESS_AT : a->node->access;
    FOR_EACH (use, u, l->uses)
        if (u->kind == kind && u->pass == a->pass && equal(text_of(u->handle), text_of(a->handle)))
            return u;
    use *u = NEW(use);
    *u = (use){a->handle, name_for(a->handle, l->uses.count), kind, a->pass, .movable = a->own};
    push(&l->uses, u);
    return u;
}

/* Only where every access names a field that has an address, and some field is left out. */
static list replicated_fields(const loop *l, const use *u)
{
    list fields = {0};
    FOR_EACH (access, a, l->accesses) {
        const field *f = field_named_by(a);
        if (a->use != u || has(fields, f)) continue;
        if (!f || f->is_bits || fields.count + 1 == f->siblings) return (list){0};
        push(&fields, f);
    }
    return fields;
}

bool group_uses(loop *l)
{
    FOR_EACH (access, a, l->accesses) {
        use *u = a->use = use_for(l, a);
        if (u->kind == SPRAX_ACCESS_GET || a->steers) u->needs |= fields_of(a);
        u->movable &= a->node->access == SPRAX_ACCESS_GET;
        if (a->own && is_assigned(innermost(a->node))) u->changes |= fields_of(a);
    }
    FOR_EACH (use, u, l->uses)
        if (u->kind == SPRAX_ACCESS_GET) u->fields = replicated_fields(l, u);
    if (l->uses.count > SPRAX_MOST_USES)
        return object_to(&l->objection, "limit", l->node, "it uses more than %d arrays",
                         SPRAX_MOST_USES);
    return true;
}

#include "print.h"

typedef struct {
    text out;
    int copied; /* the offset that has been reached */
    style how;
    bool readable;
} printer;

const char *line_directive(int offset)
{
    const source_line *l = line_at(&unit.source, offset);
    return format_text("\n#line %d \"%s\"\n", l->number, l->file);
}

void add_indented(text *t, int depth, const char *code)
{
    for (const char *at = code; *at;) {
        const int length = (int)strcspn(at, "\n");
        if (length > 0) add(t, "%*s%.*s\n", *at == '#' ? 0 : 4 * depth, "", length, at);
        if (length == 0 && at > code) add(t, "\n");
        at += length + (at[length] == '\n');
    }
}

static void copy_to(printer *p, int offset)
{
    const char *chars = unit.source.text.chars;
    while (p->copied < offset) {
        const source_line *l = line_at(&unit.source, p->copied);
        const int rest = (int)strcspn(chars + p->copied, "\n") + 1;
        const int length = rest < offset - p->copied ? rest : offset - p->copied;
        if (p->readable && l->include) add(&p->out, "%s\n", l->include);
        const bool built_in = p->readable && starts(chars + p->copied, "#line") && *l->file == '<';
        if (!(p->readable && l->library) && !built_in)
            add_chars(&p->out, chars + p->copied, length);
        p->copied += length;
    }
}

static bool has_side_effects(node *n)
{
    return find_kind(n, ASSIGN) || find_kind(n, MODIFY) || find_kind(n, CALL) ||
           find_kind(n, OTHER);
}

static const char *element_of(const access *a)
{
    node *index = child(a->node, 1);
    if (a->own) return format_text("%s[sprax_local]", a->use->name);
    const char *slot = format_text("sprax_take_slot(&sprax_slots%d, %s, sprax_far * sizeof *%s)",
                                   a->number, a->use->name, a->use->name);
    if (!has_side_effects(index)) return format_text("%s[%s]", a->use->name, slot);
    return format_text("%s[((void)(%s), %s)]", a->use->name, printed(index, WITH_SLOTS), slot);
}

static const char *through_slot(const access *a)
{
    if (a->bound_of) return format_text("(*sprax_bound%d)", a->number);
    const char *element = element_of(a);
    const sprax_access_kind kind = a->node->access;
    if (kind <= SPRAX_ACCESS_GET) return element;
    const char *value = printed(child(a->node, 2), WITH_SLOTS);
    if (kind == SPRAX_ACCESS_PUT) return format_text("(void)(%s = (%s))", element, value);
    if (kind == SPRAX_ACCESS_ADD)
        return format_text("(void)(%s += (%s_item)(%s))", element, a->use->name, value);
    return format_text("SPRAX_KEEP(%s, %s, (%s))", element, kind == SPRAX_ACCESS_MIN ? "<" : ">",
                       value);
}

const char *printed_bounds(const node *inner_loop, bool only_needed)
{
    text bounds = {0};
    const list parts = is_serial_loop(inner_loop) && inner_loop->condition
                           ? evaluated_nodes(inner_loop->condition)
                           : (list){0};
    FOR_EACH (node, n, parts)
        if (n->role && n->role->bound_of == inner_loop && (n->needed || !only_needed))
            add(&bounds, "const %s_item *sprax_bound%d = &%s; ", n->role->use->name,
                n->role->number, element_of(n->role));
    return bounds.chars;
}

static void print(printer *p, node *n)
{
    if (n->kind == UNEVALUATED || (n->end <= p->copied && n->end > n->begin)) return;
    const char *bounds = p->how == WITH_SLOTS ? printed_bounds(n, false) : NULL;
    const bool slotted = p->how == WITH_SLOTS && n->role && !n->replacement;
    const char *replacement = slotted ? through_slot(n->role) : n->replacement;
    copy_to(p, n->lead);
    if (n->before.chars) add(&p->out, "%s", n->before.chars);
    if (bounds) add(&p->out, "{ %s", bounds);
    if ((bounds || n->before.chars) && n->lead < n->begin)
        add(&p->out, "%s", line_directive(n->lead));
    if (replacement) {
        const bool one_line = !strchr(replacement, '\n') &&
                              line_at(&unit.source, n->lead) == line_at(&unit.source, n->end - 1);
        add(&p->out, "%s%s", replacement, one_line ? "" : line_directive(n->end - 1));
        p->copied = n->end;
    } else {
        FOR_EACH (node, part, n->children) print(p, part);
        copy_to(p, n->end);
    }
    if (bounds) add(&p->out, " }");
    if (n->after.chars) add(&p->out, "%s", n->after.chars);
}

const char *printed(node *n, style how)
{
    printer p = {.copied = n->lead, .how = how};
    print(&p, n);
    return p.out.chars;
}

text printed_unit(const char *preamble, bool readable)
{
    printer p = {.how = AS_WRITTEN, .readable = readable};
    for (int k = 0; k <= unit.roots.count; k++) {
        node *root = k < unit.roots.count ? unit.roots.at[k] : NULL;
        if (preamble && (!root || root->begin >= unit.preamble)) {
            copy_to(&p, unit.preamble);
            add(&p.out, "%s", preamble);
            preamble = NULL;
        }
        if (root && root->kind == BLOCK) print(&p, root);
    }
    copy_to(&p, unit.source.text.length);
    return p.out;
}

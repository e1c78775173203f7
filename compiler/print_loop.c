/* What replaces a parallel loop: its description for the library, the original in case that is
 * refused, an inspector for each pass, and the executor. sprax/executor.h has the other side. */
#include "paths.h"
#include "print.h"

#include <inttypes.h>

static const char *const kind_names[] = {"AT", "GET", "PUT", "ADD", "MIN", "MAX"};
static const char *const strategy_names[] = {"SPRAX_KEEP_ORIGINAL", "SPRAX_RUN_LOCALLY",
                                             "SPRAX_PREFETCH", "SPRAX_REPLICATE",
                                             "SPRAX_REPLICATE_AND_AGREE"};

typedef struct {
    loop *loop;
    text out;
    int depth;
} writer;

#define LINE(w, ...) add_indented(&(w)->out, (w)->depth, format_text(__VA_ARGS__))

/* The loop may never follow these pointers, so they may be null. */
static void add_null_tests(const node *n, text *tests)
{
    FOR_EACH (node, part, n->children) add_null_tests(part, tests);
    if ((n->kind == ARROW || n->kind == SUBSCRIPT || n->kind == DEREFERENCE) &&
        child(n, 0)->type.kind == POINTER && child(n, 0)->kind != ADDRESS)
        add(tests, "!(%s) ? 0 : ", text_of(child(n, 0)));
}

static void write_item_type(writer *w, const use *u)
{
    const char *handle = text_of(u->handle);
    if (u->fields.count == 0) {
        LINE(w, "typedef SPRAX_ELEMENT(%s) %s_item;", handle, u->name);
        return;
    }
    LINE(w, "typedef struct {");
    FOR_EACH (field, f, u->fields)
        LINE(w, "    __typeof__((*(%s))->%s) %s;", handle, f->name, f->name);
    LINE(w, "} %s_item;", u->name);
    LINE(w, "static const sprax_field %s_fields[] = {", u->name);
    FOR_EACH (field, f, u->fields)
        LINE(w, "    SPRAX_FIELD(%s, %s_item, %s),", handle, u->name, f->name);
    LINE(w, "};");
}

static const char *mask_text(const char *name, uint64_t mask)
{
    if (mask == 0) return "";
    return mask == UINT64_MAX ? format_text(", .%s = ~0ull", name)
                              : format_text(", .%s = 0x%" PRIx64, name, mask);
}

static void write_use(writer *w, const use *u)
{
    text entry = {0};
    add(&entry, "{");
    add_null_tests(u->handle, &entry);
    add(&entry, "%s, SPRAX_ACCESS_%s", text_of(u->handle), kind_names[u->kind]);
    if (u->kind > SPRAX_ACCESS_PUT) add(&entry, ", SPRAX_NUMBER_OF(%s)", text_of(u->handle));
    if (u->pass > 0) add(&entry, ", .pass = %d", u->pass);
    add(&entry, "%s%s", mask_text("needs", u->needs), mask_text("changes", u->changes));
    if (u->movable) add(&entry, ", .movable = 1");
    if (u->fields.count > 0)
        add(&entry, ", .item_size = sizeof(%s_item), %d, %s_fields", u->name, u->fields.count,
            u->name);
    LINE(w, "    %s},", entry.chars);
}

static void write_form(writer *w)
{
    const loop *l = w->loop;
    text use_of = {0};
    FOR_EACH (use, u, l->uses) write_item_type(w, u);
    if (l->uses.count > 0) LINE(w, "const sprax_use sprax_uses[] = {");
    FOR_EACH (use, u, l->uses) write_use(w, u);
    if (l->uses.count > 0) LINE(w, "};");
    FOR_EACH (access, a, l->accesses)
        FOR_EACH (use, u, l->uses)
            if (!a->own && a->use == u) add(&use_of, "%s%d", use_of.length ? ", " : "", u_k);
    LINE(w, "const sprax_loop_form sprax_form = {.uses = %d, .use = %s,", l->uses.count,
         l->uses.count > 0 ? "sprax_uses" : "0");
    if (l->slots > 0)
        LINE(w, "    .accesses = %d, .use_of = (const int[]){%s}, .passes = %d,", l->slots,
             use_of.chars, l->passes);
    LINE(w, "    .any_order = %d};", l->any_order);
}

static void mark_stale(node *statement, const char *site)
{
    const char *mark = format_text("{ %s.stale = 1; ", site);
    if (statement->before.chars && strstr(statement->before.chars, mark)) return;
    add(&statement->before, "%s", mark);
    add(&statement->after, " }");
}

/* Paths on which the inspector reads the same things share one schedule. */
void assign_sites(loop *l, int number, text *preamble)
{
    int sites = 0;
    FOR_EACH (verdict, v, l->verdicts) {
        if (!v->anchor) continue;
        v->site = sites;
        FOR_EACH (verdict, other, l->verdicts)
            if (other_k < v_k && other->anchor == v->anchor && other->strategy == v->strategy &&
                equal(other->inputs, v->inputs))
                v->site = other->site;
        sites += v->site == sites;
        const char *site = format_text("sprax_sites%d[%d]", number, v->site);
        mark_stale(v->anchor, site);
        FOR_EACH (node, branch, v->branches) mark_stale(branch, site);
    }
    if (sites > 0)
        add(preamble, "static _Thread_local sprax_site sprax_sites%d[%d];\n", number, sites);
}

/* The strategy and site, as arguments. */
static const char *write_choice(writer *w, int number, text *preamble)
{
    const list verdicts = w->loop->verdicts;
    const verdict *first = verdicts.at[0];
    bool alike = true, has_sites = false;
    FOR_EACH (verdict, v, verdicts) {
        alike &= v->strategy == first->strategy && v->site == first->site;
        has_sites |= v->anchor != NULL;
    }
    if (alike)
        return format_text(has_sites ? "%s, sprax_sites%d" : "%s, 0",
                           strategy_names[first->strategy], number);
    track_paths(w->loop->node->owner, preamble);
    LINE(w, "static const struct { sprax_strategy strategy; int site; } sprax_on[] = {");
    FOR_EACH (verdict, v, verdicts)
        LINE(w, "    [%d] = {%s, %d},", v->path->number, strategy_names[v->strategy], v->site);
    LINE(w, "};");
    return format_text(
        has_sites ? "sprax_on[sprax_path].strategy, &sprax_sites%d[sprax_on[sprax_path].site]"
                  : "sprax_on[sprax_path].strategy, 0",
        number);
}

/* The body keeps the indentation that it has. */
static void write_body(writer *w, style how)
{
    node *body = w->loop->node->body;
    const int start = line_at(&unit.source, w->loop->node->begin)->offset;
    const int outer = (int)strspn(unit.source.text.chars + start, " ") / 4;
    const char *code = printed(body, how);
    add_indented(&w->out, 0, line_directive(body->lead));
    add_indented(&w->out, w->depth > outer ? w->depth - outer : 0,
                 format_text("%*s%s", *code == '#' ? 0 : 4 * outer, "", code));
}

static void write_pass(writer *w, int pass)
{
    loop *l = w->loop;
    LINE(w,
         "for (int64_t sprax_local = sprax_run_.begin; sprax_local < sprax_end; sprax_local++) {");
    w->depth++;
    LINE(w, "const int64_t %s = sprax_owned_index(sprax_own, sprax_local);",
         l->node->variable->name);
    if (pass == SPRAX_EXECUTOR) {
        write_body(w, WITH_SLOTS);
    } else {
        mark_slice(l, pass);
        print_inspector(l, w->depth, &w->out);
    }
    w->depth--;
    LINE(w, "}");
}

static void write_passes(writer *w)
{
    const loop *l = w->loop;
    LINE(w, "const sprax_owned sprax_own = sprax_run_.owned;");
    LINE(w, "const int64_t sprax_end = sprax_run_.end;");
    FOR_EACH (use, u, l->uses)
        LINE(w, "%s_item *const %s = sprax_run_.items[%d];", u->name, u->name, u_k);
    for (int k = 0; k < l->slots; k++)
        LINE(w, "const int32_t *sprax_slots%d = sprax_run_.slots[%d];", k, k);
    if (l->slots > 0) LINE(w, "enum { sprax_far = 0 };");
    for (int pass = 0; pass < l->passes; pass++) {
        LINE(w, "if (sprax_run_.pass == %d) { /* an inspector */", pass);
        w->depth++;
        LINE(w, "sprax_notes *const sprax_notes_ = sprax_run_.notes;");
        write_pass(w, pass);
        LINE(w, "continue;");
        w->depth--;
        LINE(w, "}");
    }
    if (l->slots > 0) {
        LINE(w, "if (sprax_run_.outgrows_cache) { /* the executor, fetching ahead */");
        w->depth++;
        LINE(w, "enum { sprax_far = 1 };");
        write_pass(w, SPRAX_EXECUTOR);
        LINE(w, "continue;");
        w->depth--;
        LINE(w, "}");
    }
    LINE(w, "/* the executor */");
    write_pass(w, SPRAX_EXECUTOR);
}

void rewrite_loop(loop *l, int number, text *preamble)
{
    node *n = l->node;
    const int start = line_at(&unit.source, n->begin)->offset;
    writer all = {l, .depth = (int)strspn(unit.source.text.chars + start, " ") / 4 + 1}, *w = &all;
    const char *here = line_directive(n->begin);
    add(&w->out, "{ /* rewritten by sprax-cc */\n");
    LINE(w, "const sprax_distribution *const sprax_d = (%s);", printed(n->value, AS_WRITTEN));
    write_form(w);
    const char *choice = write_choice(w, number, preamble);
    LINE(w,
         "sprax_run sprax_run_;%s"
         "sprax_check(sprax_run_begin(sprax_d, &sprax_form, %s, &sprax_run_), __FILE__, __LINE__);",
         here, choice);
    LINE(w, "%sif (!sprax_run_.accepted) SPRAX_FORALL(%s, sprax_d) { /* the original */", here,
         n->variable->name);
    w->depth++;
    write_body(w, AS_WRITTEN);
    w->depth--;
    LINE(w, "%s} else while (sprax_run_next(&sprax_run_, __FILE__, __LINE__)) {", here);
    w->depth++;
    write_passes(w);
    w->depth--;
    LINE(w, "}");
    add(&w->out, "%*s}", 4 * (w->depth - 1), "");
    n->replacement = w->out.chars;
}

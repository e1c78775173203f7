/* Writes the slice that is marked. What is needed is copied; of anything else that is kept, only
 * the *residue* is: the notes and the assignments in it, under the conditions that guard them. */
#include "print.h"

static void print_statement(node *n, int depth, text *out);

static const char *value_of(node *n)
{
    return n ? printed(n, WITH_SLOTS) : "";
}

static const char *joined(const char *first, const char *second)
{
    return first && second ? format_text("%s, %s", first, second) : first ? first : second;
}

static const char *note_of(const access *a)
{
    node *index = child(a->node, 1);
    return format_text(index->kind == COMMA ? "sprax_note(&sprax_notes_[%d], (%s))"
                                            : "sprax_note(&sprax_notes_[%d], %s)",
                       a->number, value_of(index));
}

static const char *residue_of(node *n);

static const char *void_residue_of(node *n)
{
    const char *residue = n ? residue_of(n) : NULL;
    return format_text("(void)(%s)", residue ? residue : "0");
}

static const char *residue_of(node *n)
{
    if (!n || !n->kept) return NULL;
    if (n->needed) return value_of(n);
    if (n->kind == STATEMENT_EXPRESSION) {
        text block = {0};
        print_statement(child(n, 0), 1, &block);
        return format_text("({\n%s(void)0; })", block.chars);
    }
    if (n->condition && n->condition->needed) {
        node *taken = child(n, 1), *other = n->kind == CHOICE ? child(n, 2) : NULL;
        return format_text("%s(%s) ? %s : %s", n->kind == OR ? "!" : "", value_of(n->condition),
                           void_residue_of(taken), void_residue_of(other));
    }
    const bool notes = n->noted && !n->role->bound_of;
    const char *residue = notes ? note_of(n->role) : NULL;
    FOR_EACH (node, part, n->children)
        if (!notes || part_k != 1) residue = joined(residue, residue_of(part));
    return residue;
}

static const char *declarations_of(node *n)
{
    const char *residue = NULL;
    FOR_EACH (node, d, n->children)
        FOR_EACH (node, part, d->children) residue = joined(residue, residue_of(part));
    if (!declares_for_slice(n)) return format_text("%s;", residue ? residue : "");
    FOR_EACH (node, d, n->children)
        if (d->value && !d->value->needed)
            d->value->replacement = format_text("(%s, (__typeof__(%s))0)",
                                                void_residue_of(d->value), d->variable->name);
    const char *code = value_of(n);
    FOR_EACH (node, d, n->children)
        if (d->value) d->value->replacement = NULL;
    return code;
}

static const char *simple_statement(node *n)
{
    if (n && n->kept && n->kind == DECLARATIONS) return declarations_of(n);
    const char *residue = residue_of(n && n->kind == STATEMENT ? child(n, 0) : n);
    return format_text("%s;", residue ? residue : "");
}

static void print_block(const char *head, node *body, const char *tail, int depth, text *out)
{
    add_indented(out, depth, format_text("%s%s{", head, *head ? " " : ""));
    if (body->kind != BLOCK) print_statement(body, depth + 1, out);
    for (int k = 0; body->kind == BLOCK && k < body->children.count; k++)
        print_statement(child(body, k), depth + 1, out);
    add_indented(out, depth, format_text("}%s", tail));
}

static void print_loop(node *n, int depth, text *out)
{
    const char *condition = value_of(n->condition), *step = residue_of(n->step);
    if (n->kind == DO)
        print_block("do", n->body, format_text(" while (%s);", condition), depth, out);
    else if (n->kind == WHILE)
        print_block(format_text("while (%s)", condition), n->body, "", depth, out);
    else
        print_block(
            format_text("for (%s %s; %s)", simple_statement(n->start), condition, step ? step : ""),
            n->body, "", depth, out);
}

static void print_loop_and_bounds(node *n, int depth, text *out)
{
    const list parts = n->noted ? evaluated_nodes(n->condition) : (list){0};
    const char *bounds = printed_bounds(n, true);
    FOR_EACH (node, part, parts)
        if (part->noted) add_indented(out, depth, format_text("%s;", note_of(part->role)));
    if (bounds) add_indented(out, depth, format_text("{ %s", bounds));
    if (n->kept) print_loop(n, depth, out);
    if (bounds) add_indented(out, depth, "}");
}

static void print_choice(node *n, int depth, text *out)
{
    if (!n->condition->needed) {
        add_indented(out, depth, simple_statement(n->condition));
        return;
    }
    const char *word = n->kind == IF ? "if" : "switch";
    print_block(format_text("%s (%s)", word, value_of(n->condition)), n->body, "", depth, out);
    node *other = n->children.count > 2 ? child(n, 2) : NULL;
    if (other && (other->kept || other->noted)) print_block("else", other, "", depth, out);
}

static void print_statement(node *n, int depth, text *out)
{
    if (!n->kept && !n->noted) return;
    if (n->kind == BLOCK) {
        print_block("", n, "", depth, out);
    } else if (is_serial_loop(n)) {
        print_loop_and_bounds(n, depth, out);
    } else if (n->kind == IF || n->kind == SWITCH) {
        print_choice(n, depth, out);
    } else if (n->kind == CASE) {
        const node label = {.begin = n->begin, .end = n->body->lead};
        add_indented(out, depth, format_text("%s;", text_of(&label)));
        print_statement(n->body, depth, out);
    } else if (n->kind == BREAK || n->kind == CONTINUE) {
        add_indented(out, depth, text_of(n));
    } else {
        add_indented(out, depth, simple_statement(n));
    }
}

void print_inspector(const loop *l, int depth, text *out)
{
    FOR_EACH (variable, v, l->privates)
        if (v->in_slice)
            add_indented(out, depth,
                         format_text("typedef __typeof__(%s) sprax_%s_type;\nsprax_%s_type %s;",
                                     v->name, v->name, v->name, v->name));
    print_statement(l->node->body, depth, out);
}

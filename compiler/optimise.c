#include "optimise.h"

#include "inline.h"
#include "parse.h"
#include "paths.h"
#include "print.h"
#include "remarks.h"

#include <stdio.h>

/* Returns whether some path allows more than the original. */
static bool examine(loop *l)
{
    if (!find_accesses(l) || !assign_passes(l) || !group_uses(l)) return false;
    const list paths = paths_of(l->node->owner);
    bool any = false;
    FOR_EACH (path, p, paths) {
        verdict *v = NEW(verdict);
        v->path = p;
        push(&l->verdicts, v);
        if (check_validity(l, v)) choose_strategy(l, v);
        any |= v->strategy != SPRAX_KEEP_ORIGINAL;
    }
    return any;
}

static list examine_all(verbosity remarks)
{
    list accepted = {0};
    FOR_EACH (node, root, unit.roots) {
        const list nodes = evaluated_nodes(root);
        FOR_EACH (node, n, nodes) {
            if (n->kind != FORALL) continue;
            loop *l = NEW(loop);
            *l = (loop){n, .any_order = true};
            if (examine(l)) push(&accepted, l);
            if (remarks) remark_on_loop(l, remarks);
        }
        if (remarks) remark_on_serial_loops(root);
    }
    return accepted;
}

static bool declares_aliasing_types(const source *s)
{
    for (const char *at = s->text.chars; (at = strstr(at, "may_alias")); at++)
        if (!line_at(s, (int)(at - s->text.chars))->library) return true;
    return false;
}

static void read_unit(source from, list inlined, const settings *s)
{
    list forms = {0};
    unit = (program){from, .inlined = inlined, .strict_aliasing = s->strict_aliasing};
    unit.strict_aliasing &= !declares_aliasing_types(&from);
    unit.loose_reals = strstr(from.text.chars, "SPRAX_CC_LOOSE_REALS");
    const char *disguised = disguise(&unit.source, &forms);
    const char *error = forms.count > 0 && s->rewrite ? parse(disguised, forms, s->dialect) : NULL;
    if (error && s->remarks) fprintf(stderr, "%s\n", error);
}

bool optimise(const char *preprocessed, const settings *s, text *result)
{
    enum { DEEPEST_INLINING = 8 };
    read_unit(source_from(preprocessed, s->readable), (list){0}, s);
    for (int round = 0; round < DEEPEST_INLINING && inline_calls(); round++)
        read_unit(source_revised(&unit.source, printed_unit(NULL, false)), unit.inlined, s);
    solve_points_to();
    const list loops = examine_all(s->remarks);
    text preamble = {0};
    FOR_EACH (loop, l, loops) assign_sites(l, l_k, &preamble);
    FOR_EACH (loop, l, loops) rewrite_loop(l, l_k, &preamble);
    *result = printed_unit(preamble.chars, s->readable);
    return loops.count > 0;
}

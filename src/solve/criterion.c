/* The criteria of LAMA (Brandes, Schricker and Soddemann 2017, section 2.6), with time added.
 *
 *     criterion = term {"or" term}        term = factor {"and" factor}
 *     factor = "not" factor | "(" criterion ")" | NAME "(" NUMBER ["," WINDOW] ["," NORM] ")" */
#include "solve/criterion.h"

#include "base/memory.h"
#include "base/status.h"
#include "base/text.h"

#include <math.h>
#include <string.h>

enum { MOST_NODES = 128, MOST_DEPTH = 32 };

typedef enum { COUNT, TIME, ABSOLUTE, RELATIVE, DIVERGENCE, STAGNATION, AND, OR, NOT } node_kind;

/* Where several tests decide together, the last of these among them is the verdict. */
typedef enum { NEGATED, COUNTED, GAVE_UP, CONVERGED } meaning;

static const struct {
    const char *name;
    meaning means;
} tests[] = {[COUNT] = {"count", COUNTED},           [TIME] = {"time", GAVE_UP},
             [ABSOLUTE] = {"absolute", CONVERGED},   [RELATIVE] = {"relative", CONVERGED},
             [DIVERGENCE] = {"divergence", GAVE_UP}, [STAGNATION] = {"stagnation", GAVE_UP}};

typedef struct {
    node_kind kind;
    int left, right; /* operands, which come earlier */
    const char *text;
    int length;
    double limit, window;
    sprax_norm norm;
    bool holds;
    long double first, least, most; /* residuals: at iteration 0, and in this window */
    double seen;
} node;

struct spx_criterion {
    char *text;
    int count;
    node node[MOST_NODES]; /* the last is the root */
};

typedef struct {
    spx_criterion *criterion;
    const char *at;
    int depth;
} parser;

static void skip_spaces(parser *p)
{
    p->at += strspn(p->at, " \t\r\n");
}

static bool is_word_character(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || c == '_' || c == '.';
}

static bool accept(parser *p, const char *token)
{
    skip_spaces(p);
    const size_t length = strlen(token);
    if (strncmp(p->at, token, length) != 0) return false;
    if (is_word_character(token[0]) && is_word_character(p->at[length])) return false;
    p->at += length;
    return true;
}

static sprax_status expected(parser *p, const char *what)
{
    skip_spaces(p);
    if (!*p->at) return sprax_fail(SPRAX_ERROR_INPUT, "stop: expected %s at the end", what);
    return sprax_fail(SPRAX_ERROR_INPUT, "stop: expected %s at column %d, before '%.20s'", what,
                      (int)(p->at - p->criterion->text) + 1, p->at);
}

static sprax_status push(parser *p, node made)
{
    if (p->criterion->count == MOST_NODES)
        return sprax_fail(SPRAX_ERROR_UNSUPPORTED, "stop: more than %d tests and operators",
                          MOST_NODES);
    p->criterion->node[p->criterion->count++] = made;
    return SPRAX_OK;
}

static sprax_status parse_number(parser *p, double least, bool whole, const char *what,
                                 double *number)
{
    char *end = NULL;
    *number = spx_parse_double(p->at, &end);
    if (end == p->at || !isfinite(*number) || *number < least ||
        (whole && *number != floor(*number)))
        return expected(p, what);
    p->at = end;
    return SPRAX_OK;
}

static sprax_status parse_norm(parser *p, sprax_norm *norm)
{
    static const char *const names[] = {
        [SPRAX_NORM_2] = "2", [SPRAX_NORM_1] = "1", [SPRAX_NORM_MAX] = "max"};
    for (*norm = SPRAX_NORM_2; *norm <= SPRAX_NORM_MAX; ++*norm)
        if (accept(p, names[*norm])) return SPRAX_OK;
    return expected(p, "a norm (1, 2 or max)");
}

static sprax_status parse_test(parser *p)
{
    node test = {.kind = COUNT, .text = p->at};
    while (test.kind <= STAGNATION && !accept(p, tests[test.kind].name)) test.kind++;
    if (test.kind > STAGNATION)
        return expected(p, "count, absolute, relative, divergence, stagnation, time, not or '('");
    if (!accept(p, "(")) return expected(p, "'('");
    const bool whole = test.kind == COUNT;
    SPX_TRY(parse_number(p, 0, whole, whole ? "a count" : "a number of 0 or more", &test.limit));
    if (test.kind == STAGNATION) {
        if (!accept(p, ",")) return expected(p, "',' and a window, as in stagnation(0.01, 20),");
        SPX_TRY(parse_number(p, 2, true, "a window of 2 or more iterations", &test.window));
    }
    if (test.kind >= ABSOLUTE && accept(p, ",")) SPX_TRY(parse_norm(p, &test.norm));
    if (!accept(p, ")")) return expected(p, "')'");
    test.length = (int)(p->at - test.text);
    return push(p, test);
}

static sprax_status parse_joined(parser *p, node_kind joint);

static sprax_status parse_factor(parser *p)
{
    skip_spaces(p);
    const char *text = p->at;
    const bool negated = accept(p, "not");
    if (!negated && !accept(p, "(")) return parse_test(p);
    if (++p->depth > MOST_DEPTH)
        return sprax_fail(SPRAX_ERROR_UNSUPPORTED, "stop: nested more than %d deep", MOST_DEPTH);
    SPX_TRY(negated ? parse_factor(p) : parse_joined(p, OR));
    p->depth--;
    if (!negated) return accept(p, ")") ? SPRAX_OK : expected(p, "and, or or ')'");
    const int operand = p->criterion->count - 1, length = (int)(p->at - text);
    return push(p, (node){.kind = NOT, .left = operand, .text = text, .length = length});
}

static sprax_status parse_joined(parser *p, node_kind joint)
{
    int left = -1;
    do {
        SPX_TRY(joint == OR ? parse_joined(p, AND) : parse_factor(p));
        if (left >= 0)
            SPX_TRY(push(p, (node){.kind = joint, .left = left, .right = p->criterion->count - 1}));
        left = p->criterion->count - 1;
    } while (accept(p, joint == OR ? "or" : "and"));
    return SPRAX_OK;
}

sprax_status spx_criterion_parse(const char *text, spx_criterion **criterion)
{
    *criterion = spx_alloc_zeroed(1, sizeof **criterion);
    if (!*criterion) return SPRAX_ERROR_MEMORY;
    (*criterion)->text = spx_duplicate_text(text);
    parser p = {.criterion = *criterion, .at = (*criterion)->text};
    sprax_status status = p.at ? parse_joined(&p, OR) : SPRAX_ERROR_MEMORY;
    if (status == SPRAX_OK && *p.at) status = expected(&p, "and, or or the end");
    if (status != SPRAX_OK) spx_criterion_destroy(criterion);
    return status;
}

void spx_criterion_destroy(spx_criterion **criterion)
{
    if (*criterion) spx_free((*criterion)->text);
    spx_free(*criterion);
    *criterion = NULL;
}

bool spx_criterion_needs(const spx_criterion *criterion, sprax_norm norm)
{
    for (int i = 0; i < criterion->count; i++) {
        const node *n = &criterion->node[i];
        if (n->kind >= ABSOLUTE && n->kind <= STAGNATION && n->norm == norm) return true;
    }
    return false;
}

bool spx_criterion_is_timed(const spx_criterion *criterion)
{
    for (int i = 0; i < criterion->count; i++)
        if (criterion->node[i].kind == TIME) return true;
    return false;
}

static bool is_bounded(const node *all, const node *n)
{
    if (n->kind == AND) return is_bounded(all, all + n->left) && is_bounded(all, all + n->right);
    if (n->kind == OR) return is_bounded(all, all + n->left) || is_bounded(all, all + n->right);
    return n->kind == COUNT || n->kind == TIME;
}

bool spx_criterion_fixes_work(const spx_criterion *criterion)
{
    for (const node *n = criterion->node; n < criterion->node + criterion->count; n++)
        if (n->kind == ABSOLUTE || n->kind == RELATIVE) return false;
    return is_bounded(criterion->node, &criterion->node[criterion->count - 1]);
}

/* Judged each time a window fills; the judgement stands until the next. */
static bool stagnates(node *n, long double residual)
{
    n->least = n->seen > 0 ? fminl(n->least, residual) : residual;
    n->most = n->seen > 0 ? fmaxl(n->most, residual) : residual;
    if (++n->seen < n->window) return n->holds;
    n->seen = 0;
    return n->most <= (1 + (long double)n->limit) * n->least;
}

static bool holds(const node *all, node *n, const spx_criterion_state *state)
{
    switch (n->kind) {
    case COUNT:
        return (double)state->iteration >= n->limit;
    case TIME:
        return state->seconds >= n->limit;
    case ABSOLUTE:
        return state->residual[n->norm] <= n->limit;
    case RELATIVE:
        return state->residual[n->norm] <= n->limit * n->first;
    case DIVERGENCE:
        return !(state->residual[n->norm] <= n->limit * n->first);
    case STAGNATION:
        return stagnates(n, state->residual[n->norm]);
    case AND:
        return all[n->left].holds && all[n->right].holds;
    case OR:
        return all[n->left].holds || all[n->right].holds;
    default:
        return !all[n->left].holds;
    }
}

bool spx_criterion_met(spx_criterion *criterion, const spx_criterion_state *state)
{
    for (int i = 0; i < criterion->count; i++) {
        node *n = &criterion->node[i];
        if (state->iteration == 0) {
            n->first = state->residual[n->norm];
            n->seen = 0;
            n->holds = false;
        }
        n->holds = holds(criterion->node, n, state);
    }
    return criterion->node[criterion->count - 1].holds;
}

/* Appends the tests that make node `index` hold. */
static meaning explain(const node *all, int index, char *line, size_t size)
{
    const node *n = &all[index];
    if (!n->holds) return NEGATED;
    if (n->kind == AND || n->kind == OR) {
        const meaning left = explain(all, n->left, line, size);
        const meaning right = explain(all, n->right, line, size);
        return left > right ? left : right;
    }
    const size_t used = strlen(line);
    spx_format(line + used, size - used, "%s%.*s", used > 0 ? " and " : "", n->length, n->text);
    return n->kind == NOT ? NEGATED : tests[n->kind].means;
}

bool spx_criterion_verdict(const spx_criterion *criterion, char *line, size_t size)
{
    line[0] = '\0';
    const meaning verdict = explain(criterion->node, criterion->count - 1, line, size);
    bool seeks_residual = false; /* beside one, a count is a limit and not the goal */
    for (int i = 0; i < criterion->count; i++)
        seeks_residual |=
            criterion->node[i].kind == ABSOLUTE || criterion->node[i].kind == RELATIVE;
    return verdict == CONVERGED || (verdict == COUNTED && !seeks_residual);
}

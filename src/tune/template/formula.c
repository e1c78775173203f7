/* Precedence climbing, which writes a program for a stack machine. */
#include "tune/template/formula.h"

#include "base/memory.h"
#include "base/status.h"
#include "base/text.h"

#include <math.h>
#include <string.h>

enum { LONGEST_LIST = 1 << 14, DEEPEST = 32 };

typedef struct spx_formula_step {
    enum { NUMBER, VARIABLE, FUNCTION, OPERATOR } kind;
    int which; /* the variable, the function or the operator's character */
    double number;
} step;

static double negate(double x)
{
    return -x;
}

static const struct {
    const char *name;
    double (*apply)(double);
} FUNCTIONS[] = {{"-", negate},  {"log", log},   {"log2", log2},
                 {"sqrt", sqrt}, {"ceil", ceil}, {"floor", floor}};

enum { SUM = 1, PRODUCT, POWER };

typedef struct {
    spx_formulas *formulas;
    const char *at;
} parser;

static char peek(const char **at)
{
    *at += strspn(*at, " \t\r\n");
    return **at;
}

/* Bytes past ASCII count as letters, so that names may be in any script. */
static size_t name_length(const char *text)
{
    size_t length = 0;
    for (unsigned char c; (c = (unsigned char)text[length]); length++) {
        const bool letter = c == '_' || c >= 0x80 || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
        if (!letter && !(length && c >= '0' && c <= '9')) break;
    }
    return length;
}

static bool is_named(const char *name, const char *text, size_t length)
{
    return strncmp(name, text, length) == 0 && !name[length];
}

static int find_variable(const spx_formulas *formulas, const char *text, size_t length)
{
    int v = 0;
    while (v < formulas->variables && !is_named(formulas->variable[v], text, length)) v++;
    return v;
}

static sprax_status keep_text(const char *text, size_t length, char **kept)
{
    *kept = spx_duplicate(text, (int64_t)length + 1, 1);
    if (!*kept) return SPRAX_ERROR_MEMORY;
    (*kept)[length] = '\0';
    return SPRAX_OK;
}

static sprax_status expected(const char *what, const char *at)
{
    if (!*at) return sprax_fail(SPRAX_ERROR_INPUT, "expected %s at the end", what);
    return sprax_fail(SPRAX_ERROR_INPUT, "expected %s at '%.20s'", what, at);
}

static sprax_status emit(parser *p, step s)
{
    p->formulas->step[p->formulas->steps++] = s;
    return SPRAX_OK;
}

static sprax_status parse_formula(parser *p, int least, int depth);

static sprax_status parse_bracket(parser *p, int depth)
{
    p->at++;
    SPX_TRY(parse_formula(p, SUM, depth + 1));
    if (peek(&p->at) != ')') return expected("')'", p->at);
    p->at++;
    return SPRAX_OK;
}

static sprax_status parse_name(parser *p, int depth)
{
    spx_formulas *f = p->formulas;
    const char *name = p->at;
    const size_t length = name_length(name);
    p->at += length;
    if (peek(&p->at) == '(') {
        for (int k = 0; k < (int)(sizeof FUNCTIONS / sizeof *FUNCTIONS); k++) {
            if (!is_named(FUNCTIONS[k].name, name, length)) continue;
            SPX_TRY(parse_bracket(p, depth));
            return emit(p, (step){FUNCTION, k, 0});
        }
        return expected("log, log2, sqrt, ceil or floor", name);
    }
    const int v = find_variable(f, name, length);
    if (v == SPX_MAX_VARIABLES)
        return sprax_fail(SPRAX_ERROR_UNSUPPORTED, "more than %d variables", SPX_MAX_VARIABLES);
    if (v == f->variables) SPX_TRY(keep_text(name, length, &f->variable[f->variables++]));
    return emit(p, (step){VARIABLE, v, 0});
}

static sprax_status parse_operand(parser *p, int depth)
{
    const char next = peek(&p->at);
    if (next == '(') return parse_bracket(p, depth);
    if (name_length(p->at)) return parse_name(p, depth);
    if (next == '-') {
        p->at++;
        SPX_TRY(parse_formula(p, POWER, depth + 1));
        return emit(p, (step){FUNCTION, 0, 0});
    }
    char *end = NULL;
    const double number = spx_parse_double(p->at, &end);
    if (end == p->at) return expected("a number, a variable or '('", p->at);
    p->at = end;
    return emit(p, (step){NUMBER, 0, number});
}

/* Takes operators that bind at least as tightly as `least`. Python's ** stands for ^. */
static sprax_status parse_formula(parser *p, int least, int depth)
{
    if (depth > DEEPEST)
        return sprax_fail(SPRAX_ERROR_UNSUPPORTED, "nested more than %d deep", DEEPEST);
    SPX_TRY(parse_operand(p, depth));
    for (;;) {
        const bool stars = peek(&p->at) == '*' && p->at[1] == '*';
        const int op = stars ? '^' : *p->at;
        int binding = op == '+' || op == '-' ? SUM : 0;
        if (op == '*' || op == '/' || op == '^') binding = op == '^' ? POWER : PRODUCT;
        if (binding < least) return SPRAX_OK;
        p->at += 1 + stars;
        SPX_TRY(parse_formula(p, binding + (op != '^'), depth + 1));
        SPX_TRY(emit(p, (step){OPERATOR, op, 0}));
    }
}

sprax_status spx_formulas_parse(const char *list, spx_formulas *formulas)
{
    *formulas = (spx_formulas){0};
    if (strlen(list) > LONGEST_LIST)
        return sprax_fail(SPRAX_ERROR_UNSUPPORTED, "longer than %d characters", LONGEST_LIST);
    formulas->step = spx_alloc((int64_t)strlen(list), sizeof(step)); /* a character or more each */
    if (!formulas->step) return SPRAX_ERROR_MEMORY;
    for (parser p = {formulas, list};; p.at++) {
        if (formulas->count == SPX_MAX_FORMULAS)
            return sprax_fail(SPRAX_ERROR_UNSUPPORTED, "more than %d terms", SPX_MAX_FORMULAS);
        peek(&p.at);
        const char *begin = p.at;
        SPX_TRY(parse_formula(&p, SUM, 0));
        const char *end = p.at;
        while (strchr(" \t\r\n", end[-1])) end--;
        SPX_TRY(keep_text(begin, (size_t)(end - begin), &formulas->text[formulas->count++]));
        if (!*p.at) return SPRAX_OK;
        if (*p.at != ',') return expected("an operator or a comma", p.at);
    }
}

void spx_formulas_free(spx_formulas *formulas)
{
    for (int k = 0; k < formulas->count; k++) spx_free(formulas->text[k]);
    for (int v = 0; v < formulas->variables; v++) spx_free(formulas->variable[v]);
    spx_free(formulas->step);
}

static double combine(int op, double x, double y)
{
    if (op == '+' || op == '-') return op == '+' ? x + y : x - y;
    if (op == '*' || op == '/') return op == '*' ? x * y : x / y;
    return pow(x, y);
}

/* Each formula leaves its result on the stack. */
void spx_formulas_evaluate(const spx_formulas *formulas, const double *values, double *results)
{
    double stack[SPX_MAX_FORMULAS + DEEPEST + 2] = {0};
    int top = 0;
    for (const step *s = formulas->step; s < formulas->step + formulas->steps; s++) {
        if (s->kind == FUNCTION) {
            stack[top] = FUNCTIONS[s->which].apply(stack[top]);
        } else if (s->kind == OPERATOR && top > 1) {
            top--;
            stack[top] = combine(s->which, stack[top], stack[top + 1]);
        } else {
            stack[++top] = s->kind == NUMBER ? s->number : values[s->which];
        }
    }
    memcpy(results, stack + 1, (size_t)formulas->count * sizeof *results);
}

sprax_status spx_formulas_read_point(const spx_formulas *formulas, const char *point,
                                     double *values)
{
    for (int v = 0; v < formulas->variables; v++) values[v] = NAN;
    for (const char *at = point; peek(&at); at += *at == ',') {
        const size_t length = name_length(at);
        const int v = find_variable(formulas, at, length);
        const char *name = at;
        at += length;
        if (!length || peek(&at) != '=') return expected("NAME=VALUE", name);
        char *end = NULL;
        const double value = spx_parse_double(++at, &end);
        if (end == at || !isfinite(value)) return expected("a number", at);
        at = end;
        if (peek(&at) && *at != ',') return expected("a comma", at);
        if (v == formulas->variables) continue;
        if (!isnan(values[v]))
            return sprax_fail(SPRAX_ERROR_INPUT, "%s is given twice", formulas->variable[v]);
        values[v] = value;
    }
    for (int v = 0; v < formulas->variables; v++)
        if (isnan(values[v]))
            return sprax_fail(SPRAX_ERROR_INPUT, "%s has no value", formulas->variable[v]);
    return SPRAX_OK;
}

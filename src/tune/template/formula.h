/* A list of formulas in named variables, such as "1, n^2, n^3/p, n*log2(p)". */
#ifndef SPX_TUNE_TEMPLATE_FORMULA_H
#define SPX_TUNE_TEMPLATE_FORMULA_H

#include <sprax/core.h>

enum { SPX_MAX_FORMULAS = 64, SPX_MAX_VARIABLES = 64 };

typedef struct {
    int count, variables;
    char *text[SPX_MAX_FORMULAS], *variable[SPX_MAX_VARIABLES];
    int steps;
    struct spx_formula_step *step; /* of all the formulas, in postfix order */
} spx_formulas;

/* Free them even after a failure. */
sprax_status spx_formulas_parse(const char *list, spx_formulas *formulas);
void spx_formulas_free(spx_formulas *formulas);

/* One result for each formula, from one value for each variable. */
void spx_formulas_evaluate(const spx_formulas *formulas, const double *values, double *results);

/* Reads a value for each variable from text such as "m=100, n=200". It passes over other names. */
sprax_status spx_formulas_read_point(const spx_formulas *formulas, const char *point,
                                     double *values);

#endif

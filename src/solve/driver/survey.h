/* What the solver sees in a matrix before it chooses a route. Every rank sees the same. */
#ifndef SPX_SOLVE_DRIVER_SURVEY_H
#define SPX_SOLVE_DRIVER_SURVEY_H

#include "linalg/matrix.h"
#include "solve/driver/survey_kernels.h"

typedef struct {
    bool has_entries, square, shared;
    int64_t rows, entries;
    spx_row_tally tally;
    spx_mirror mirror;
    bool sampled;        /* the symmetry was seen in a sample of the rows alone */
    bool uneven_columns; /* of a tall matrix: their norms differ widely */
    bool saddle;         /* set by spx_survey_constraints */
} spx_survey;

sprax_status spx_survey_matrix(const sprax_matrix *a, spx_survey *survey);

/* Replaces a sampled symmetry by the exact one. */
sprax_status spx_survey_confirm(const sprax_matrix *a, spx_survey *survey);

/* Looks for a main block with constraints on it, unless the survey rules that out. */
sprax_status spx_survey_constraints(const sprax_matrix *a, spx_survey *survey);

/* For a matrix with entries, over all its ranks. */
sprax_status spx_tally_matrix(const sprax_matrix *a, spx_row_tally *tally);

/* Whether the rows differ so widely in scale that the residual's norm hides some of them. */
bool spx_rows_differ_widely(const spx_row_tally *tally);

/* No zero on the diagonal; and no two signs on it, rows that only fix a value aside. */
bool spx_survey_full_diagonal(const spx_survey *survey);
bool spx_survey_signs_agree(const spx_survey *survey);

/* Hermitian with every row summing to zero: constants span a null space. */
bool spx_survey_floats(const spx_survey *survey);

/* Whether the same routes suit both. */
bool spx_surveys_alike(const spx_survey *a, const spx_survey *b);

/* As a line of text, or as members of an open JSON object. */
void spx_survey_render(const spx_survey *survey, sprax_rendering how, spx_text *text);

#endif

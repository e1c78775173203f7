/* M = (I + L) D (I + U): the form of every incomplete factorisation and relaxation sweep.
 *
 * For threads, the rows are cut into runs. A row that is coupled with an earlier run goes on the
 * seam, and the seam is eliminated last. The runs are then independent, and nothing is dropped for
 * their sake. So the steps fall into segments: one a part, then the seam. Rows and columns keep A's
 * numbers, so vectors are never permuted. */
#ifndef SPX_SOLVE_INCOMPLETE_TRIANGLES_H
#define SPX_SOLVE_INCOMPLETE_TRIANGLES_H

#include "base/parallel.h"

#include <sprax/plugin.h>

/* Each segment's rows lie one after the other, in entries [begin, end). */
typedef struct {
    int32_t *length; /* by step */
    int32_t *col;
    void *value;
    int64_t begin[SPX_MAX_THREADS + 1], end[SPX_MAX_THREADS + 1];
} spx_triangle;

typedef struct {
    sprax_type type;
    bool narrow; /* L and U are held in single precision */
    int32_t n;
    int parts;
    int32_t first_step[SPX_MAX_THREADS + 2]; /* by segment */
    int32_t *row;                            /* by step */
    void *inverse;                           /* of D, by step */
    spx_triangle lower, upper;
    double shift; /* that was added to the diagonal, as a share of each row's largest entry */
} spx_triangles;

typedef enum {
    SPX_SWEEP_FORWARD, /* SOR */
    SPX_SWEEP_BOTH,    /* SSOR */
    SPX_ZERO_FILL,
    SPX_SOME_FILL
} spx_fill_kind;

typedef struct {
    spx_fill_kind kind;
    bool symmetric; /* U = L^H, with pivots of the diagonal's sign; or U = L^T */
    bool hermitian;
    bool narrow;
    int most_parts;
    double omega;
    int level; /* negative for no limit */
    double tolerance, max_fill;
    double shift, least_shift; /* to start with, and the least after a small pivot */
    const int32_t *names;      /* of the rows, for messages; or NULL */
} spx_fill_rule;

/* Shifts the diagonal as far as is needed to get past small pivots. `a` is square. */
sprax_status spx_triangles_create(const sprax_csr *a, const spx_fill_rule *rule, spx_triangles **m);
void spx_triangles_destroy(spx_triangles **m);

/* z = op(M^-1) r, on arrays that may be the same. */
void spx_triangles_solve(const spx_triangles *m, sprax_transpose op, const void *r, void *z);

int64_t spx_triangles_entries(const spx_triangles *m);
void spx_triangles_describe(const spx_triangles *m, char *line, size_t size);

/* The rule that the options ask for, given a default drop tolerance. */
spx_fill_rule spx_fill_rule_of(const sprax_options *options, double tolerance);

#endif

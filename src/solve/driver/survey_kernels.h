/* The typed loops behind the solver's survey of a matrix and its verdict on a solution. */
#ifndef SPX_SOLVE_DRIVER_SURVEY_KERNELS_H
#define SPX_SOLVE_DRIVER_SURVEY_KERNELS_H

#include "kernel/group.h"

#include <sprax/plugin.h>

/* A row's size is that of its largest entry. */
typedef struct {
    long double largest, smallest; /* of the rows that are not all zeros */
    int64_t positive, negative; /* by the diagonal entry's real part, or else its imaginary one */
    int64_t coupled_positive, coupled_negative; /* leaving out rows that only fix a value */
    int64_t zero_diagonal;
    int64_t dominant;    /* the diagonal entry is at least the sum of the others' sizes */
    int64_t faint;       /* it is not zero, but a hundredth of that sum or less */
    int64_t balanced;    /* the entries sum to a small share of the diagonal one */
    int64_t zero_sum;    /* they sum to zero, up to rounding */
    int64_t repeated;    /* its entries' sizes add up to just what those of the row before do */
    int64_t hubs;        /* many times as long as the mean */
    double leakage;      /* over rows with a diagonal entry: their sums relative to it */
    double off_diagonal; /* over rows with a diagonal entry: the others' sizes relative to it */
} spx_row_tally;

/* Up to rounding. For real values the two are the same. */
typedef struct {
    bool symmetric, hermitian;
} spx_mirror;

/* Sums of squares of the residual r and of its rounding level |A||x| + |b|, plain and weighted. */
typedef struct {
    long double residual, level, weighted_residual, weighted_level;
    long double textbook_residual; /* as the plain loop in A's own type rounds it */
} spx_audit_sums;

typedef struct {
    const sprax_csr *a, *halo;
    const void *x, *ghosts, *b; /* the ghosts of x */
    const void *weight;         /* by row, or NULL */
    long double scale;          /* multiplies what is squared, so that the sums stay in range */
    bool drop_noise;            /* store 0 for each r_i that is no more than rounding */
    void *r;
} spx_audit;

/* A `halo` holds the rest of the rows of a shared matrix, and is NULL on one process. */
typedef struct {
    spx_row_tally (*tally)(const sprax_csr *a, const sprax_csr *halo, int64_t begin, int64_t end);
    /* Compares some entries of rows 0, step, 2 step, ... with their mirror images. */
    spx_mirror (*sample_mirror)(const sprax_csr *a, int64_t step);
    /* Compares all. `cursor` has room for a value a row. */
    spx_mirror (*check_mirror)(const sprax_csr *a, int64_t *cursor);
    /* 1 / the size of each row, taking that of a row of zeros to be `empty`. */
    void (*weigh)(const sprax_csr *a, const sprax_csr *halo, int64_t begin, int64_t end,
                  long double empty, void *weight);
    /* r = b - A x, accumulated in long double. */
    spx_audit_sums (*audit)(const spx_audit *job, int64_t begin, int64_t end);
} spx_survey_kernels;

extern const spx_kernel_group spx_survey_group;

#endif

/* The typed loops of multigrid's set-up. Ranges are of rows, unless said otherwise. */
#ifndef SPX_SOLVE_AMG_COARSENING_KERNELS_H
#define SPX_SOLVE_AMG_COARSENING_KERNELS_H

#include "format/row_builder.h"
#include "kernel/group.h"

/* The vectors that coarse levels must represent, `count` values a row. A NULL `value` stands for
 * the one constant vector. */
typedef struct {
    int count;
    void *value;
} spx_modes;

typedef struct {
    const sprax_csr *a;
    const void *inverse_diagonal;
    const uint8_t *strength; /* by entry; for the constant mode alone */
    int64_t aggregates;
    const int32_t *label; /* by column */
    spx_modes tentative;  /* orthonormal within each aggregate */
    double damping;       /* 0 leaves the tentative prolongator as it is */
    double cutoff;        /* weights below this share of a row's largest are dropped */
} spx_prolongation;

typedef struct {
    const sprax_csr *a;
    int size;
    bool signs; /* a block whose trace has the sign of the diagonal is no link */
    const void *inverse_diagonal;
    const float *scale; /* by column: |a_ii|^(-1/2) */
} spx_node_view;

typedef struct {
    double bound;        /* Gershgorin's, on the eigenvalues of D A */
    int64_t oscillating; /* rows whose sum opposes their diagonal, as in a wave equation */
} spx_diagonal_facts;

/* The strength of a link to a much stiffer node. A node follows such a neighbour but cannot draw it
 * into an aggregate, which would tie stiff regions together through a soft one. */
enum { SPX_ONE_WAY = 1 };

typedef struct {
    /* d_i = 1 / a_ii, or with `summed` the same turned to size 1 / sum_j |a_ij|; 0 for a zero
     * a_ii. scale_i = |a_ii|^(-1/2). */
    spx_diagonal_facts (*invert_diagonal)(const sprax_csr *a, int64_t begin, int64_t end,
                                          bool summed, void *d, float *scale);
    /* By entry: 0 for a weak link, else up to 255 for the row's strongest. Only entries that oppose
     * the diagonal link; with a NULL `d`, the positive ones do. */
    void (*weigh_links)(const sprax_csr *a, int64_t begin, int64_t end, const void *d,
                        const float *scale, double threshold, uint8_t *strength);
    /* For spx_row_job, on an spx_node_view: the Frobenius norms of the scaled off-diagonal blocks,
     * negated where they are no links, as a matrix of floats with unsorted
     * rows. */
    void (*node_rows)(const void *view, int64_t begin, int64_t end, spx_row_buffer *buffer);
    /* The QR factors of the modes' rows member[0..count) x size: Q replaces them, and R goes to
     * `coarse`. A mode that depends on earlier ones there gets a zero column. */
    void (*factor_modes)(const int32_t *member, int64_t count, int size, spx_modes modes,
                         void *coarse);
    /* Each row of the modes times the inverse of its aggregate's R. */
    void (*divide_modes)(int64_t begin, int64_t end, const int32_t *label, const void *coarse,
                         spx_modes modes);
    /* For spx_row_job, on an spx_prolongation. */
    void (*prolongator_rows)(const void *job, int64_t begin, int64_t end, spx_row_buffer *buffer);
    /* Values in [-1, 1) that depend on first + i alone, over scale_i. */
    void (*fill_noise)(int64_t first, int64_t begin, int64_t end, const float *scale, void *x);
} spx_coarsening_kernels;

extern const spx_kernel_group spx_coarsening_group;

#endif

/* The dense work of a multifrontal factorisation, in double precision. */
#ifndef SPX_SOLVE_DIRECT_FRONTAL_FRONT_KERNELS_H
#define SPX_SOLVE_DIRECT_FRONTAL_FRONT_KERNELS_H

#include "kernel/group.h"

#include <sprax/plugin.h>

/* A = L D U with unit triangles. A symmetric kind has U = L^T or L^H, and 2 x 2 blocks in D. */
typedef enum { SPX_GENERAL, SPX_SYMMETRIC, SPX_HERMITIAN } spx_front_kind;

enum {
    SPX_FRONT_ALIGNMENT = 8, /* a front's stride is a multiple of this */
    SPX_FRONT_BUNDLE = 64,
    SPX_FRONT_DEPTH = 128, /* real operations of an update on one entry at a time */
    SPX_FRONT_ROWS = 192   /* and the real rows that it keeps in cache */
};

/* The doubles of `pack` that one part needs. */
static inline int64_t spx_front_pack_size(int64_t stride)
{
    return SPX_FRONT_DEPTH * (SPX_FRONT_ROWS + stride);
}

/* A front while it is worked on: column-major, and for a symmetric kind the lower triangle. */
typedef struct {
    spx_front_kind kind;
    int32_t size, candidates; /* pivots are sought among the first rows and columns */
    int64_t stride;
    void *value;
    int32_t *row, *col; /* the steps that they stand for; one array for a symmetric kind */
    double threshold, tolerance;
    bool is_root;
    int parts;
    void *spare; /* 2 stride values, in the same block as `value` */
    double *pack;
    /* What elimination leaves. D and its inverse hold a diagonal entry, then the one below it. */
    int32_t pivots;
    void *d, *inverse;
    double least_pivot, largest_entry; /* so far */
} spx_front;

/* What is kept of a front. A factor holds each pivot's column (for U, row) past the diagonal. */
typedef struct {
    int32_t size, pivots;
    int32_t *row, *col;
    void *lower, *upper, *inverse;
} spx_front_factors;

/* One of A's rows or columns: entry k belongs to step step_of[index[k]]. */
typedef struct {
    const sprax_csr *lines;
    int32_t line;
    const int32_t *step_of;
} spx_front_line;

/* x = A^-1 b, or A^-T b, in the order of the steps; b is spent. */
typedef struct {
    spx_front_kind kind;
    const spx_front_factors *fronts;
    int32_t count, steps, largest_front;
    int parts;
    const int16_t *owner; /* see spx_tree_share */
    bool transpose;
    void *b, *x;
    void *work; /* starts as zeros, and can be used again */
} spx_substitution;

/* The values of `work` that so many parts need. */
static inline int64_t spx_substitution_work(const spx_substitution *job, int parts)
{
    const int64_t front = job->largest_front + 2 * SPX_FRONT_ALIGNMENT;
    return parts * front + (parts > 1 ? parts - 1 : 0) * (int64_t)job->steps;
}

typedef struct {
    void (*clear)(const spx_front *f);
    /* Writes the entries of a line from step `from` on to row or column `to` of the cleared front.
     * A symmetric kind takes rows, and puts their mirror images in a column. */
    void (*add_line)(const spx_front *f, spx_front_line line, int32_t from, const int32_t *position,
                     bool is_row, int32_t to);
    /* Adds a block that `store` left. Its rows and columns go to the ascending positions `to`. */
    void (*add_block)(const spx_front *f, int32_t size, const int32_t *to, const void *block);
    /* Takes every stable pivot among the candidates, and updates the rest. Only an interrupt fails.
     */
    sprax_status (*eliminate)(spx_front *f);
    /* Copies out the factors, and the block that is left for the parent. */
    void (*store)(const spx_front *f, const spx_front_factors *factors, void *block);
    void (*solve)(spx_substitution *job);
    /* The same on one thread, where each step holds SPX_FRONT_BUNDLE bytes: its values in several
     * columns. `work` has room for a front of those. */
    void (*solve_bundle)(const spx_substitution *job);
} spx_front_kernels;

extern const spx_kernel_group spx_front_group;

#endif

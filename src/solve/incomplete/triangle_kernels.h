/* Making and applying the triangles, a segment at a time. */
#ifndef SPX_SOLVE_INCOMPLETE_TRIANGLE_KERNELS_H
#define SPX_SOLVE_INCOMPLETE_TRIANGLE_KERNELS_H

#include "kernel/group.h"
#include "solve/incomplete/triangles.h"

typedef enum {
    SPX_ROWS_DONE,
    SPX_ROWS_SMALL_PIVOT,
    SPX_ROWS_OVERFLOW,
    SPX_ROWS_TOO_DEAR /* a long early row is met by most later ones */
} spx_rows_outcome;

/* What the segments share. */
typedef struct {
    const sprax_csr *a;
    const spx_fill_rule *rule;
    spx_triangles *m;
    int32_t *step_of;     /* by row */
    int64_t *upper_at;    /* where each step's row of U begins */
    uint8_t *upper_level; /* by entry, where the level of fill is limited */
} spx_factoring;

/* A segment's progress, and its work arrays of n. All but `w` serve only where there is fill. */
typedef struct {
    _Alignas(64) int segment;
    int64_t lower_end, upper_end;
    int32_t row; /* the latest */
    void *w;
    uint8_t *level; /* 1 more than an entry's level, and 0 where the row has none */
    int32_t *heap, *list;
    double spare_entries, spare_work, tolerance;
} spx_row_maker;

typedef struct {
    spx_rows_outcome (*make_rows)(const spx_factoring *job, spx_row_maker *maker, int32_t begin,
                                  int32_t end);
    /* z = (I + L)^-1 r, then z = (I + U)^-1 D^-1 z. */
    void (*forward)(const spx_triangles *m, int segment, const void *r, void *z);
    void (*backward)(const spx_triangles *m, int segment, void *z);
    /* z = M^-T z, for all segments. */
    void (*solve_transposed)(const spx_triangles *m, void *z);
    /* Entry k of U, or its conjugate, to entry next[its column]++ of L. */
    void (*mirror)(const spx_triangles *m, bool conjugate, int64_t *next);
} spx_triangle_kernels;

extern const spx_kernel_group spx_triangle_group;

#endif

/* The frame in which a matrix is factorised: B = R P A Q C in double precision, for diagonal
 * scalings R and C and permutations P and Q. It carries vectors of A's type there and back. */
#ifndef SPX_SOLVE_DIRECT_FRAME_H
#define SPX_SOLVE_DIRECT_FRAME_H

#include <sprax/plugin.h>

/* Of rows or of columns: B's number i is A's number order[i], times scale[order[i]]. */
typedef struct {
    int64_t count;
    double *scale;
    int32_t *order; /* NULL for none; the frame frees it */
} spx_frame_side;

typedef struct {
    sprax_type type, inner; /* A's and B's */
    long double unit;       /* a further scale that brings long doubles into range */
    spx_frame_side row, col;
    void *in, *out; /* max(rows, cols) values each */
} spx_frame;

/* Makes B, equilibrated by powers of two. A square matrix is scaled on both sides, alike if
 * `symmetric`. Scaling changes a rectangular one's least-squares problem, so only its short side
 * is scaled, and only if it varies widely. Release both results whatever the status. */
sprax_status spx_frame_create(const sprax_csr *a, bool symmetric, spx_frame *frame, sprax_csr *b);
void spx_frame_free(spx_frame *frame);

/* Scales B further, before any permutation. */
void spx_frame_rescale(spx_frame *frame, const double *row, const double *col, sprax_csr *b);

/* Makes the scales of a rectangular B uniform. False if there was nothing to do. */
bool spx_frame_flatten(spx_frame *frame, sprax_csr *b);

/* The two halves of spx_frame_solve: a right-hand side for B or B^H, and the solution back from it.
 * `unit` is what the first returned. They may overwrite `out` and `in` respectively. */
long double spx_frame_enter(const spx_frame *frame, sprax_transpose op, const void *r, void *b);
void spx_frame_leave(const spx_frame *frame, sprax_transpose op, long double unit, const void *x,
                     void *z);

/* x = B^-1 b, or B^-H b; b may be spent. */
typedef sprax_status (*spx_inner_solve)(void *self, bool adjoint, void *b, void *x);

/* z = op(A^-1) r, on raw arrays of A's type. */
sprax_status spx_frame_solve(const spx_frame *frame, spx_inner_solve solve, void *self,
                             sprax_transpose op, const void *r, void *z);

/* r -= B x. Returns the largest part of r, or infinity. */
double spx_frame_subtract_product(const sprax_csr *b, const double *x, double *r);

/* Puts B x in `in`, for a rough x with entries near 1, and returns its largest part. */
double spx_frame_probe(const spx_frame *frame, const sprax_csr *b);

/* max(|re|, |im|) of B's entry k. */
static inline double spx_entry_size(const double *value, bool is_complex, int64_t k)
{
    if (!is_complex) return __builtin_fabs(value[k]);
    const double re = __builtin_fabs(value[2 * k]), im = __builtin_fabs(value[2 * k + 1]);
    return re > im ? re : im;
}

#endif

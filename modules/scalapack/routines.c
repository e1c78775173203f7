/* The module's table, and ScaLAPACK's routines by type. */
#include "scalapack.h"

/* Missing where the BLAS is another. */
__attribute__((weak)) int openblas_get_parallel(void);
__attribute__((weak)) int openblas_get_num_threads(void);
__attribute__((weak)) void openblas_set_num_threads(int threads);
__attribute__((weak)) char *openblas_get_corename(void);

static const int one = 1;
static const char *const operations[] = {
    [SPRAX_NO_TRANSPOSE] = "N", [SPRAX_TRANSPOSE] = "T", [SPRAX_ADJOINT] = "C"};

static const float single_one[2] = {1};
static const double double_one[2] = {1}, zero[2];

static const struct {
    getrf *factorise;
    getrs *solve;
    getri *invert;
    gemm *multiply;
    const void *one;
} routines[] = {[SPRAX_FLOAT] = {psgetrf_, psgetrs_, psgetri_, psgemm_, single_one},
                [SPRAX_DOUBLE] = {pdgetrf_, pdgetrs_, pdgetri_, pdgemm_, double_one},
                [SPRAX_COMPLEX_FLOAT] = {pcgetrf_, pcgetrs_, pcgetri_, pcgemm_, single_one},
                [SPRAX_COMPLEX_DOUBLE] = {pzgetrf_, pzgetrs_, pzgetri_, pzgemm_, double_one}};

#define WHOLE(a)                                                                                   \
    (a)->values, &one, &one, (descriptor[])                                                        \
    {                                                                                              \
        describe(a)                                                                                \
    } -> of

static int factorise(const spx_blocks *a, int *pivots)
{
    int info = 0;
    routines[a->type].factorise(&a->rows, &a->cols, WHOLE(a), pivots, &info);
    return info;
}

static void solve(const spx_blocks *a, const int *pivots, sprax_transpose op, const spx_blocks *b)
{
    int info = 0;
    routines[a->type].solve(operations[op], &a->rows, &b->cols, WHOLE(a), pivots, WHOLE(b), &info,
                            1);
}

static void multiply(const spx_blocks *a, sprax_transpose op, const spx_blocks *x,
                     const spx_blocks *y)
{
    routines[a->type].multiply(operations[op], "N", &a->rows, &x->cols, &a->rows,
                               routines[a->type].one, WHOLE(a), WHOLE(x), zero, WHOLE(y));
}

static void invert(const spx_blocks *a, const int *pivots, void *work, int work_count, int *indices,
                   int index_count)
{
    int info = 0;
    routines[a->type].invert(&a->rows, WHOLE(a), pivots, work, &work_count, indices, &index_count,
                             &info);
}

static int set_threads(int threads)
{
    enum { OWN_POOL = 1 };
    if (!openblas_get_parallel || openblas_get_parallel() != OWN_POOL) return threads;
    const int before = openblas_get_num_threads();
    openblas_set_num_threads(threads);
    return before;
}

static const char *kernels(void)
{
    return openblas_get_corename ? openblas_get_corename() : NULL;
}

SPRAX_API const spx_scalapack sprax_scalapack;

const spx_scalapack sprax_scalapack = {.version = SPRAX_VERSION,
                                       .open_grid = spx_open_grid,
                                       .close_grid = spx_close_grid,
                                       .set_threads = set_threads,
                                       .kernels = kernels,
                                       .factorise = factorise,
                                       .solve = solve,
                                       .multiply = multiply,
                                       .invert = invert,
                                       .time_steps = spx_time_steps};

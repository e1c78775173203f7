/* Every variant has 32-bit indices, and is preprocessed where cuSPARSE can. */
#include "rival.h"

#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <cusparse.h>
#include <math.h>
#include <stdlib.h>

#define CALL(call) require((call) == 0, #call) /* 0 is success in all three libraries */

/* A format with more slots than this for each entry cannot win. */
static const double most_fill = 3;

static const struct {
    const char *name;
    cusparseSpMVAlg_t algorithm;
    int size; /* of a slice or a block */
} variants[] = {
    {"csr-alg1", CUSPARSE_SPMV_CSR_ALG1, 0},  {"csr-alg2", CUSPARSE_SPMV_CSR_ALG2, 0},
    {"sell-32", CUSPARSE_SPMV_SELL_ALG1, 32}, {"sell-128", CUSPARSE_SPMV_SELL_ALG1, 128},
    {"bsr-2", CUSPARSE_SPMV_BSR_ALG1, 2},     {"bsr-3", CUSPARSE_SPMV_BSR_ALG1, 3},
    {"bsr-4", CUSPARSE_SPMV_BSR_ALG1, 4},     {"bsr-6", CUSPARSE_SPMV_BSR_ALG1, 6}};

/* The three arrays that each of the formats has. */
typedef struct {
    int64_t groups, indices,
        values; /* of rows, slices or rows of blocks; and the arrays' lengths */
    int32_t *start, *col;
    double *value;
} layout;

struct rival {
    int64_t rows;
    cusparseSpMVAlg_t algorithm;
    cusparseHandle_t sparse;
    cublasHandle_t dense;
    cusparseSpMatDescr_t a;
    cusparseDnVecDescr_t in, out;
    void *start, *col, *value, *buffer;
    double *x, *y, *b, *r, *solution; /* in CG, x is the direction */
};

static const double one = 1, zero = 0;

const char *rival_name(int variant)
{
    return variant < (int)(sizeof variants / sizeof *variants) ? variants[variant].name : NULL;
}

/* Takes the columns and values for a layout whose offsets are known, unless it is too padded. */
static bool make_room(const sprax_arrays *a, layout *m)
{
    if ((double)m->values > fmin(most_fill * (double)a->entries, INT32_MAX)) return false;
    m->col = allocate_zeros(m->indices, sizeof *m->col);
    m->value = allocate_zeros(m->values, sizeof *m->value);
    return true;
}

/* Within a slice, slots run down the columns. Padding has the column -1. CSR is slices of 1. */
static bool in_slices(const sprax_arrays *a, int height, layout *m)
{
    const int64_t *start = a->row;
    m->groups = (a->rows + height - 1) / height;
    m->start = allocate_zeros(m->groups + 1, sizeof *m->start);
    for (int64_t s = 0; s < m->groups; s++) {
        int64_t longest = 0;
        for (int64_t i = s * height; i < (s + 1) * height && i < a->rows; i++)
            if (start[i + 1] - start[i] > longest) longest = start[i + 1] - start[i];
        m->indices = m->values += longest * height;
        m->start[s + 1] = (int32_t)m->values;
    }
    if (!make_room(a, m)) return false;
    for (int64_t k = 0; k < m->indices; k++) m->col[k] = -1;
    for (int64_t i = 0; i < a->rows; i++)
        for (int64_t k = start[i], slot = m->start[i / height] + i % height; k < start[i + 1];
             k++, slot += height) {
            m->col[slot] = ((const int32_t *)a->col)[k];
            m->value[slot] = ((const double *)a->value)[k];
        }
    return true;
}

/* Counts the blocks of one row of blocks and, once there is room, writes them by rows. */
static void walk_blocks(const sprax_arrays *a, int size, int64_t node, layout *m)
{
    const int64_t *start = (const int64_t *)a->row + node * size;
    const int32_t *col = a->col;
    int64_t next[8] = {0}, block = m->start[node];
    for (int r = 0; r < size; r++) next[r] = start[r];
    for (;; block++) {
        int32_t least = INT32_MAX;
        for (int r = 0; r < size; r++)
            if (next[r] < start[r + 1] && col[next[r]] / size < least) least = col[next[r]] / size;
        if (least == INT32_MAX) break;
        if (m->col) m->col[block] = least;
        for (int r = 0; r < size; r++)
            for (; next[r] < start[r + 1] && col[next[r]] / size == least; next[r]++)
                if (m->value)
                    m->value[(block * size + r) * size + col[next[r]] % size] =
                        ((const double *)a->value)[next[r]];
    }
    m->start[node + 1] = (int32_t)block;
}

static bool in_blocks(const sprax_arrays *a, int size, layout *m)
{
    if (a->rows % size || a->cols % size) return false;
    m->groups = a->rows / size;
    m->start = allocate_zeros(m->groups + 1, sizeof *m->start);
    for (int64_t node = 0; node < m->groups; node++) walk_blocks(a, size, node, m);
    m->indices = m->start[m->groups];
    m->values = m->indices * size * size;
    if (!make_room(a, m)) return false;
    for (int64_t node = 0; node < m->groups; node++) walk_blocks(a, size, node, m);
    return true;
}

static void *on_device(const void *host, int64_t count, size_t size)
{
    void *memory = NULL;
    CALL(cudaMalloc(&memory, (size_t)(count + 1) * size));
    if (host) CALL(cudaMemcpy(memory, host, (size_t)count * size, cudaMemcpyHostToDevice));
    return memory;
}

static cusparseStatus_t describe(const sprax_arrays *a, const layout *m, int size, rival *r)
{
    const cusparseIndexType_t index = CUSPARSE_INDEX_32I;
    const cusparseIndexBase_t base = CUSPARSE_INDEX_BASE_ZERO;
    r->start = on_device(m->start, m->groups + 1, sizeof *m->start);
    r->col = on_device(m->col, m->indices, sizeof *m->col);
    r->value = on_device(m->value, m->values, sizeof *m->value);
    if (r->algorithm == CUSPARSE_SPMV_SELL_ALG1)
        return cusparseCreateSlicedEll(&r->a, a->rows, a->cols, a->entries, m->values, size,
                                       r->start, r->col, r->value, index, index, base, CUDA_R_64F);
    if (r->algorithm == CUSPARSE_SPMV_BSR_ALG1)
        return cusparseCreateBsr(&r->a, m->groups, a->cols / size, m->indices, size, size, r->start,
                                 r->col, r->value, index, index, base, CUDA_R_64F,
                                 CUSPARSE_ORDER_ROW);
    return cusparseCreateCsr(&r->a, a->rows, a->cols, a->entries, r->start, r->col, r->value, index,
                             index, base, CUDA_R_64F);
}

static cusparseStatus_t multiply(const rival *r)
{
    return cusparseSpMV(r->sparse, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, r->a, r->in, &zero,
                        r->out, CUDA_R_64F, r->algorithm, r->buffer);
}

static cusparseStatus_t prepare(const sprax_arrays *a, const double *x, rival *r)
{
    const cusparseOperation_t op = CUSPARSE_OPERATION_NON_TRANSPOSE;
    r->x = on_device(x, a->cols, sizeof *x);
    r->b = on_device(x, a->cols, sizeof *x);
    r->y = on_device(NULL, a->rows, sizeof *x);
    r->r = on_device(NULL, a->rows, sizeof *x);
    r->solution = on_device(NULL, a->rows, sizeof *x);
    CALL(cudaMemset(r->y, 0, (size_t)a->rows * sizeof *x));
    CALL(cusparseCreate(&r->sparse));
    CALL(cublasCreate(&r->dense));
    CALL(cusparseCreateDnVec(&r->in, a->cols, r->x, CUDA_R_64F));
    CALL(cusparseCreateDnVec(&r->out, a->rows, r->y, CUDA_R_64F));
    size_t bytes = 0;
    cusparseStatus_t status = cusparseSpMV_bufferSize(r->sparse, op, &one, r->a, r->in, &zero,
                                                      r->out, CUDA_R_64F, r->algorithm, &bytes);
    if (status != CUSPARSE_STATUS_SUCCESS) return status;
    r->buffer = on_device(NULL, (int64_t)bytes, 1);
    status = cusparseSpMV_preprocess(r->sparse, op, &one, r->a, r->in, &zero, r->out, CUDA_R_64F,
                                     r->algorithm, r->buffer);
    return status == CUSPARSE_STATUS_SUCCESS || status == CUSPARSE_STATUS_NOT_SUPPORTED
               ? multiply(r)
               : status;
}

rival *rival_create(int variant, const sprax_arrays *a, const double *x)
{
    const int size = variants[variant].size;
    rival *r = allocate_zeros(1, sizeof *r);
    *r = (rival){.rows = a->rows, .algorithm = variants[variant].algorithm};
    layout m = {0};
    const bool suits = r->algorithm == CUSPARSE_SPMV_BSR_ALG1 ? in_blocks(a, size, &m)
                                                              : in_slices(a, size ? size : 1, &m);
    cusparseStatus_t status = suits ? describe(a, &m, size, r) : CUSPARSE_STATUS_NOT_SUPPORTED;
    free(m.start);
    free(m.col);
    free(m.value);
    if (status == CUSPARSE_STATUS_SUCCESS) status = prepare(a, x, r);
    if (status == CUSPARSE_STATUS_SUCCESS) return r;
    require(status == CUSPARSE_STATUS_NOT_SUPPORTED, cusparseGetErrorString(status));
    rival_destroy(r);
    return NULL;
}

void rival_destroy(rival *r)
{
    if (!r) return;
    if (r->a) cusparseDestroySpMat(r->a);
    if (r->sparse) {
        cusparseDestroyDnVec(r->in);
        cusparseDestroyDnVec(r->out);
        cusparseDestroy(r->sparse);
        cublasDestroy(r->dense);
    }
    void *const arrays[] = {r->start, r->col, r->value, r->buffer,  r->x,
                            r->y,     r->b,   r->r,     r->solution};
    for (size_t k = 0; k < sizeof arrays / sizeof *arrays; k++) cudaFree(arrays[k]);
    free(r);
}

void rival_multiply(rival *r, int64_t count)
{
    for (int64_t k = 0; k < count; k++) CALL(multiply(r));
    CALL(cudaDeviceSynchronize());
}

void rival_fetch_product(const rival *r, double *y)
{
    CALL(cudaMemcpy(y, r->y, (size_t)r->rows * sizeof *y, cudaMemcpyDeviceToHost));
}

/* The textbook's loop, with its two sums brought to the host. One call updates the direction. */
double rival_cg(rival *r, int64_t iterations)
{
    const int n = (int)r->rows;
    double *p = r->x, *q = r->y, rho, curvature;
    CALL(cudaMemset(r->solution, 0, (size_t)n * sizeof *p));
    CALL(cublasDcopy(r->dense, n, r->b, 1, r->r, 1));
    CALL(cublasDcopy(r->dense, n, r->b, 1, p, 1));
    CALL(cublasDdot(r->dense, n, r->r, 1, r->r, 1, &rho));
    const double first = rho;
    for (int64_t k = 0; k < iterations; k++) {
        CALL(multiply(r));
        CALL(cublasDdot(r->dense, n, p, 1, q, 1, &curvature));
        const double alpha = rho / curvature, minus_alpha = -alpha, rho_old = rho;
        CALL(cublasDaxpy(r->dense, n, &alpha, p, 1, r->solution, 1));
        CALL(cublasDaxpy(r->dense, n, &minus_alpha, q, 1, r->r, 1));
        CALL(cublasDdot(r->dense, n, r->r, 1, r->r, 1, &rho));
        const double beta = rho / rho_old;
        CALL(cublasDgeam(r->dense, CUBLAS_OP_N, CUBLAS_OP_N, n, 1, &beta, p, n, &one, r->r, n, p,
                         n));
    }
    CALL(cudaDeviceSynchronize());
    return sqrt(rho / first);
}

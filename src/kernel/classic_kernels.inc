#include "kernel/absent.h"
#include "kernel/classic_kernels.h"

#include <string.h>

/* ELL and JDS are stored by columns of slots. Their sums stay in cache for a block of rows. */
enum { BLOCK = 256 };

static void coo_add(const spx_coo *m, int64_t begin, int64_t end, const void *input, int64_t low,
                    void *output)
{
    const scalar *restrict value = m->value, *restrict x = input;
    const int32_t *restrict row = m->row, *restrict col = m->col;
    scalar *restrict y = output;
    for (int64_t k = begin; k < end; k++) y[row[k] - low] += times(value[k], x[col[k]]);
}

static void ell_fill(const sprax_csr *a, int64_t begin, int64_t end, const spx_ell *m)
{
    const scalar *from = a->value;
    scalar *value = m->value;
    for (int64_t i = begin; i < end; i++)
        for (int64_t k = 0, entry = a->start[i]; k < m->width; k++, entry++) {
            const bool is_stored = entry < a->start[i + 1];
            m->col[k * m->stride + i] = is_stored ? a->col[entry] : -1;
            value[k * m->stride + i] = is_stored ? from[entry] : 0;
        }
}

static void ell_rows(const spx_ell *m, int64_t begin, int64_t end, const void *input, void *output)
{
    const scalar *restrict x = input;
    for (int64_t first = begin; first < end; first += BLOCK) {
        const int64_t count = spx_min(BLOCK, end - first);
        scalar *restrict y = (scalar *)output + (first - begin);
        memset(y, 0, (size_t)count * sizeof *y);
        for (int64_t k = 0; k < m->width; k++) {
            const scalar *restrict value = (const scalar *)m->value + k * m->stride + first;
            const int32_t *restrict col = m->col + k * m->stride + first;
            for (int64_t i = 0; i < count; i++)
                if (col[i] >= 0) y[i] += times(value[i], x[col[i]]);
        }
    }
}

static void jds_fill(const sprax_csr *a, int64_t begin, int64_t end, const spx_jds *m)
{
    for (int64_t place = begin; place < end; place++) {
        const int64_t *start = a->start + m->row[place];
        for (int64_t k = 0; k < start[1] - start[0]; k++) {
            m->col[m->start[k] + place] = a->col[start[0] + k];
            ((scalar *)m->value)[m->start[k] + place] = ((const scalar *)a->value)[start[0] + k];
        }
    }
}

static void jds_places(const spx_jds *m, int64_t begin, int64_t end, const void *input,
                       void *output)
{
    const scalar *restrict x = input;
    scalar *restrict y = output;
    for (int64_t first = begin; first < end; first += BLOCK) {
        const int64_t count = spx_min(BLOCK, end - first);
        scalar sum[BLOCK] = {0};
        for (int64_t k = 0; k < m->width; k++) {
            const int64_t slot = m->start[k] + first,
                          reach = spx_min(count, m->start[k + 1] - slot);
            if (reach <= 0) break;
            const scalar *restrict value = (const scalar *)m->value + slot;
            const int32_t *restrict col = m->col + slot;
            for (int64_t i = 0; i < reach; i++) sum[i] += times(value[i], x[col[i]]);
        }
        for (int64_t i = 0; i < count; i++) y[m->row[first + i]] = sum[i];
    }
}

static void dense_fill(const sprax_csr *a, int64_t begin, int64_t end, void *value)
{
    for (int64_t i = begin; i < end; i++) {
        scalar *row = (scalar *)value + i * a->cols;
        for (int64_t j = 0; j < a->cols; j++) row[j] = absent();
        for (int64_t k = a->start[i]; k < a->start[i + 1]; k++)
            row[a->col[k]] = present(((const scalar *)a->value)[k]);
    }
}

static scalar dense_row(const scalar *restrict row, int64_t cols, const scalar *restrict x)
{
    enum { CHAINS = 8 / REALS_PER_SCALAR }; /* independent sums, which the compiler vectorises */
    scalar partial[CHAINS] = {0}, sum = 0;
    int64_t j = 0;
    for (; j + CHAINS <= cols; j += CHAINS)
        for (int c = 0; c < CHAINS; c++) partial[c] += times(row[j + c], x[j + c]);
    for (; j < cols; j++) sum += times(row[j], x[j]);
    for (int c = 0; c < CHAINS; c++) sum += partial[c];
    if (!is_nan(sum)) return sum;

    sum = 0; /* the padding may have met an infinity in x */
    for (j = 0; j < cols; j++)
        if (is_present(row[j])) sum += times(row[j], x[j]);
    return sum;
}

static void dense_rows(const void *value, int64_t cols, int64_t begin, int64_t end, const void *x,
                       void *y)
{
    for (int64_t i = begin; i < end; i++)
        ((scalar *)y)[i - begin] = dense_row((const scalar *)value + i * cols, cols, x);
}

const spx_classic_kernels SPX_INSTANCE = {coo_add,    ell_fill,   ell_rows,  jds_fill,
                                          jds_places, dense_fill, dense_rows};

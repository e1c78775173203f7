#include "format/assemble.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "base/scalar.h"
#include "base/status.h"
#include "format/arrays.h"

#include <string.h>

void spx_assembled_free(spx_assembled *a)
{
    if (a->borrows_start) a->csr.start = NULL;
    if (a->borrows_col) a->csr.col = NULL;
    if (a->borrows_value) a->csr.value = NULL;
    spx_csr_free(&a->csr);
    *a = (spx_assembled){0};
}

typedef struct {
    const int32_t *col;
    uint64_t _Atomic sum;
} digesting;

/* The NH hash (Black, Halevi, Krawczyk, Krovetz and Rogaway 1999), keyed by position with two odd
 * multipliers. Its terms add up in any order. */
static void digest_part(void *data, spx_part part)
{
    const uint32_t left_step = 0x9e3779b1U, right_step = 0x85ebca6bU;
    digesting *job = data;
    const uint32_t *col = (const uint32_t *)job->col;
    uint32_t left = (uint32_t)part.begin * left_step, right = (uint32_t)part.begin * right_step;
    uint64_t sum = 0;
    for (int64_t k = part.begin; k < part.end; k++) {
        left += left_step;
        right += right_step;
        sum += (uint64_t)(col[k] + left) * (col[k] ^ right);
    }
    job->sum += sum;
}

static uint64_t digest_of(const sprax_csr *a)
{
    digesting job = {a->col, 0};
    spx_parallel_for(spx_parts_for(spx_csr_entries(a)), spx_csr_entries(a), digest_part, &job);
    return job.sum;
}

bool spx_assembled_same_pattern(const spx_assembled *before, const spx_assembled *now)
{
    const sprax_csr *a = &before->csr, *b = &now->csr;
    if (a->rows != b->rows || a->cols != b->cols ||
        memcmp(a->start, b->start, (size_t)(a->rows + 1) * sizeof *a->start) != 0)
        return false;
    if (before->borrows_col)
        return before->digest == (now->borrows_col ? now->digest : digest_of(b));
    return memcmp(a->col, b->col, (size_t)spx_csr_entries(a) * sizeof *a->col) == 0;
}

typedef struct {
    const sprax_arrays *m;
    const sprax_csr *a;
    bool _Atomic differs;
} pattern_comparison;

static void compare_pattern(void *data, spx_part part)
{
    pattern_comparison *job = data;
    const sprax_csr a = *job->a;
    const spx_indices offsets = {job->m->row, job->m->row_type};
    const spx_indices cols = {job->m->col, job->m->col_type};
    int64_t differences = 0;
    for (int64_t i = part.begin; i <= part.end; i++)
        differences |= spx_index_at(offsets, i) ^ a.start[i];
    const int64_t first = a.start[part.begin], last = differences ? first : a.start[part.end];
    if (cols.type == SPRAX_INT32)
        differences |= memcmp((const int32_t *)cols.data + first, a.col + first,
                              (size_t)(last - first) * sizeof *a.col) != 0;
    else
        for (int64_t k = first; k < last; k++) differences |= spx_index_at(cols, k) ^ a.col[k];
    if (differences) job->differs = true;
}

bool spx_assembled_refill(const sprax_arrays *m, spx_assembled *a)
{
    const sprax_csr *csr = &a->csr;
    const int64_t entries = spx_csr_entries(csr);
    if (a->borrows_start || a->borrows_col || a->borrows_value || m->layout != SPRAX_CSR ||
        m->type != csr->type || m->rows != csr->rows || m->cols != csr->cols ||
        m->entries != entries || entries == 0 || spx_arrays_check_description(m) != SPRAX_OK)
        return false;
    pattern_comparison job = {m, csr, false};
    spx_parallel_rows(spx_parts_for(entries / 8), csr->rows, csr->start, compare_pattern, &job);
    if (job.differs || spx_first_not_finite(m->type, entries, m->value) < entries) return false;
    if (m->value != csr->value)
        spx_parallel_copy(csr->value, m->value, (size_t)entries * sprax_type_size(m->type));
    return true;
}

typedef struct {
    spx_indices from;
    int64_t *wide;
    int32_t *narrow; /* where `wide` is NULL */
} index_copy;

static void copy_indices(void *data, spx_part part)
{
    const index_copy job = *(const index_copy *)data;
    const int32_t *narrow = job.from.data;
    const int64_t *wide = job.from.data, n = part.end - part.begin;
    if (job.from.type == SPRAX_INT32 && job.wide)
        for (int64_t k = part.begin; k < part.end; k++) job.wide[k] = narrow[k];
    else if (job.from.type == SPRAX_INT32)
        memcpy(job.narrow + part.begin, narrow + part.begin, (size_t)n * sizeof *narrow);
    else if (job.wide)
        memcpy(job.wide + part.begin, wide + part.begin, (size_t)n * sizeof *wide);
    else
        for (int64_t k = part.begin; k < part.end; k++) job.narrow[k] = (int32_t)wide[k];
}

/* The compressed arrays as CSR, which for CSC is the transpose, in their given order. */
static sprax_status take_compressed(const sprax_arrays *m, bool borrow, spx_assembled *a)
{
    const bool by_row = m->layout == SPRAX_CSR;
    const spx_indices rows = {m->row, m->row_type}, cols = {m->col, m->col_type};
    const spx_indices offsets = by_row ? rows : cols, indices = by_row ? cols : rows;
    sprax_csr *csr = &a->csr;
    *csr = (sprax_csr){m->type, by_row ? m->rows : m->cols, by_row ? m->cols : m->rows, 0, 0, 0};

    a->borrows_value = borrow;
    a->borrows_col = borrow && indices.type == SPRAX_INT32;
    csr->start = spx_alloc(csr->rows + 1, sizeof *csr->start);
    csr->col = a->borrows_col ? (int32_t *)indices.data : spx_alloc(m->entries, sizeof *csr->col);
    csr->value =
        borrow ? (void *)m->value : spx_duplicate(m->value, m->entries, sprax_type_size(m->type));
    if (!csr->start || !csr->col || !csr->value) return SPRAX_ERROR_MEMORY;

    spx_parallel_for(spx_parts_for(csr->rows), csr->rows + 1, copy_indices,
                     &(index_copy){offsets, csr->start, NULL});
    if (!a->borrows_col)
        spx_parallel_for(spx_parts_for(m->entries), m->entries, copy_indices,
                         &(index_copy){indices, NULL, csr->col});
    return SPRAX_OK;
}

static sprax_status take_columns(const sprax_arrays *m, sprax_csr *a)
{
    spx_assembled transposed = {0};
    sprax_status status = take_compressed(m, true, &transposed);
    if (status == SPRAX_OK) status = spx_csr_transpose(&transposed.csr, false, a);
    spx_assembled_free(&transposed);
    return status;
}

typedef struct {
    const sprax_arrays *m;
    const sprax_csr *a;
    int64_t *next; /* for each part and row: first its entries, then where they go */
} dealing;

static void count_triplets(void *data, spx_part part)
{
    const dealing *job = data;
    const spx_indices rows = {job->m->row, job->m->row_type};
    int64_t *count = job->next + part.index * job->m->rows;
    for (int64_t k = part.begin; k < part.end; k++) count[spx_index_at(rows, k)]++;
}

static inline void deal_values_of_size(size_t size, const dealing *job, spx_part part)
{
    enum { AHEAD = 48 }; /* entries: a row's count is fetched twice as early as its place */
    const sprax_arrays m = *job->m;
    const sprax_csr a = *job->a;
    int64_t *next = job->next + part.index * m.rows;
    const spx_indices rows = {m.row, m.row_type};
    for (int64_t k = part.begin; k < part.end; k++) {
        if (k + 2 * AHEAD < part.end) {
            const int64_t later = next[spx_index_at(rows, k + AHEAD)];
            __builtin_prefetch(next + spx_index_at(rows, k + 2 * AHEAD), 1);
            __builtin_prefetch(a.col + later, 1);
            __builtin_prefetch((char *)a.value + later * size, 1);
        }
        const int64_t place = next[spx_index_at(rows, k)]++;
        a.col[place] = (int32_t)spx_index_at((spx_indices){m.col, m.col_type}, k);
        memcpy((char *)a.value + place * size, (const char *)m.value + k * size, size);
    }
}

static void deal_triplets(void *data, spx_part part)
{
    const dealing *job = data;
    const size_t size = sprax_type_size(job->m->type);
    if (size == sizeof(double)) /* a constant size makes the copy one instruction */
        deal_values_of_size(sizeof(double), job, part);
    else
        deal_values_of_size(size, job, part);
}

static sprax_status take_triplets(const sprax_arrays *m, sprax_csr *a)
{
    const int parts = spx_counting_parts(m->entries, m->rows);
    SPX_TRY(spx_csr_allocate(m->type, m->rows, m->cols, m->entries, a));
    dealing job = {m, a, spx_alloc_zeroed(parts * m->rows, sizeof *job.next)};
    if (!job.next) return SPRAX_ERROR_MEMORY;
    spx_parallel_for(parts, m->entries, count_triplets, &job);
    spx_counts_to_places(parts, m->rows, job.next, a->start);
    spx_parallel_for(parts, m->entries, deal_triplets, &job);
    spx_free(job.next);
    return SPRAX_OK;
}

static sprax_status take_nothing(const sprax_arrays *m, sprax_csr *a)
{
    SPX_TRY(spx_csr_allocate(m->type, m->rows, m->cols, 0, a));
    spx_parallel_clear(a->start, (size_t)m->rows * sizeof *a->start);
    return SPRAX_OK;
}

static sprax_status assemble(const sprax_arrays *m, sprax_ownership how, spx_assembled *a)
{
    bool canonical = false;
    SPX_TRY(spx_shape_check(m->rows, m->cols));
    SPX_TRY(spx_arrays_check(m, &canonical));
    if (!spx_memory_fits((double)m->rows * 2 * sizeof(int64_t)))
        return sprax_fail(SPRAX_ERROR_MEMORY, "out of memory: %.0f rows do not fit",
                          (double)m->rows);
    if (m->entries == 0) return take_nothing(m, &a->csr);
    if (m->layout == SPRAX_CSR)
        SPX_TRY(take_compressed(m, canonical && how == SPRAX_BORROW, a));
    else
        SPX_TRY(m->layout == SPRAX_CSC ? take_columns(m, &a->csr) : take_triplets(m, &a->csr));
    if (a->borrows_col) a->digest = digest_of(&a->csr);
    return canonical ? SPRAX_OK : spx_csr_add_repeats(&a->csr);
}

sprax_status spx_csr_add_repeats(sprax_csr *a)
{
    const int64_t given = spx_csr_entries(a);
    SPX_TRY(spx_csr_canonicalise(a));
    const int64_t kept = spx_csr_entries(a);
    if (kept < given && spx_first_not_finite(a->type, kept, a->value) < kept)
        return sprax_fail(SPRAX_ERROR_INPUT, "repeated entries add up to more than %s can hold",
                          sprax_type_name(a->type));
    return SPRAX_OK;
}

sprax_status spx_csr_convert(const sprax_csr *a, sprax_type type, sprax_csr *b)
{
    SPX_TRY(spx_csr_copy(a, type, 1, b));
    if (spx_first_not_finite(type, spx_csr_entries(b), b->value) == spx_csr_entries(b))
        return SPRAX_OK;
    spx_csr_free(b);
    return sprax_fail(SPRAX_ERROR_INPUT, "the matrix has values too large for %s",
                      sprax_type_name(type));
}

sprax_status spx_assemble(const sprax_arrays *arrays, sprax_ownership how, spx_assembled *a)
{
    *a = (spx_assembled){0};
    const sprax_status status = assemble(arrays, how, a);
    if (status != SPRAX_OK) spx_assembled_free(a);
    return status;
}

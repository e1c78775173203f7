/* Constraints are the rows whose diagonal is zero, negligible, or of the rarer sign. Where there
 * are none, they may be written with the other sign, as in [A B^H; -B C]: then they are one side
 * of the graph of entries that have k_ji = -conj(k_ij). Each rank decides for its own rows, and
 * colours that graph only as far as it sees it. */
#include "solve/schur/split.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "base/scope.h"
#include "base/status.h"
#include "format/csr.h"
#include "solve/schur/schur.h"

#include <string.h>

typedef enum { MAIN, FIELD, BORDER, UNDECIDED } role;

/* A constraint is dense if it has this many entries, and DENSE_RATIO times the mean. */
enum { DENSE_LENGTH = 256, DENSE_RATIO = 16, SAMPLES = 512 };

typedef struct {
    const spx_saddle_kernels *kernels;
    spx_split *split;
    uint8_t *flags, *role;
    uint8_t main_sign;
    int64_t begin, end; /* of this rank's own rows */
} finder;

static int64_t length_of(const sprax_csr *k, int64_t i)
{
    return k->start[i + 1] - k->start[i];
}

static void diagonal_part(void *data, spx_part part)
{
    const finder *f = data;
    f->kernels->diagonal(f->split->k, part.begin, part.end, f->split->diagonal);
}

static void classify_part(void *data, spx_part part)
{
    const finder *f = data;
    f->kernels->classify(f->split->k, f->split->diagonal, part.begin, part.end, f->flags);
}

/* Rows that stand alone stay undecided. */
static sprax_status assign_by_sign(finder *f, bool *constrained)
{
    int64_t balance = 0;
    for (int64_t i = f->begin; i < f->end; i++)
        balance += (f->flags[i] == SPX_ROW_POSITIVE) - (f->flags[i] == SPX_ROW_NEGATIVE);
    SPX_TRY(spx_comm_reduce_integers(f->split->near.comm, SPRAX_SUM, 1, &balance));
    f->main_sign = balance >= 0 ? SPX_ROW_POSITIVE : SPX_ROW_NEGATIVE;
    for (int64_t i = f->begin; i < f->end; i++) {
        const role coupled = f->flags[i] == f->main_sign ? MAIN : FIELD;
        f->role[i] = f->flags[i] & SPX_ROW_ALONE ? UNDECIDED : coupled;
        *constrained |= f->role[i] == FIELD;
    }
    return spx_comm_any(f->split->near.comm, constrained);
}

bool spx_sample_is_skew(const sprax_csr *k)
{
    const spx_saddle_kernels *kernels = spx_kernels(&spx_saddle_group, k->type);
    const int64_t samples = spx_min(SAMPLES, k->rows);
    for (int64_t s = 0; s < samples; s++) {
        const int64_t i = s * k->rows / samples;
        for (int64_t e = k->start[i]; e < k->start[i + 1]; e++)
            if (kernels->is_skew(k, i, e)) return true;
    }
    return false;
}

/* Two-colours the rows that skew entries connect to `root`; the smaller side is constraints. */
static void colour_from(const finder *f, int32_t root, int32_t *queue, int32_t *side)
{
    const sprax_csr *k = f->split->k;
    int64_t count = 1, balance = 0;
    queue[0] = root;
    side[root] = 1;
    for (int64_t q = 0; q < count; q++) {
        const int32_t i = queue[q];
        balance += side[i];
        for (int64_t e = k->start[i]; e < k->start[i + 1]; e++) {
            const int32_t j = k->col[e];
            if (side[j] != 0 || !f->kernels->is_skew(k, i, e)) continue;
            side[j] = -side[i];
            queue[count++] = j;
        }
    }
    for (int64_t q = 0; q < count; q++)
        if (side[queue[q]] == (balance >= 0 ? -1 : 1)) f->role[queue[q]] = FIELD;
}

static void assign_by_skew(const finder *f)
{
    const int64_t n = f->split->k->rows;
    int32_t *queue = f->split->order, *side = f->split->place; /* not yet in use */
    memset(side, 0, (size_t)n * sizeof *side);
    for (int32_t i = 0; i < n; i++)
        if (side[i] == 0) colour_from(f, i, queue, side);
}

static bool meets_main(const finder *f, int64_t i)
{
    const sprax_csr *k = f->split->k;
    for (int64_t e = k->start[i]; e < k->start[i + 1]; e++)
        if (f->role[k->col[e]] == MAIN) return true;
    return false;
}

static void assign_border(const finder *f, int64_t mean)
{
    const sprax_csr *k = f->split->k;

    const int64_t dense = spx_max(DENSE_LENGTH, DENSE_RATIO * mean);
    for (int64_t i = f->begin; i < f->end; i++)
        if (f->role[i] == FIELD && (length_of(k, i) > dense || !meets_main(f, i)))
            f->role[i] = BORDER;
}

/* A row that stands alone is a fixed value or an idle constraint, and either block could solve it.
 * It follows its neighbours, so that the main block keeps whole nodes and keeps its size. */
static void assign_lone_rows(const finder *f)
{
    const int64_t n = f->end;
    for (int64_t i = f->begin, end = 0; i < n; i = end + 1) {
        for (end = i; end < n && f->role[end] == UNDECIDED;) end++;
        const bool after_main = i == f->begin || f->role[i - 1] == MAIN;
        const bool before_main = end < n && f->role[end] == MAIN;
        for (int64_t j = i; j < end; j++) {
            const bool has_sign = f->flags[j] != SPX_ROW_ALONE;
            const bool fits = f->flags[j] & f->main_sign;
            const bool inside = after_main && before_main, beside = after_main || before_main;
            f->role[j] = (inside && has_sign) || (beside && fits) ? MAIN : BORDER;
        }
    }
}

static void number_rows(const finder *f)
{
    spx_split *split = f->split;
    int64_t count[UNDECIDED] = {0};
    for (int64_t i = 0; i < split->k->rows; i++) count[f->role[i]]++;
    split->main = count[MAIN];
    split->field = count[FIELD];
    int64_t next[] = {0, split->main, split->main + split->field};
    for (int32_t i = 0; i < split->k->rows; i++) {
        split->place[i] = (int32_t)next[f->role[i]]++;
        split->order[split->place[i]] = i;
    }
}

static sprax_status assign_roles(const sprax_matrix *whole, finder *f)
{
    const sprax_csr *k = f->split->k;
    const spx_neighbourhood *near = &f->split->near;
    const int parts = spx_parts_for(spx_csr_entries(k));
    bool constrained = false;
    spx_parallel_rows(parts, k->rows, k->start, diagonal_part, f);
    spx_parallel_rows(parts, k->rows, k->start, classify_part, f);
    SPX_TRY(assign_by_sign(f, &constrained));
    if (!constrained && spx_sample_is_skew(k)) assign_by_skew(f);
    SPX_TRY(spx_neighbourhood_fill(near, 1, f->role));
    assign_border(f, whole->entry_count / spx_max(whole->rows.global, 1));
    assign_lone_rows(f);
    SPX_TRY(spx_neighbourhood_fill(near, 1, f->role));
    number_rows(f);
    return spx_poll_interrupt();
}

sprax_status spx_split_find(const sprax_matrix *k, bool for_blocks, spx_split *split)
{
    *split = (spx_split){0};
    const spx_neighbourhood *near = &split->near;
    SPX_TRY(spx_neighbourhood_create(k, for_blocks ? 2 : 1,
                                     for_blocks ? SPX_RIM_EMPTY : SPX_RIM_MIRRORS, &split->near));
    const int64_t n = near->rows;
    split->k = spx_matrix_csr(near->a);
    split->order = spx_alloc(n, sizeof(int32_t));
    split->place = spx_alloc(n, sizeof(int32_t));
    split->diagonal = spx_alloc(n, sprax_type_size(k->type));
    uint8_t *bytes = split->order && split->place && split->diagonal ? spx_alloc(n, 2) : NULL;
    if (!bytes) return spx_fail_memory();
    finder f = {spx_kernels(&spx_saddle_group, k->type),
                split,
                bytes,
                bytes + n,
                0,
                near->first,
                near->first + near->own};
    const sprax_status status = assign_roles(k, &f);
    spx_free(bytes);
    return status;
}

void spx_split_free(spx_split *split)
{
    spx_free(split->order);
    spx_free(split->place);
    spx_free(split->diagonal);
    spx_neighbourhood_free(&split->near);
    *split = (spx_split){0};
}

/* A matrix that merely has zeros on its diagonal fails in having many constraints that meet no
 * main unknown, or that no main row meets in return. */
static sprax_status looks_constrained(const spx_split *split, bool *does)
{
    enum { MAIN_ROWS, ANSWERED, UNANSWERED, COUNTS };
    const sprax_csr *k = split->k;
    int64_t count[COUNTS] = {0};
    for (int64_t i = split->near.first; i < split->near.first + split->near.own; i++) {
        if (split->place[i] < split->main) {
            count[MAIN_ROWS]++;
            continue;
        }
        bool mirrored = false;
        for (int64_t e = k->start[i]; e < k->start[i + 1] && !mirrored; e++)
            mirrored = split->place[k->col[e]] < split->main &&
                       spx_csr_find(k, k->col[e], (int32_t)i) >= 0;
        count[ANSWERED] += mirrored;
        count[UNANSWERED] += !mirrored && length_of(k, i) > 1;
    }
    SPX_TRY(spx_comm_reduce_integers(split->near.comm, SPRAX_SUM, COUNTS, count));
    *does = count[ANSWERED] > 0 && count[ANSWERED] <= count[MAIN_ROWS] &&
            count[UNANSWERED] <= count[ANSWERED] / 10 + 1;
    return SPRAX_OK;
}

sprax_status spx_is_saddle_point(const sprax_matrix *k, bool *is_saddle)
{
    spx_split split;
    *is_saddle = false;
    if (k->rows.global != k->cols.global) return SPRAX_OK;
    sprax_status status = spx_split_find(k, false, &split);
    if (status == SPRAX_OK) status = looks_constrained(&split, is_saddle);
    spx_split_free(&split);
    return status;
}

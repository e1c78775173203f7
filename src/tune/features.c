/* The features of Sandhu, Verbrugge and Hendren (A structure-driven performance analysis of sparse
 * matrix-vector multiplication, 2020), in one threaded pass over the rows.
 *
 * An entry's row reuse distance is its row less the row that last touched the same cache line of
 * x. A locality index is the percentage of entries whose distance is below 16. The source names the
 * ELL index without defining it: we apply the same rule in the order of a column-major ELL loop. */
#include "tune/features.h"

#include "base/hash.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "base/scalar.h"
#include "base/scope.h"

#include <complex.h>
#include <math.h>
#include <stdatomic.h>
#include <string.h>

/* Mirrored values that differ by fewer rounding errors than this count as nearly equal. */
enum { ROUNDINGS = 16, POLL_ENTRIES = 1 << 18, SPARSE_COLUMNS = 16 };

/* What one part finds. Rows are counted from 1 in `first` and `last`, and 0 stands for never. */
typedef struct {
    int32_t *col_length;
    int32_t *first, *last; /* the rows that touched each line of x */
    int64_t reuse[SPX_REUSE_BINS], ell_near;
    /* Entries off the diagonal, and those whose mirror exists and matches in each sense. */
    int64_t off_diagonal, mirrored, equal, conjugate, nearly_equal, nearly_conjugate;
    bool complex_diagonal;
} tally;

/* Gives columns, lines or diagonals their places in an array. Where they far outnumber the entries
 * that is a hash table, filled by a single part. */
typedef struct {
    int64_t size;
    int64_t *key; /* plus 1, or 0 where free; NULL where each key is its own place */
} places;

typedef struct {
    const sprax_csr *a;
    int line_shift, parts;
    places cols, lines, diagonals; /* a diagonal's key is col - row + rows */
    _Atomic bool *occupied;        /* of each diagonal */
    _Atomic bool stop;
    tally *part;
} pass;

static bool places_start(int64_t keys, const sprax_csr *a, places *p)
{
    const bool hashed = a->cols / SPARSE_COLUMNS > spx_csr_entries(a);
    p->size = hashed ? 2 * spx_csr_entries(a) + 1 : keys;
    p->key = hashed ? spx_alloc_zeroed(p->size, sizeof *p->key) : NULL;
    return p->key || !hashed;
}

static int64_t place_of(const places *p, int64_t key)
{
    if (!p->key) return key;
    int64_t place = (int64_t)((spx_hash_add(0, (uint64_t)key) >> 24) % (uint64_t)p->size);
    while (p->key[place] && p->key[place] != key + 1) place = (place + 1) % p->size;
    p->key[place] = key + 1;
    return place;
}

static int reuse_bin(int64_t distance)
{
    if (distance < SPX_NEAR_ROWS) return (int)distance;
    return SPX_NEAR_ROWS + ilogb((double)distance / SPX_NEAR_ROWS);
}

/* Whether one of the 15 steps before slot k of row i touched `line`. Before the first row come the
 * last rows of the slot before. */
static bool near_in_ell(const pass *p, int64_t i, int64_t k, int32_t line)
{
    const sprax_csr *a = p->a;
    for (int step = 1; step < SPX_NEAR_ROWS; step++) {
        if (--i < 0) i = a->rows - 1, k--;
        if (k < 0) return false;
        const int64_t at = a->start[i] + k;
        if (at < a->start[i + 1] && a->col[at] >> p->line_shift == line) return true;
    }
    return false;
}

/* Each pair is looked up once, from above the diagonal, and counts for both its entries. */
static void compare_mirror(const sprax_csr *a, int64_t i, int64_t k, tally *t)
{
    const int32_t j = a->col[k];
    if (j == i && cimagl(spx_scalar_load(a->type, a->value, k)) != 0) t->complex_diagonal = true;
    t->off_diagonal += j != i;
    const int64_t at = j > i ? spx_csr_find(a, j, (int32_t)i) : -1;
    if (at < 0) return;
    const sprax_scalar value = spx_scalar_load(a->type, a->value, k);
    const sprax_scalar mirror = spx_scalar_load(a->type, a->value, at);
    const long double slack = ROUNDINGS * spx_type_epsilon(a->type) * spx_scalar_rough_size(value);
    t->mirrored += 2;
    t->equal += value == mirror ? 2 : 0;
    t->conjugate += value == conjl(mirror) ? 2 : 0;
    t->nearly_equal += spx_scalar_rough_size(value - mirror) <= slack ? 2 : 0;
    t->nearly_conjugate += spx_scalar_rough_size(value - conjl(mirror)) <= slack ? 2 : 0;
}

static void visit_row(const pass *p, int64_t i, tally *t)
{
    const sprax_csr *a = p->a;
    const int32_t now = (int32_t)i + 1;
    for (int64_t k = a->start[i]; k < a->start[i + 1]; k++) {
        const int32_t j = a->col[k];
        const int64_t line = place_of(&p->lines, j >> p->line_shift);
        _Atomic bool *diagonal = &p->occupied[place_of(&p->diagonals, j - i + a->rows)];
        if (!atomic_load_explicit(diagonal, memory_order_relaxed))
            atomic_store_explicit(diagonal, true, memory_order_relaxed);
        t->col_length[place_of(&p->cols, j)]++;
        if (t->last[line])
            t->reuse[reuse_bin(now - t->last[line])]++;
        else
            t->first[line] = now;
        t->last[line] = now;
        t->ell_near += near_in_ell(p, i, k - a->start[i], j >> p->line_shift);
        if (a->rows == a->cols) compare_mirror(a, i, k, t);
    }
}

static void visit_rows(void *data, spx_part part)
{
    pass *p = data;
    tally t = p->part[part.index];
    int64_t polled = p->a->start[part.begin];
    for (int64_t i = part.begin; i < part.end && !p->stop; i++) {
        visit_row(p, i, &t);
        if (p->a->start[i] - polled < POLL_ENTRIES) continue;
        polled = p->a->start[i];
        if (spx_poll_interrupt() != SPRAX_OK) p->stop = true;
    }
    p->part[part.index] = t;
}

/* Adds the next part's findings. Its first touch of a line is a reuse of the earlier parts' last.
 */
static void merge(const pass *p, const tally *next, tally *all)
{
    for (int64_t j = 0; j < p->cols.size; j++) all->col_length[j] += next->col_length[j];
    for (int64_t line = 0; line < p->lines.size; line++) {
        if (!next->last[line]) continue;
        if (all->last[line]) all->reuse[reuse_bin(next->first[line] - all->last[line])]++;
        all->last[line] = next->last[line];
    }
    for (int bin = 0; bin < SPX_REUSE_BINS; bin++) all->reuse[bin] += next->reuse[bin];
    all->ell_near += next->ell_near;
    all->off_diagonal += next->off_diagonal;
    all->mirrored += next->mirrored;
    all->equal += next->equal;
    all->conjugate += next->conjugate;
    all->nearly_equal += next->nearly_equal;
    all->nearly_conjugate += next->nearly_conjugate;
    all->complex_diagonal |= next->complex_diagonal;
}

/* Of `count` lengths and as many zeros as make up the columns or, where they are NULL, of the rows.
 */
static spx_lengths summarise(const sprax_csr *a, const int32_t *lengths, int64_t count)
{
    const int64_t n = lengths ? a->cols : a->rows;
    if (n == 0) return (spx_lengths){0};
    spx_lengths summary = {
        .least = INT64_MAX, .empty = n - count, .mean = (double)spx_csr_entries(a) / (double)n};
    double squares = (double)summary.empty * summary.mean * summary.mean;
    for (int64_t i = 0; i < count; i++) {
        const int64_t length = lengths ? lengths[i] : a->start[i + 1] - a->start[i];
        summary.least = spx_min(summary.least, length);
        summary.most = spx_max(summary.most, length);
        summary.empty += length == 0;
        squares += ((double)length - summary.mean) * ((double)length - summary.mean);
    }
    summary.deviation = sqrt(squares / (double)n);
    return summary;
}

static double share(double part, int64_t whole)
{
    return whole ? part / (double)whole : 0;
}

static void summarise_diagonals(const pass *p, spx_features *f)
{
    double slots = 0;
    for (int64_t place = 0; place < p->diagonals.size; place++) {
        if (!atomic_load_explicit(&p->occupied[place], memory_order_relaxed)) continue;
        const int64_t d = (p->diagonals.key ? p->diagonals.key[place] - 1 : place) - f->rows;
        f->diagonals++;
        f->lower_bandwidth = spx_max(f->lower_bandwidth, -d);
        f->upper_bandwidth = spx_max(f->upper_bandwidth, d);
        slots += (double)(spx_min(f->rows, f->cols - d) - spx_max(0, -d));
    }
    f->dia_ratio = share(slots, f->entries);
}

static void summarise_symmetry(const tally *t, spx_features *f)
{
    const int64_t all = t->off_diagonal;
    if (f->rows != f->cols) return;
    f->pattern_symmetry = all ? share((double)t->mirrored, all) : 1;
    f->value_symmetry = all ? share((double)spx_max(t->equal, t->conjugate), all) : 1;
    if (t->equal == all)
        f->symmetry = SPX_MIRROR_EQUAL;
    else if (t->conjugate == all && !t->complex_diagonal)
        f->symmetry = SPX_MIRROR_CONJUGATE;
    else if (t->nearly_equal == all || (t->nearly_conjugate == all && !t->complex_diagonal))
        f->symmetry = SPX_MIRROR_NEARLY;
    else if (t->mirrored == all)
        f->symmetry = SPX_MIRROR_PATTERN;
}

static sprax_status run(pass *p, spx_features *f)
{
    const sprax_csr *a = p->a;
    for (int k = 0; k < p->parts; k++) {
        tally *t = &p->part[k];
        t->col_length = spx_alloc_zeroed(p->cols.size + 2 * p->lines.size, sizeof *t->col_length);
        if (!t->col_length) return SPRAX_ERROR_MEMORY;
        t->first = t->col_length + p->cols.size;
        t->last = t->first + p->lines.size;
    }
    spx_parallel_rows(p->parts, a->rows, a->start, visit_rows, p);
    tally *all = &p->part[0];
    if (p->stop) return SPRAX_ERROR_INTERRUPTED;
    for (int k = 1; k < p->parts; k++) merge(p, &p->part[k], all);

    f->row_length = summarise(a, NULL, a->rows);
    f->col_length = summarise(a, all->col_length, p->cols.size);
    f->ell_ratio = share((double)a->rows * (double)f->row_length.most, f->entries);
    memcpy(f->reuse, all->reuse, sizeof f->reuse);
    int64_t near = 0;
    for (int distance = 0; distance < SPX_NEAR_ROWS; distance++) near += f->reuse[distance];
    f->csr_locality = share(100 * (double)near, f->entries);
    f->ell_locality = share(100 * (double)all->ell_near, f->entries);
    summarise_diagonals(p, f);
    summarise_symmetry(all, f);
    f->blocks = spx_block_shape_of(a);
    return SPRAX_OK;
}

sprax_status spx_features_find(const sprax_csr *a, int line_entries, spx_features *features)
{
    const int64_t entries = spx_csr_entries(a);
    *features =
        (spx_features){.type = a->type, .rows = a->rows, .cols = a->cols, .entries = entries};
    if (line_entries == 0) line_entries = SPX_LINE_BYTES / (int)sprax_type_size(a->type);

    pass p = {.a = a, .line_shift = ilogb(line_entries)};

    /* Each part has arrays as long as a row: together they stay smaller than the matrix. */
    p.parts = (int)spx_min(spx_parts_for(4 * entries), 1 + entries / (a->cols + 1));
    if (places_start(a->cols, a, &p.cols) &&
        places_start((a->cols >> p.line_shift) + 1, a, &p.lines) &&
        places_start(a->rows + a->cols, a, &p.diagonals))
        p.occupied = spx_alloc_zeroed(p.diagonals.size, sizeof *p.occupied);
    p.part = spx_alloc_zeroed(p.parts, sizeof *p.part);
    const sprax_status status = p.occupied && p.part ? run(&p, features) : SPRAX_ERROR_MEMORY;

    for (int k = 0; p.part && k < p.parts; k++) spx_free(p.part[k].col_length);
    spx_free(p.part);
    spx_free(p.cols.key);
    spx_free(p.lines.key);
    spx_free(p.diagonals.key);
    spx_free((void *)p.occupied);
    return status;
}

double spx_working_set(const spx_features *f)
{
    const double size = (double)sprax_type_size(f->type);
    return (double)f->entries * (size + sizeof(int32_t)) + (double)(f->rows + 1) * sizeof(int64_t) +
           (double)(f->rows + f->cols) * size;
}

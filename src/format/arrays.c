#include "format/arrays.h"
#include "base/parallel.h"
#include "base/status.h"
#include "kernel/vector_kernels.h"

#include <inttypes.h>

/* One side of the matrix: its rows, or its columns. */
typedef struct {
    const char *noun;
    int64_t size;
    spx_indices indices;
    int64_t first; /* what its first row, column or entry is called, in a part of a matrix */
} side;

sprax_status spx_shape_check(int64_t rows, int64_t cols)
{
    if (rows < 0 || cols < 0)
        return sprax_fail(SPRAX_ERROR_INPUT, "the size %" PRId64 " x %" PRId64 " is negative", rows,
                          cols);
    if (rows > SPRAX_MAX_DIMENSION || cols > SPRAX_MAX_DIMENSION)
        return sprax_fail(SPRAX_ERROR_UNSUPPORTED,
                          "the size %" PRId64 " x %" PRId64 " is past the limit of %" PRId64
                          " rows or columns",
                          rows, cols, SPRAX_MAX_DIMENSION);
    return SPRAX_OK;
}

sprax_status spx_arrays_check_description(const sprax_arrays *m)
{
    SPX_TRY(spx_type_check(m->type));
    if ((unsigned)m->layout > SPRAX_TRIPLETS)
        return sprax_fail(SPRAX_ERROR_INPUT, "%d is not a sprax_layout", (int)m->layout);
    if ((unsigned)m->row_type > SPRAX_INT64 || (unsigned)m->col_type > SPRAX_INT64)
        return sprax_fail(SPRAX_ERROR_INPUT, "an index type must be SPRAX_INT32 or SPRAX_INT64");
    if (m->entries < 0) return sprax_fail(SPRAX_ERROR_INPUT, "the number of entries is negative");
    if (m->entries > 0 && (!m->row || !m->col || !m->value))
        return spx_fail_null(!m->row ? "row" : (!m->col ? "col" : "value"));
    return SPRAX_OK;
}

sprax_status spx_offsets_check(const char *noun, spx_indices offsets, int64_t first, int64_t count)
{
    int64_t previous = spx_index_at(offsets, 0);
    if (first == 0 && previous != 0)
        return sprax_fail(SPRAX_ERROR_INPUT, "the %s offsets begin at %" PRId64 ", not at 0", noun,
                          previous);
    for (int64_t i = 1; i <= count; i++) {
        const int64_t offset = spx_index_at(offsets, i);
        if (offset < previous)
            return sprax_fail(SPRAX_ERROR_INPUT,
                              "the %s offsets fall from %" PRId64 " to %" PRId64
                              " at position %" PRId64,
                              noun, previous, offset, first + i);
        previous = offset;
    }
    return SPRAX_OK;
}

static sprax_status check_offsets(side major, int64_t entries)
{
    if (!major.indices.data) return SPRAX_OK; /* there are no entries */
    SPX_TRY(spx_offsets_check(major.noun, major.indices, 0, major.size));
    const int64_t end = spx_index_at(major.indices, major.size);
    if (end == entries) return SPRAX_OK;
    return sprax_fail(SPRAX_ERROR_INPUT,
                      "the %s offsets end at %" PRId64 ", but there are %" PRId64 " entries",
                      major.noun, end, entries);
}

/* An index that does not exceed the one before it is a "fall". Compressed arrays are canonical when
 * every fall is at the start of a row, and counting falls vectorises where walking rows does not.
 */
typedef struct {
    side minor, major;
    bool _Atomic out_of_range;
    int64_t _Atomic falls;
} index_scan;

static void scan_indices(void *data, spx_part part)
{
    enum { RUN = 1 << 16 }; /* so that narrow counts do */
    index_scan *scan = data;
    const spx_indices indices = scan->minor.indices;
    int64_t falls = 0;
    int outside = 0;
    if (indices.type == SPRAX_INT32) {
        const int32_t *index = indices.data;
        const int32_t most = (int32_t)spx_min(scan->minor.size - 1, INT32_MAX);
        for (int64_t first = spx_max(part.begin, 1); first < part.end; first += RUN) {
            int32_t own = 0;
            for (int64_t k = first, end = spx_min(first + RUN, part.end); k < end; k++) {
                outside |= (index[k] < 0) | (index[k] > most);
                own += index[k] <= index[k - 1];
            }
            falls += own;
        }
    } else {
        const int64_t *index = indices.data;
        for (int64_t k = spx_max(part.begin, 1); k < part.end; k++) {
            outside |= (uint64_t)index[k] >= (uint64_t)scan->minor.size;
            falls += index[k] <= index[k - 1];
        }
    }
    if (outside || (uint64_t)spx_index_at(indices, 0) >= (uint64_t)scan->minor.size)
        scan->out_of_range = true;
    scan->falls += falls;
}

static void excuse_row_starts(void *data, spx_part part)
{
    index_scan *scan = data;
    const spx_indices offsets = scan->major.indices, indices = scan->minor.indices;
    int64_t excused = 0;
    for (int64_t i = part.begin; i < part.end; i++) {
        const int64_t k = spx_index_at(offsets, i);
        if (k > 0 && k < spx_index_at(offsets, i + 1))
            excused += spx_index_at(indices, k) <= spx_index_at(indices, k - 1);
    }
    scan->falls -= excused;
}

static sprax_status check_indices(index_scan *scan, int64_t entries)
{
    if (entries > 0) spx_parallel_for(spx_parts_for(entries), entries, scan_indices, scan);
    for (int64_t k = 0; scan->out_of_range && k < entries; k++) {
        const side minor = scan->minor;
        const int64_t index = spx_index_at(minor.indices, k);
        if (index < 0 || index >= minor.size)
            return sprax_fail(SPRAX_ERROR_INPUT,
                              "entry %" PRId64 " has %s index %" PRId64
                              ", but the matrix has %" PRId64 " %ss, counted from 0",
                              minor.first + k, minor.noun, index, minor.size, minor.noun);
    }
    return SPRAX_OK;
}

typedef struct {
    const spx_vector_kernels *kernels;
    sprax_type type;
    const void *values;
    int64_t first[SPX_MAX_THREADS]; /* by part; -1 for none */
} value_scan;

static void scan_values(void *data, spx_part part)
{
    value_scan *scan = data;
    const int64_t found =
        part.begin + scan->kernels->first_not_finite(
                         part.end - part.begin, spx_element(scan->type, scan->values, part.begin));
    scan->first[part.index] = found < part.end ? found : -1;
}

int64_t spx_first_not_finite(sprax_type type, int64_t n, const void *values)
{
    if (n == 0) return 0;
    const int parts = spx_parts_for(n / 2);
    value_scan scan;
    scan.kernels = spx_kernels(&spx_vector_group, type);
    scan.type = type;
    scan.values = values;
    spx_parallel_for(parts, n, scan_values, &scan);
    for (int part = 0; part < parts; part++)
        if (scan.first[part] >= 0) return scan.first[part];
    return n;
}

static int64_t position_of(side which, bool compressed, int64_t entry)
{
    if (!compressed) return spx_index_at(which.indices, entry);
    int64_t i = 0;
    while (spx_index_at(which.indices, i + 1) <= entry) i++;
    return which.first + i;
}

static sprax_status check(const sprax_arrays *m, int64_t first_line, int64_t first_entry,
                          bool *canonical)
{
    SPX_TRY(spx_arrays_check_description(m));
    const side rows = {
        "row", m->rows, {m->row, m->row_type}, m->layout == SPRAX_CSR ? first_line : first_entry};
    const side cols = {"column",
                       m->cols,
                       {m->col, m->col_type},
                       m->layout == SPRAX_CSC ? first_line : first_entry};
    index_scan scan = {.minor = m->layout == SPRAX_CSC ? rows : cols,
                       .major = m->layout == SPRAX_CSC ? cols : rows};
    const bool compressed = m->layout != SPRAX_TRIPLETS;

    SPX_TRY(compressed ? check_offsets(scan.major, m->entries)
                       : check_indices(&(index_scan){.minor = rows}, m->entries));
    SPX_TRY(check_indices(&scan, m->entries));
    if (compressed && m->entries > 0)
        spx_parallel_for(spx_parts_for(scan.major.size), scan.major.size, excuse_row_starts, &scan);
    *canonical = compressed && scan.falls == 0;

    const int64_t bad = spx_first_not_finite(m->type, m->entries, m->value);
    if (bad == m->entries) return SPRAX_OK;
    return sprax_fail(SPRAX_ERROR_INPUT,
                      "the matrix's value at row %" PRId64 ", column %" PRId64 " is not finite",
                      position_of(rows, m->layout == SPRAX_CSR, bad),
                      position_of(cols, m->layout == SPRAX_CSC, bad));
}

sprax_status spx_arrays_check(const sprax_arrays *m, bool *canonical)
{
    return check(m, 0, 0, canonical);
}

sprax_status spx_arrays_check_part(const sprax_arrays *m, int64_t first_line, int64_t first_entry)
{
    return check(m, first_line, first_entry, &(bool){false});
}

/* Reads Harwell-Boeing files (Duff, Grimes and Lewis 1992) and Rutherford-Boeing files (1997),
 * assembled or as square elements. The header is
 *
 *     1  a title
 *     2  the numbers of lines: in all, of pointers, indices, values and right-hand sides
 *     3  the type, such as RUA; rows, columns, entries; the elements' values
 *     4  the formats of the pointers, indices, values and right-hand sides
 *     5  only with right-hand sides: their type and number, and their entries if they are sparse
 *
 * and the columns follow in compressed form. */
#include "base/memory.h"
#include "base/scalar.h"
#include "base/status.h"
#include "io/shares.h"
#include "io/text/fortran.h"
#include "io/text/words.h"

#include <complex.h>
#include <string.h>

enum { POINTERS, INDICES, VALUES, RHS, SECTIONS };

typedef struct {
    int64_t rows, cols, entries; /* for elements: variables, elements, and their indices */
    spx_share lines, held;       /* this rank's columns, and their entries */
    int64_t *start, *row;
    void *value;
} columns;

typedef struct {
    spx_source *source;
    spx_reading *reading;
    sprax_type type;
    spx_symmetry symmetry;
    bool is_pattern, is_elemental, has_rhs, rhs_is_sparse;
    int64_t value_lines;
    spx_fortran_format formats[SECTIONS];
    columns a, b;
    int64_t *triplet_row, *triplet_col;
} input;

static char letter(spx_span line, int index)
{
    return (char)(line.end - line.begin > index ? line.begin[index] | 0x20 : ' ');
}

static bool is_type_line(spx_span line)
{
    return strchr("rcipq", letter(line, 0)) && strchr("uszhr", letter(line, 1)) &&
           strchr("ae", letter(line, 2));
}

bool spx_is_harwell_boeing(const spx_source *source)
{
    spx_source preview = spx_source_preview(source);
    spx_span lines[4];
    for (int i = 0; i < 4; i++)
        if (spx_source_line(&preview, &lines[i]) != SPRAX_OK || !lines[i].begin) return false;
    return is_type_line(spx_trim(lines[2])) && letter(spx_trim(lines[3]), 0) == '(';
}

static sprax_status next_header_line(spx_source *source, spx_span *line)
{
    SPX_TRY(spx_source_line(source, line));
    *line = spx_trim(*line);
    return line->begin ? SPRAX_OK : spx_refuse(source, 0, "ends within its header");
}

static sprax_status read_type(input *in)
{
    spx_span line;
    int64_t counts[4] = {0};
    SPX_TRY(next_header_line(in->source, &line));
    if (!is_type_line(line) || spx_scan_counts((spx_span){line.begin + 3, line.end}, 4, counts) < 3)
        return spx_refuse(in->source, 3, "the line should be a type such as RUA, and the size");
    in->type = spx_reading_type(in->reading, letter(line, 0) == 'c');
    in->is_pattern = letter(line, 0) == 'p' || letter(line, 0) == 'q';
    in->is_elemental = letter(line, 2) == 'e';
    static const char symmetries[] = "uszh"; /* in the order of spx_symmetry */
    const bool rectangular = letter(line, 1) == 'r';
    if (!rectangular)
        in->symmetry = (spx_symmetry)(strchr(symmetries, letter(line, 1)) - symmetries);
    in->a = (columns){.rows = counts[0], .cols = counts[1], .entries = counts[2]};
    if (in->is_elemental ? rectangular : in->symmetry != SPX_GENERAL && counts[0] != counts[1])
        return spx_refuse(in->source, 3, "elements, and matrices with a symmetry, must be square");
    return spx_check_size(in->source, 3, in->a.rows, in->a.cols);
}

static sprax_status read_header(input *in)
{
    spx_source *source = in->source;
    spx_span line;
    int64_t counts[5] = {0};
    SPX_TRY(next_header_line(source, &line));
    SPX_TRY(next_header_line(source, &line));
    if (spx_scan_counts(line, 5, counts) < 3)
        return spx_refuse(source, 2, "the line should be the numbers of lines of each kind");
    in->value_lines = counts[1 + VALUES];
    in->has_rhs = counts[1 + RHS] > 0;
    SPX_TRY(read_type(in));
    SPX_TRY(next_header_line(source, &line));
    const bool no_values = in->is_pattern && in->value_lines == 0;
    for (int i = 0; i < SECTIONS; i++)
        if (i < VALUES || (i == VALUES ? !no_values : in->has_rhs))
            SPX_TRY(spx_fortran_format_next(source, &line, &in->formats[i]));
    if (!in->has_rhs) return SPRAX_OK;

    SPX_TRY(next_header_line(source, &line));
    in->rhs_is_sparse = letter(line, 0) == 'm';
    while (!spx_is_empty(line) && (*line.begin < '0' || *line.begin > '9')) line.begin++;
    counts[1] = 0;
    if (spx_scan_counts(line, 2, counts) < 1)
        return spx_refuse(source, 5, "the line should describe the right-hand sides");
    in->b = (columns){.rows = in->a.rows, .cols = counts[0], .entries = counts[1]};
    return spx_check_size(source, 5, in->b.rows, in->b.cols);
}

static sprax_status read_pattern(input *in, columns *c)
{
    const spx_share lines = c->lines = spx_share_of(in->source->comm, c->cols);
    SPX_TRY(spx_fortran_read_indices(in->source, in->formats[POINTERS], "pointers", c->cols + 1,
                                     (spx_share){lines.first, lines.count + 1}, c->entries + 1,
                                     &c->start));
    const int64_t begin = c->start[0], end = c->start[lines.count];
    bool in_order = (lines.first > 0 || begin == 0) &&
                    (lines.first + lines.count < c->cols || end == c->entries);
    for (int64_t j = 0; j < lines.count; j++) in_order &= c->start[j] <= c->start[j + 1];
    SPX_TRY(spx_comm_all(in->source->comm, &in_order));
    if (!in_order)
        return spx_refuse(in->source, in->source->line,
                          "the pointers should rise from 1 to one past the entries declared");
    c->held = (spx_share){begin, end - begin};
    for (int64_t j = 0; j <= lines.count; j++) c->start[j] -= begin;
    return spx_fortran_read_indices(in->source, in->formats[INDICES], "row indices", c->entries,
                                    c->held, c->rows, &c->row);
}

static sprax_status read_values(input *in, int64_t count, spx_share kept)
{
    if (!in->is_pattern)
        return spx_fortran_read_values(in->source, in->formats[VALUES], "values", count, kept,
                                       in->type, &in->a.value);
    spx_span line = {"", NULL};
    for (int64_t i = 0; i < in->value_lines && line.begin; i++)
        SPX_TRY(spx_source_line(in->source, &line));
    return spx_make_ones(in->type, kept.count, &in->a.value);
}

static sprax_status assemble_columns(input *in, const columns *c, spx_reading *reading)
{
    const sprax_arrays arrays = {SPRAX_CSC,   in->type,    c->rows, c->cols,  c->held.count,
                                 SPRAX_INT64, SPRAX_INT64, c->row,  c->start, c->value};
    return spx_reading_assemble(in->source, &arrays, reading);
}

/* An element's values come column by column; with a symmetry, from the diagonal down. Its
 * variables need not be in order, so a value may have to cross to the lower triangle. */
static void list_triplets(input *in)
{
    const columns *a = &in->a;
    const bool half = in->symmetry != SPX_GENERAL, skew = in->symmetry == SPX_SKEW_SYMMETRIC;
    for (int64_t e = 0, k = 0; e < a->lines.count; e++)
        for (int64_t j = a->start[e]; j < a->start[e + 1]; j++)
            for (int64_t i = half ? j + skew : a->start[e]; i < a->start[e + 1]; i++, k++) {
                const bool crosses = half && a->row[i] < a->row[j];
                in->triplet_row[k] = a->row[crosses ? j : i];
                in->triplet_col[k] = a->row[crosses ? i : j];
                if (!crosses || in->symmetry == SPX_SYMMETRIC) continue;
                const sprax_scalar value = spx_scalar_load(in->type, a->value, k);
                spx_scalar_store(in->type, skew ? -value : conjl(value), a->value, k);
            }
}

static sprax_status read_elements(input *in)
{
    const columns *a = &in->a;
    double values = 0;
    for (int64_t e = 0; e < a->lines.count; e++) {
        const double n = (double)(a->start[e + 1] - a->start[e]);
        const double side = in->symmetry == SPX_SKEW_SYMMETRIC ? n - 1 : n + 1;
        values += in->symmetry == SPX_GENERAL ? n * n : n * side / 2;
    }
    SPX_TRY(spx_check_memory(in->source->name, spx_sparse_bytes(in->type, a->rows, values)));
    const int64_t count = (int64_t)values;
    int64_t before = 0, all = 0;
    SPX_TRY(spx_count_shares(in->source->comm, count, &before, &all));
    SPX_TRY(read_values(in, all, (spx_share){before, count}));
    in->triplet_row = spx_alloc(count, sizeof *in->triplet_row);
    in->triplet_col = spx_alloc(count, sizeof *in->triplet_col);
    if (!in->triplet_row || !in->triplet_col) return SPRAX_ERROR_MEMORY;
    list_triplets(in);
    const sprax_arrays arrays = {SPRAX_TRIPLETS,  in->type,    a->rows,     a->rows,
                                 count,           SPRAX_INT64, SPRAX_INT64, in->triplet_row,
                                 in->triplet_col, a->value};
    return spx_reading_assemble(in->source, &arrays, in->reading);
}

/* Guesses and solutions may follow the right-hand sides; they are not read. */
static sprax_status read_rhs(input *in)
{
    columns *b = &in->b;
    spx_dense *rhs = &in->reading->rhs;
    const char *what = "right-hand sides";
    if (!in->rhs_is_sparse) {
        *rhs = (spx_dense){in->type, b->rows, b->cols, NULL};
        const spx_share kept = spx_share_of(in->source->comm, b->rows * b->cols);
        SPX_TRY(spx_fortran_read_values(in->source, in->formats[RHS], what, b->rows * b->cols, kept,
                                        in->type, &rhs->value));
        return spx_dense_deal(in->source, spx_runs_of(kept), false, rhs);
    }
    if (in->is_elemental)
        return spx_refuse(in->source, 5, "right-hand sides given by elements are not supported");
    SPX_TRY(read_pattern(in, b));
    SPX_TRY(spx_fortran_read_values(in->source, in->formats[RHS], what, b->entries, b->held,
                                    in->type, &b->value));
    spx_reading part = {0};
    sprax_status status = assemble_columns(in, b, &part);
    if (status == SPRAX_OK) status = spx_csr_to_dense(&part.sparse, in->source->name, rhs);
    spx_reading_clear(&part);
    return status;
}

static sprax_status read_all(input *in)
{
    SPX_TRY(read_header(in));
    SPX_TRY(read_pattern(in, &in->a));
    if (in->is_elemental) {
        SPX_TRY(read_elements(in));
    } else {
        SPX_TRY(read_values(in, in->a.entries, in->a.held));
        SPX_TRY(assemble_columns(in, &in->a, in->reading));
    }
    SPX_TRY(spx_mirror(in->source, in->symmetry, 1, &in->reading->sparse));
    return in->b.cols > 0 && in->reading->wants_rhs ? read_rhs(in) : SPRAX_OK;
}

static void free_columns(columns *c)
{
    spx_free(c->start);
    spx_free(c->row);
    spx_free(c->value);
}

sprax_status spx_read_harwell_boeing(spx_source *source, spx_reading *reading)
{
    input in = {.source = source, .reading = reading};
    const sprax_status status = read_all(&in);
    free_columns(&in.a);
    free_columns(&in.b);
    spx_free(in.triplet_row);
    spx_free(in.triplet_col);
    return status;
}

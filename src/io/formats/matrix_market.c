/* Reads Matrix Market files (Boisvert, Pozo and Remington, NISTIR 5935, 1996).
 *
 * Beyond the standard it takes what programs really write: any case and spacing, one '%' in the
 * banner, comments anywhere, Fortran's numbers, the upper triangle, repeated entries (which add
 * up), and "vector" objects. */
#include "base/memory.h"
#include "base/scalar.h"
#include "base/status.h"
#include "io/shares.h"
#include "io/text/table.h"
#include "io/text/words.h"

#include <inttypes.h>

typedef struct {
    bool is_vector, is_dense;
    int numbers; /* an entry */
    spx_symmetry symmetry;
    int64_t rows, cols, entries;
} header;

/* What follows "%%MatrixMarket"; `begin` is NULL for any other line. */
static spx_span banner_words(spx_span line)
{
    line = spx_trim(line);
    if (spx_is_empty(line) || *line.begin != '%') return (spx_span){0};
    while (!spx_is_empty(line) && *line.begin == '%') line.begin++;
    return spx_word_is(spx_next_word(&line), "MatrixMarket") ? line : (spx_span){0};
}

/* The banner counts even behind other lines: taken for a comment, it would leave an edge list. */
bool spx_is_matrix_market(const spx_source *source)
{
    enum { SEARCHED_LINES = 100 };
    spx_source preview = spx_source_preview(source);
    spx_span line;
    while (spx_source_line(&preview, &line) == SPRAX_OK && line.begin)
        if (banner_words(line).begin || preview.line == SEARCHED_LINES) break;
    return banner_words(line).begin;
}

/* Takes the next word, which must be in one of the groups, and says which. */
static sprax_status choose(const spx_source *source, spx_span *words, const char *const *groups,
                           const char *wanted, int *choice)
{
    const spx_span word = spx_next_word(words);
    for (*choice = 0; groups[*choice]; ++*choice)
        if (spx_word_among(word, groups[*choice])) return SPRAX_OK;
    if (spx_is_empty(word)) return spx_refuse(source, source->line, "the banner lacks %s", wanted);
    return spx_refuse(source, source->line, "the banner has '%s' in place of %s",
                      spx_quote(word).text, wanted);
}

static sprax_status read_banner(spx_source *source, header *h)
{
    static const char *const objects[] = {"matrix", "vector", NULL};
    static const char *const layouts[] = {"coordinate", "array", NULL};
    static const char *const fields[] = {"pattern", "real double integer unsigned-integer",
                                         "complex", NULL};
    static const char *const symmetries[] = {"general", "symmetric", "skew-symmetric", "hermitian",
                                             NULL};
    spx_span line, words;
    do {
        SPX_TRY(spx_source_line(source, &line));
        words = banner_words(line);
    } while (line.begin && !words.begin && spx_is_empty(spx_without_comment(line)));
    if (!words.begin)
        return spx_refuse(source, source->line,
                          "a banner such as '%%%%MatrixMarket matrix coordinate real general' "
                          "must come first");

    int object = 0, layout = 0, symmetry = 0;
    SPX_TRY(choose(source, &words, objects, "matrix or vector", &object));
    SPX_TRY(choose(source, &words, layouts, "coordinate or array", &layout));
    SPX_TRY(choose(source, &words, fields, "real, complex, integer or pattern", &h->numbers));
    SPX_TRY(choose(source, &words, symmetries, "general, symmetric, skew-symmetric or hermitian",
                   &symmetry));
    h->is_vector = object;
    h->is_dense = layout;
    h->symmetry = (spx_symmetry)symmetry;
    if (h->is_dense && h->numbers == 0)
        return spx_refuse(source, source->line, "an array cannot be a pattern");
    return SPRAX_OK;
}

static sprax_status read_size(spx_source *source, header *h)
{
    static const char *const forms[2][2] = {{"ROWS COLUMNS ENTRIES", "ROWS COLUMNS"},
                                            {"ROWS ENTRIES", "ROWS"}};
    spx_span line;
    SPX_TRY(spx_next_content(source, &line));
    if (!line.begin) return spx_refuse(source, 0, "ends before the line that gives the size");
    int64_t counts[3] = {0};
    const int expected = 3 - h->is_vector - h->is_dense;
    if (spx_scan_counts(line, 3, counts) != expected)
        return spx_refuse(source, source->line, "the size line should be '%s', not '%s'",
                          forms[h->is_vector][h->is_dense], spx_quote(line).text);
    h->rows = counts[0];
    h->cols = h->is_vector ? 1 : counts[1];
    h->entries = counts[expected - 1];
    if (h->symmetry != SPX_GENERAL && h->rows != h->cols)
        return spx_refuse(source, source->line,
                          "a matrix with a symmetry must be square, not %" PRId64 " x %" PRId64,
                          h->rows, h->cols);
    SPX_TRY(spx_check_size(source, source->line, h->rows, h->cols));
    const int64_t n = h->rows, side = h->symmetry == SPX_SKEW_SYMMETRIC ? n - 1 : n + 1;
    if (h->is_dense) h->entries = h->symmetry == SPX_GENERAL ? n * h->cols : n * side / 2;
    return SPRAX_OK;
}

/* An array with a symmetry lists its lower triangle, column by column. This gives the table the
 * indices of its values, and leaves out the zeros. */
static sprax_status index_triangle(const header *h, sprax_type type, spx_table *table)
{
    table->indices = 2;
    for (int side = 0; side < 2; side++)
        table->index[side] = spx_alloc(table->count, sizeof(int32_t));
    if (!table->index[0] || !table->index[1]) return SPRAX_ERROR_MEMORY;
    const int64_t skipped = h->symmetry == SPX_SKEW_SYMMETRIC;
    int64_t kept = 0, i = skipped + table->first, j = 0;
    for (int64_t k = 0; k < table->count; k++, i += table->stride) {
        while (i >= h->rows) i += ++j + skipped - h->rows;
        const sprax_scalar value = spx_scalar_load(type, table->value, k);
        if (value == 0) continue;
        table->index[0][kept] = (int32_t)i;
        table->index[1][kept] = (int32_t)j;
        spx_scalar_store(type, value, table->value, kept++);
    }
    table->count = kept;
    return SPRAX_OK;
}

static sprax_status read_body(spx_source *source, const header *h, spx_table *table,
                              spx_reading *reading)
{
    const sprax_type type = spx_reading_type(reading, h->numbers == 2);
    const double entries = (double)h->entries;
    const double memory = h->is_dense ? entries * (double)sprax_type_size(type)
                                      : spx_sparse_bytes(type, h->rows, entries);
    const double fields = entries * (table->indices + h->numbers);
    SPX_TRY(
        spx_check_promise(source, (spx_promise){source->line, entries, 2 * fields - 1, memory}));
    SPX_TRY(spx_table_read(source, table));

    if (h->is_dense && h->symmetry != SPX_GENERAL) SPX_TRY(index_triangle(h, type, table));
    if (table->indices) return spx_table_assemble(source, table, h->symmetry, reading);
    reading->dense = (spx_dense){type, h->rows, h->cols, table->value};
    table->value = NULL;
    return spx_dense_deal(source, (spx_runs){table->first, table->count, 1, table->stride}, false,
                          &reading->dense);
}

sprax_status spx_read_matrix_market(spx_source *source, spx_reading *reading)
{
    header h = {0};
    SPX_TRY(read_banner(source, &h));
    SPX_TRY(read_size(source, &h));
    spx_table table = {.indices = h.is_dense ? 0 : 2 - h.is_vector,
                       .numbers = h.numbers,
                       .real = reading->real,
                       .base = 1,
                       .size = {h.rows, h.cols},
                       .declared = h.entries};
    const sprax_status status = read_body(source, &h, &table, reading);
    spx_table_free(&table);
    return status;
}

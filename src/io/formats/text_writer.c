/* Writes Matrix Market files and plain columns. Threads print runs of entries side by side, and
 * the runs go out in order. */
#include "base/memory.h"
#include "base/parallel.h"
#include "base/scalar.h"
#include "base/search.h"
#include "base/status.h"
#include "base/text.h"
#include "io/text/number.h"
#include "io/writing.h"

#include <inttypes.h>

enum { RUN = 1 << 15, ENTRY_ROOM = 2 * (sizeof "2147483647" + SPX_NUMBER_ROOM) };

typedef struct printer {
    const spx_writing *writing;
    int64_t row_shift; /* from a row that is held to its number in the file */
    char *(*print)(const struct printer *printer, int64_t begin, int64_t end, char *text);
    sprax_type type;
    const void *value;
    int64_t first, run; /* this round's first entry, and the most that a part prints */
    char *text, *text_end[SPX_MAX_THREADS];
} printer;

static char *print_value(const printer *p, int64_t index, char *text)
{
    const sprax_type real = sprax_type_real(p->type);
    const void *value = spx_element(p->type, p->value, index);
    text = spx_print_real(real, value, text);
    if (real == p->type) return text;
    *text++ = ' ';
    return spx_print_real(real, spx_element(real, value, 1), text);
}

static char *print_entries(const printer *p, int64_t begin, int64_t end, char *text)
{
    const sprax_csr *a = p->writing->sparse;
    for (int64_t k = begin, i = spx_range_holding(a->start, a->rows, begin); k < end; k++) {
        while (a->start[i + 1] <= k) i++;
        text = spx_print_integer((uint32_t)(i + p->row_shift), text);
        *text++ = ' ';
        text = spx_print_integer((uint32_t)a->col[k] + 1, text);
        *text++ = ' ';
        text = print_value(p, k, text);
        *text++ = '\n';
    }
    return text;
}

static char *print_column(const printer *p, int64_t begin, int64_t end, char *text)
{
    for (int64_t k = begin; k < end; k++) {
        text = print_value(p, k, text);
        *text++ = '\n';
    }
    return text;
}

static char *print_by_rows(const printer *p, int64_t begin, int64_t end, char *text)
{
    const spx_dense *x = p->writing->dense;
    for (int64_t k = begin; k < end; k++) {
        const int64_t i = k / x->columns, j = k % x->columns;
        text = print_value(p, j * x->rows + i, text);
        *text++ = j + 1 < x->columns ? ' ' : '\n';
    }
    return text;
}

static char *text_of(const printer *p, int part)
{
    return p->text + part * p->run * ENTRY_ROOM;
}

static void print_part(void *data, spx_part part)
{
    printer *p = data;
    p->text_end[part.index] =
        p->print(p, p->first + part.begin, p->first + part.end, text_of(p, part.index));
}

static sprax_status print_all(const spx_sink *sink, printer *p, int64_t end)
{
    const int64_t count = end - p->first;
    enum { STEPS_AN_ENTRY = 32, ROUNDING = 32 }; /* spx_parallel_for rounds its boundaries */
    const int parts = spx_parts_for(count * STEPS_AN_ENTRY);
    const int64_t round = spx_min(count, (int64_t)parts * RUN);
    p->run = round / parts + ROUNDING;
    p->text = spx_alloc(parts * p->run, ENTRY_ROOM);
    sprax_status status = p->text ? SPRAX_OK : SPRAX_ERROR_MEMORY;
    for (; p->first < end && status == SPRAX_OK; p->first += round) {
        for (int k = 0; k < parts; k++) p->text_end[k] = text_of(p, k);
        spx_parallel_for(parts, spx_min(round, end - p->first), print_part, p);
        for (int k = 0; k < parts && status == SPRAX_OK; k++)
            status = spx_put(sink, text_of(p, k), (size_t)(p->text_end[k] - text_of(p, k)));
    }
    spx_free(p->text);
    return status;
}

static sprax_status put_entries(const spx_sink *sink, const spx_piece *piece)
{
    const sprax_csr *a = piece->writing->sparse;
    printer p = {.writing = piece->writing,
                 .row_shift = piece->rows_before - piece->begin + 1,
                 .print = print_entries,
                 .type = a->type,
                 .value = a->value,
                 .first = a->start[piece->begin]};
    return print_all(sink, &p, a->start[piece->end]);
}

static sprax_status put_dense_rows(const spx_sink *sink, const spx_piece *piece)
{
    const spx_dense *x = piece->writing->dense;
    printer p = {.writing = piece->writing,
                 .print = x->columns == 1 ? print_column : print_by_rows,
                 .type = x->type,
                 .value = x->value,
                 .first = piece->begin * x->columns};
    return print_all(sink, &p, piece->end * x->columns);
}

sprax_status spx_write_matrix_market(const spx_sink *sink, const void *writing)
{
    const spx_writing *w = writing;
    const sprax_csr *a = w->sparse;
    const spx_dense *x = w->dense;
    char header[128], entries[24] = "";
    if (a) spx_format(entries, sizeof entries, " %" PRId64, w->entries);
    const int length = spx_format(
        header, sizeof header, "%%%%MatrixMarket matrix %s %s general\n%" PRId64 " %" PRId64 "%s\n",
        a ? "coordinate" : "array",
        sprax_type_is_complex(a ? a->type : x->type) ? "complex" : "real", w->rows,
        a ? a->cols : x->columns, entries);
    SPX_TRY(spx_put(sink, header, (size_t)length));
    return a ? spx_put_rows(sink, w, put_entries, NULL)
             : spx_put_columns(sink, w, put_dense_rows, NULL);
}

sprax_status spx_write_columns(const spx_sink *sink, const void *writing)
{
    const spx_writing *w = writing;
    if (sprax_type_is_complex(w->dense->type))
        return sprax_fail(SPRAX_ERROR_INPUT,
                          "%s: plain columns cannot hold complex values: use .mtx or .npy",
                          sink->name);
    return spx_put_rows(sink, w, put_dense_rows, NULL);
}

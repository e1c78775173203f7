/* The public readers, and the choice of a reader from a file's first bytes. */
#include "base/options.h"
#include "base/scope.h"
#include "base/status.h"
#include "io/reading.h"
#include "io/words.h"
#include "linalg/matrix.h"

#include <sprax/io.h>
#include <string.h>

/* A compressed file in a compressed archive is three deep. */
enum { MAX_DEPTH = 4, HEAD_BYTES = 1 << 18 };

/* In the order in which they are tried. `name` is a value of the file_format option. */
static const struct {
    const char *name;
    bool (*recognises)(const spx_source *source);
    spx_reader read;
    bool is_text;
} formats[] = {
    {"mtx", spx_is_matrix_market, spx_read_matrix_market, true},
};

enum { FORMAT_COUNT = sizeof formats / sizeof *formats };

static sprax_status begin_text(spx_source *source)
{
    if (spx_source_starts_with(source, "\xFF\xFE", 2) ||
        spx_source_starts_with(source, "\xFE\xFF", 2))
        return spx_refuse(source, 0, "is UTF-16 or UTF-32 text: save it as UTF-8 or ASCII");
    if (memchr(source->at, '\0', (size_t)spx_source_at_hand(source)))
        return spx_refuse(source, 0, "is a binary file of no known format");
    spx_source_begin_text(source);
    return SPRAX_OK;
}

sprax_status spx_read_any(spx_source *source, spx_reading *reading)
{
    SPX_TRY(spx_source_fill(source, HEAD_BYTES));
    if (spx_source_at_hand(source) == 0) return spx_refuse(source, 0, "the file is empty");
    SPX_TRY(begin_text(source));
    return formats[0].read(source, reading);
}

sprax_status spx_read_nested(spx_source *source, spx_reading *reading)
{
    if (reading->depth == MAX_DEPTH)
        return spx_refuse(source, 0, "is compressed or archived more than %d times over",
                          MAX_DEPTH);
    reading->depth++;
    const sprax_status status = spx_read_any(source, reading);
    reading->depth--;
    return status == SPRAX_OK ? spx_source_drain(source) : status;
}

static sprax_status convert_as_wanted(const spx_source *source, spx_reading *reading)
{
    if (reading->wanted == SPX_WANT_MATRIX && !reading->sparse.start) {
        SPX_TRY(spx_dense_to_csr(&reading->dense, &reading->sparse));
        spx_dense_free(&reading->dense);
    }
    if (reading->wanted == SPX_WANT_VECTOR && reading->sparse.start) {
        SPX_TRY(spx_csr_to_dense(&reading->sparse, source->name, &reading->dense));
        spx_csr_free(&reading->sparse);
    }
    return SPRAX_OK;
}

static sprax_status hand_over(spx_dense *dense, sprax_vector **x)
{
    const spx_dense given = *dense;
    *dense = (spx_dense){0};
    return given.value ? spx_vector_adopt(given.type, given.rows, given.columns, given.value, x)
                       : SPRAX_OK;
}

static sprax_status read_handles(const char *path, spx_reading *reading, sprax_matrix **a,
                                 sprax_vector **x, sprax_vector **b)
{
    spx_source source;
    sprax_status status = spx_source_open(path, &source);
    if (status == SPRAX_OK) status = spx_read_any(&source, reading);
    if (status == SPRAX_OK) status = convert_as_wanted(&source, reading);
    spx_source_close(&source);
    if (status == SPRAX_OK && reading->sparse.start)
        status = spx_matrix_adopt(&reading->sparse, reading->options, a);
    if (status == SPRAX_OK) status = hand_over(&reading->dense, x);
    if (status == SPRAX_OK && b) status = hand_over(&reading->rhs, b);
    spx_reading_clear(reading);
    return status;
}

static sprax_status read_path(const char *path, const sprax_options *given, spx_wanted wanted,
                              sprax_matrix **a, sprax_vector **x, sprax_vector **b)
{
    if (a) *a = NULL;
    if (x) *x = NULL;
    if (b) *b = NULL;
    if (!path || !a || !x) return spx_fail_null(!path ? "path" : !a ? "a" : "x");
    sprax_options *options = NULL;
    SPX_TRY(sprax_options_create(given, &options));
    const spx_scope outer = spx_scope_enter(options);
    spx_reading reading = {.options = options,
                           .real = spx_option_precision(options),
                           .wanted = wanted,
                           .wants_rhs = b};
    const sprax_status status = read_handles(path, &reading, a, x, b);
    if (status != SPRAX_OK) {
        sprax_matrix_destroy(a);
        sprax_vector_destroy(x);
    }
    spx_scope_leave(outer);
    sprax_options_destroy(&options);
    return status;
}

sprax_status sprax_matrix_read(const char *path, const sprax_options *options, sprax_matrix **a,
                               sprax_vector **b)
{
    sprax_vector *none = NULL;
    return read_path(path, options, SPX_WANT_MATRIX, a, &none, b);
}

sprax_status sprax_vector_read(const char *path, const sprax_options *options, sprax_vector **x)
{
    sprax_matrix *none = NULL;
    return read_path(path, options, SPX_WANT_VECTOR, &none, x, NULL);
}

sprax_status sprax_file_read(const char *path, const sprax_options *options, sprax_matrix **a,
                             sprax_vector **x, sprax_vector **b)
{
    return read_path(path, options, SPX_WANT_EITHER, a, x, b);
}

/* The public readers, and the choice of a reader from a file's first bytes. */
#include "base/options.h"
#include "base/scalar.h"
#include "base/scope.h"
#include "base/status.h"
#include "comm/alike.h"
#include "format/arrays.h"
#include "io/handles.h"
#include "io/reading.h"
#include "io/stream/packing.h"
#include "io/text/words.h"

#include <inttypes.h>
#include <sprax/io.h>
#include <string.h>

/* A compressed file in a compressed archive is three deep. */
enum { MAX_DEPTH = 4, HEAD_BYTES = 1 << 18 };

typedef struct {
    const char *name; /* a value of the file_format option */
    bool (*recognises)(const spx_source *source);
    spx_reader read;
} file_format;

static const file_format binary_formats[] = {{"npy", spx_is_npy, spx_read_npy},
                                             {"petsc", spx_is_petsc, spx_read_petsc},
                                             {"mat", spx_is_matlab, spx_read_matlab},
                                             {0}};

static const file_format text_formats[] = {{"mtx", spx_is_matrix_market, spx_read_matrix_market},
                                           {"hb", spx_is_harwell_boeing, spx_read_harwell_boeing},
                                           {"metis", NULL, spx_read_metis},
                                           {"edges", NULL, spx_read_edges},
                                           {"columns", NULL, spx_read_columns},
                                           {0}};

/* A file that says what it is wins over the option, since one run may read files of several
 * formats. */
static spx_reader find_reader(const file_format *formats, const spx_source *source,
                              const spx_reading *reading)
{
    for (const file_format *format = formats; format->name; format++)
        if (format->recognises && format->recognises(source)) return format->read;
    for (const file_format *format = formats; format->name; format++)
        if (spx_option_is(reading->options, SPX_OPTION_FILE_FORMAT, format->name) &&
            (reading->wanted != SPX_WANT_VECTOR || format->read == spx_read_columns))
            return format->read;
    return NULL;
}

static sprax_status read_text(spx_source *source, spx_reading *reading)
{
    if (memchr(source->at, '\0', (size_t)spx_min(spx_source_at_hand(source), 64)))
        return spx_word_is(spx_extension(spx_uncompressed_name(source->name)), "mat")
                   ? spx_read_matlab(source, reading)
                   : spx_refuse(source, 0,
                                "is a binary file of no known format, or UTF-16 text: "
                                "save text as UTF-8 or ASCII");
    spx_source_begin_text(source);
    const spx_reader read = find_reader(text_formats, source, reading);
    return (read ? read : spx_read_plain_text)(source, reading);
}

static sprax_status read_unpacked(spx_source *source, void *reading)
{
    return spx_read_nested(source, reading);
}

sprax_status spx_read_any(spx_source *source, spx_reading *reading)
{
    SPX_TRY(spx_source_fill(source, HEAD_BYTES));
    if (spx_source_at_hand(source) == 0) return spx_refuse(source, 0, "the file is empty");
    if (spx_source_starts_with(source, "\x1F\x8B", 2))
        return spx_inflate(source, read_unpacked, reading);
    if (spx_is_archive(source)) return spx_read_archive(source, reading);
    if (spx_source_starts_with(source, "BZh", 3) ||
        spx_source_starts_with(source,
                               "\xFD"
                               "7zXZ",
                               5) ||
        spx_source_starts_with(source, "\x28\xB5\x2F\xFD", 4) ||
        spx_source_starts_with(source, "\x50\x2A\x4D\x18", 4)) /* as pzstd starts */
        return spx_decompress(source, read_unpacked, reading);
    const spx_reader read = find_reader(binary_formats, source, reading);
    return (read ? read : read_text)(source, reading);
}

sprax_status spx_read_nested(spx_source *source, spx_reading *reading)
{
    if (reading->depth == MAX_DEPTH)
        return spx_refuse(source, 0, "is compressed or archived more than %d times over",
                          MAX_DEPTH);
    reading->depth++;
    const sprax_status status = spx_read_any(source, reading);
    reading->depth--;
    SPX_TRY(status);
    SPX_TRY(spx_comm_check(source->comm));
    return spx_source_drain(source);
}

static sprax_status count_rows(const sprax_comm *comm, int64_t held, int64_t *rows)
{
    *rows = held;
    return spx_comm_reduce_integers(comm, SPRAX_SUM, 1, rows);
}

/* Not every reader can tell: a binary file's values are converted in bulk. */
static sprax_status check_finite(const spx_source *source, const spx_dense *x)
{
    int64_t rows = 0, first = INT64_MAX;
    SPX_TRY(count_rows(source->comm, x->rows, &rows));
    const int64_t count = x->rows * x->columns;
    const int64_t k = count > 0 ? spx_first_not_finite(x->type, count, x->value) : 0;
    if (k < count)
        first = k / x->rows * rows + spx_share_of(source->comm, rows).first + k % x->rows;
    SPX_TRY(spx_comm_reduce_integers(source->comm, SPRAX_MIN, 1, &first));
    if (first == INT64_MAX) return SPRAX_OK;
    return spx_refuse(source, 0, "the value in row %" PRId64 ", column %" PRId64 " is not finite",
                      first % rows + 1, first / rows + 1);
}

static sprax_status read_source(spx_source *source, spx_reading *reading)
{
    SPX_TRY(spx_read_any(source, reading));
    SPX_TRY(check_finite(source, &reading->dense));
    SPX_TRY(check_finite(source, &reading->rhs));
    int64_t rows = 0, rhs_rows = 0;
    SPX_TRY(count_rows(source->comm, spx_reading_rows(reading), &rows));
    SPX_TRY(count_rows(source->comm, reading->rhs.rows, &rhs_rows));
    if (reading->rhs.value && rhs_rows != rows && reading->wanted != SPX_WANT_VECTOR)
        return spx_refuse(source, 0,
                          "its right-hand side has %" PRId64 " rows, and its matrix %" PRId64,
                          rhs_rows, rows);
    return spx_reading_convert(source, reading);
}

static sprax_status read_handles(const sprax_comm *comm, const char *path, spx_reading *reading,
                                 sprax_matrix **a, sprax_vector **x, sprax_vector **b)
{
    const sprax_options *options = reading->options;
    const sprax_comm *readers = comm ? comm : sprax_comm_self();
    SPX_TRY(spx_ranks_check_text(readers, path, "the file to read"));
    SPX_TRY(spx_ranks_check_options(readers, options));
    spx_source source;
    sprax_status status = spx_source_open_shared(path, readers, &source);
    if (status == SPRAX_OK) status = read_source(&source, reading);
    spx_source_close(&source);
    if (status == SPRAX_OK) status = spx_hand_over_sparse(comm, options, &reading->sparse, a);
    if (status == SPRAX_OK) status = spx_hand_over_dense(comm, options, &reading->dense, x);
    if (status == SPRAX_OK && b) status = spx_hand_over_dense(comm, options, &reading->rhs, b);
    spx_reading_clear(reading);
    return status;
}

static sprax_status read_with_options(const sprax_comm *comm, const char *path,
                                      const sprax_options *given, spx_wanted wanted,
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
                           .wants_rhs = b || wanted == SPX_WANT_VECTOR};
    const sprax_status status = read_handles(comm, path, &reading, a, x, b);
    spx_scope_leave(outer);
    sprax_options_destroy(&options);
    return status;
}

static sprax_status read_path(const sprax_comm *comm, const char *path,
                              const sprax_options *options, spx_wanted wanted, sprax_matrix **a,
                              sprax_vector **x, sprax_vector **b)
{
    if (comm) spx_collective_begin(comm);
    sprax_status status = read_with_options(comm, path, options, wanted, a, x, b);
    if (comm) status = spx_end_file_call(comm, status);
    if (status == SPRAX_OK) return status;
    sprax_matrix_destroy(a);
    sprax_vector_destroy(x);
    sprax_vector_destroy(b);
    return status;
}

sprax_status sprax_matrix_read_shared(const sprax_comm *comm, const char *path,
                                      const sprax_options *options, sprax_matrix **a,
                                      sprax_vector **b)
{
    sprax_vector *none = NULL;
    return read_path(comm, path, options, SPX_WANT_MATRIX, a, &none, b);
}

sprax_status sprax_vector_read_shared(const sprax_comm *comm, const char *path,
                                      const sprax_options *options, sprax_vector **x)
{
    sprax_matrix *none = NULL;
    return read_path(comm, path, options, SPX_WANT_VECTOR, &none, x, NULL);
}

sprax_status sprax_file_read_shared(const sprax_comm *comm, const char *path,
                                    const sprax_options *options, sprax_matrix **a,
                                    sprax_vector **x, sprax_vector **b)
{
    return read_path(comm, path, options, SPX_WANT_EITHER, a, x, b);
}

sprax_status sprax_matrix_read(const char *path, const sprax_options *options, sprax_matrix **a,
                               sprax_vector **b)
{
    return sprax_matrix_read_shared(NULL, path, options, a, b);
}

sprax_status sprax_vector_read(const char *path, const sprax_options *options, sprax_vector **x)
{
    return sprax_vector_read_shared(NULL, path, options, x);
}

sprax_status sprax_file_read(const char *path, const sprax_options *options, sprax_matrix **a,
                             sprax_vector **x, sprax_vector **b)
{
    return sprax_file_read_shared(NULL, path, options, a, x, b);
}

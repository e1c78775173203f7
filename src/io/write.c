/* The public writers, and the choice of a writer from a file's extension. */
#include "base/options.h"
#include "base/scope.h"
#include "base/status.h"
#include "comm/alike.h"
#include "io/stream/packing.h"
#include "io/text/words.h"
#include "io/writing.h"
#include "linalg/ranks/shared.h"

#include <sprax/io.h>
#include <string.h>

typedef struct {
    const char *name; /* a value of the output_format option */
    const char *extensions;
    spx_producer write;
    enum { EITHER, SPARSE, DENSE, DENSE_IF_ONE_COLUMN } takes;
} file_format;

static const file_format formats[] = {
    {"mtx", "mtx mm", spx_write_matrix_market, EITHER},
    {"npz", "npz", spx_write_npz, SPARSE},
    {"npy", "npy", spx_write_npy, DENSE},
    {"petsc", "petsc bin", spx_write_petsc, DENSE_IF_ONE_COLUMN},
    {"columns", "txt", spx_write_columns, DENSE},
};

static sprax_status choose_format(const char *path, sprax_content content,
                                  const sprax_options *options, const file_format **format)
{
    const spx_span extension = spx_extension(spx_uncompressed_name(path));
    const bool by_name = !spx_option_is(options, SPX_OPTION_OUTPUT_FORMAT, "auto");
    *format = spx_is_empty(extension) ? &formats[0] : NULL;
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++)
        if (by_name ? spx_option_is(options, SPX_OPTION_OUTPUT_FORMAT, formats[i].name)
                    : spx_word_among(extension, formats[i].extensions))
            *format = &formats[i];
    /* Read back, a matrix in plain columns would be taken for an edge list. */
    if (*format &&
        (by_name || content == SPRAX_CONTENT_VECTOR || (*format)->write != spx_write_columns))
        return SPRAX_OK;
    sprax_fail(SPRAX_ERROR_INPUT,
               "%s: the name should end in .mtx, .npz, .npy, .petsc or, for a vector, .txt; "
               "otherwise set output_format",
               path);
    return SPRAX_ERROR_INPUT;
}

typedef struct {
    const char *path;
    const file_format *format;
    spx_writing writing;
} request;

static sprax_status produce(const spx_sink *sink, const void *data)
{
    const request *r = data;
    const spx_span path = spx_span_of(r->path);
    if (spx_uncompressed_name(r->path).end == path.end) return r->format->write(sink, &r->writing);
    return spx_write_compressed(sink, spx_extension(path), r->format->write, &r->writing);
}

static sprax_status discard(void *target, const void *bytes, size_t count)
{
    (void)target, (void)bytes, (void)count;
    return SPRAX_OK;
}

static sprax_status write_together(request *r)
{
    spx_writing *w = &r->writing;
    if (!w->fetcher) {
        w->entries = w->sparse ? spx_csr_entries(w->sparse) : w->dense->rows * w->dense->columns;
        SPX_TRY(spx_comm_reduce_integers(w->comm, SPRAX_SUM, 1, &w->entries));
    }
    return w->comm->rank == 0 ? spx_write_whole(r->path, produce, r)
                              : r->format->write(&(spx_sink){r->path, discard, NULL}, w);
}

static sprax_status convert_and_write(request r)
{
    const spx_writing given = r.writing;
    const bool needs_sparse =
        r.format->takes == SPARSE ||
        (r.format->takes == DENSE_IF_ONE_COLUMN && given.dense && given.dense->columns != 1);
    sprax_csr sparse = {0};
    spx_dense dense = {0};
    sprax_status status = SPRAX_OK;
    if (given.dense && needs_sparse) {
        status = spx_dense_to_csr(given.dense, &sparse);
        r.writing.sparse = &sparse;
        r.writing.dense = NULL;
    } else if (given.sparse && r.format->takes == DENSE) {
        status = spx_csr_to_dense(given.sparse, r.path, &dense);
        r.writing.sparse = NULL;
        r.writing.dense = &dense;
    }
    if (status == SPRAX_OK) status = write_together(&r);
    spx_csr_free(&sparse);
    spx_dense_free(&dense);
    return status;
}

static sprax_status write_shared(const sprax_matrix *a, request r)
{
    spx_writing *w = &r.writing;
    spx_fetcher fetcher = {0};
    sprax_csr rows = {.type = a->type, .cols = a->cols.global};
    sprax_status status = spx_deal_matrix(a, &fetcher, w);
    w->sparse = &rows;
    if (status == SPRAX_OK && r.format->takes == DENSE) { /* by columns, so all rows are needed */
        const int64_t rounds = w->rows / (w->comm->size * w->chunk) + 1;
        status = spx_fetch_chunks(w, 0, rounds * w->chunk, &rows);
        w->fetcher = NULL;
    }
    if (status == SPRAX_OK) status = convert_and_write(r);
    spx_csr_free(&rows);
    spx_fetcher_close(&fetcher);
    return status;
}

static sprax_status write_matrix(const sprax_matrix *a, request r)
{
    if (a->rows.map) return write_shared(a, r);
    const sprax_csr *held = NULL;
    SPX_TRY(spx_matrix_need_csr(a, "writing a file", &held));
    const sprax_csr rows = *held;
    r.writing.sparse = &rows;
    return convert_and_write(r);
}

static sprax_status write_held(const sprax_vector *x, request r)
{
    spx_dense dense = {x->type, x->rows.local, x->columns, NULL};
    SPX_TRY(sprax_vector_access(x, NULL, SPRAX_READ, &dense.value));
    r.writing.dense = &dense;
    const sprax_status status = convert_and_write(r);
    sprax_vector_release(x, SPRAX_READ);
    return status;
}

static sprax_status write_vector(const sprax_vector *x, request r)
{
    sprax_vector *dealt = NULL;
    sprax_status status = x->rows.map ? spx_deal_vector(x, &r.writing, &dealt) : SPRAX_OK;
    if (status == SPRAX_OK) status = write_held(dealt ? dealt : x, r);
    sprax_vector_destroy(&dealt);
    return status;
}

/* One of `a` and `x` is NULL. */
static sprax_status write_path(const sprax_matrix *a, const sprax_vector *x, const char *path,
                               const sprax_options *given)
{
    const spx_extent rows = a ? a->rows : x->rows;
    const sprax_comm *comm = rows.map ? rows.map->comm : sprax_comm_self();
    sprax_options *options = NULL;
    spx_collective_begin(comm);
    sprax_status status = path ? sprax_options_create(given, &options) : spx_fail_null("path");
    if (status != SPRAX_OK) return spx_collective_end(comm, status);

    const spx_scope outer = spx_scope_enter(options);
    request r = {path, NULL, {.options = options, .comm = comm, .rows = rows.global}};
    status = spx_ranks_check_text(comm, path, "the file to write");
    if (status == SPRAX_OK) status = spx_ranks_check_options(comm, options);
    if (status == SPRAX_OK)
        status = choose_format(path, a ? SPRAX_CONTENT_MATRIX : SPRAX_CONTENT_VECTOR, options,
                               &r.format);
    if (status == SPRAX_OK) status = a ? write_matrix(a, r) : write_vector(x, r);
    spx_scope_leave(outer);
    sprax_options_destroy(&options);
    return spx_end_file_call(comm, status);
}

sprax_status sprax_matrix_write(const sprax_matrix *a, const char *path,
                                const sprax_options *options)
{
    return a ? write_path(a, NULL, path, options) : spx_fail_null("a");
}

sprax_status sprax_vector_write(const sprax_vector *x, const char *path,
                                const sprax_options *options)
{
    return x ? write_path(NULL, x, path, options) : spx_fail_null("x");
}

static sprax_status put_text(const spx_sink *sink, const void *text)
{
    return spx_put(sink, text, strlen(text));
}

sprax_status sprax_text_write(const char *text, const char *path)
{
    if (!text || !path) return spx_fail_null(text ? "path" : "text");
    return spx_write_whole(path, put_text, text);
}

sprax_status sprax_output_check(const char *path, sprax_content content,
                                const sprax_options *options)
{
    if (!path) return spx_fail_null("path");
    SPX_TRY(spx_check_writable(path));
    if (content == SPRAX_CONTENT_TEXT) return SPRAX_OK;
    sprax_options *resolved = NULL;
    const file_format *format = NULL;
    SPX_TRY(sprax_options_create(options, &resolved));
    const sprax_status status = choose_format(path, content, resolved, &format);
    sprax_options_destroy(&resolved);
    return status;
}

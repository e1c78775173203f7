/* PETSc's binary files (the MatLoad and VecLoad manual pages): big-endian objects, one after the
 * other, each starting with its class.
 *
 *     matrix: class, rows, columns, entries, the rows' lengths, the column indices, the values
 *     vector: class, rows, the values
 *
 * The file does not say how PETSc was built. The class shows the width of the integers, and the
 * place where the next object starts shows that of the values. */
#include "base/memory.h"
#include "base/options.h"
#include "base/scalar.h"
#include "base/status.h"
#include "io/formats/petsc_scalar.h"
#include "io/shares.h"
#include "io/stream/binary.h"
#include "io/stream/store.h"
#include "io/writing.h"

#include <inttypes.h>
#include <string.h>

enum { VECTOR_CLASS = 1211214, MATRIX_CLASS = 1211216, LAST_CLASS = 1211230, DENSE_MARK = -1 };

typedef struct {
    const char *name; /* a value of the petsc_scalar option */
    int size, parts;
    bool is_detected; /* complex-single is as wide as real-double, which is far more common */
} scalar;

static const scalar scalars[] = {{"real-double", 8, 1, true},
                                 {"complex-double", 8, 2, true},
                                 {"real-single", 4, 1, true},
                                 {"complex-single", 4, 2, false}};

typedef struct {
    spx_source *source;
    spx_reading *reading;
    spx_encoding integer;
    spx_store file;
    int64_t at;          /* the bytes taken */
    bool is_real_double; /* an earlier object has shown that */
    int64_t *start;
    void *col;
    spx_dense values;
} input;

/* The class of an object that starts with these bytes, or 0 where none does. */
static int64_t class_of(spx_encoding integer, const void *bytes, int64_t count)
{
    const int64_t class = count < integer.size ? 0 : spx_decode_integer(integer, bytes, 0);
    return class >= VECTOR_CLASS && class <= LAST_CLASS ? class : 0;
}

static spx_encoding integer_encoding(const spx_source *source)
{
    const spx_encoding narrow = {'i', 4, true}, wide = {'i', 8, true};
    return class_of(narrow, source->at, spx_source_at_hand(source)) ? narrow : wide;
}

bool spx_is_petsc(const spx_source *source)
{
    return class_of(integer_encoding(source), source->at, spx_source_at_hand(source)) != 0;
}

static sprax_status find_class(input *in, int64_t offset, int64_t *class)
{
    const void *bytes = NULL;
    const int64_t count = spx_min(in->file.bytes - offset, in->integer.size);
    SPX_TRY(spx_store_view(&in->file, offset, count, &bytes));
    *class = class_of(in->integer, bytes, count);
    return SPRAX_OK;
}

/* Passes over them, and says where they begin. */
static sprax_status skip_integers(input *in, int64_t count, int64_t *offset)
{
    *offset = in->at;
    if (count < 0 || count > (in->file.bytes - in->at) / in->integer.size)
        return spx_refuse(in->source, 0,
                          "ends before the entries it declares: it may be truncated");
    in->at += count * in->integer.size;
    return SPRAX_OK;
}

static sprax_status view_integers(input *in, int64_t offset, spx_share wanted,
                                  const void **integers)
{
    const int size = in->integer.size;
    return spx_store_view(&in->file, offset + wanted.first * size, wanted.count * size, integers);
}

static sprax_status take_header(input *in, int count, int64_t *header)
{
    int64_t offset = 0;
    const void *integers = NULL;
    SPX_TRY(skip_integers(in, count, &offset));
    SPX_TRY(view_integers(in, offset, (spx_share){0, count}, &integers));
    for (int i = 0; i < count; i++) header[i] = spx_decode_integer(in->integer, integers, i);
    return SPRAX_OK;
}

static sprax_status refuse_complex_single(input *in, int64_t count)
{
    const int64_t sample = spx_min(count, 4096);
    const void *values = NULL;
    SPX_TRY(spx_store_view(&in->file, in->at, 8 * sample, &values));
    in->is_real_double = in->is_real_double || !spx_may_be_complex_single(values, sample);
    if (in->is_real_double) return SPRAX_OK;
    return spx_refuse(
        in->source, 0,
        "the values may be complex single precision or real double, and the file does not say: "
        "set petsc_scalar to complex-single or real-double");
}

static sprax_status find_scalar(input *in, int64_t count, const scalar **found)
{
    const sprax_options *options = in->reading->options;
    const bool detecting = spx_option_is(options, SPX_OPTION_PETSC_SCALAR, "auto");
    const int64_t left = in->file.bytes - in->at;
    for (const scalar *s = scalars; s < scalars + sizeof scalars / sizeof *scalars; s++) {
        const bool allowed = spx_option_is(options, SPX_OPTION_PETSC_SCALAR, s->name) ||
                             (detecting && s->is_detected);
        const int width = s->size * s->parts;
        if (!allowed || count > left / width) continue;
        int64_t next = 0;
        SPX_TRY(find_class(in, in->at + count * width, &next));
        *found = s;
        if (count * width != left && !next) continue;
        return detecting && width == 8 ? refuse_complex_single(in, count) : SPRAX_OK;
    }
    return spx_refuse(in->source, 0,
                      "does not hold the %" PRId64 " values it declares: it may be truncated",
                      count);
}

/* Passes over `count` values, and makes a column of those wanted. */
static sprax_status take_values(input *in, const scalar *s, int64_t count, spx_share wanted,
                                spx_dense *values)
{
    const int width = s->size * s->parts;
    *values = (spx_dense){spx_reading_type(in->reading, s->parts == 2), wanted.count, 1, NULL};
    SPX_TRY(spx_check_memory(in->source->name, (double)wanted.count * width));
    SPX_TRY(spx_store_take(&in->file, in->at + wanted.first * width, wanted.count * width,
                           &values->value));
    SPX_TRY(spx_convert_reals((spx_encoding){'f', s->size, true}, wanted.count * s->parts,
                              in->reading->real, &values->value));
    in->at += count * width;
    return SPRAX_OK;
}

static sprax_status take_dense(input *in, int64_t rows, int64_t columns, spx_dense *x)
{
    const spx_share own = spx_share_of(in->source->comm, rows);
    const scalar *s = scalars;
    SPX_TRY(find_scalar(in, rows * columns, &s));
    SPX_TRY(take_values(in, s, rows * columns,
                        (spx_share){own.first * columns, own.count * columns}, x));
    *x = (spx_dense){x->type, own.count, columns, x->value};
    return spx_dense_from_rows(x);
}

static sprax_status take_vector(input *in, spx_dense *x)
{
    int64_t header[2] = {0};
    SPX_TRY(take_header(in, 2, header));
    SPX_TRY(spx_check_size(in->source, 0, header[1], 1));
    return take_dense(in, header[1], 1, x);
}

/* Makes the offsets of this rank's rows, and finds their entries among all. */
static sprax_status add_up_lengths(input *in, int64_t offset, int64_t rows, int64_t entries,
                                   spx_share *spanned)
{
    const sprax_comm *comm = in->source->comm;
    const spx_share own = spx_share_of(comm, rows);
    const void *lengths = NULL;
    SPX_TRY(view_integers(in, offset, own, &lengths));
    int64_t *start = in->start = spx_alloc_zeroed(own.count + 1, sizeof *start);
    if (!start) return SPRAX_ERROR_MEMORY;
    bool adds_up = true;
    for (int64_t i = 0; i < own.count && adds_up; i++) {
        const int64_t length = spx_decode_integer(in->integer, lengths, i);
        adds_up = length >= 0 && length <= entries - start[i];
        if (adds_up) start[i + 1] = start[i] + length;
    }
    int64_t all = 0;
    spanned->count = start[own.count];
    SPX_TRY(spx_comm_all(comm, &adds_up));
    SPX_TRY(spx_count_shares(comm, spanned->count, &spanned->first, &all));
    if (adds_up && all == entries) return SPRAX_OK;
    return spx_refuse(in->source, 0, "the rows' lengths do not add up to the entries declared");
}

static sprax_status take_sparse(input *in, int64_t rows, int64_t cols, int64_t entries)
{
    int64_t lengths_at = 0, columns_at = 0;
    const scalar *s = scalars;
    const int size = in->integer.size;
    sprax_index_type col_type = SPRAX_INT32;
    spx_share own = {0};
    SPX_TRY(skip_integers(in, rows, &lengths_at));
    SPX_TRY(skip_integers(in, entries, &columns_at));
    SPX_TRY(find_scalar(in, entries, &s));
    SPX_TRY(add_up_lengths(in, lengths_at, rows, entries, &own));
    SPX_TRY(spx_store_take(&in->file, columns_at + own.first * size, own.count * size, &in->col));
    SPX_TRY(spx_convert_integers(in->integer, own.count, &in->col, &col_type));
    SPX_TRY(take_values(in, s, entries, own, &in->values));
    const sprax_arrays arrays = {SPRAX_CSR, in->values.type, rows,     cols,
                                 own.count, SPRAX_INT64,     col_type, in->start,
                                 in->col,   in->values.value};
    return spx_reading_adopt(in->source, &arrays, &in->col, &in->values.value, in->reading);
}

static sprax_status take_matrix(input *in)
{
    int64_t header[4] = {0};
    SPX_TRY(take_header(in, 4, header));
    const int64_t rows = header[1], cols = header[2], entries = header[3];
    SPX_TRY(spx_check_size(in->source, 0, rows, cols));
    return entries == DENSE_MARK ? take_dense(in, rows, cols, &in->reading->dense)
                                 : take_sparse(in, rows, cols, entries);
}

/* The first object counts. A vector straight after a matrix is its right-hand side. */
static sprax_status take_objects(input *in)
{
    int64_t class = 0;
    SPX_TRY(spx_store_fill(in->source, INT64_MAX, &in->file));
    SPX_TRY(find_class(in, 0, &class));
    if (class == VECTOR_CLASS) return take_vector(in, &in->reading->dense);
    if (class != MATRIX_CLASS)
        return spx_refuse(in->source, 0, "does not start with a PETSc matrix or vector");
    SPX_TRY(take_matrix(in));
    SPX_TRY(find_class(in, in->at, &class));
    return in->reading->wants_rhs && class == VECTOR_CLASS ? take_vector(in, &in->reading->rhs)
                                                           : SPRAX_OK;
}

sprax_status spx_read_petsc(spx_source *source, spx_reading *reading)
{
    input in = {.source = source, .reading = reading, .integer = integer_encoding(source)};
    const sprax_status status = take_objects(&in);
    spx_store_free(&in.file);
    spx_free(in.start);
    spx_free(in.col);
    spx_dense_free(&in.values);
    return status;
}

static sprax_status put_integers(const spx_sink *sink, const int64_t *integers, int64_t count,
                                 spx_encoding integer)
{
    return spx_put_encoded(sink, spx_integer_encoding(8), integers, count, integer);
}

static sprax_status put_pattern(const spx_sink *sink, const spx_writing *w, spx_encoding integer)
{
    SPX_TRY(put_integers(sink, (int64_t[]){MATRIX_CLASS, w->rows, w->sparse->cols, w->entries}, 4,
                         integer));
    SPX_TRY(spx_put_rows(sink, w, spx_put_lengths, &integer));
    return spx_put_rows(sink, w, spx_put_indices, &integer);
}

/* For long types. It writes nothing. */
static sprax_status check_exact(const spx_sink *sink, const spx_piece *piece)
{
    const sprax_csr *a = piece->writing->sparse;
    const spx_dense *x = piece->writing->dense;
    const long double *values = a ? a->value : x->value;
    const int reals = sprax_type_is_complex(a ? a->type : x->type) ? 2 : 1;
    const int64_t begin = a ? a->start[piece->begin] : piece->begin;
    const int64_t end = a ? a->start[piece->end] : piece->end;
    for (int64_t k = begin * reals; k < end * reals; k++)
        if ((double)values[k] != values[k])
            return sprax_fail(
                SPRAX_ERROR_INPUT,
                "%s: PETSc's doubles cannot hold these values exactly: use .mtx or .npz",
                sink->name);
    return SPRAX_OK;
}

/* Values are written in double precision, which is how PETSc is nearly always built. */
sprax_status spx_write_petsc(const spx_sink *sink, const void *writing)
{
    const spx_writing *w = writing;
    const sprax_csr *a = w->sparse;
    if (spx_type_is_long(a ? a->type : w->dense->type))
        SPX_TRY(spx_put_rows(sink, w, check_exact, NULL));

    const bool wide =
        w->entries > INT32_MAX || spx_option_is(w->options, SPX_OPTION_PETSC_INDICES, "64");
    const spx_encoding integer = {'i', wide ? 8 : 4, true};
    SPX_TRY(a ? put_pattern(sink, w, integer)
              : put_integers(sink, (int64_t[]){VECTOR_CLASS, w->rows}, 2, integer));
    return spx_put_rows(sink, w, spx_put_values, &(spx_encoding){'f', 8, true});
}

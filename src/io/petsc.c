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
#include "io/binary.h"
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

/* The source's window holds the whole file. */
typedef struct {
    spx_source *source;
    spx_reading *reading;
    spx_encoding integer;
    int64_t *start, *col;
    spx_dense values;
} input;

/* The class of an object `offset` bytes on, or 0 where none starts. */
static int64_t class_at(const spx_source *source, spx_encoding integer, int64_t offset)
{
    if (spx_source_at_hand(source) - offset < integer.size) return 0;
    const int64_t class = spx_decode_integer(integer, source->at + offset, 0);
    return class >= VECTOR_CLASS && class <= LAST_CLASS ? class : 0;
}

static spx_encoding integer_encoding(const spx_source *source)
{
    const spx_encoding narrow = {'i', 4, true}, wide = {'i', 8, true};
    return class_at(source, narrow, 0) ? narrow : wide;
}

bool spx_is_petsc(const spx_source *source)
{
    return class_at(source, integer_encoding(source), 0) != 0;
}

static sprax_status take_integers(input *in, int64_t count, const void **integers)
{
    *integers = in->source->at;
    if (count < 0 || count > spx_source_at_hand(in->source) / in->integer.size)
        return spx_refuse(in->source, 0,
                          "ends before the entries it declares: it may be truncated");
    in->source->at += count * in->integer.size;
    return SPRAX_OK;
}

static const scalar *find_scalar(const input *in, int64_t count)
{
    const sprax_options *options = in->reading->options;
    const int64_t left = spx_source_at_hand(in->source);
    for (const scalar *s = scalars; s < scalars + sizeof scalars / sizeof *scalars; s++) {
        const bool allowed =
            spx_option_is(options, SPX_OPTION_PETSC_SCALAR, s->name) ||
            (spx_option_is(options, SPX_OPTION_PETSC_SCALAR, "auto") && s->is_detected);
        const int width = s->size * s->parts;
        if (!allowed || count > left / width) continue;
        if (count * width == left || class_at(in->source, in->integer, count * width)) return s;
    }
    return NULL;
}

static sprax_status take_values(input *in, int64_t rows, int64_t columns, spx_dense *values)
{
    const int64_t count = rows * columns;
    const scalar *s = find_scalar(in, count);
    if (!s)
        return spx_refuse(in->source, 0,
                          "does not hold the %" PRId64 " values it declares: it may be truncated",
                          count);
    SPX_TRY(spx_dense_zeros(in->source->name, spx_reading_type(in->reading, s->parts == 2), rows,
                            columns, values));
    spx_decode_reals((spx_encoding){'f', s->size, true}, in->source->at, count * s->parts,
                     in->reading->real, values->value, 1);
    in->source->at += count * s->parts * s->size;
    return SPRAX_OK;
}

static sprax_status take_vector(input *in, spx_dense *x)
{
    const void *header = NULL;
    SPX_TRY(take_integers(in, 2, &header));
    const int64_t rows = spx_decode_integer(in->integer, header, 1);
    SPX_TRY(spx_check_size(in->source, 0, rows, 1));
    return take_values(in, rows, 1, x);
}

static sprax_status take_sparse(input *in, int64_t rows, int64_t cols, int64_t entries)
{
    const void *lengths = NULL, *col = NULL;
    SPX_TRY(take_integers(in, rows, &lengths));
    SPX_TRY(take_integers(in, entries, &col));
    SPX_TRY(take_values(in, entries, 1, &in->values));
    SPX_TRY(spx_decode_integers(in->integer, col, entries, &in->col));
    int64_t *start = in->start = spx_alloc_zeroed(rows + 1, sizeof *start);
    if (!start) return SPRAX_ERROR_MEMORY;
    bool adds_up = true;
    for (int64_t i = 0; i < rows && adds_up; i++) {
        const int64_t length = spx_decode_integer(in->integer, lengths, i);
        adds_up = length >= 0 && length <= entries - start[i];
        if (adds_up) start[i + 1] = start[i] + length;
    }
    if (!adds_up || start[rows] != entries)
        return spx_refuse(in->source, 0, "the rows' lengths do not add up to the entries declared");
    const sprax_arrays arrays = {SPRAX_CSR,   in->values.type, rows,  cols,    entries,
                                 SPRAX_INT64, SPRAX_INT64,     start, in->col, in->values.value};
    return spx_reading_assemble(in->source, &arrays, in->reading);
}

static sprax_status take_matrix(input *in)
{
    const void *header = NULL;
    SPX_TRY(take_integers(in, 4, &header));
    const int64_t rows = spx_decode_integer(in->integer, header, 1),
                  cols = spx_decode_integer(in->integer, header, 2),
                  entries = spx_decode_integer(in->integer, header, 3);
    SPX_TRY(spx_check_size(in->source, 0, rows, cols));
    if (entries != DENSE_MARK) return take_sparse(in, rows, cols, entries);
    SPX_TRY(take_values(in, rows, cols, &in->reading->dense));
    return spx_dense_from_rows(&in->reading->dense);
}

/* The first object counts. A vector straight after a matrix is its right-hand side. */
static sprax_status take_objects(input *in)
{
    const int64_t class = class_at(in->source, in->integer, 0);
    if (class == VECTOR_CLASS) return take_vector(in, &in->reading->dense);
    if (class != MATRIX_CLASS)
        return spx_refuse(in->source, 0, "does not start with a PETSc matrix or vector");
    SPX_TRY(take_matrix(in));
    if (!in->reading->wants_rhs || class_at(in->source, in->integer, 0) != VECTOR_CLASS)
        return SPRAX_OK;
    return take_vector(in, &in->reading->rhs);
}

sprax_status spx_read_petsc(spx_source *source, spx_reading *reading)
{
    SPX_TRY(spx_source_fill_all(source));
    input in = {.source = source, .reading = reading, .integer = integer_encoding(source)};
    const sprax_status status = take_objects(&in);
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

static sprax_status put_pattern(const spx_sink *sink, const sprax_csr *a, spx_encoding integer)
{
    enum { RUN = 1024 };
    const int64_t entries = spx_csr_entries(a);
    SPX_TRY(put_integers(sink, (int64_t[]){MATRIX_CLASS, a->rows, a->cols, entries}, 4, integer));
    for (int64_t first = 0; first < a->rows; first += RUN) {
        int64_t lengths[RUN];
        const int64_t count = spx_min(RUN, a->rows - first);
        for (int64_t i = 0; i < count; i++)
            lengths[i] = a->start[first + i + 1] - a->start[first + i];
        SPX_TRY(put_integers(sink, lengths, count, integer));
    }
    return spx_put_encoded(sink, spx_integer_encoding(4), a->col, entries, integer);
}

/* Values are written in double precision, which is how PETSc is nearly always built. */
sprax_status spx_write_petsc(const spx_sink *sink, const void *writing)
{
    const spx_writing *w = writing;
    const sprax_csr *a = w->sparse;
    const sprax_type type = a ? a->type : w->dense->type;
    const void *values = a ? a->value : w->dense->value;
    const int64_t entries = a ? spx_csr_entries(a) : w->dense->rows;
    const int64_t numbers = entries * (sprax_type_is_complex(type) ? 2 : 1);
    for (int64_t k = 0; k < numbers && spx_type_is_long(type); k++)
        if ((double)((const long double *)values)[k] != ((const long double *)values)[k])
            return sprax_fail(
                SPRAX_ERROR_INPUT,
                "%s: PETSc's doubles cannot hold these values exactly: use .mtx or .npz",
                sink->name);

    const bool wide =
        entries > INT32_MAX || spx_option_is(w->options, SPX_OPTION_PETSC_INDICES, "64");
    const spx_encoding integer = {'i', wide ? 8 : 4, true};
    SPX_TRY(a ? put_pattern(sink, a, integer)
              : put_integers(sink, (int64_t[]){VECTOR_CLASS, entries}, 2, integer));
    return spx_put_encoded(sink, spx_encoding_of(type), values, numbers,
                           (spx_encoding){'f', 8, true});
}

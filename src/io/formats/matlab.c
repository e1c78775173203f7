/* Reads MATLAB's .mat files, of versions 4 to 7.3, through matio. */
#include "io/shares.h"
#include "io/stream/packing.h"
#include "io/text/words.h"

#include <string.h>

#ifdef SPX_HAVE_MATIO

#include "base/memory.h"
#include "base/options.h"
#include "base/scalar.h"
#include "base/status.h"
#include "base/text.h"
#include "io/formats/choice.h"
#include "io/formats/matio_loader.h"
#include "io/formats/matlab_check.h"
#include "io/stream/binary.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct {
    spx_source *source;
    spx_reading *reading;
    const spx_matio *matio;
    spx_matlab_inflated inflated;
    mat_t *file;
    char name[256];    /* of the chosen variable */
    const char *field; /* of it, if it is a struct */
    matvar_t *variable, *b;
} input;

static bool write_copy(const input *in, FILE *copy)
{
    const spx_matlab_inflated *inflated = &in->inflated;
    const int64_t bytes =
        inflated->count ? SPX_MATLAB_HEADER_BYTES : spx_source_at_hand(in->source);
    bool copied = fwrite(in->source->at, (size_t)bytes, 1, copy);
    for (int k = 0; k < inflated->count && copied; k++)
        copied =
            fwrite(inflated->variables[k].plain, (size_t)inflated->variables[k].bytes, 1, copy);
    return copied;
}

/* matio opens files by name only, so what came from a pipe or an archive goes through one. So does
 * what has been inflated already, if there is room for it. */
static sprax_status open_copy(input *in)
{
    char path[PATH_MAX];
    const char *folder = getenv("TMPDIR");
    spx_format(path, sizeof path, "%s/sprax-XXXXXX", folder && *folder ? folder : P_tmpdir);
    const int descriptor = mkstemp(path);
    FILE *copy = descriptor < 0 ? NULL : fdopen(descriptor, "wb");
    bool copied = copy && write_copy(in, copy);
    if (copy) copied &= fclose(copy) == 0;
    const int error = errno;
    if (copied) in->file = in->matio->open(path, MAT_ACC_RDONLY);
    if (descriptor >= 0) unlink(path);
    if (descriptor >= 0 && !copy) close(descriptor);
    return copied ? SPRAX_OK
                  : sprax_fail(SPRAX_ERROR_SYSTEM, "%s: cannot be copied to %s: %s",
                               in->source->name, path, strerror(error));
}

static bool is_array(const matvar_t *v)
{
    return v && v->rank == 2 && v->dims && v->class_type >= MAT_C_SPARSE &&
           v->class_type <= MAT_C_UINT64;
}

static matvar_t *field_of(const input *in, matvar_t *v, const char *field)
{
    return v && v->class_type == MAT_C_STRUCT && v->data ? in->matio->field(v, field, 0) : NULL;
}

/* A struct with a field A is a SuiteSparse Collection problem. */
static int rank_of(const input *in, matvar_t *v, const char *selected)
{
    const bool wants_vector = in->reading->wanted == SPX_WANT_VECTOR;
    if (*selected)
        return strlen(v->name) == strcspn(selected, ".") &&
               strncmp(v->name, selected, strlen(v->name)) == 0;
    if (field_of(in, v, "A")) return 4;
    if (!is_array(v)) return 0;
    if (strcmp(v->name, wants_vector ? "b" : "A") == 0) return 5;
    if (v->dims[0] <= 1 && v->dims[1] <= 1) return 1;
    return (v->class_type == MAT_C_SPARSE) == wants_vector ? 2 : 3;
}

static sprax_status choose(input *in)
{
    const char *selected = spx_option_text(in->reading->options, SPX_OPTION_SELECT);
    in->field = strchr(selected, '.') ? strchr(selected, '.') + 1 : "A";
    spx_choice choice = {0};
    for (matvar_t *v = NULL; (v = in->matio->next(in->file)); in->matio->free(v))
        if (v->name && *v->name &&
            spx_choice_offer(&choice, spx_span_of(v->name), rank_of(in, v, selected)))
            spx_format(in->name, sizeof in->name, "%s", v->name);
    if (choice.ties == 0 && *in->matio->complaint())
        return spx_refuse(in->source, 0, "is truncated or corrupt (%s)",
                          spx_quote(spx_span_of(in->matio->complaint())).text);
    return spx_choice_check(&choice, in->source, selected);
}

static sprax_status refuse_variable(const input *in)
{
    const char *complaint = in->matio->complaint();
    return spx_refuse(in->source, 0, "the variable '%s' is corrupt or not a numeric matrix%s%s",
                      spx_quote(spx_span_of(in->name)).text, *complaint ? ": " : "",
                      spx_quote(spx_span_of(complaint)).text);
}

static spx_encoding encoding_of(enum matio_types type)
{
    static const spx_encoding encodings[] = {
        [MAT_T_INT8] = {'i', 1, false},   [MAT_T_UINT8] = {'u', 1, false},
        [MAT_T_INT16] = {'i', 2, false},  [MAT_T_UINT16] = {'u', 2, false},
        [MAT_T_INT32] = {'i', 4, false},  [MAT_T_UINT32] = {'u', 4, false},
        [MAT_T_INT64] = {'i', 8, false},  [MAT_T_UINT64] = {'u', 8, false},
        [MAT_T_SINGLE] = {'f', 4, false}, [MAT_T_DOUBLE] = {'f', 8, false}};
    spx_encoding encoding = encodings[(unsigned)type <= MAT_T_UINT64 ? type : MAT_T_UNKNOWN];
    encoding.big_endian = SPX_HOST_IS_BIG_ENDIAN;
    return encoding;
}

/* MATLAB holds real and imaginary parts apart. */
static sprax_status take_values(const input *in, const matvar_t *v, const void *data, int64_t rows,
                                int64_t columns, spx_dense *values)
{
    const sprax_type real = in->reading->real;
    const spx_encoding encoding = encoding_of(v->data_type);
    const mat_complex_split_t *split = v->isComplex ? data : NULL;
    const void *parts[2] = {split ? split->Re : data, split ? split->Im : data};
    const int64_t count = rows * columns;
    if (count > 0 && (!parts[0] || !parts[1] || !spx_encoding_is_known(encoding)))
        return refuse_variable(in);
    SPX_TRY(spx_dense_zeros(in->source->name, spx_reading_type(in->reading, v->isComplex), rows,
                            columns, values));
    for (int part = 0, stride = v->isComplex ? 2 : 1; part < stride && count > 0; part++)
        spx_decode_reals(encoding, parts[part], count, real, spx_element(real, values->value, part),
                         stride);
    return SPRAX_OK;
}

static sprax_status take_array(const input *in, const matvar_t *v, spx_reading *reading)
{
    if (!is_array(v) || *in->matio->complaint()) return refuse_variable(in);
    const int64_t rows = (int64_t)v->dims[0], cols = (int64_t)v->dims[1];
    SPX_TRY(spx_check_size(in->source, 0, rows, cols));
    if (v->class_type != MAT_C_SPARSE)
        return take_values(in, v, v->data, rows, cols, &reading->dense);

    const mat_sparse_t *s = v->data;
    if (!s || !s->jc || s->njc != cols + 1 || s->jc[cols] > s->nir || s->jc[cols] > s->ndata)
        return refuse_variable(in);
    spx_dense values = {0};
    const sprax_type type = spx_reading_type(in->reading, v->isComplex);
    const bool is_ready = type == SPRAX_DOUBLE && v->data_type == MAT_T_DOUBLE;
    sprax_status status =
        is_ready ? SPRAX_OK : take_values(in, v, s->data, s->jc[cols], 1, &values);
    const sprax_arrays arrays = {
        SPRAX_CSC,   type,        rows,  cols,  s->jc[cols],
        SPRAX_INT32, SPRAX_INT32, s->ir, s->jc, is_ready ? s->data : values.value};
    if (status == SPRAX_OK) status = spx_reading_assemble(in->source, &arrays, reading);
    spx_dense_free(&values);
    return status;
}

static sprax_status take_rhs(const input *in, const matvar_t *b)
{
    if (!is_array(b)) return SPRAX_OK;
    spx_reading part = {.wanted = SPX_WANT_VECTOR};
    sprax_status status = take_array(in, b, &part);
    if (status == SPRAX_OK) status = spx_reading_convert(in->source, &part);
    if (status == SPRAX_OK) {
        in->reading->rhs = part.dense;
        part.dense = (spx_dense){0};
        if (b->dims[0] == 1 &&
            (int64_t)b->dims[1] ==
                spx_reading_rows(in->reading)) { /* a row, as SciPy saves a vector */
            in->reading->rhs.rows = (int64_t)b->dims[1];
            in->reading->rhs.columns = 1;
        }
    }
    spx_reading_clear(&part);
    return status;
}

static sprax_status read_variables(input *in)
{
    in->matio->forget_complaint();
    const char *path = in->source->path;
    const sprax_status copied = !path || in->inflated.count > 0 ? open_copy(in) : SPRAX_OK;
    spx_matlab_inflated_free(&in->inflated);
    if (!path) SPX_TRY(copied);
    if (path && !in->file) in->file = in->matio->open(path, MAT_ACC_RDONLY);
    if (!in->file) return spx_refuse(in->source, 0, "is not a MATLAB file, or is truncated");
    SPX_TRY(choose(in));

    in->matio->forget_complaint(); /* other variables may be of kinds that matio does not know */
    in->variable = in->matio->read(in->file, in->name);
    const bool is_struct = in->variable && in->variable->class_type == MAT_C_STRUCT;
    const matvar_t *a = is_struct ? field_of(in, in->variable, in->field) : in->variable;
    SPX_TRY(take_array(in, a, in->reading));
    if (!in->reading->wants_rhs || strcmp(is_struct ? in->field : in->name, "A") != 0)
        return SPRAX_OK;
    if (!is_struct) in->b = in->matio->read(in->file, "b");
    return take_rhs(in, is_struct ? field_of(in, in->variable, "b") : in->b);
}

static sprax_status read_alone(spx_source *source, spx_reading *reading)
{
    input in = {.source = source, .reading = reading};
    sprax_status status = spx_check_matlab(source, &in.inflated);
    if (status == SPRAX_OK) status = spx_blame(source, spx_matio_acquire(&in.matio));
    if (status != SPRAX_OK) {
        spx_matlab_inflated_free(&in.inflated);
        return status;
    }
    status = read_variables(&in);
    in.matio->free(in.b);
    in.matio->free(in.variable);
    if (in.file) in.matio->close(in.file);
    spx_matio_release();
    return status;
}

/* matio reads a variable whole or not at all, so rank 0 does that for all. */
sprax_status spx_read_matlab(spx_source *source, spx_reading *reading)
{
    const sprax_comm *comm = source->comm;
    if (comm->rank == 0 || !source->can_seek) SPX_TRY(spx_source_fill_all(source));
    source->comm = sprax_comm_self();
    const sprax_status status = comm->rank == 0 ? read_alone(source, reading) : SPRAX_OK;
    source->comm = comm;
    return status == SPRAX_OK ? spx_reading_deal(source, reading) : status;
}

#else

sprax_status spx_read_matlab(spx_source *source, spx_reading *reading)
{
    (void)reading;
    return spx_fail_missing(source->name, "matio", "libmatio-dev");
}

#endif

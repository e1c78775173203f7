/* SciPy's sparse .npz files: a zip archive of .npy arrays, in the layouts CSR, CSC, COO, BSR and
 * DIA. As in SciPy's own conversion, DIA loses its zeros and the others keep theirs. */
#include "base/memory.h"
#include "base/scalar.h"
#include "base/status.h"
#include "format/arrays.h"
#include "io/formats/npy.h"
#include "io/shares.h"
#include "io/stream/packing.h"
#include "io/text/words.h"
#include "io/writing.h"

#include <string.h>

enum { FORMAT, SHAPE, INDPTR, INDICES, DATA, OFFSETS, ROW, COL, COORDS };

static const char *const names[SPX_NPZ_PARTS] = {"format.npy",  "shape.npy", "indptr.npy",
                                                 "indices.npy", "data.npy",  "offsets.npy",
                                                 "row.npy",     "col.npy",   "coords.npy"};

spx_npy *spx_npz_place(spx_npz *npz, spx_span member)
{
    for (int i = 0; i < SPX_NPZ_PARTS; i++)
        if (spx_word_is(member, names[i])) return &npz->part[i];
    return NULL;
}

bool spx_npz_is_empty(const spx_npz *npz)
{
    const spx_npy *part = npz->part;
    return !part[DATA].is_read && !(part[FORMAT].is_read && part[SHAPE].is_read);
}

void spx_npz_free(spx_npz *npz)
{
    for (int i = 0; i < SPX_NPZ_PARTS; i++) spx_npy_free(&npz->part[i]);
}

typedef struct {
    const spx_source *source;
    const spx_reading *reading;
    spx_npy *part;
    sprax_arrays arrays; /* starts with the size, and the count of all the data */
    bool is_flat;        /* a sparse array of one dimension, which SciPy lays out as a row */
    int32_t *row, *col;  /* triplets that had to be made */
    void *value;
    void *coordinates; /* the rows, taken out of coords.npy */
} layout;

static sprax_status refuse_part(const layout *l, int which)
{
    return spx_refuse(l->source, 0, "%s is missing, or does not fit the other arrays",
                      names[which]);
}

static int64_t integer_at(const layout *l, int which, int64_t k)
{
    const spx_npy *array = &l->part[which];
    return spx_decode_integer(array->encoding, array->data, k - array->held.first);
}

/* The part has `count` integers, of which this rank then holds those wanted. */
static sprax_status hold_integers(const layout *l, int which, int64_t count, spx_share wanted)
{
    spx_npy *array = &l->part[which];
    const bool fits = array->is_read &&
                      (array->encoding.kind == 'i' || array->encoding.kind == 'u') &&
                      spx_npy_count(array) == count;
    return fits ? spx_npy_hold(array, wanted) : refuse_part(l, which);
}

static sprax_status need_integers(const layout *l, int which, int64_t count)
{
    return hold_integers(l, which, count, (spx_share){0, count});
}

static sprax_status use_indices(layout *l, int which, int64_t count, spx_share wanted,
                                sprax_index_type *type, const void **indices)
{
    SPX_TRY(hold_integers(l, which, count, wanted));
    spx_npy *array = &l->part[which];
    SPX_TRY(spx_convert_integers(array->encoding, array->held.count, &array->data, type));
    array->encoding = spx_integer_encoding(*type == SPRAX_INT32 ? 4 : 8);
    *indices =
        (const char *)array->data + (wanted.first - array->held.first) * array->encoding.size;
    return SPRAX_OK;
}

static sprax_status use_data(layout *l, spx_share wanted)
{
    SPX_TRY(spx_npy_hold(&l->part[DATA], wanted));
    SPX_TRY(spx_npy_convert(l->source, l->reading, &l->part[DATA], &l->arrays.type));
    l->arrays.value = l->part[DATA].data;
    l->arrays.entries = wanted.count;
    return SPRAX_OK;
}

/* This rank's block of the offsets, counted from 0, and the entries that they span. */
static sprax_status use_offsets(layout *l, const char *noun, int64_t count, spx_indices *offsets,
                                spx_share *spanned)
{
    SPX_TRY(hold_integers(l, INDPTR, count + 1, (spx_share){count, 1}));
    const int64_t used = integer_at(l, INDPTR, count);
    if (used < 0 || used > l->arrays.entries) return refuse_part(l, INDPTR);
    const spx_share lines = spx_share_of(l->source->comm, count);
    SPX_TRY(use_indices(l, INDPTR, count + 1, (spx_share){lines.first, lines.count + 1},
                        &offsets->type, &offsets->data));
    SPX_TRY(spx_blame(l->source, spx_offsets_check(noun, *offsets, lines.first, lines.count)));
    SPX_TRY(spx_comm_check(l->source->comm));

    const int64_t first = spx_index_at(*offsets, 0);
    *spanned = (spx_share){first, spx_index_at(*offsets, lines.count) - first};
    for (int64_t i = 0; first > 0 && i <= lines.count; i++) {
        if (offsets->type == SPRAX_INT32)
            ((int32_t *)l->part[INDPTR].data)[i] -= (int32_t)first;
        else
            ((int64_t *)l->part[INDPTR].data)[i] -= first;
    }
    return SPRAX_OK;
}

static sprax_status lay_out_compressed(layout *l, bool by_rows)
{
    sprax_arrays *a = &l->arrays;
    spx_indices offsets = {0}, indices = {0};
    spx_share spanned = {0};
    SPX_TRY(hold_integers(l, INDICES, a->entries, spanned));
    SPX_TRY(use_offsets(l, by_rows ? "row" : "column", by_rows ? a->rows : a->cols, &offsets,
                        &spanned));
    SPX_TRY(use_indices(l, INDICES, a->entries, spanned, &indices.type, &indices.data));
    const spx_indices row = by_rows ? offsets : indices, col = by_rows ? indices : offsets;
    *a = (sprax_arrays){.layout = by_rows ? SPRAX_CSR : SPRAX_CSC,
                        .rows = a->rows,
                        .cols = a->cols,
                        .row_type = row.type,
                        .col_type = col.type,
                        .row = row.data,
                        .col = col.data};
    return use_data(l, spanned);
}

static sprax_status lay_out_coordinates(layout *l)
{
    sprax_arrays *a = &l->arrays;
    spx_npy *both = &l->part[COORDS];
    const int64_t count = a->entries;
    const spx_share own = spx_share_of(l->source->comm, count);
    SPX_TRY(use_data(l, own));
    if (!both->is_read) {
        SPX_TRY(use_indices(l, ROW, count, own, &a->row_type, &a->row));
        return use_indices(l, COL, count, own, &a->col_type, &a->col);
    }
    if (both->by_columns) return refuse_part(l, COORDS);
    if (l->is_flat) {
        a->row = l->row = spx_alloc_zeroed(own.count, sizeof *l->row);
        return l->row ? use_indices(l, COORDS, count, own, &a->col_type, &a->col)
                      : SPRAX_ERROR_MEMORY;
    }
    SPX_TRY(use_indices(l, COORDS, 2 * count, own, &a->row_type, &a->row));
    if (l->source->comm->size > 1) {
        l->coordinates = both->data;
        both->data = NULL;
    }
    return use_indices(l, COORDS, 2 * count, (spx_share){count + own.first, own.count},
                       &a->col_type, &a->col);
}

/* Room for a triplet for each of this rank's data. */
static sprax_status begin_triplets(layout *l)
{
    sprax_arrays *a = &l->arrays;
    SPX_TRY(use_data(l, spx_share_of(l->source->comm, a->entries)));
    a->row = l->row = spx_alloc(a->entries, sizeof *l->row);
    a->col = l->col = spx_alloc(a->entries, sizeof *l->col);
    a->value = l->value = spx_alloc(a->entries, sprax_type_size(a->type));
    a->entries = 0;
    return l->row && l->col && l->value ? SPRAX_OK : SPRAX_ERROR_MEMORY;
}

/* Puts data[at[0], at[1], at[2]] at (row, col). */
static void add_triplet(layout *l, int64_t row, int64_t col, const int64_t at[3], bool keep_zero)
{
    const spx_npy *data = &l->part[DATA];
    const int64_t *shape = data->shape;
    const int64_t k = data->by_columns ? at[0] + shape[0] * (at[1] + shape[1] * at[2])
                                       : at[2] + shape[2] * (at[1] + shape[1] * at[0]);
    if (!spx_share_has(data->held, k)) return;
    const sprax_scalar value = spx_scalar_load(l->arrays.type, data->data, k - data->held.first);
    if (value == 0 && !keep_zero) return;
    l->row[l->arrays.entries] = (int32_t)row;
    l->col[l->arrays.entries] = (int32_t)col;
    spx_scalar_store(l->arrays.type, value, l->value, l->arrays.entries++);
}

static sprax_status lay_out_blocks(layout *l)
{
    const int64_t *shape = l->part[DATA].shape, height = shape[1], width = shape[2];
    const int64_t rows = l->arrays.rows, cols = l->arrays.cols;
    if (height < 1 || width < 1 || rows % height || cols % width) return refuse_part(l, DATA);
    SPX_TRY(need_integers(l, INDPTR, rows / height + 1));
    SPX_TRY(need_integers(l, INDICES, shape[0]));
    SPX_TRY(begin_triplets(l));
    for (int64_t i = 0, block = 0; i < rows / height; i++) {
        const int64_t end = integer_at(l, INDPTR, i + 1);
        if (integer_at(l, INDPTR, i) != block || end < block || end > shape[0])
            return refuse_part(l, INDPTR);
        for (; block < end; block++) {
            const int64_t j = integer_at(l, INDICES, block);
            if (j < 0 || j >= cols / width) return refuse_part(l, INDICES);
            for (int64_t r = 0; r < height; r++)
                for (int64_t c = 0; c < width; c++)
                    add_triplet(l, i * height + r, j * width + c, (int64_t[]){block, r, c}, true);
        }
    }
    return SPRAX_OK;
}

/* data[d, j] is the entry of diagonal d in column j. */
static sprax_status lay_out_diagonals(layout *l)
{
    const int64_t *shape = l->part[DATA].shape, rows = l->arrays.rows, cols = l->arrays.cols;
    if (l->part[DATA].rank != 2) return refuse_part(l, DATA);
    SPX_TRY(need_integers(l, OFFSETS, shape[0]));
    SPX_TRY(begin_triplets(l));
    for (int64_t d = 0; d < shape[0]; d++) {
        const int64_t offset = spx_max(spx_min(integer_at(l, OFFSETS, d), cols), -rows);
        const int64_t end = spx_min(spx_min(cols, shape[1]), rows + offset);
        for (int64_t j = spx_max(offset, 0); j < end; j++)
            add_triplet(l, j - offset, j, (int64_t[]){d, j, 0}, false);
    }
    return SPRAX_OK;
}

static sprax_status lay_out(layout *l)
{
    char name[8] = ""; /* bytes or UTF-32: either way, its bytes that are not zero */
    spx_npy *format = &l->part[FORMAT];
    SPX_TRY(spx_npy_hold(format, (spx_share){0, spx_npy_count(format)}));
    const char *bytes = format->data;
    for (int64_t k = 0, length = 0; k < spx_npy_data_bytes(format) && length < 7; k++)
        if (bytes[k]) name[length++] = bytes[k];
    if (strcmp(name, "csr") == 0) return lay_out_compressed(l, true);
    if (strcmp(name, "csc") == 0) return lay_out_compressed(l, false);
    if (strcmp(name, "coo") == 0) return lay_out_coordinates(l);
    if (strcmp(name, "bsr") == 0) return lay_out_blocks(l);
    if (strcmp(name, "dia") == 0) return lay_out_diagonals(l);
    return spx_refuse(l->source, 0, "the layout '%s' is not csr, csc, coo, bsr or dia",
                      spx_quote(spx_span_of(name)).text);
}

static sprax_status assemble(layout *l, spx_reading *reading)
{
    sprax_arrays *a = &l->arrays;
    l->is_flat = spx_npy_count(&l->part[SHAPE]) == 1;
    SPX_TRY(need_integers(l, SHAPE, l->is_flat ? 1 : 2));
    a->rows = l->is_flat ? 1 : integer_at(l, SHAPE, 0);
    a->cols = integer_at(l, SHAPE, !l->is_flat);
    a->entries = spx_npy_count(&l->part[DATA]);
    SPX_TRY(spx_check_size(l->source, 0, a->rows, a->cols));

    SPX_TRY(lay_out(l));
    SPX_TRY(spx_reading_adopt(l->source, a, &l->part[INDICES].data, &l->part[DATA].data, reading));
    if (!l->is_flat) return SPRAX_OK;
    SPX_TRY(spx_csr_to_dense(&reading->sparse, l->source->name, &reading->dense));
    spx_csr_free(&reading->sparse);
    const spx_share held = {0, reading->dense.rows * a->cols};
    reading->dense = (spx_dense){a->type, a->cols, 1, reading->dense.value};
    return spx_dense_deal(l->source, spx_runs_of(held), false, &reading->dense);
}

sprax_status spx_npz_assemble(const spx_source *source, spx_npz *npz, spx_reading *reading)
{
    int present = 0;
    for (int i = 0; i < SPX_NPZ_PARTS; i++) present += npz->part[i].is_read;
    if (present == 1) return spx_npy_to_dense(source, &npz->part[DATA], reading);
    if (!npz->part[FORMAT].is_read)
        return spx_refuse(source, 0, "does not name its layout: save it with SciPy's save_npz");
    layout l = {
        .source = source, .reading = reading, .part = npz->part, .arrays.layout = SPRAX_TRIPLETS};
    if (!npz->part[DATA].is_read) return refuse_part(&l, DATA);
    const sprax_status status = assemble(&l, reading);
    spx_free(l.row);
    spx_free(l.col);
    spx_free(l.value);
    spx_free(l.coordinates);
    return status;
}

/* Its first elements are the `opening` bytes, and the others come from the matrix's rows. */
typedef struct {
    spx_npy array;
    const void *opening;
    size_t opening_bytes;
    spx_piece_writer write;
    const spx_writing *writing;
} stored_array;

static sprax_status put_array(const spx_sink *sink, const void *data)
{
    const stored_array *s = data;
    SPX_TRY(spx_npy_put_header(sink, &s->array));
    SPX_TRY(spx_put(sink, s->opening, s->opening_bytes));
    return s->write ? spx_put_rows(sink, s->writing, s->write, &s->array.encoding) : SPRAX_OK;
}

static spx_npy flat_array(spx_encoding encoding, int64_t count)
{
    return (spx_npy){.encoding = encoding, .rank = 1, .shape = {count, 1, 1}};
}

sprax_status spx_write_npz(const spx_sink *sink, const void *writing)
{
    const spx_writing *w = writing;
    const sprax_type type = w->sparse->type;
    /* SciPy wants both index arrays of one type. */
    const spx_encoding index = spx_integer_encoding(w->entries > INT32_MAX ? 8 : 4);
    const int64_t shape[] = {w->rows, w->sparse->cols}, zero = 0;
    stored_array arrays[] = {
        [FORMAT] = {flat_array((spx_encoding){'S', 3, false}, 1), "csr", 3, NULL, w},
        [SHAPE] = {flat_array(spx_integer_encoding(8), 2), shape, sizeof shape, NULL, w},
        [INDPTR] = {flat_array(index, w->rows + 1), &zero, (size_t)index.size, spx_put_ends, w},
        [INDICES] = {flat_array(index, w->entries), NULL, 0, spx_put_indices, w},
        [DATA] = {flat_array(spx_encoding_of(type), w->entries), NULL, 0, spx_put_values, w},
    };
    arrays[FORMAT].array.rank = 0;
    arrays[DATA].array.is_complex = sprax_type_is_complex(type);

    spx_member members[DATA + 1];
    for (int i = 0; i <= DATA; i++)
        members[i] =
            (spx_member){names[i], SPX_NPY_HEADER_BYTES + spx_npy_data_bytes(&arrays[i].array),
                         put_array, &arrays[i]};
    if (w->comm->rank == 0) return spx_write_zip(sink, members, DATA + 1);
    for (int i = 0; i <= DATA; i++) SPX_TRY(put_array(sink, &arrays[i]));
    return SPRAX_OK;
}

/* SciPy's sparse .npz files: a zip archive of .npy arrays, in the layouts CSR, CSC, COO, BSR and
 * DIA. As in SciPy's own conversion, DIA loses its zeros and the others keep theirs. */
#include "base/memory.h"
#include "base/scalar.h"
#include "base/status.h"
#include "io/npy.h"
#include "io/packing.h"
#include "io/words.h"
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
    return !npz->part[DATA].data;
}

void spx_npz_free(spx_npz *npz)
{
    for (int i = 0; i < SPX_NPZ_PARTS; i++) spx_free(npz->part[i].data);
    *npz = (spx_npz){0};
}

typedef struct {
    const spx_source *source;
    spx_npy *part;
    sprax_arrays arrays; /* starts with the type, the size and all of the data */
    bool is_flat;        /* a sparse array of one dimension, which SciPy lays out as a row */
    int32_t *row, *col;  /* triplets that had to be made */
    void *value;
} layout;

static sprax_status refuse_part(const layout *l, int which)
{
    return spx_refuse(l->source, 0, "%s is missing, or does not fit the other arrays",
                      names[which]);
}

static int64_t integer_at(const layout *l, int which, int64_t k)
{
    return spx_decode_integer(l->part[which].encoding, l->part[which].data, k);
}

static sprax_status need_integers(const layout *l, int which, int64_t count)
{
    const spx_npy *array = &l->part[which];
    const bool fits = array->data && (array->encoding.kind == 'i' || array->encoding.kind == 'u') &&
                      spx_npy_count(array) == count;
    return fits ? SPRAX_OK : refuse_part(l, which);
}

static sprax_status use_indices(layout *l, int which, int64_t count, sprax_index_type *type,
                                const void **indices)
{
    SPX_TRY(need_integers(l, which, count));
    spx_npy *array = &l->part[which];
    const bool narrow = spx_same_encoding(array->encoding, spx_integer_encoding(4));
    if (!narrow && !spx_same_encoding(array->encoding, spx_integer_encoding(8))) {
        int64_t *wide = NULL;
        SPX_TRY(spx_decode_integers(array->encoding, array->data, count, &wide));
        spx_free(array->data);
        array->data = wide;
        array->encoding = spx_integer_encoding(8);
    }
    *type = narrow ? SPRAX_INT32 : SPRAX_INT64;
    *indices = array->data;
    return SPRAX_OK;
}

static sprax_status lay_out_compressed(layout *l, bool by_rows)
{
    sprax_arrays *a = &l->arrays;
    const int64_t lines = by_rows ? a->rows : a->cols;
    a->layout = by_rows ? SPRAX_CSR : SPRAX_CSC;
    SPX_TRY(use_indices(l, by_rows ? INDPTR : INDICES, by_rows ? lines + 1 : a->entries,
                        &a->row_type, &a->row));
    SPX_TRY(use_indices(l, by_rows ? INDICES : INDPTR, by_rows ? a->entries : lines + 1,
                        &a->col_type, &a->col));
    const int64_t used = integer_at(l, INDPTR, lines);
    if (used < 0 || used > a->entries) return refuse_part(l, INDPTR);
    a->entries = used;
    return SPRAX_OK;
}

static sprax_status lay_out_coordinates(layout *l)
{
    sprax_arrays *a = &l->arrays;
    if (!l->part[COORDS].data) {
        SPX_TRY(use_indices(l, ROW, a->entries, &a->row_type, &a->row));
        return use_indices(l, COL, a->entries, &a->col_type, &a->col);
    }
    if (l->part[COORDS].by_columns) return refuse_part(l, COORDS);
    SPX_TRY(use_indices(l, COORDS, a->entries * (l->is_flat ? 1 : 2), &a->col_type, &a->col));
    if (l->is_flat) {
        a->row = l->row = spx_alloc_zeroed(a->entries, sizeof *l->row);
        return l->row ? SPRAX_OK : SPRAX_ERROR_MEMORY;
    }
    a->row_type = a->col_type;
    a->row = a->col;
    a->col = (const char *)a->row + a->entries * l->part[COORDS].encoding.size;
    return SPRAX_OK;
}

/* Room for a triplet for each of the data. */
static sprax_status begin_triplets(layout *l)
{
    sprax_arrays *a = &l->arrays;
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
    const sprax_scalar value = spx_scalar_load(l->arrays.type, data->data, k);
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
    const spx_npy *format = &l->part[FORMAT];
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
    SPX_TRY(spx_npy_convert(l->source, reading, &l->part[DATA], &a->type));
    a->value = l->part[DATA].data;
    SPX_TRY(lay_out(l));
    SPX_TRY(spx_reading_assemble(l->source, a, reading));
    if (!l->is_flat) return SPRAX_OK;
    SPX_TRY(spx_csr_to_dense(&reading->sparse, l->source->name, &reading->dense));
    spx_csr_free(&reading->sparse);
    reading->dense = (spx_dense){a->type, a->cols, 1, reading->dense.value};
    return SPRAX_OK;
}

sprax_status spx_npz_assemble(const spx_source *source, spx_npz *npz, spx_reading *reading)
{
    int present = 0;
    for (int i = 0; i < SPX_NPZ_PARTS; i++) present += npz->part[i].data != NULL;
    if (present == 1) return spx_npy_to_dense(source, &npz->part[DATA], reading);
    if (!npz->part[FORMAT].data)
        return spx_refuse(source, 0, "does not name its layout: save it with SciPy's save_npz");
    layout l = {.source = source, .part = npz->part, .arrays.layout = SPRAX_TRIPLETS};
    const sprax_status status = assemble(&l, reading);
    spx_free(l.row);
    spx_free(l.col);
    spx_free(l.value);
    return status;
}

typedef struct {
    spx_npy array;
    spx_encoding held;
} stored_array;

static sprax_status put_array(const spx_sink *sink, const void *data)
{
    const stored_array *stored = data;
    return spx_npy_write(sink, &stored->array, stored->held);
}

static stored_array flat_array(spx_encoding held, void *data, int64_t count)
{
    return (stored_array){{.encoding = held, .rank = 1, .shape = {count, 1, 1}, .data = data},
                          held};
}

sprax_status spx_write_npz(const spx_sink *sink, const void *writing)
{
    const sprax_csr *a = ((const spx_writing *)writing)->sparse;
    const int64_t entries = spx_csr_entries(a);
    const spx_encoding narrow = spx_integer_encoding(4), wide = spx_integer_encoding(8);
    int64_t shape[] = {a->rows, a->cols};
    stored_array arrays[] = {
        [FORMAT] = flat_array((spx_encoding){'S', 3, false}, "csr", 1),
        [SHAPE] = flat_array(wide, shape, 2),
        [INDPTR] = flat_array(wide, a->start, a->rows + 1),
        [INDICES] = flat_array(narrow, a->col, entries),
        [DATA] = flat_array(spx_encoding_of(a->type), a->value, entries),
    };
    arrays[FORMAT].array.rank = 0;
    arrays[DATA].array.is_complex = sprax_type_is_complex(a->type);
    /* SciPy wants both index arrays of one type. */
    arrays[INDPTR].array.encoding = arrays[INDICES].array.encoding =
        entries > INT32_MAX ? wide : narrow;

    spx_member members[DATA + 1];
    for (int i = 0; i <= DATA; i++)
        members[i] =
            (spx_member){names[i], SPX_NPY_HEADER_BYTES + spx_npy_data_bytes(&arrays[i].array),
                         put_array, &arrays[i]};
    return spx_write_zip(sink, members, DATA + 1);
}

#include "io/formats/npy.h"

#include "base/memory.h"
#include "base/status.h"
#include "base/text.h"
#include "io/shares.h"
#include "io/text/number.h"
#include "io/text/words.h"
#include "io/writing.h"

#include <inttypes.h>
#include <string.h>

static const char magic[] = "\x93NUMPY";
enum { MAGIC_BYTES = sizeof magic - 1, MAX_HEADER_BYTES = 1 << 16, MAX_STRING_BYTES = 256 };

bool spx_is_npy(const spx_source *source)
{
    return spx_source_starts_with(source, magic, MAGIC_BYTES);
}

/* The header is a Python dictionary. This gives the text after a key, up to the header's end. */
static spx_span after_key(spx_span header, const char *key)
{
    const char *at = memmem(header.begin, (size_t)(header.end - header.begin), key, strlen(key));
    if (at) at = memchr(at, ':', (size_t)(header.end - at));
    return spx_trim((spx_span){at ? at + 1 : header.end, header.end});
}

/* A quoted byte order, kind and size, such as '<f8'. */
static bool parse_type(spx_span text, spx_npy *array)
{
    int64_t size = 0;
    if (text.end - text.begin < 5 || (*text.begin != '\'' && *text.begin != '"') ||
        !spx_scan_integer(text.begin + 3, text.end, &size) || size < 1 || size > MAX_STRING_BYTES)
        return false;
    const char order = text.begin[1], kind = text.begin[2];
    spx_encoding *e = &array->encoding;
    *e = (spx_encoding){kind, (int)size, order == '>' || (order != '<' && SPX_HOST_IS_BIG_ENDIAN)};
    if (kind == 'U') *e = (spx_encoding){'S', 4 * e->size, false};
    if (kind == 'b') e->kind = 'u';
    if (kind == 'c') *e = (spx_encoding){'f', e->size / 2, e->big_endian};
    array->is_complex = kind == 'c';
    return e->kind == 'S' || spx_encoding_is_known(*e);
}

/* A tuple such as (3, 4), (3,) or, from Python 2, (3L,). */
static bool parse_shape(spx_span text, spx_npy *array)
{
    for (int i = 0; i < SPX_NPY_MAX_RANK; i++) array->shape[i] = 1;
    if (spx_is_empty(text) || *text.begin != '(') return false;
    for (const char *at = text.begin + 1; at && at < text.end;) {
        if (*at == ')') return true;
        if (*at == ' ' || *at == ',' || *at == 'L')
            at++;
        else if (spx_is_digit(*at) && array->rank < SPX_NPY_MAX_RANK)
            at = spx_scan_integer(at, text.end, &array->shape[array->rank++]);
        else
            break;
    }
    return false;
}

static sprax_status read_header(spx_source *source, spx_npy *array)
{
    unsigned char start[MAGIC_BYTES + 2], length_bytes[4];
    SPX_TRY(spx_source_read(source, start, sizeof start));
    const int version = start[MAGIC_BYTES];
    if (memcmp(start, magic, MAGIC_BYTES) != 0 || version < 1 || version > 3)
        return spx_refuse(source, 0, "is not an .npy file of version 1, 2 or 3");
    const spx_encoding length_encoding = {'u', version == 1 ? 2 : 4, false};
    SPX_TRY(spx_source_read(source, length_bytes, (size_t)length_encoding.size));
    const int64_t length = spx_decode_integer(length_encoding, length_bytes, 0);
    if (length <= MAX_HEADER_BYTES) SPX_TRY(spx_source_fill(source, (size_t)length + 1));
    if (length > MAX_HEADER_BYTES || !source->at || spx_source_at_hand(source) < length)
        return spx_refuse(source, 0, "the .npy header is truncated or corrupt");
    const spx_span header = {source->at, source->at + length};
    source->at += length;

    const spx_span type = after_key(header, "descr"), order = after_key(header, "fortran_order");
    if (!parse_type(type, array))
        return spx_refuse(source, 0, "does not hold plain numbers: its type is %s",
                          spx_quote(type).text);
    if (!parse_shape(after_key(header, "shape"), array) || spx_is_empty(order) ||
        (*order.begin != 'T' && *order.begin != 'F'))
        return spx_refuse(source, 0, "the .npy header is corrupt, or has too many dimensions");
    array->by_columns = *order.begin == 'T';
    return SPRAX_OK;
}

static int64_t element_bytes(const spx_npy *array)
{
    return (int64_t)array->encoding.size * (array->is_complex ? 2 : 1);
}

int64_t spx_npy_data_bytes(const spx_npy *array)
{
    return spx_npy_count(array) * element_bytes(array);
}

static sprax_status read_data(spx_source *source, spx_npy *array)
{
    const int64_t bytes = spx_npy_data_bytes(array);
    array->is_read = true;
    if (source->comm->size == 1) {
        array->held.count = spx_npy_count(array);
        array->data = spx_alloc(bytes, 1);
        return array->data ? spx_source_read(source, array->data, (size_t)bytes)
                           : SPRAX_ERROR_MEMORY;
    }
    array->stored = array->encoding;
    SPX_TRY(spx_store_fill(source, bytes, &array->store));
    array->store.file.name = "an array"; /* a member's name does not last */
    return array->store.bytes == bytes ? SPRAX_OK : spx_refuse_early_end(source);
}

sprax_status spx_npy_hold(spx_npy *array, spx_share wanted)
{
    if (!array->stored.kind) return SPRAX_OK;
    array->encoding = array->stored;
    array->held = wanted;
    const int64_t size = element_bytes(array);
    spx_free(array->data);
    return spx_store_take(&array->store, wanted.first * size, wanted.count * size, &array->data);
}

void spx_npy_free(spx_npy *array)
{
    spx_free(array->data);
    spx_store_free(&array->store);
    *array = (spx_npy){0};
}

sprax_status spx_npy_read(spx_source *source, spx_npy *array)
{
    *array = (spx_npy){0};
    SPX_TRY(read_header(source, array));
    double count = 1, bound = 1; /* the bound keeps products of an empty array's sides in range */
    for (int i = 0; i < array->rank; i++) {
        count *= (double)array->shape[i];
        bound *= (double)array->shape[i] + 1;
    }
    const double bytes = count * array->encoding.size * (array->is_complex ? 2 : 1);
    SPX_TRY(spx_check_promise(source, (spx_promise){0, count, bytes, bytes}));
    if (bound > 0x1p50) return spx_refuse(source, 0, "the array's shape is too large");
    SPX_TRY(read_data(source, array));
    SPX_TRY(spx_source_fill(source, 1));
    return spx_source_at_hand(source) == 0
               ? SPRAX_OK
               : spx_refuse(source, 0, "has more bytes than its shape accounts for");
}

sprax_status spx_npy_convert(const spx_source *source, const spx_reading *reading, spx_npy *array,
                             sprax_type *type)
{
    if (array->encoding.kind == 'S') return spx_refuse(source, 0, "holds text in place of numbers");
    *type = spx_reading_type(reading, array->is_complex);
    const int64_t count = array->held.count * (array->is_complex ? 2 : 1);
    SPX_TRY(
        spx_blame(source, spx_convert_reals(array->encoding, count, reading->real, &array->data)));
    array->encoding = spx_encoding_of(*type);
    return SPRAX_OK;
}

sprax_status spx_npy_to_dense(const spx_source *source, spx_npy *array, spx_reading *reading)
{
    if (array->rank > 2)
        return spx_refuse(source, 0, "has %d dimensions, not one or two", array->rank);
    sprax_type type = SPRAX_DOUBLE;
    SPX_TRY(spx_check_size(source, 0, array->shape[0], array->shape[1]));
    SPX_TRY(spx_npy_hold(array, spx_share_of(source->comm, spx_npy_count(array))));
    SPX_TRY(spx_npy_convert(source, reading, array, &type));
    reading->dense = (spx_dense){type, array->shape[0], array->shape[1], array->data};
    array->data = NULL;
    return spx_dense_deal(source, spx_runs_of(array->held), !array->by_columns, &reading->dense);
}

sprax_status spx_read_npy(spx_source *source, spx_reading *reading)
{
    spx_npy array;
    sprax_status status = spx_npy_read(source, &array);
    if (status == SPRAX_OK) status = spx_npy_to_dense(source, &array, reading);
    spx_npy_free(&array);
    return status;
}

sprax_status spx_npy_put_header(const spx_sink *sink, const spx_npy *array)
{
    enum { PREFIX_BYTES = MAGIC_BYTES + 4, DICTIONARY_BYTES = SPX_NPY_HEADER_BYTES - PREFIX_BYTES };
    const spx_encoding e = array->encoding;
    const int parts = array->is_complex ? 2 : 1;
    char shape[64] = "", dictionary[DICTIONARY_BYTES], header[SPX_NPY_HEADER_BYTES + 1];
    for (int i = 0, length = 0; i < array->rank; i++)
        length += spx_format(shape + length, sizeof shape - (size_t)length, "%" PRId64 ",",
                             array->shape[i]);
    spx_format(dictionary, sizeof dictionary,
               "{'descr': '%c%c%d', 'fortran_order': %s, 'shape': (%s), }",
               e.kind == 'S' ? '|' : (e.big_endian ? '>' : '<'), array->is_complex ? 'c' : e.kind,
               e.size * parts, array->by_columns ? "True" : "False", shape);
    spx_format(header, sizeof header, "%s%c%c%c%c%-*s\n", magic, 1, 0, DICTIONARY_BYTES, 0,
               DICTIONARY_BYTES - 1, dictionary);
    return spx_put(sink, header, SPX_NPY_HEADER_BYTES);
}

sprax_status spx_write_npy(const spx_sink *sink, const void *writing)
{
    const spx_writing *w = writing;
    const spx_dense *x = w->dense;
    const spx_npy array = {.encoding = spx_encoding_of(x->type),
                           .is_complex = sprax_type_is_complex(x->type),
                           .by_columns = x->columns != 1,
                           .rank = x->columns == 1 ? 1 : 2,
                           .shape = {w->rows, x->columns, 1}};
    SPX_TRY(spx_npy_put_header(sink, &array));
    return spx_put_columns(sink, w, spx_put_values, &array.encoding);
}

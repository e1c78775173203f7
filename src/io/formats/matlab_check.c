/* The layouts are those of MathWorks' "MAT-File Format". Version 7.3 is HDF5, which checks itself.
 */
#include "io/formats/matlab_check.h"

#include "base/memory.h"
#include "base/scalar.h"
#include "base/status.h"
#include "io/reading.h"
#include "io/stream/binary.h"
#include "io/stream/packing.h"

#include <string.h>

enum { HEADER_BYTES = SPX_MATLAB_HEADER_BYTES };

/* Version 4 has no mark, and is known by its name alone. */
bool spx_is_matlab(const spx_source *source)
{
    if (spx_source_at_hand(source) < HEADER_BYTES) return false;
    const char *mark = source->at + HEADER_BYTES - 4;
    return memcmp(mark, "\0\1IM", 4) == 0 || memcmp(mark, "\1\0MI", 4) == 0 ||
           memcmp(mark, "\0\2IM", 4) == 0 || memcmp(mark, "\2\0MI", 4) == 0;
}

/* A sparse matrix is a table of rows, columns and values. matio takes it to be in MATLAB's order,
 * column by column, and misreads any other; SciPy writes others. */
static bool is_by_columns(spx_encoding number, const char *table, int64_t rows)
{
    double previous = 0, column = 0;
    for (int64_t k = 0; k < rows && column >= previous; k++) {
        previous = column;
        spx_decode_reals(number, table + (rows + k) * number.size, 1, SPRAX_DOUBLE, &column, 1);
    }
    return column >= previous;
}

static sprax_status check_version_4(const spx_source *source)
{
    enum { KIND, ROWS, COLUMNS, IS_COMPLEX, NAME_BYTES, FIELDS, SPARSE = 2 };
    static const spx_encoding numbers[10] = {{'f', 8, false}, {'f', 4, false}, {'i', 4, false},
                                             {'i', 2, false}, {'u', 2, false}, {'u', 1, false}};
    for (const char *at = source->at; at < source->end;) {
        int64_t field[FIELDS];
        if (source->end - at < 4 * FIELDS) return spx_refuse_early_end(source);
        const bool big_endian = at[2] || at[3];
        for (int i = 0; i < FIELDS; i++)
            field[i] = spx_decode_integer((spx_encoding){'u', 4, big_endian}, at, i);
        spx_encoding number = numbers[field[KIND] / 10 % 10];
        number.big_endian = big_endian;
        if (field[KIND] / 100 != (big_endian ? 10 : 0) || number.size == 0)
            return spx_refuse(source, 0, "is not a MATLAB file");
        const double bytes = (double)field[ROWS] * (double)field[COLUMNS] * number.size *
                             (field[IS_COMPLEX] ? 2 : 1);
        if (bytes > (double)(source->end - at - 4 * FIELDS - field[NAME_BYTES]))
            return spx_refuse_early_end(source);
        at += 4 * FIELDS + field[NAME_BYTES];
        if (field[KIND] % 10 == SPARSE &&
            (field[COLUMNS] < 3 || !is_by_columns(number, at, field[ROWS])))
            return spx_refuse(source, 0,
                              "has a sparse matrix of version 4 that is not listed by "
                              "columns: save it as version 5");
        at += (int64_t)bytes;
    }
    return SPRAX_OK;
}

static sprax_status drain(spx_source *source, void *data)
{
    (void)data;
    return spx_source_drain(source);
}

typedef struct {
    int64_t type, bytes;
    char *data, *next;
} element;

enum { MATRIX = 14, COMPRESSED = 15, MAX_NESTING = 64, TAG_BYTES = 8 };

/* An element of up to four bytes shares the eight of its tag. False where it passes `end`. */
static bool take_element(spx_encoding word, char *at, const char *end, element *e)
{
    if (end - at < 8) return false;
    const int64_t first = spx_decode_integer(word, at, 0);
    if (first >> 16) {
        *e = (element){first & 0xFFFF, first >> 16, at + 4, at + 8};
        return e->bytes <= 4;
    }
    const int64_t bytes = spx_decode_integer(word, at, 1), left = end - at - 8;
    const int64_t padded = first == COMPRESSED ? bytes : (bytes + 7) / 8 * 8;
    *e = (element){first, bytes, at + 8, at + 8 + spx_min(padded, left)};
    return bytes <= left;
}

/* matio allocates and loops by the sizes that an array declares. Its parts are flags, sizes, a
 * name, and then numbers or further arrays. */
static bool sizes_agree(spx_encoding word, element array, int depth)
{
    enum { FLAGS, SIZES, NAME, CONTENTS, SPARSE = 5, LAST_NUMERIC = 15 };
    static const int widths[MATRIX] = {0, 1, 1, 2, 2, 4, 4, 4, 0, 8, 0, 0, 8, 8}; /* by type */
    const char *end = array.data + array.bytes;
    int64_t class = 0, count = 1;
    element part = {.next = array.data};
    for (int64_t index = 0; part.next < end && class <= LAST_NUMERIC; index++) {
        if (depth > MAX_NESTING || !take_element(word, part.next, end, &part)) return false;
        if (index == FLAGS && part.bytes >= 4)
            class = spx_decode_integer(word, part.data, 0) & 0xFF;
        for (int64_t k = 0; index == SIZES && k < part.bytes / 4; k++)
            count = spx_min(count, INT32_MAX) * spx_decode_integer(word, part.data, k);
        if (index == NAME && class != SPARSE && count > array.bytes) return false;
        if (index >= CONTENTS && class > SPARSE &&
            (part.type >= MATRIX || part.bytes != count * widths[part.type]))
            return false;
        if (part.type == MATRIX && !sizes_agree(word, part, depth + 1)) return false;
    }
    return true;
}

static sprax_status check_variable(const spx_source *source, spx_encoding word, char *at,
                                   const char *end, element *e)
{
    if (!take_element(word, at, end, e)) return spx_refuse_early_end(source);
    if (e->type != MATRIX || sizes_agree(word, *e, 0)) return SPRAX_OK;
    return spx_refuse(source, 0, "is corrupt: a variable's sizes do not fit its contents");
}

static sprax_status inflate_element(const spx_source *source, element e, spx_consumer consume,
                                    void *data)
{
    spx_source packed = spx_source_preview(source);
    packed.at = e.data;
    packed.end = e.data + e.bytes;
    return spx_inflate(&packed, consume, data);
}

static sprax_status read_tag(spx_source *source, void *tag)
{
    return spx_source_read(source, tag, TAG_BYTES);
}

/* It takes files whose variables are all compressed, and which hold no objects: the header would
 * give their place. */
static sprax_status inflate_variables(const spx_source *source, spx_encoding word,
                                      spx_matlab_inflated *inflated, bool *is_done)
{
    enum { OBJECTS_AT = 116 };
    const char *place = source->at + OBJECTS_AT;
    if (memcmp(place, (char[8]){0}, 8) != 0 && memcmp(place, "        ", 8) != 0) return SPRAX_OK;
    for (element e = {.next = source->at + HEADER_BYTES}; e.next < source->end;) {
        char tag[TAG_BYTES];
        if (!take_element(word, e.next, source->end, &e) || e.type != COMPRESSED ||
            inflated->count == SPX_MOST_INFLATED)
            return SPRAX_OK;
        SPX_TRY(inflate_element(source, e, read_tag, tag));
        const int64_t bytes = TAG_BYTES + spx_decode_integer(word, tag, 1);
        if (bytes % TAG_BYTES != 0) return SPRAX_OK;
        inflated->variables[inflated->count++] =
            (spx_deflated){SPX_ZLIB, e.data - source->at, e.bytes, .bytes = bytes};
    }
    const spx_source file = spx_source_unpacked(source, source->at, spx_source_at_hand(source));
    return spx_inflate_whole(&file, inflated->count, inflated->variables, is_done);
}

void spx_matlab_inflated_free(spx_matlab_inflated *inflated)
{
    while (inflated->count > 0) spx_free(inflated->variables[--inflated->count].plain);
}

sprax_status spx_check_matlab(const spx_source *source, spx_matlab_inflated *inflated)
{
    enum { VERSION_5 = 1 };
    if (!spx_is_matlab(source)) return check_version_4(source);
    const spx_encoding word = {'u', 4, source->at[HEADER_BYTES - 2] == 'M'};
    if (source->at[HEADER_BYTES - 3 - word.big_endian] != VERSION_5) return SPRAX_OK;
    bool is_inflated = false;
    element e = {.next = source->at + HEADER_BYTES};
    SPX_TRY(inflate_variables(source, word, inflated, &is_inflated));
    if (!is_inflated) spx_matlab_inflated_free(inflated);
    for (const spx_deflated *v = inflated->variables; v < inflated->variables + inflated->count;
         v++)
        SPX_TRY(check_variable(source, word, v->plain, v->plain + v->bytes, &e));
    while (!is_inflated && e.next < source->end) {
        SPX_TRY(check_variable(source, word, e.next, source->end, &e));
        if (e.type == COMPRESSED) SPX_TRY(inflate_element(source, e, drain, NULL));
    }
    return SPRAX_OK;
}

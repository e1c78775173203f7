/* The text comes in rounds, and a round is cut into one piece a thread. Counting a piece's lines
 * bounds its entries, so each piece is parsed straight into its place in the final arrays; gaps,
 * which only comments and blank lines leave, are closed afterwards. Of a stream, one thread first
 * fetches the next round, so there are more pieces, taken in turn. */
#include "io/text/table.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "base/scalar.h"
#include "base/scope.h"
#include "base/status.h"
#include "io/text/number.h"
#include "io/text/words.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <string.h>

/* Long enough to repay waking a thread, and short enough to stay in cache. */
enum { BYTES_A_THREAD = 1 << 21, PIECES_A_THREAD = 8 };

typedef struct {
    spx_span text;
    int64_t lines_before, lines;
    int64_t first, count; /* its entries' place in the table */
    sprax_status status;
} piece;

typedef struct {
    spx_source *source;
    const sprax_comm *sharers; /* the ranks that parse the same text */
    spx_table *table;
    piece pieces[SPX_MAX_THREADS];
    int count;
    atomic_int taken;
    size_t bytes_ahead; /* to fetch meanwhile */
    sprax_status fetched;
} batch;

/* A place in a piece. Every line ends in '\n', so no scan needs another bound. */
typedef struct {
    const spx_source *source;
    const spx_table *table;
    const char *end;
    int64_t line;
} place;

static int64_t field_count(const spx_table *table)
{
    return table->indices + table->numbers;
}

static size_t line_bytes(const spx_table *table)
{
    return (size_t)table->numbers * sprax_type_size(table->real);
}

static inline const char *skip_blanks(const char *at)
{
    while (spx_is_blank(*at)) at++;
    return at;
}

static inline bool ends_field(char c, char delimiter)
{
    return spx_is_blank(c) || c == '\n' || (delimiter && c == delimiter);
}

static spx_span field_at(const char *at, char delimiter)
{
    spx_span field = {at, at};
    while (!ends_field(*field.end, delimiter)) field.end++;
    return field;
}

static sprax_status refuse_width(const place *here, int64_t found)
{
    const int64_t expected = field_count(here->table);
    if (found > expected)
        return spx_refuse(here->source, here->line,
                          "the line has more than the %" PRId64 " field%s expected", expected,
                          expected == 1 ? "" : "s");
    return spx_refuse(here->source, here->line,
                      "the line has only %" PRId64 " of the %" PRId64 " fields expected", found,
                      expected);
}

static sprax_status refuse_field(const place *here, int64_t field, const char *at)
{
    const spx_table *table = here->table;
    const spx_span word = field_at(at, table->delimiter);
    if (*at == '\n') return refuse_width(here, field);
    if (field >= table->indices)
        return spx_refuse_number(here->source, here->line, table->real, word);

    int64_t index = 0;
    const char *noun = field == 0 ? "row" : "column";
    if (spx_scan_integer(word.begin, word.end, &index) != word.end)
        return spx_refuse(here->source, here->line, "the %s index '%s' is not a whole number", noun,
                          spx_quote(word).text);
    return spx_refuse(here->source, here->line,
                      "the %s index %s is out of the range %" PRId64 " to %" PRId64 "%s", noun,
                      spx_quote(word).text, table->base, table->base + table->size[field] - 1,
                      index == 0 && table->base == 1 ? ": indices count from 1" : "");
}

static inline const char *scan_index(const char *at, const char *end, int64_t *index)
{
    const char *stop = at;
    uint64_t value = 0;
    for (; spx_is_digit(*stop); stop++) value = value * 10 + (uint64_t)(*stop - '0');
    *index = (int64_t)value;
    const bool is_plain = stop > at && stop - at < 18 && (*stop < '.' || *stop == ';');
    return is_plain ? stop : spx_scan_integer(at, end, index);
}

/* From the end of a field to the start of the next. NULL where the delimiter is missing. */
static inline const char *next_field(const char *at, const char *end, char delimiter)
{
    at = skip_blanks(at);
    if (!delimiter || *at == '\n' || spx_starts_comment(at, end)) return at;
    return *at == delimiter ? skip_blanks(at + 1) : NULL;
}

/* Parses the line at *cursor as entry `entry`, and moves to its end or its comment. */
static inline sprax_status parse_line(const place *here, const char **cursor, int64_t entry,
                                      char *value, size_t size)
{
    const spx_table *table = here->table;
    const char delimiter = table->delimiter;
    const int64_t fields = field_count(table);
    const char *at = *cursor;
    for (int64_t field = 0; field < fields; field++) {
        const bool quoted = *at == '"';
        const char *stop = NULL;
        if (field < table->indices) {
            int64_t index = 0;
            stop = scan_index(at + quoted, here->end, &index);
            if ((uint64_t)index - (uint64_t)table->base >= (uint64_t)table->size[field])
                stop = NULL;
            if (stop) table->index[field][entry] = (int32_t)(index - table->base);
        } else {
            stop = spx_scan_real(table->real, at + quoted, here->end, value);
            value += size;
        }
        if (!stop || (quoted && *stop++ != '"') || !ends_field(*stop, delimiter))
            return refuse_field(here, field, at);
        at = next_field(stop, here->end, delimiter);
        if (!at) return spx_refuse(here->source, here->line, "a '%c' is missing", delimiter);
    }
    *cursor = at;
    if (table->skips_rest) return SPRAX_OK;
    return *at == '\n' || spx_starts_comment(at, here->end) ? SPRAX_OK
                                                            : refuse_width(here, fields + 1);
}

/* Spreadsheets write an empty row as its delimiters. */
static bool is_empty_row(const char *at, char delimiter)
{
    while (delimiter && *at == delimiter) at = skip_blanks(at + 1);
    return *at == '\n';
}

static sprax_status parse_piece(const batch *round, piece *p, int64_t most)
{
    const spx_table table = *round->table;
    const size_t size = sprax_type_size(table.real), stride = line_bytes(&table);
    place here = {round->source, &table, p->text.end, p->lines_before};
    int64_t entry = p->first;
    for (const char *at = p->text.begin; at < here.end; at++) {
        here.line++;
        at = skip_blanks(at);
        if (!is_empty_row(at, table.delimiter) && !spx_starts_comment(at, here.end)) {
            if (entry - p->first == most)
                return spx_refuse(here.source, here.line,
                                  "there are more entries than the %" PRId64 " declared",
                                  table.declared);
            SPX_TRY(parse_line(&here, &at, entry, (char *)table.value + entry * stride, size));
            entry++;
        }
        while (*at != '\n') at++;
    }
    p->count = entry - p->first;
    return SPRAX_OK;
}

static void count_lines(piece *p)
{
    enum { BLOCK = 240 }; /* a count that fits a byte lets the compiler compare 16 at a time */
    const char *at = p->text.begin;
    int64_t lines = 0;
    for (; p->text.end - at >= BLOCK; at += BLOCK) {
        uint8_t found = 0;
        for (int i = 0; i < BLOCK; i++) found += at[i] == '\n';
        lines += found;
    }
    for (; at < p->text.end; at++) lines += *at == '\n';
    p->lines = lines;
}

static void count_pieces(void *data, spx_part part)
{
    for (int64_t k = part.begin; k < part.end; k++) count_lines(&((batch *)data)->pieces[k]);
}

static void parse_pieces(void *data, spx_part part)
{
    batch *round = data;
    if (part.index == 0 && round->bytes_ahead > 0)
        round->fetched = spx_source_read_ahead(round->source, round->bytes_ahead);
    for (int k = part.index; k < round->count; k = round->taken++)
        round->pieces[k].status = parse_piece(round, &round->pieces[k], INT64_MAX);
}

static void cut_pieces(spx_span text, int parts, piece *pieces)
{
    const char *at = text.begin;
    for (int k = 0; k < parts; k++) {
        const char *stop = text.begin + (text.end - text.begin) * (k + 1) / parts;
        if (stop < at) stop = at;
        while (stop > at && stop[-1] != '\n') stop++;
        pieces[k] = (piece){.text = {at, stop}};
        at = stop;
    }
}

static sprax_status resize(spx_table *table, int64_t room)
{
    for (int i = 0; i < table->indices; i++) {
        int32_t *index = spx_resize(table->index[i], room, sizeof *index);
        if (!index) return SPRAX_ERROR_MEMORY;
        table->index[i] = index;
    }
    void *value = spx_resize(table->value, room * table->numbers, sprax_type_size(table->real));
    if (!value) return SPRAX_ERROR_MEMORY;
    table->value = value;
    table->room = room;
    return SPRAX_OK;
}

/* The entries that so much text can hold, and one that is cut short. */
static int64_t most_entries(const spx_table *table, int64_t bytes)
{
    return bytes / (2 * field_count(table)) + 1;
}

static sprax_status place_pieces(spx_source *source, batch *round)
{
    spx_table *table = round->table;
    int64_t needed = table->count;
    for (piece *p = round->pieces; p < round->pieces + round->count; p++) {
        p->lines_before = source->line;
        p->first = needed;
        source->line += p->lines;
        needed += spx_min(p->lines, most_entries(table, p->text.end - p->text.begin));
    }
    if (needed <= table->room) return SPRAX_OK;
    const size_t entry_bytes = line_bytes(table) + (size_t)table->indices * sizeof(int32_t);
    SPX_TRY(spx_check_memory(source->name, 2.0 * (double)needed * (double)entry_bytes));
    return resize(table, 2 * needed);
}

/* Appends lines that lie further on in the arrays. */
static void move_lines(spx_table *table, int64_t first, int64_t count)
{
    const size_t stride = line_bytes(table);
    char *value = table->value;
    if (first != table->count) {
        memmove(value + table->count * stride, value + first * stride, (size_t)count * stride);
        for (int i = 0; i < table->indices; i++)
            memmove(table->index[i] + table->count, table->index[i] + first,
                    (size_t)count * sizeof(int32_t));
    }
    table->count += count;
}

/* A row's entries stay together, so that repeated ones add up in the file's order. */
static void keep_share(const sprax_comm *comm, const piece *p, spx_table *table)
{
    for (int64_t k = 0; k < p->count; k++) {
        const int64_t line = table->total + k;
        if ((table->indices ? table->index[0][p->first + k] : line) % comm->size != comm->rank)
            continue;
        table->holds_opening |= line == 0;
        move_lines(table, p->first + k, 1);
    }
}

static sprax_status keep_piece(const batch *round, piece *p)
{
    spx_table *table = round->table;
    const int64_t most = table->declared < 0 ? INT64_MAX : table->declared - table->total;
    /* Once more on this thread, which is the one that needs the message. */
    if (p->status != SPRAX_OK || p->count > most) return parse_piece(round, p, most);
    if (round->sharers->size > 1) {
        keep_share(round->sharers, p, table);
    } else {
        move_lines(table, p->first, p->count);
    }
    table->total += p->count;
    return SPRAX_OK;
}

static sprax_status read_rounds(spx_source *source, const sprax_comm *sharers, spx_table *table)
{
    /* Ranks that share a stream consume it alike, whatever threads they have. */
    const int64_t round_bytes = (int64_t)(sharers->size > 1 ? 2 : spx_threads()) * BYTES_A_THREAD;
    /* Room for a last round of blank lines too, so that the arrays never move. */
    const int64_t spare = most_entries(table, spx_min(round_bytes, spx_source_left(source)));
    SPX_TRY(resize(table, table->declared < 0
                              ? table->likely
                              : table->declared / sharers->size + spare + SPX_MAX_THREADS));

    batch round = {.source = source, .sharers = sharers, .table = table};
    for (;;) {
        spx_span text;
        SPX_TRY(spx_source_lines(source, (size_t)round_bytes, &text));
        if (spx_is_empty(text)) break;
        const int parts = spx_parts_for(text.end - text.begin);
        round.bytes_ahead =
            parts > 1 && !source->can_seek && source->comm->size == 1 ? (size_t)round_bytes : 0;
        round.count =
            (int)spx_min(round.bytes_ahead ? parts * PIECES_A_THREAD : parts, SPX_MAX_THREADS);
        round.taken = parts;
        cut_pieces(text, round.count, round.pieces);
        spx_parallel_for(parts, round.count, count_pieces, &round);
        SPX_TRY(place_pieces(source, &round));
        spx_parallel_for(parts, parts, parse_pieces, &round);
        for (int k = 0; k < round.count; k++) SPX_TRY(keep_piece(&round, &round.pieces[k]));
        SPX_TRY(round.fetched);
    }
    if (table->total < table->declared)
        return spx_refuse(source, 0,
                          "ends after %" PRId64 " of the %" PRId64
                          " entries declared: it may be truncated",
                          table->total, table->declared);
    /* Between ranks the room that is left takes entries that others have read. */
    return source->comm->size > 1 && table->indices ? SPRAX_OK : resize(table, table->count);
}

static sprax_status read_alone(spx_source *source, spx_table *table)
{
    return read_rounds(source, sprax_comm_self(), table);
}

/* Only a reading from the start knows the line of a fault, so a faulty file is read again. */
sprax_status spx_table_read(spx_source *source, spx_table *table)
{
    const sprax_comm *comm = source->comm;
    bool is_read = false;
    if (comm->size > 1 && source->can_seek)
        SPX_TRY(spx_table_read_range(source, table, read_alone, &is_read));
    if (is_read) return SPRAX_OK;
    table->first = comm->rank;
    table->stride = comm->size;
    table->holds_opening = comm->size == 1;
    return read_rounds(source, comm, table);
}

void spx_table_free(spx_table *table)
{
    spx_free(table->index[0]);
    spx_free(table->index[1]);
    spx_free(table->value);
    table->index[0] = table->index[1] = table->value = NULL;
}

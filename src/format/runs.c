#include "format/runs.h"

#include "base/hash.h"
#include "base/memory.h"

#include <string.h>

enum { FIRST_ROOM = 64, ENTRIES_BETWEEN_CHARGES = 1 << 12 };

bool spx_rows_match(const sprax_csr *a, size_t value_size, int64_t i, int64_t j)
{
    const int64_t length = a->start[i + 1] - a->start[i];
    if (length != a->start[j + 1] - a->start[j]) return false;
    const int32_t *col_i = a->col + a->start[i], *col_j = a->col + a->start[j];
    const int32_t shift = (int32_t)(i - j);
    int32_t differs = 0;
    for (int64_t k = 0; k < length; k++) differs |= (col_i[k] - col_j[k]) ^ shift;
    const char *value = a->value;
    return !differs && (length == 0 || memcmp(value + (size_t)a->start[i] * value_size,
                                              value + (size_t)a->start[j] * value_size,
                                              (size_t)length * value_size) == 0);
}

uint32_t spx_row_hash(const sprax_csr *a, size_t value_size, int64_t i)
{
    uint64_t hash = 1;
    for (int64_t k = a->start[i]; k < a->start[i + 1]; k++) {
        uint64_t mixed = (uint64_t)(a->col[k] - i);
        for (size_t byte = 0; byte < value_size; byte += sizeof(uint32_t)) {
            uint32_t word;
            memcpy(&word, (const char *)a->value + (size_t)k * value_size + byte, sizeof word);
            mixed = mixed * SPX_GOLDEN_STEP + word;
        }
        hash = spx_hash_add(hash, mixed);
    }
    return (uint32_t)(hash >> 32);
}

typedef struct {
    const sprax_csr *a;
    size_t value_size;
    spx_runs *found;
    int64_t run_room, kind_room;
    int32_t *table; /* 2 kind_room slots, probed in turn: a kind plus 1, or 0 where free */
    int64_t uncharged;
} search;

static int64_t wrapped(const search *s, int64_t slot)
{
    return slot & (2 * s->kind_room - 1);
}

static bool grow_kinds(search *s)
{
    s->kind_room = spx_max(2 * s->kind_room, FIRST_ROOM);
    spx_row_kind *kinds = spx_resize(s->found->kinds, s->kind_room, sizeof *kinds);
    if (!kinds) return false;
    s->found->kinds = kinds;
    spx_free(s->table);
    s->table = spx_alloc_zeroed(2 * s->kind_room, sizeof *s->table);
    if (!s->table) return false;
    for (int32_t k = 0; k < s->found->kind_count; k++) {
        int64_t slot = wrapped(s, kinds[k].hash);
        while (s->table[slot]) slot = wrapped(s, slot + 1);
        s->table[slot] = k + 1;
    }
    return true;
}

/* Enters the row as a new kind if it matches none. There must be room. */
static int32_t kind_of(search *s, int64_t row)
{
    spx_runs *found = s->found;
    const uint32_t hash = spx_row_hash(s->a, s->value_size, row);
    int64_t slot = wrapped(s, hash);
    for (; s->table[slot]; slot = wrapped(s, slot + 1)) {
        const spx_row_kind *kind = &found->kinds[s->table[slot] - 1];
        if (kind->hash == hash && spx_rows_match(s->a, s->value_size, row, kind->row))
            return s->table[slot] - 1;
    }
    found->kinds[found->kind_count++] = (spx_row_kind){(int32_t)row, 0, hash};
    s->uncharged += s->a->start[row + 1] - s->a->start[row];
    s->table[slot] = (int32_t)found->kind_count;
    return s->table[slot] - 1;
}

static bool add_run(search *s, int64_t begin, int64_t end)
{
    spx_runs *found = s->found;
    if ((!s->table || found->kind_count == s->kind_room) && !grow_kinds(s)) return false;
    if (found->run_count == s->run_room) {
        s->run_room = spx_max(2 * s->run_room, FIRST_ROOM);
        spx_stencil_run *runs = spx_resize(found->runs, s->run_room, sizeof *runs);
        if (!runs) return false;
        found->runs = runs;
    }
    const int32_t kind = kind_of(s, begin);
    found->runs[found->run_count++] = (spx_stencil_run){(int32_t)end, kind};
    found->kinds[kind].longest_run = (int32_t)spx_max(found->kinds[kind].longest_run, end - begin);
    return true;
}

bool spx_runs_find(const sprax_csr *a, int64_t begin, int64_t end, _Atomic int64_t *budget,
                   spx_runs *found)
{
    search s = {.a = a, .value_size = sprax_type_size(a->type), .found = found};
    bool has_memory = true;
    for (int64_t i = begin; i < end && has_memory && *budget >= 0;) {
        const int64_t first = i++;
        while (i < end && spx_rows_match(a, s.value_size, i, i - 1)) i++;
        has_memory = add_run(&s, first, i);
        if (s.uncharged < ENTRIES_BETWEEN_CHARGES && i < end) continue;
        *budget -= s.uncharged;
        s.uncharged = 0;
    }
    spx_free(s.table);
    return has_memory;
}

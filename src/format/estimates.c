#include "format/estimates.h"

#include "base/hash.h"
#include "base/memory.h"
#include "format/census.h"
#include "format/dia.h"
#include "format/runs.h"

#include <math.h>

/* Picks one group of rows from each of several equal strata, at places that no grid repeats. */
typedef struct {
    const sprax_csr *a;
    int64_t height, groups, strata, taken;
    int64_t budget, entries; /* that may be read, and that have been */
    int64_t begin, end;      /* the group's rows */
} sampler;

static sampler sampler_start(const sprax_csr *a, int64_t height, int64_t sample,
                             int64_t most_groups)
{
    const int64_t groups = (a->rows + height - 1) / height;
    const double share = fmin(1, (double)sample / (double)spx_max(spx_csr_entries(a), 1));
    return (sampler){a, height, groups,
                     spx_min((int64_t)ceil(share * (double)groups), spx_min(most_groups, sample)),
                     .budget = 2 * sample};
}

/* Passes over a group that would break the budget, unless it is the first. */
static bool sampler_next(sampler *s)
{
    while (s->taken < s->strata) {
        const int64_t low = s->groups * s->taken / s->strata,
                      high = s->groups * (s->taken + 1) / s->strata;
        s->begin =
            (low + (int64_t)(spx_random_bits(0, ++s->taken) >> 1) % (high - low)) * s->height;
        s->end = spx_min(s->begin + s->height, s->a->rows);
        const int64_t entries = s->a->start[s->end] - s->a->start[s->begin];
        if (s->entries > 0 && s->entries + entries > s->budget) continue;
        s->entries += entries;
        return true;
    }
    return false;
}

static double sampler_scale(const sampler *s)
{
    return (double)spx_csr_entries(s->a) / (double)spx_max(s->entries, 1);
}

enum { SET_SLOTS = 2048, SET_ROOM = SET_SLOTS / 2 };

typedef struct {
    int count;
    uint32_t key[SET_SLOTS];
    int64_t note[SET_SLOTS]; /* 0 where the slot is free */
} key_set;

/* The key's note, which the caller must make non-zero if it is new. NULL if there is no room. */
static int64_t *note_of(key_set *set, uint32_t key)
{
    uint32_t slot = (uint32_t)(spx_scramble((uint64_t)key) % SET_SLOTS);
    for (; set->note[slot]; slot = (slot + 1) % SET_SLOTS)
        if (set->key[slot] == key) return &set->note[slot];
    if (set->count == SET_ROOM) return NULL;
    set->count++;
    set->key[slot] = key;
    return &set->note[slot];
}

static bool matches_at(const sprax_csr *a, size_t size, int64_t i, int64_t step)
{
    return i + step >= 0 && i + step < a->rows && spx_rows_match(a, size, i, i + step);
}

spx_dictionary_size spx_dictionary_estimate(const sprax_csr *a, int64_t sample)
{
    if (spx_type_is_long(a->type)) return (spx_dictionary_size){.is_refused = true};
    const size_t size = sprax_type_size(a->type);
    key_set kinds = {0};
    int64_t runs = 0, in_vectors = 0, seen_once = 0, seen_again = 0; /* the last two are entries */
    sampler s = sampler_start(a, 1, sample / 4 + 1, SET_ROOM);
    while (sampler_next(&s)) {
        const int64_t i = s.begin, length = a->start[i + 1] - a->start[i];
        const bool continues = matches_at(a, size, i, -1);
        runs += !continues;
        if ((continues && matches_at(a, size, i, -3)) ||
            (matches_at(a, size, i, 1) && matches_at(a, size, i, 3)))
            in_vectors += length;
        const int64_t sightings = ++*note_of(&kinds, spx_row_hash(a, size, i));
        if (sightings == 1 && !continues) seen_once += length;
        if (sightings == 2) {
            seen_once = spx_max(seen_once - length, 0);
            seen_again += length;
        }
    }
    /* After Good and Turing, the kinds seen once stand for those that were not seen. */
    const double scale = sampler_scale(&s), entries = (double)spx_csr_entries(a);
    const double stored = (double)seen_once * scale + (double)seen_again;
    const double all_runs = (double)runs * (double)a->rows / (double)spx_max(s.strata, 1);
    return (spx_dictionary_size){
        .bytes = stored * ((double)(size + sizeof(int32_t)) +
                           (double)a->rows * sizeof(spx_stencil) / fmax(entries, 1)) +
                 all_runs * sizeof(spx_stencil_run),
        .runs = all_runs,
        .vector_entries = (double)in_vectors * scale,
        .scalar_entries = entries - (double)in_vectors * scale,
        .is_refused = stored > (double)spx_dictionary_limit(a)};
}

double spx_strips_estimate(const sprax_csr *a, int64_t sample)
{
    const spx_diagonal_kernels *kernels = spx_kernels(&spx_diagonal_group, a->type);
    /* Merging a slice takes a step for each slot, and there may be many to an entry. */
    sampler s = sampler_start(a, SPX_STRIP_BYTES / (int64_t)sprax_type_size(a->type),
                              sample / 2 + 1, a->rows);
    int64_t strips = 0;
    while (sampler_next(&s)) strips += kernels->slice_strips(a, s.begin, s.end, NULL);
    return fmax((double)(strips * s.height) * sampler_scale(&s), (double)spx_csr_entries(a));
}

double spx_dia_estimate(const sprax_csr *a, int64_t sample, double most)
{
    key_set offsets = {0};
    double slots = 0;
    for (sampler s = sampler_start(a, 1, sample, a->rows); sampler_next(&s);)
        for (int64_t k = a->start[s.begin]; k < a->start[s.end]; k++) {
            const int64_t offset = a->col[k] - s.begin;
            int64_t *note = note_of(&offsets, (uint32_t)offset);
            if (note && (*note)++ == 0) slots += (double)spx_diagonal_length(a, offset);
            if (slots > most) return INFINITY;
        }

    spx_diagonals found = {0};
    slots = spx_find_diagonals(a, &found) == SPRAX_OK ? 0 : INFINITY;
    for (int64_t d = 0; d < found.count; d++)
        slots += (double)spx_diagonal_length(a, found.offset[d]);
    spx_free(found.offset);
    return slots > most ? INFINITY : slots;
}

double spx_tiles_estimate(const sprax_csr *a, int64_t sample)
{
    enum { ENOUGH_PAIRS = 4 }; /* that agree, to believe that columns have one value each */
    const size_t size = sprax_type_size(a->type);
    const double entries = (double)spx_csr_entries(a), index = sizeof(int32_t);
    if (spx_type_is_long(a->type)) return INFINITY;
    key_set columns = {0}; /* noting an entry of each, plus 1 */
    spx_value_table table = {0};
    bool by_column = true, by_row = true, by_table = true;
    int64_t pairs = 0;
    for (sampler s = sampler_start(a, 1, sample, a->rows);
         (by_column || by_row || by_table) && sampler_next(&s);)
        for (int64_t first = spx_first_off_diagonal(a, s.begin), k = first; k < a->start[s.end];
             k++) {
            if (a->col[k] == s.begin) continue;
            const spx_bits value = spx_bits_load(size, a->value, k);
            by_row = by_row && spx_bits_equal(value, spx_bits_load(size, a->value, first));
            by_table = by_table && spx_value_code(&table, value) >= 0;
            int64_t *note = by_column ? note_of(&columns, (uint32_t)a->col[k]) : NULL;
            if (note && *note) {
                by_column = spx_bits_equal(value, spx_bits_load(size, a->value, *note - 1));
                pairs++;
            }
            if (note) *note = k + 1;
        }
    if (by_column && pairs >= ENOUGH_PAIRS)
        return entries * index + fmin((double)a->cols, entries) * (2 * index + (double)size);
    if (by_row) return entries * index + (double)a->rows * (double)(sizeof(uint16_t) + size);
    return entries * (index + (by_table ? 1 : (double)size));
}

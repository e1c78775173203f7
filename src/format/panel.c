/* One panel of tiles: its rows' slots, its diagonal, and its entries sorted by column. */
#include "base/memory.h"
#include "format/tiles.h"

typedef struct {
    const spx_tile_source *source;
    const spx_tiles *m;
    spx_panel *panel;
    size_t size;
    /* A counting sort on the column's place, less its last `shift` bits past the first `hubs`. */
    int64_t hubs;
    int shift;
    uint32_t *next;
    const int32_t *place; /* of the column of each of the panel's entries */
} builder;

static inline int64_t bucket_of(const builder *b, int64_t place)
{
    return spx_min(place, b->hubs) + (spx_max(place - b->hubs, 0) >> b->shift);
}

static bool place_rows(const builder *b)
{
    const sprax_csr *a = b->source->a;
    spx_panel *p = b->panel;
    int32_t *place = spx_alloc(p->end - p->begin, sizeof *place);
    if (!place) return false;
    /* Empty rows share the last slot, which stays zero. */
    p->slots = 1 + spx_place_by_degree(p->end - p->begin, b->source->row_degree + p->begin, place);
    for (int64_t i = p->begin; i < p->end; i++) b->m->slot[i] = (uint16_t)place[i - p->begin];
    spx_free(place);
    if (b->source->census.coding != SPX_VALUE_A_ROW) return true;

    p->scale = spx_alloc_zeroed(p->slots, b->size);
    for (int64_t i = p->begin; i < p->end && p->scale; i++) {
        const int64_t k = spx_first_off_diagonal(a, i);
        if (k < a->start[i + 1])
            spx_bits_store(b->size, spx_bits_load(b->size, a->value, k), p->scale, b->m->slot[i]);
    }
    return p->scale != NULL;
}

/* For spx_free. A loop that does nothing else overlaps its cache misses. */
static int32_t *look_up_places(const int32_t *column_place, const int32_t *col, int64_t entries)
{
    int32_t *place = spx_alloc(entries, sizeof *place);
    for (int64_t k = 0; place && k < entries; k++) place[k] = column_place[col[k]];
    return place;
}

/* Leaves each bucket's first entry in `next`, and returns the number of diagonal entries. */
static int64_t count_entries(const builder *b, int64_t buckets)
{
    const sprax_csr *a = b->source->a;
    const spx_panel *p = b->panel;
    for (int64_t i = p->begin; i < p->end; i++)
        for (int64_t k = a->start[i]; k < a->start[i + 1]; k++)
            if (a->col[k] != i) b->next[bucket_of(b, b->place[k - a->start[p->begin]]) + 1]++;
    for (int64_t bucket = 0; bucket < buckets; bucket++) b->next[bucket + 1] += b->next[bucket];
    for (int64_t t = 0; t <= b->m->tiles; t++)
        p->start[t] =
            a->start[p->begin] + b->next[spx_min(bucket_of(b, t << SPX_TILE_COLUMN_BITS), buckets)];
    return a->start[p->end] - p->start[b->m->tiles];
}

static void write_entries(const builder *b)
{
    enum { AHEAD = 16 }; /* entries: a bucket's count is fetched twice as early as its place */
    const sprax_csr *a = b->source->a;
    const spx_tile_entries to = b->m->entries;
    spx_panel *p = b->panel;
    const int64_t first = a->start[p->begin], last = a->start[p->end];
    for (int64_t i = p->begin; i < p->end; i++) {
        const uint32_t slot = b->m->slot ? b->m->slot[i] : (uint32_t)(i - p->begin);
        for (int64_t k = a->start[i]; k < a->start[i + 1]; k++) {
            const int32_t *places = b->place + (k - first);
            if (k + 2 * AHEAD < last) {
                const int64_t later = first + b->next[bucket_of(b, places[AHEAD])];
                __builtin_prefetch(b->next + bucket_of(b, places[2 * AHEAD]), 1);
                __builtin_prefetch(to.word + later, 1);
                if (to.value) __builtin_prefetch((char *)to.value + later * b->size, 1);
            }
            if (a->col[k] == i) {
                spx_bits_store(b->size, spx_bits_load(b->size, a->value, k), p->diagonal.value,
                               p->diagonal.count);
                p->diagonal.index[p->diagonal.count++] = (int32_t)i;
                continue;
            }
            const uint32_t place = (uint32_t)*places;
            const int64_t e = first + b->next[bucket_of(b, place)]++;
            to.word[e] = place << SPX_TILE_ROW_BITS | slot;
            if (to.value) spx_bits_store(b->size, spx_bits_load(b->size, a->value, k), to.value, e);
            if (to.code)
                to.code[e] = (uint8_t)spx_value_code(b->source->census.table,
                                                     spx_bits_load(b->size, a->value, k));
        }
    }
}

bool spx_panel_build(const spx_tile_source *source, const spx_tiles *m, spx_panel *panel)
{
    builder b = {source, m, panel, sprax_type_size(m->type), .hubs = 0};
    panel->slots = panel->end - panel->begin;
    if (m->slot && !place_rows(&b)) return false;

    /* Hub columns want a bucket each, or a row's entries would follow, and wait for, each other.
     * For the rest, a bucket for some cache lines of x is enough, and keeps the counts in cache. */
    const int64_t entries = source->a->start[panel->end] - source->a->start[panel->begin];
    const int64_t tile = INT64_C(1) << SPX_TILE_COLUMN_BITS;
    if (source->column_place && !m->entries.value && 3 * entries >= tile) b.hubs = tile;
    while (m->width >> b.shift > entries / 8 && b.shift < SPX_TILE_COLUMN_BITS) b.shift++;
    const int64_t buckets = bucket_of(&b, m->width) + 1;
    b.next = spx_alloc_zeroed(buckets + 1, sizeof *b.next);
    panel->start = spx_alloc(m->tiles + 1, sizeof *panel->start);
    const int32_t *col = source->a->col + source->a->start[panel->begin];
    int32_t *places =
        source->column_place ? look_up_places(source->column_place, col, entries) : NULL;
    b.place = source->column_place ? places : col;
    bool has_memory = b.next && panel->start && (places || !source->column_place);
    if (has_memory) {
        const int64_t on_diagonal = count_entries(&b, buckets);
        panel->diagonal.index = spx_alloc(on_diagonal, sizeof(int32_t));
        panel->diagonal.value = spx_alloc(on_diagonal, b.size);
        has_memory = panel->diagonal.index && panel->diagonal.value;
    }
    if (has_memory) write_entries(&b);
    spx_free(b.next);
    spx_free(places);
    return has_memory;
}

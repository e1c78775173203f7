#include "tune/candidates.h"

#include "base/text.h"
#include "format/estimates.h"
#include "format/padding.h"
#include "format/sell.h"
#include "kernel/diagonal_kernels.h"
#include "tune/features.h"

#include <math.h>

/* A format that stores more values than this for each entry never wins. */
static const double MOST_PADDING = 3;

/* The plain loops of CSC, COO, ELL and JDS win only where overheads count. */
static const double MOST_CLASSIC_ENTRIES = 2e5;

/* Beyond about this many threads, memory bandwidth grows more slowly than their number. */
static const double UNHINDERED_THREADS = 4;

/* The search for a block shape takes as long as surveying this many entries. */
enum { SAMPLE_FOR_BLOCKS = 8192 };

typedef struct {
    const sprax_csr *a;
    const spx_pattern_survey *pattern;
    int64_t sample;
    double rows, cols, entries, size;
    bool thorough, symmetric;
    spx_candidate *list;
    int count;
} listing;

/* One product, on all threads together. */
typedef struct {
    double bytes, steps, loops, surprises, special; /* see terms.def */
    double reads;                                   /* of x by index, for each entry */
    bool splits_rows; /* threads share the entries evenly, whatever the rows' lengths */
    bool reordered;
} load;

static void count_product(const listing *l, const load *f, double *work)
{
    const spx_pattern_survey *p = l->pattern;
    const spx_locality *locality = f->reordered ? &p->reordered : &p->locality;
    const double share = f->splits_rows ? 1.0 / p->parts : p->entry_share;
    const double rows = l->rows * (f->splits_rows ? share : p->row_share);
    const double vector_bytes = l->rows * l->size + spx_input_bytes(l->a);
    const double bytes = (f->bytes + vector_bytes * (f->reordered ? 2.5 : 1)) * share;
    const double streamed = spx_share_outside(bytes, spx_cache_share(2, p->parts));
    const double steps = f->steps * share, surprises = f->surprises / p->parts;

    work[SPX_TERM_CALL] = 1;
    work[SPX_TERM_THREADS] = log2(p->parts) * (f->reordered ? 3 : 1);
    work[SPX_TERM_STEPS] = steps * (1 - streamed);
    work[SPX_TERM_ARITHMETIC] = steps * l->size * (sprax_type_is_complex(l->a->type) ? 2 : 1);
    work[SPX_TERM_ROWS] = rows * (1 - streamed);
    work[SPX_TERM_LOOPS] = f->loops / p->parts;
    work[SPX_TERM_MISPREDICTIONS] =
        surprises * spx_share_outside(surprises, SPX_MEMORISED_BRANCHES);
    work[SPX_TERM_SPECIAL] = f->special * share;
    work[SPX_TERM_STREAMED_STEPS] = steps * streamed;
    work[SPX_TERM_STREAMED_ROWS] = rows * streamed;
    work[SPX_TERM_BYTES] = bytes;
    work[SPX_TERM_BYTES_PAST_L2] = bytes * spx_share_outside(bytes, spx_cache_share(1, p->parts));
    work[SPX_TERM_BYTES_PAST_L3] = bytes * streamed * sqrt(fmax(1, p->parts / UNHINDERED_THREADS));
    for (int level = 0; level < SPX_CACHE_LEVELS; level++)
        work[SPX_TERM_MISSES_L1 + level] = l->entries * share * f->reads * locality->misses[level];
    if (!f->reordered) return;

    const double moved = l->rows / p->parts;
    work[SPX_TERM_PERMUTED] = moved;
    work[SPX_TERM_PERMUTED_PAST_L2] = moved * p->locality.misses[1];
    work[SPX_TERM_PERMUTED_SHARED] = moved * p->locality.crossing;
}

static void count_conversion(const listing *l, const load *f, double *work)
{
    const int parts = l->pattern->parts;
    const double misses = l->entries * l->pattern->locality.misses[1];
    work[SPX_TERM_CONVERT_CALL] = 1;
    work[SPX_TERM_CONVERT_ENTRIES] = l->entries / parts;
    work[SPX_TERM_CONVERT_ROWS] = l->rows / parts;
    work[SPX_TERM_CONVERT_BYTES] = f->bytes / parts;
    work[SPX_TERM_CONVERT_MISSES] = f->reordered ? 0 : misses / parts;
    if (!f->reordered) return;
    work[SPX_TERM_ORDER_ENTRIES] = l->entries;
    work[SPX_TERM_ORDER_ROWS] = l->rows;
    work[SPX_TERM_ORDER_MISSES] = misses;
}

static void add(listing *l, spx_family family, load f)
{
    spx_candidate *c = &l->list[l->count++];
    *c = (spx_candidate){.family = family, .reordered = f.reordered, .bytes = f.bytes};
    spx_format(c->format, sizeof c->format, "%s%s", spx_family_name(family),
               f.reordered ? SPX_REORDER : "");
    count_product(l, &f, c->work);
    if (family != SPX_FAMILY_CSR) count_conversion(l, &f, c->work);
}

static void add_classic(listing *l)
{
    const double n = l->entries, index = sizeof(int32_t), entry = l->size + index;
    const double surprises = l->rows * l->pattern->surprises;
    if (l->rows * l->cols <= 2 * MOST_PADDING * n)
        add(l, SPX_FAMILY_DENSE,
            (load){l->rows * l->cols * l->size, l->rows * l->cols, l->rows, .reads = 0});
    /* An entry of COO waits for the one before it in its row. */
    const double waits = fmax(0, n - 2 * l->rows);
    if (n <= fmax(MOST_CLASSIC_ENTRIES, 2 * l->rows))
        add(l, SPX_FAMILY_COO,
            (load){n * (entry + index), n, .special = waits, .reads = 1, .splits_rows = true});
    if (n > MOST_CLASSIC_ENTRIES) return;
    if (l->cols <= l->rows * l->pattern->parts)
        add(l, SPX_FAMILY_CSC,
            (load){n * entry + l->cols * sizeof(int64_t), n, l->cols,
                   l->cols * l->pattern->surprises, l->rows * (l->pattern->parts - 1), .reads = 1});
    const double longest = (double)l->pattern->longest_row;
    if (l->rows * longest <= MOST_PADDING * n) {
        const double slots = l->rows * (double)spx_longest_row(l->a);
        if (slots <= MOST_PADDING * n) {
            add(l, SPX_FAMILY_ELL,
                (load){slots * entry, slots, .surprises = surprises, .reads = 1});
            add(l, SPX_FAMILY_JDS,
                (load){n * entry + l->rows * index, n, .special = slots - n, .reads = 1});
        }
    }
}

/* The entries that one-triangle storage leaves out: each of them is a mirrored step. */
static double mirrored_entries(const listing *l, const spx_locality *locality, double diagonal)
{
    return fmax(0, l->entries * (1 - locality->crossing) - diagonal) / 2;
}

static load sell_load(const listing *l, spx_sell_size size, double mirrored)
{
    const double slices = l->rows / 8;
    return (load){size.bytes, size.slots, slices, slices * l->pattern->surprises,
                  mirrored,   .reads = 1};
}

/* After reordering, slices span few enough columns for 16-bit offsets if the band is narrow. */
static spx_sell_size reordered_sell(const listing *l, spx_sell_size size, double entries)
{
    const double slot = size.bytes / size.slots, slots = size.slots * entries / l->entries;
    const double value = slot < l->size + 2 ? l->size / 2 : l->size;
    const bool narrow = 2 * l->pattern->reordered_band < UINT16_MAX;
    return (spx_sell_size){.slots = slots,
                           .bytes = slots * (value + (narrow ? 2 : 4)) + 2 * l->rows};
}

static void add_sell(listing *l)
{
    const spx_pattern_survey *p = l->pattern;
    spx_sell_size size = spx_sell_estimate(l->a, false, l->sample);
    if (size.slots < l->entries) /* the sample missed some long rows */
        size = (spx_sell_size){.slots = l->entries,
                               .bytes = fmax(size.bytes, l->entries * (l->size + 2))};
    add(l, SPX_FAMILY_SELL, sell_load(l, size, 0));
    if (l->symmetric)
        add(l, SPX_FAMILY_SELL_TRIANGLE,
            sell_load(l, spx_sell_estimate(l->a, true, l->sample),
                      mirrored_entries(l, &p->locality, l->rows)));
    if (p->reordered_band == 0) return;

    load whole = sell_load(l, reordered_sell(l, size, l->entries), 0);
    whole.reordered = true;
    add(l, SPX_FAMILY_SELL, whole);
    if (!l->symmetric) return;
    const double mirrored = mirrored_entries(l, &p->reordered, l->rows);
    load half =
        sell_load(l, reordered_sell(l, size, fmax(0, l->entries - l->rows - mirrored)), mirrored);
    half.bytes += l->rows * l->size;
    half.reordered = true;
    add(l, SPX_FAMILY_SELL_TRIANGLE, half);
}

static void add_blocks_of(listing *l, spx_family family, spx_block_shape shape)
{
    const double area = shape.rows * shape.cols, nodes = l->rows / shape.rows;
    /* A step is one vector of a block's row. */
    const double steps = shape.rows * ceil(shape.cols / fmin(4, 32 / l->size));
    if (area == 1) return;
    for (int reordered = 0; reordered <= (l->pattern->reordered_band > 0); reordered++) {
        const spx_locality *locality = reordered ? &l->pattern->reordered : &l->pattern->locality;
        const double mirrored = family == SPX_FAMILY_BLOCKS
                                    ? 0
                                    : mirrored_entries(l, locality, nodes * area / shape.fill);
        const double values = (l->entries - mirrored) * shape.fill, blocks = values / area;
        add(l, family,
            (load){values * l->size + blocks * sizeof(int32_t) + nodes * sizeof(int64_t),
                   blocks * steps, blocks, fmin(nodes, l->rows * l->pattern->surprises),
                   mirrored * shape.fill / area * steps, .reads = 1, .reordered = reordered});
    }
}

static void add_blocks(listing *l)
{
    add_blocks_of(l, SPX_FAMILY_BLOCKS, spx_block_shape_of(l->a));
    if (l->symmetric) add_blocks_of(l, SPX_FAMILY_BLOCKS_TRIANGLE, spx_square_block_shape_of(l->a));
}

/* Returns whether nearly all rows lie in long runs, so that no other format comes close. */
static bool add_dictionary(listing *l)
{
    const spx_dictionary_size size = spx_dictionary_estimate(l->a, l->sample);
    if (size.is_refused) return false;
    add(l, SPX_FAMILY_DICTIONARY,
        (load){size.bytes, size.vector_entries, size.runs, l->rows * l->pattern->surprises,
               size.scalar_entries, .reads = size.scalar_entries / l->entries});
    return size.scalar_entries < 0.1 * l->entries && size.bytes < l->entries;
}

static void add_diagonals(listing *l)
{
    const double most = MOST_PADDING * l->entries, height = SPX_STRIP_BYTES / l->size;
    const double slots = spx_strips_estimate(l->a, l->sample), slices = l->rows / height;
    if (slots > most) return;
    add(l, SPX_FAMILY_DIAGONALS,
        (load){slots * (l->size + sizeof(int32_t) / height) + slices * sizeof(int64_t), slots,
               slices, slots > 1.1 * l->entries ? slices : 0, slots * l->pattern->at_edge,
               .reads = 1});

    /* Counting whole diagonals takes a pass over the matrix, and only one triangle gains much. */
    if (!l->thorough && (!l->symmetric || slots > 1.5 * l->entries)) return;
    const double whole = spx_dia_estimate(l->a, l->sample, most);
    if (whole > most) return;
    /* Each diagonal starts or ends a stretch of rows, which a scalar loop may have to take. */
    const double count = whole / fmin(l->rows, l->cols), ragged = fmin(whole, count * count);
    add(l, SPX_FAMILY_DIA,
        (load){whole * l->size, whole, count, .special = ragged, .splits_rows = true});
    if (l->symmetric)
        add(l, SPX_FAMILY_DIAGONALS_TRIANGLE,
            (load){
                (whole - mirrored_entries(l, &l->pattern->locality, l->rows) * whole / l->entries) *
                    l->size,
                whole, count, .special = ragged, .splits_rows = true});
}

static void add_tiles(listing *l)
{
    const double bytes = spx_tiles_estimate(l->a, l->sample);
    /* Each panel of rows sweeps x once. */
    const double panels = l->rows * l->size / spx_cache_share(1, l->pattern->parts);
    const double sweeps = fmin(l->entries, panels * l->cols * l->size / SPX_LINE_BYTES);
    const bool multiplies = bytes >= l->entries * (sizeof(int32_t) + l->size);
    add(l, SPX_FAMILY_TILES,
        (load){bytes, l->entries, sweeps, .special = multiplies ? l->entries : 0, .reads = 1});
    double *work = l->list[l->count - 1].work;
    /* Only packing x reads at random beyond a tile. */
    const double packed = fmin(1, l->cols / l->entries);
    work[SPX_TERM_MISSES_L2] *= packed;
    work[SPX_TERM_MISSES_L3] *= packed;
}

int spx_list_candidates(const sprax_csr *a, const spx_pattern_survey *pattern, int64_t sample,
                        bool thorough, spx_candidate *candidates)
{
    listing l = {a,
                 pattern,
                 sample,
                 (double)a->rows,
                 (double)a->cols,
                 (double)spx_csr_entries(a),
                 (double)sprax_type_size(a->type),
                 thorough,
                 spx_seems_symmetric(a, sample),
                 candidates,
                 0};
    add(&l, SPX_FAMILY_CSR,
        (load){l.entries * (l.size + sizeof(int32_t)) + l.rows * sizeof(int64_t), l.entries, l.rows,
               l.rows * pattern->surprises, .reads = 1});
    if (add_dictionary(&l) && !thorough) return l.count;
    add_sell(&l);
    if (thorough) add_classic(&l);
    if (thorough || (pattern->twins > 0.25 && sample >= SAMPLE_FOR_BLOCKS)) add_blocks(&l);
    /* Converting to the rest takes time and memory for each column, used or not. */
    if (l.cols > 16 * l.entries) return l.count;
    if (thorough || pattern->locality.misses[0] < 0.3) add_diagonals(&l);
    if (thorough || pattern->locality.misses[1] > 0.1) add_tiles(&l);

    return l.count;
}

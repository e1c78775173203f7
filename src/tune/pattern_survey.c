#include "tune/pattern_survey.h"

#include "base/hash.h"
#include "base/parallel.h"
#include "base/scalar.h"
#include "base/search.h"
#include "format/formats.h"
#include "format/storage.h"
#include "tune/features.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>

enum {
    WINDOW_ENTRIES = 2048,
    WINDOW_ROWS = 128,
    CACHED_LINES = 512, /* of x, in the imitation of a first-level cache */
    HISTORIES = 1024,
    BALL_ROOM = 4096,
    PROBED_ENTRIES = 8192
};

double spx_share_outside(double bytes, double cache_bytes)
{
    const double ratio = bytes / cache_bytes;
    return ratio * ratio * ratio / (1 + ratio * ratio * ratio);
}

double spx_input_bytes(const sprax_csr *a)
{
    return fmin((double)a->cols * (double)sprax_type_size(a->type),
                (double)spx_csr_entries(a) * SPX_LINE_BYTES);
}

double spx_cache_share(int level, int parts)
{
    /* A large shared cache is as slow as memory, and in a virtual machine mostly other people's. */
    const double most_for_one = 16 << 20;
    const double bytes = (double)spx_cache_size(level + 1);
    return level < SPX_CACHE_LEVELS - 1 ? bytes : fmin(bytes / parts, most_for_one);
}

/* Where window w of `count`, each `length` long, starts in [0, n). The golden ratio keeps the
 * windows from falling in step with a grid. */
static int64_t window_start(int64_t n, int64_t length, int64_t w, int64_t count)
{
    const double golden = 0.6180339887498949;
    const double room = fmax(0, (double)n / (double)count - (double)length);
    return n / count * w + (int64_t)(room * fmod(golden * (double)(w + 1), 1));
}

/* Sixteen bits. */
static uint32_t scramble(uint32_t key)
{
    return (uint32_t)(spx_hash_add(0, key) >> 48);
}

static void survey_balance(const sprax_csr *a, const int64_t *boundary, spx_pattern_survey *s)
{
    int64_t heaviest = -1;
    for (int p = 0; p < s->parts; p++) {
        const int64_t rows = boundary[p + 1] - boundary[p];
        const int64_t entries = a->start[boundary[p + 1]] - a->start[boundary[p]];
        if (entries + 3 * rows <= heaviest) continue;
        heaviest = entries + 3 * rows;
        s->entry_share = fmax((double)entries / (double)spx_csr_entries(a), 1.0 / s->parts);
        s->row_share = (double)rows / (double)a->rows;
    }
}

static bool is_twin(const sprax_csr *a, int64_t i)
{
    const int64_t *start = a->start + i;
    return i > 0 && start[-1] < start[0] && start[0] < start[1] &&
           (a->col[start[-1]] == a->col[start[0]] || a->col[start[0] - 1] == a->col[start[1] - 1]);
}

/* Imitates a branch predictor: it guesses a row's length from the three before. */
static void survey_lengths(const sprax_csr *a, int64_t sample, spx_pattern_survey *s)
{
    uint16_t guess[HISTORIES] = {0};
    const int64_t windows = spx_max(1, spx_min(sample / 8, a->rows) / WINDOW_ROWS);
    int64_t surprises = 0, twins = 0, seen = 0;
    for (int64_t w = 0; w < windows; w++) {
        const int64_t first = window_start(a->rows, WINDOW_ROWS, w, windows);
        uint32_t history = 0;
        for (int64_t i = first; i < spx_min(first + WINDOW_ROWS, a->rows); i++, seen++) {
            const int64_t length = a->start[i + 1] - a->start[i];
            uint16_t *guessed = &guess[scramble(history) % HISTORIES];
            surprises += *guessed != (uint16_t)length && (history & 0xff) != (length & 0xff);
            *guessed = (uint16_t)length;
            history = (history << 8 | (uint8_t)length) & 0xffffff;
            twins += is_twin(a, i);
            s->longest_row = spx_max(s->longest_row, length);
        }
    }
    s->twins = (double)twins / (double)seen;
    s->surprises = (double)surprises / (double)seen;
}

/* Counts of sampled reads of x. */
typedef struct {
    int32_t cached[CACHED_LINES]; /* each line's number, plus 1 */
    int64_t reads, crossing, at_edge;
    int64_t missed[32]; /* by the bit length of the distance from the diagonal */
} reads;

/* Scrambled, since a real cache has several ways to absorb lines that are a power of two apart. */
static int32_t *place_of(reads *r, int32_t tag)
{
    return &r->cached[scramble(scramble((uint32_t)tag) ^ (uint32_t)tag) % CACHED_LINES];
}

/* The first quarter of the window only warms the cache. A miss next to a cached line is part of a
 * stream, which the processor fetches ahead. */
static void read_window(const sprax_csr *a, const int64_t *boundary, int64_t first, int64_t end,
                        reads *r)
{
    const int shift = __builtin_ctzll(SPX_LINE_BYTES / sprax_type_size(a->type));
    const int64_t counted = first + (end - first) / 4;
    for (int64_t i = spx_range_holding(a->start, a->rows, first), k = first; k < end; i++) {
        if (a->start[i + 1] == k) i = spx_range_holding(a->start, a->rows, k);
        while (boundary[1] <= i) boundary++;
        const int64_t last = spx_min(end, a->start[i + 1]);
        if (a->col[a->start[i]] >> shift == 0 ||
            (a->cols - 1 - a->col[a->start[i + 1] - 1]) >> shift == 0)
            r->at_edge += spx_max(0, last - spx_max(k, counted));
        for (; k < last; k++) {
            const int32_t j = a->col[k], tag = (j >> shift) + 1;
            const bool held = (int)(*place_of(r, tag) == tag) | (*place_of(r, tag - 1) == tag - 1);
            const int64_t distance = a->rows == a->cols ? llabs(j - i) : a->cols;
            *place_of(r, tag) = tag;
            r->missed[63 - __builtin_clzll((uint64_t)distance | 1)] += !held & (k >= counted);
            r->crossing += ((j < boundary[0]) | (j >= boundary[1])) & (k >= counted);
        }
    }
    r->reads += end - counted;
}

/* Adds a share of the entries that read x at random over `span` columns. Between two reads of one
 * line, the matrix streams through the caches too: `dilution` times as many bytes in all. */
static void add_misses(const sprax_csr *a, double share, double span, double dilution,
                       spx_pattern_survey *s)
{
    const double bytes = fmin(span * (double)sprax_type_size(a->type), spx_input_bytes(a));
    for (int level = 0; level < SPX_CACHE_LEVELS; level++)
        s->locality.misses[level] += share * spx_share_outside(bytes * (level ? dilution : 1),
                                                               spx_cache_share(level, s->parts));
}

static void survey_reads(const sprax_csr *a, const int64_t *boundary, int64_t sample,
                         spx_pattern_survey *s)
{
    const int64_t entries = spx_csr_entries(a);
    const int64_t windows = spx_max(1, spx_min(sample, entries) / WINDOW_ENTRIES);
    reads r = {0};
    for (int64_t w = 0; w < windows; w++) {
        const int64_t first = window_start(entries, WINDOW_ENTRIES, w, windows);
        read_window(a, boundary, first, spx_min(first + WINDOW_ENTRIES, entries), &r);
    }
    s->at_edge = (double)r.at_edge / (double)r.reads;
    s->locality.crossing = (double)r.crossing / (double)r.reads;
    int64_t missed = 1;
    for (int bits = 0; bits < 32; bits++) missed += r.missed[bits];
    const double streamed = (double)r.reads * (double)(sprax_type_size(a->type) + sizeof *a->col);
    const double dilution = 1 + streamed / (SPX_LINE_BYTES * (double)missed);
    for (int bits = 0; bits < 32; bits++)
        if (r.missed[bits])
            add_misses(a, (double)r.missed[bits] / (double)r.reads, ldexp(6, bits), dilution, s);
}

/* Grows a ball of vertices breadth first from `seed`. In a mesh most links lead back into the ball,
 * and its surface, which bounds the bandwidth of a Cuthill-McKee order, grows slowly with its
 * volume. Returns that bandwidth for the whole graph, or 0 where the graph is no mesh. */
static double probe_band(const sprax_csr *a, int64_t seed)
{
    int32_t ball[BALL_ROOM] = {(int32_t)seed}, seen[2 * BALL_ROOM] = {0};
    const int64_t room = spx_min(BALL_ROOM, a->rows / 4);
    int64_t size = 1, expanded = 0, links = 0;
    while (expanded < size && size < room && links < PROBED_ENTRIES) {
        const int32_t i = ball[expanded++];
        for (int64_t k = a->start[i]; k < a->start[i + 1] && size < room && links < PROBED_ENTRIES;
             k++, links++) {
            uint32_t place = scramble((uint32_t)a->col[k]) % (2 * BALL_ROOM);
            while (seen[place] && seen[place] != a->col[k] + 1)
                place = (place + 1) % (2 * BALL_ROOM);
            if (seen[place]) continue;
            seen[place] = a->col[k] + 1;
            ball[size++] = a->col[k];
        }
    }
    const double growth = (double)size / (double)expanded,
                 novelty = (double)size / (double)(links + 1);
    if (expanded == size || (growth > 1.3 && novelty > 0.25)) return 0;
    const double power = growth < 1.25 ? 1.0 / 2 : 2.0 / 3; /* a surface, or a solid */
    return (double)(size - expanded) * pow((double)a->rows / (double)expanded, power) / 2;
}

static void survey_reordering(const sprax_csr *a, spx_pattern_survey *s)
{
    const double worthwhile = 0.05;
    if (a->rows != a->cols || s->locality.misses[0] + s->locality.crossing < worthwhile) return;
    const int64_t entries = spx_csr_entries(a);
    for (int64_t w = 0; w < 2 && s->reordered_band == 0; w++)
        s->reordered_band =
            probe_band(a, spx_range_holding(a->start, a->rows, window_start(entries, 1, w, 2)));
    s->reordered.crossing =
        fmin(s->locality.crossing, 0.5 * (s->parts - 1) * s->reordered_band / (double)a->rows);
}

spx_pattern_survey spx_survey_pattern(const sprax_csr *a, bool try_reordering, int64_t sample)
{
    spx_pattern_survey s = {.parts = spx_product_parts(a)};
    int64_t boundary[SPX_MAX_THREADS + 1] = {0};
    for (int p = 0; p <= s.parts; p++)
        boundary[p] = spx_row_boundary(a->rows, a->start, p, s.parts);
    survey_balance(a, boundary, &s);
    survey_lengths(a, sample, &s);
    survey_reads(a, boundary, sample, &s);
    if (try_reordering) survey_reordering(a, &s);
    return s;
}

bool spx_seems_symmetric(const sprax_csr *a, int64_t sample)
{
    /* Looking up a mirror takes as long as reading this many entries in order. */
    const int64_t lookup = 128;
    const int64_t entries = spx_csr_entries(a), count = spx_min(sample / lookup + 1, entries);
    bool equal = a->rows == a->cols, conjugate = equal;
    for (int64_t w = 0; w < count && (equal || conjugate); w++) {
        const int64_t k = window_start(entries, 1, w, count);
        const int64_t at =
            spx_csr_find(a, a->col[k], (int32_t)spx_range_holding(a->start, a->rows, k));
        if (at < 0) return false;
        const sprax_scalar value = spx_scalar_load(a->type, a->value, k);
        const sprax_scalar mirror = spx_scalar_load(a->type, a->value, at);
        equal &= value == mirror;
        conjugate &= value == conjl(mirror);
    }
    return equal || conjugate;
}

/* Sorting places and dropping repeats: the heart of every inspection, so it avoids comparisons. */
#include "base/memory.h"
#include "base/scalar.h"
#include "base/status.h"
#include "comm/exchange.h"
#include "comm/marks.h"

#include <inttypes.h>
#include <string.h>

enum { WORD = SPX_MARKS_A_WORD, DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS };

/* Where the places are dense in their range: marks them in a bitmap, and counts the marks before
 * each. */
static sprax_status by_bitmap(int64_t *count, int64_t *places, int64_t least, int64_t words,
                              int32_t *slot)
{
    uint64_t *marks = spx_alloc_zeroed(words, sizeof *marks);
    int64_t *before = spx_alloc(words, sizeof *before), distinct = 0;
    if (marks && before) {
        for (int64_t k = 0; k < *count; k++) spx_mark((uint64_t)(places[k] - least), marks);
        for (int64_t w = 0; w < words && slot; w++) {
            before[w] = distinct;
            distinct += __builtin_popcountll(marks[w]);
        }
        for (int64_t k = 0; k < *count && slot; k++) {
            const uint64_t bit = (uint64_t)(places[k] - least);
            const uint64_t lower = marks[bit / WORD] & ((UINT64_C(1) << bit % WORD) - 1);
            slot[k] = (int32_t)(before[bit / WORD] + __builtin_popcountll(lower));
        }
        *count = spx_marks_list(words * WORD, marks, least, places);
    }
    const sprax_status status = marks && before ? SPRAX_OK : SPRAX_ERROR_MEMORY;
    spx_free(marks);
    spx_free(before);
    return status;
}

typedef struct {
    uint64_t key;
    int64_t given;
} keyed;

static void sort_by_digit(int64_t count, const keyed *from, int shift, keyed *to)
{
    int64_t start[DIGITS + 1] = {0};
    for (int64_t k = 0; k < count; k++) start[(from[k].key >> shift) % DIGITS + 1]++;
    for (int digit = 0; digit < DIGITS; digit++) start[digit + 1] += start[digit];
    for (int64_t k = 0; k < count; k++) to[start[(from[k].key >> shift) % DIGITS]++] = from[k];
}

static sprax_status by_radix(int64_t *count, int64_t *places, int64_t least, uint64_t range,
                             int32_t *slot)
{
    const int64_t n = *count;
    keyed *both = spx_alloc(2 * n, sizeof *both);
    if (!both) return SPRAX_ERROR_MEMORY;
    keyed *from = both, *to = both + n;
    for (int64_t k = 0; k < n; k++) from[k] = (keyed){(uint64_t)(places[k] - least), k};
    for (int shift = 0; shift < WORD && range >> shift; shift += DIGIT_BITS) {
        sort_by_digit(n, from, shift, to);
        keyed *sorted = to;
        to = from;
        from = sorted;
    }
    *count = 0;
    for (int64_t k = 0; k < n; k++) {
        if (k == 0 || from[k].key != from[k - 1].key)
            places[(*count)++] = least + (int64_t)from[k].key;
        if (slot) slot[from[k].given] = (int32_t)(*count - 1);
    }
    spx_free(both);
    return SPRAX_OK;
}

sprax_status spx_places_compact(int64_t *count, int64_t *places, int32_t *slot)
{
    if (*count == 0) return SPRAX_OK;
    int64_t least = places[0], most = places[0];
    for (int64_t k = 1; k < *count; k++) {
        least = spx_min(least, places[k]);
        most = spx_max(most, places[k]);
    }
    const int64_t words = (most - least) / WORD + 1;
    SPX_TRY(words <= 2 * *count + DIGITS
                ? by_bitmap(count, places, least, words, slot)
                : by_radix(count, places, least, (uint64_t)(most - least), slot));
    if (*count <= SPRAX_MAX_DIMENSION) return SPRAX_OK;
    return sprax_fail(SPRAX_ERROR_UNSUPPORTED,
                      "a rank would read %" PRId64 " indices, past the limit of %" PRId64, *count,
                      SPRAX_MAX_DIMENSION);
}

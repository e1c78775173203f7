/* A line is three terms at consecutive offsets. For lines l = 1..g that hold the same values,
 *
 *     sum_l sum_t v[t] x[i + o_l + t] = sum_t (v[t] / c) s[i + t],  s[j] = sum_l c x[j + o_l].
 *
 * c is the power of two just below the least |v[t]|. So the scaling is exact, and s overflows no
 * sooner than the plain loop's sums do. */
#include "format/line_sums.h"

#include <complex.h>
#include <math.h>
#include <string.h>

/* Two lines take as many loads one way as the other. The longest stencil bounds the search. */
enum { LEAST_LINES = 3, LONGEST = 255 };

typedef struct {
    sprax_type type;
    int32_t *offset; /* the stencil's own, as are the values */
    void *value;
    int length, written;
    bool is_taken[LONGEST];
} rewrite;

static bool begins_line(const rewrite *r, int k)
{
    return k + SPX_LINE_TAPS <= r->length && !r->is_taken[k] && !r->is_taken[k + 1] &&
           !r->is_taken[k + 2] && r->offset[k + 2] - 2 == r->offset[k];
}

/* The first terms of the lines, from term k on, that hold the same values as the line at k. */
static int find_lines(const rewrite *r, int k, int *first)
{
    int lines = 0;
    for (int other = k; other < r->length; other++)
        if (begins_line(r, other) &&
            memcmp(spx_element(r->type, r->value, k), spx_element(r->type, r->value, other),
                   SPX_LINE_TAPS * sprax_type_size(r->type)) == 0) {
            first[lines++] = other;
            other += SPX_LINE_TAPS - 1;
        }
    return lines;
}

/* c for the line at k; or 0 if its values differ so widely that c x could underflow long before
 * the largest of them times x. */
static long double scale_of(const rewrite *r, int k)
{
    enum { WIDEST_RATIO = 1024 };
    long double largest = 0, least = HUGE_VALL;
    for (int t = 0; t < SPX_LINE_TAPS; t++) {
        const sprax_scalar v = spx_scalar_load(r->type, r->value, k + t);
        const long double size = fmaxl(fabsl(creall(v)), fabsl(cimagl(v)));
        largest = fmaxl(largest, size);
        least = fminl(least, size);
    }
    return least * WIDEST_RATIO > largest ? ldexpl(1, ilogbl(least)) : 0;
}

static void append(rewrite *r, int32_t offset, sprax_scalar value)
{
    r->offset[r->written] = offset;
    spx_scalar_store(r->type, value, r->value, r->written++);
}

int64_t spx_add_line_sums(sprax_type type, spx_stencil *s, int32_t *offset, void *value)
{
    if (s->length < LEAST_LINES * SPX_LINE_TAPS || s->length > LONGEST) return 0;
    rewrite r = {type,      offset + s->first, spx_element(type, value, s->first),
                 s->length, s->length,         {0}};
    sprax_scalar tap[SPX_MOST_LINE_SUMS * SPX_LINE_TAPS];
    int first[LONGEST / SPX_LINE_TAPS], taps = 0;
    for (int k = 0; k < r.length && s->line_sums < SPX_MOST_LINE_SUMS; k++) {
        const int lines = begins_line(&r, k) ? find_lines(&r, k, first) : 0;
        const long double c = lines >= LEAST_LINES ? scale_of(&r, k) : 0;
        if (c == 0) continue;
        for (int l = 0; l < lines; l++) {
            append(&r, r.offset[first[l]], c);
            memset(r.is_taken + first[l], true, SPX_LINE_TAPS);
        }
        for (int t = 0; t < SPX_LINE_TAPS; t++)
            tap[taps++] = spx_scalar_load(type, r.value, k + t) / c;
        s->lines[s->line_sums++] = (uint8_t)lines;
    }
    if (s->line_sums == 0) return 0;

    for (int k = 0; k < r.length; k++) {
        if (r.is_taken[k]) continue;
        append(&r, r.offset[k], spx_scalar_load(type, r.value, k));
        s->direct++;
    }
    for (int t = 0; t < taps; t++)
        append(&r, t / SPX_LINE_TAPS * SPX_LINE_SUM_ROOM + t % SPX_LINE_TAPS, tap[t]);
    return r.written - r.length;
}

/* The cost of a factorisation, without ordering the matrix. On a mesh, nested dissection costs a
 * constant times the cube of its first separator (George 1973), and the middle level of a
 * breadth-first search from the rim is such a separator. */
#include "base/memory.h"
#include "base/scalar.h"
#include "format/csr.h"
#include "solve/direct/factoriser.h"

#include <math.h>

/* For L D L^T; George has 20 for the 9-point square, and other meshes need less. */
static const double operations_per_cube = 12, entries_per_square = 12;

/* Rows as short as this lie on chains and twigs, which are eliminated for nothing. */
enum { THIN_ROW = 3 };

typedef struct {
    const sprax_csr *a;
    int32_t *queue;
    uint8_t *visits;
    double hopeless; /* a level this wide ends the search */
} search;

/* Visits what can be reached from `root` and has been visited `pass` times. Returns how many, and
 * the width of the level that holds vertex `middle` of the search, or of a hopeless one. */
static int64_t sweep(const search *s, int32_t root, uint8_t pass, int64_t middle, double *width)
{
    const sprax_csr *a = s->a;
    int64_t head = 0, tail = 1;
    s->queue[0] = root;
    s->visits[root]++;
    while (head < tail && head <= middle && *width < s->hopeless) {
        *width = 0;
        for (const int64_t end = tail; head < end; head++) {
            const int32_t i = s->queue[head];
            *width += a->start[i + 1] - a->start[i] > THIN_ROW;
            for (int64_t k = a->start[i]; k < a->start[i + 1]; k++) {
                const bool fresh = s->visits[a->col[k]] == pass;
                s->queue[tail] = a->col[k];
                s->visits[a->col[k]] += fresh;
                tail += fresh;
            }
        }
    }
    return tail;
}

/* A few long rows make every level wide, yet cost little when they are eliminated last. */
static bool is_like_a_mesh(const sprax_csr *a)
{
    int64_t longest = 0;
    for (int64_t i = 0; i < a->rows; i++) longest = spx_max(longest, a->start[i + 1] - a->start[i]);
    return longest * a->rows <= 8 * (spx_csr_entries(a) + a->rows);
}

sprax_status spx_direct_estimate(const sprax_csr *a, bool symmetric, double enough,
                                 spx_direct_cost *cost)
{
    *cost = (spx_direct_cost){0};
    if (a->rows != a->cols || !is_like_a_mesh(a)) return SPRAX_OK;
    const double factors = symmetric ? 1 : 2, weight = factors * spx_operation_weight(a->type);
    const double value_size = sprax_type_is_complex(a->type) ? 16 : 8;
    /* The first search may start deep inside, where levels are up to 4 times as wide. */
    const double too_wide = 4 * cbrt(enough / (weight * operations_per_cube)) + 1;
    const search s = {a, spx_alloc(a->rows + 1, sizeof *s.queue), spx_alloc_zeroed(a->rows, 1),
                      too_wide};
    for (int32_t i = 0; s.queue && s.visits && i < a->rows && cost->operations <= enough; i++) {
        if (s.visits[i]) continue;
        double width = 0;
        const int64_t size = sweep(&s, i, 0, a->rows, &width);
        if (width < too_wide)
            sweep(&s, s.queue[size - 1], 1, size / 2, &width);
        else
            width /= 4;
        cost->operations += weight * operations_per_cube * width * width * width;
        cost->bytes += factors * entries_per_square * width * width * value_size;
    }
    const bool searched = s.queue && s.visits;
    spx_free(s.queue);
    spx_free(s.visits);
    return searched ? SPRAX_OK : SPRAX_ERROR_MEMORY;
}

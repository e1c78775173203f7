#include "format/nodes.h"
#include "base/scalar.h"
#include "format/block_shape.h"

#include <complex.h>

enum { MOST_AXES = 3 };

/* How unknowns are listed: a component lasts for `run` of them. */
typedef struct {
    int size;
    int64_t run;
    const int32_t *order;
} listing;

static int64_t place(listing nodes, int64_t i)
{
    return nodes.order ? nodes.order[i] : i;
}

static int component(listing nodes, int64_t i)
{
    return (int)(place(nodes, i) / nodes.run % nodes.size);
}

/* Whether row i reaches two components of one node, in a list by field. Shifts alone would let two
 * fields pass for three. */
static bool meets_a_node_twice(const sprax_csr *a, int64_t i, listing nodes)
{
    enum { MOST_LINKS = 1000 };
    const int64_t first = a->start[i], end = spx_min(a->start[i + 1], first + MOST_LINKS);
    for (int64_t k = first; k < end; k++)
        for (int64_t l = first; l < k; l++)
            if ((place(nodes, a->col[k]) - place(nodes, a->col[l])) % nodes.run == 0) return true;
    return false;
}

/* Whether the first and last rows of row i's node begin or end at the same node. A scalar stencil
 * that is stiff along one axis ignores shifts of each grid line, but its rows slide along. */
static bool reaches_alike(const sprax_csr *a, int64_t i, int size)
{
    const int64_t *first = a->start + i - i % size, *last = first + size - 1;
    return first[0] == first[1] || last[0] == last[1] ||
           a->col[first[0]] / size == a->col[last[0]] / size ||
           a->col[first[1] - 1] / size == a->col[last[1] - 1] / size;
}

/* Whether row i couples the components of such nodes, and annihilates a shift of each. */
static bool ignores_translations(const sprax_csr *a, int64_t i, listing nodes)
{
    sprax_scalar sum[MOST_AXES] = {0};
    long double total = 0, across = 0, left = 0;
    for (int64_t k = a->start[i]; k < a->start[i + 1]; k++) {
        const sprax_scalar value = spx_scalar_load(a->type, a->value, k);
        sum[component(nodes, a->col[k])] += value;
        total += cabsl(value);
        if (component(nodes, a->col[k]) != component(nodes, i)) across += cabsl(value);
    }
    for (int c = 0; c < nodes.size; c++) left += cabsl(sum[c]);
    return left < across / 50 && across > total / 50;
}

/* On regular meshes many entries of a block cancel, and the pattern then hides the nodes. */
static int block_size_by_values(const sprax_csr *a, bool by_field, const int32_t *order)
{
    enum { SAMPLES = 61, SCATTER = 1000003 };
    for (int size = MOST_AXES; size > 1 && a->rows > 0; size--) {
        const listing nodes = {size, by_field ? a->rows / size : 1, order};
        int votes = 0;
        for (int64_t s = 0; s < SAMPLES && a->rows % size == 0; s++) {
            const int64_t i = (s * a->rows / SAMPLES + s * SCATTER) % a->rows;
            votes += ignores_translations(a, i, nodes) &&
                     (by_field ? meets_a_node_twice(a, i, nodes) : reaches_alike(a, i, size));
        }
        if (2 * votes > SAMPLES) return size;
    }
    return 1;
}

int spx_node_size_of(const sprax_csr *a)
{
    const int by_values = block_size_by_values(a, false, NULL),
              stored = spx_square_block_shape_of(a).rows;
    return stored % by_values == 0 ? stored : by_values;
}

int spx_field_count_of(const sprax_csr *a, const int32_t *order)
{
    return block_size_by_values(a, true, order);
}

#include "format/nodes.h"
#include "base/scalar.h"
#include "format/block_shape.h"

#include <complex.h>

enum { MOST_AXES = 3 };

/* Whether row i couples the components of nodes of this size, and annihilates a shift of each. */
static bool ignores_translations(const sprax_csr *a, int64_t i, int size)
{
    sprax_scalar sum[MOST_AXES] = {0};
    long double total = 0, across = 0, left = 0;
    for (int64_t k = a->start[i]; k < a->start[i + 1]; k++) {
        const sprax_scalar value = spx_scalar_load(a->type, a->value, k);
        sum[a->col[k] % size] += value;
        total += cabsl(value);
        if (a->col[k] % size != i % size) across += cabsl(value);
    }
    for (int c = 0; c < size; c++) left += cabsl(sum[c]);
    return left < across / 50 && across > total / 50;
}

/* On regular meshes many entries of a block cancel, and the pattern then hides the nodes. */
static int block_size_by_values(const sprax_csr *a)
{
    enum { SAMPLES = 61, SCATTER = 1000003 };
    for (int size = MOST_AXES; size > 1 && a->rows > 0; size--) {
        int votes = 0;
        for (int64_t s = 0; s < SAMPLES && a->rows % size == 0; s++)
            votes += ignores_translations(a, (s * a->rows / SAMPLES + s * SCATTER) % a->rows, size);
        if (2 * votes > SAMPLES) return size;
    }
    return 1;
}

int spx_node_size_of(const sprax_csr *a)
{
    const int by_values = block_size_by_values(a), stored = spx_square_block_shape_of(a).rows;
    return stored % by_values == 0 ? stored : by_values;
}

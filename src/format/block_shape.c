#include "format/block_shape.h"

#include <math.h>

/* A shape's sample: so many nodes, evenly spread, but at most a share of a small matrix. */
enum { SAMPLED_NODES = 128, LEAST_SAMPLED_NODES = 8, SAMPLED_SHARE = 32, BLOCKS_A_SAMPLE = 256 };

/* Besides its values, a block takes about as long as reading this many bytes. Past the greatest
 * fill, a shape is no structure of the matrix at all. */
enum { BLOCK_COST = 12 };
static const double greatest_fill = 1.8, greatest_square_fill = 1.4;

static const spx_block_shape shapes[] = {
#define SHAPE(height, width) {height, width, 1},
    SPX_BLOCK_SHAPES(SHAPE)
#undef SHAPE
};

/* The sample is taken in rounds that each span the matrix, and ends once it is far past `wanted`.
 */
static double sampled_fill(const sprax_csr *a, int height, int width, bool aligned, double wanted)
{
    enum { ROUNDS = 8, LEAST_BLOCKS = 64 };
    const int64_t nodes = a->rows / height;
    const int64_t samples =
        spx_min(spx_max(nodes / SAMPLED_SHARE, spx_min(nodes, LEAST_SAMPLED_NODES)), SAMPLED_NODES);
    int64_t blocks = 0, entries = 0;
    double fill = height * width;
    for (int round = 0; round < ROUNDS; round++) {
        for (int64_t s = round; s < samples; s += ROUNDS) {
            /* The shift keeps the sample from falling in step with a grid. */
            const int64_t low = s * nodes / samples, span = (s + 1) * nodes / samples - low;
            spx_block_walk walk =
                spx_block_walk_start(a, low + s * 7919 % span, height, width, aligned);
            for (int b = 0; b < BLOCKS_A_SAMPLE && spx_block_walk_next(&walk) >= 0; b++, blocks++)
                for (int r = 0; r < height; r++) entries += walk.last[r] - walk.first[r];
        }
        if (entries > 0) fill = (double)(blocks * height * width) / (double)entries;
        if (blocks >= LEAST_BLOCKS && fill > wanted * (1 + 0.5 / (round + 1))) break;
    }
    return fill;
}

static double bytes_an_entry(spx_block_shape shape, sprax_type type)
{
    return shape.fill *
           ((double)sprax_type_size(type) + (double)BLOCK_COST / (shape.rows * shape.cols));
}

static spx_block_shape best_shape(const sprax_csr *a, bool square)
{
    spx_block_shape best = shapes[0];
    for (size_t s = 1; s < sizeof shapes / sizeof *shapes; s++) {
        spx_block_shape shape = shapes[s];
        if (a->rows % shape.rows || a->cols < shape.cols ||
            (square && (shape.rows != shape.cols || a->cols % shape.cols)))
            continue;
        const double wanted = fmin(square ? greatest_square_fill : greatest_fill,
                                   bytes_an_entry(best, a->type) / bytes_an_entry(shape, a->type));
        if (wanted <= 1) continue;
        shape.fill = sampled_fill(a, shape.rows, shape.cols, square, wanted);
        if (shape.fill < wanted) best = shape;
    }
    return best;
}

spx_block_shape spx_block_shape_of(const sprax_csr *a)
{
    return best_shape(a, false);
}

spx_block_shape spx_square_block_shape_of(const sprax_csr *a)
{
    return best_shape(a, true);
}

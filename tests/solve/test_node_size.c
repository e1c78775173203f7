#include "base/options.h"
#include "solve/amg/modes.h"
#include "support/support.h"

static int node_size(sprax_matrix *a)
{
    int size = 0;
    bool by_field = true;
    assert_ok(
        spx_block_size_of(&(sprax_problem){a, .options = spx_options_default()}, &size, &by_field));
    assert_false(by_field);
    sprax_matrix_destroy(&a);
    return size;
}

/* Plane elasticity by differences: each 2 x 2 block is at most half full. */
TEST(nodes_are_found_where_their_blocks_have_holes)
{
    enum { SIDE = 18, NODES = SIDE * SIDE };
    triplets entries = {0};
    for (int row = 0; row < 2 * NODES; row++)
        for (int near = 0; near < 9; near++) {
            const int own = row % 2, step[2] = {near / 3 - 1, near % 3 - 1};
            const int i = row / 2 / SIDE + step[0], j = row / 2 % SIDE + step[1];
            if (i < 0 || j < 0 || i == SIDE || j == SIDE) continue;
            const int node = i * SIDE + j, corner = step[0] * step[1];
            const double straight = step[own] ? -3 : (step[!own] ? -1 : 8);
            triplets_add(&entries, row, 2 * node + (corner ? !own : own),
                         corner ? -0.5 * corner : straight);
        }
    const int64_t n = 2 * NODES;
    assert_int_equal(node_size(triplets_finish(&entries, SPRAX_DOUBLE, n, n, "")), 2);
    assert_int_equal(node_size(grid_matrix(SPRAX_DOUBLE, SIDE, 0, 0)), 1);
}

RUN_TESTS(cmocka_unit_test(nodes_are_found_where_their_blocks_have_holes))

#include "base/memory.h"
#include "base/scalar.h"
#include "format/ordering.h"
#include "support/support.h"
#include "support/zoo.h"

#include <stdlib.h>

static int64_t bandwidth(const sprax_csr *a)
{
    int64_t widest = 0;
    for (int64_t i = 0; i < a->rows; i++)
        for (int64_t k = a->start[i]; k < a->start[i + 1]; k++)
            widest = spx_max(widest, llabs(a->col[k] - i));
    return widest;
}

TEST(an_order_is_a_permutation_that_keeps_nodes_together)
{
    for (const zoo_animal *animal = zoo; animal < zoo + zoo_size; animal++) {
        if (animal->rows != animal->cols) continue;
        sprax_csr a = zoo_matrix(animal, SPRAX_FLOAT);
        bool *seen = calloc((size_t)a.rows + 1, sizeof *seen);
        int32_t *order = NULL;
        assert_ok(spx_order_rcm(&a, 0, &order));
        for (int64_t i = 0; i < a.rows; i++) {
            assert_in_range(order[i], 0, a.rows - 1);
            assert_false(seen[order[i]]);
            seen[order[i]] = true;
            assert_int_equal(order[i] % animal->height, i % animal->height);
            if (i % animal->height) assert_int_equal(order[i], order[i - 1] + 1);
        }
        free(seen);
        spx_free(order);
        spx_csr_free(&a);
    }
}

TEST(a_shuffled_grid_regains_its_band)
{
    enum { SIDE = 27, ROWS = SIDE * SIDE, CENTRE = ROWS / 2 };
    sprax_csr grid = zoo_matrix(zoo_find("constant stencil"), SPRAX_FLOAT), shuffled, ordered;
    int32_t shuffle[ROWS], *order = NULL;
    for (int i = 0; i < ROWS; i++) shuffle[i] = (CENTRE + i * 100) % ROWS;
    assert_ok(spx_csr_permute(&grid, shuffle, shuffle, &shuffled));
    assert_true(bandwidth(&shuffled) > ROWS / 2);

    assert_ok(spx_order_rcm(&shuffled, 1, &order));
    assert_ok(spx_csr_permute(&shuffled, order, order, &ordered));
    assert_true(bandwidth(&ordered) <= SIDE + 1); /* from the centre, it would be twice that */
    spx_free(order);
    spx_csr_free(&grid);
    spx_csr_free(&shuffled);
    spx_csr_free(&ordered);
}

RUN_TESTS(cmocka_unit_test(an_order_is_a_permutation_that_keeps_nodes_together),
          cmocka_unit_test(a_shuffled_grid_regains_its_band))

#include "support/support.h"
#include "tune/partition/methods.h"
#include "tune/partition/metis.h"

#include <signal.h>
#include <sprax/sprax.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_PARTS = 200 };

static const char *const METHODS[] = {"block", "balanced", "cyclic", "sgbnz", "clusters", "metis"};

static int method_count(void)
{
    return COUNT(METHODS) - !spx_metis_is_built_in();
}

typedef struct {
    double load[MOST_PARTS], most, mean, longest, cut_share;
} outcome;

static outcome judge(const sprax_matrix *a, int parts, const int *part, bool by_columns)
{
    sprax_arrays arrays;
    assert_ok(sprax_matrix_arrays(a, &arrays));
    const int64_t *start = arrays.row;
    const int32_t *col = arrays.col;
    outcome o = {.mean = (double)arrays.entries / parts};
    int *length = calloc((size_t)(arrays.rows + arrays.cols + 1), sizeof *length);
    for (int64_t i = 0; i < (by_columns ? arrays.cols : arrays.rows); i++)
        assert_in_range(part[i], 0, parts - 1);
    for (int64_t i = 0; i < arrays.rows; i++)
        for (int64_t k = start[i]; k < start[i + 1]; k++) {
            const int64_t line = by_columns ? col[k] : i;
            o.most = fmax(o.most, ++o.load[part[line]]);
            o.longest = fmax(o.longest, ++length[line]);
            if (arrays.rows == arrays.cols && part[i] != part[col[k]])
                o.cut_share += 1 / (double)arrays.entries;
        }
    free(length);
    return o;
}

static int *new_parts(const sprax_matrix *a)
{
    return calloc((size_t)(sprax_matrix_rows(a) + sprax_matrix_cols(a) + 1), sizeof(int));
}

static outcome divide(const sprax_matrix *a, sprax_partition_request request)
{
    int *part = new_parts(a);
    assert_ok(sprax_partition(a, &request, part));
    for (int64_t i = 0; i < sprax_matrix_rows(a) && request.node_size; i++)
        assert_int_equal(part[i], part[i - i % request.node_size]);
    const outcome o = judge(a, request.parts, part, request.by_columns);
    free(part);
    return o;
}

/* List scheduling alone ends with 7 and 5. */
TEST(sgbnz_exchanges_rows_in_its_last_phase)
{
    const int64_t load[] = {3, 3, 2, 2, 2};
    int32_t part[5];
    assert_ok(spx_sgbnz(5, load, (spx_parts){2, (double[]){0.5, 0.5}}, part));
    assert_memory_equal(part, ((int32_t[]){1, 1, 0, 0, 0}), sizeof part);
}

/* When it ends, no transfer or exchange between the extremes would narrow their gap. */
TEST(sgbnz_leaves_no_trade)
{
    uint64_t seed = 7;
    for (int trial = 0; trial < 300; trial++) {
        int64_t load[24], sum[4] = {0};
        int32_t part[24], heavy = 0, light = 0;
        const int n = 5 + trial % 20;
        for (int i = 0; i < n; i++) load[i] = (int64_t)(60 + 59 * random_uniform(&seed));
        assert_ok(spx_sgbnz(n, load, (spx_parts){4, (double[]){0.25, 0.25, 0.25, 0.25}}, part));
        for (int i = 0; i < n; i++) sum[part[i]] += load[i];
        for (int p = 0; p < 4; p++) {
            if (sum[p] > sum[heavy]) heavy = p;
            if (sum[p] < sum[light]) light = p;
        }
        for (int i = 0; i < n; i++)
            for (int j = -1; j < n && part[i] == heavy; j++) {
                const int64_t net = load[i] - (j < 0 ? 0 : load[j]);
                if (j < 0 || part[j] == light)
                    assert_false(net > 0 && net < sum[heavy] - sum[light]);
            }
    }
}

TEST(sgbnz_is_within_a_hundredth_of_the_bound)
{
    const char *const specs[] = {"matrow:20000",    "matcol:20000",  "triangular:700",
                                 "power-law:20000", "diagonal:9000", "random:9000:12000"};
    const int counts[] = {2, 3, 7, 50, 200};
    for (int m = 0; m < COUNT(specs); m++) {
        sprax_matrix *a = gallery(specs[m]);
        for (int k = 0; k < 2 * COUNT(counts) && 12 * counts[k / 2] <= sprax_matrix_rows(a); k++) {
            const outcome o =
                divide(a, (sprax_partition_request){"sgbnz", counts[k / 2], .by_columns = k % 2});
            if (o.most > 1.01 * fmax(o.mean, o.longest))
                fail_msg("%s in %d parts: %g, with a mean of %g", specs[m], counts[k / 2], o.most,
                         o.mean);
        }
        sprax_matrix_destroy(&a);
    }
}

TEST(blocks_and_cycles_follow_their_formulas)
{
    sprax_matrix *a = gallery("triangular:10");
    int part[10];
    assert_ok(sprax_partition(a, &(sprax_partition_request){"block", .parts = 4}, part));
    assert_memory_equal(part, ((int[]){0, 0, 0, 1, 1, 1, 2, 2, 2, 3}), sizeof part);
    assert_ok(sprax_partition(a, &(sprax_partition_request){"cyclic", 3, .node_size = 2}, part));
    assert_memory_equal(part, ((int[]){0, 0, 1, 1, 2, 2, 0, 0, 1, 1}), sizeof part);
    assert_ok(sprax_partition(a, &(sprax_partition_request){"balanced", .parts = 2}, part));
    assert_memory_equal(part, ((int[]){0, 0, 0, 0, 0, 0, 0, 1, 1, 1}), sizeof part);
    sprax_matrix_destroy(&a);
}

TEST(graph_methods_cut_a_shuffled_mesh_cleanly)
{
    sprax_matrix *a = gallery("mesh:20000:2:20000");
    assert_true(divide(a, (sprax_partition_request){"block", .parts = 6}).cut_share > 0.7);
    for (int m = 4; m < method_count(); m++) {
        const outcome o = divide(a, (sprax_partition_request){METHODS[m], 6, .node_size = 2});
        assert_true(o.cut_share < 0.08 && o.most < 1.05 * o.mean);
    }

    sprax_arrays arrays;
    assert_ok(sprax_matrix_arrays(a, &arrays));
    const sprax_csr csr = {.rows = arrays.rows,
                           .cols = arrays.cols,
                           .start = (int64_t *)arrays.row,
                           .col = (int32_t *)arrays.col};
    const spx_graph g = {spx_extent_serial(csr.rows), &csr, .square = true, .node_size = 1};
    int *part = new_parts(a);
    const spx_cluster_effort without_metis = {2000, 100000, false};
    assert_ok(spx_partition_graph(&g, (spx_parts){3, (double[]){1. / 3, 1. / 3, 1. / 3}},
                                  without_metis, part));
    const outcome o = judge(a, 3, part, false);
    assert_true(o.cut_share < 0.07 && o.most < 1.05 * o.mean);
    free(part);
    sprax_matrix_destroy(&a);
}

TEST(weights_set_the_shares)
{
    sprax_matrix *a = gallery("mesh:8000:1:8000");
    const double weights[] = {1, 0, 4, 3};
    for (int m = 1; m < method_count(); m += 1 + (m == 1)) {
        const outcome o = divide(a, (sprax_partition_request){METHODS[m], 4, .weights = weights});
        for (int p = 0; p < 4; p++)
            assert_near(o.load[p] / o.mean, weights[p] / 2, 0.04 * weights[p]);
    }
    sprax_matrix_destroy(&a);
}

TEST(hubs_and_loose_pieces_are_balanced)
{
    const char *const specs[] = {"power-law:30000", "diagonal:30000", "matcol:30000",
                                 "banded:30000:0:1"};
    for (int m = 0; m < COUNT(specs); m++) {
        sprax_matrix *a = gallery(specs[m]);
        const outcome o = divide(a, (sprax_partition_request){"clusters", .parts = 5});
        assert_true(o.most < 1.05 * o.mean);
        sprax_matrix_destroy(&a);
    }
}

/* Triangles whose corners lie far apart, most of which no seed falls in. */
TEST(small_components_stay_whole)
{
    enum { PIECES = 9000 };
    triplets t = {0};
    for (int i = 0; i < 3 * PIECES; i++)
        for (int corner = 0; corner < 3; corner++)
            triplets_add(&t, i, i % PIECES + corner * PIECES, 1);
    sprax_matrix *a = triplets_finish(&t, SPRAX_DOUBLE, 3 * PIECES, 3 * PIECES, "");
    const outcome o = divide(a, (sprax_partition_request){"clusters", .parts = 4});
    assert_true(o.cut_share < 0.01 && o.most < 1.05 * o.mean);
    sprax_matrix_destroy(&a);
}

TEST(tiny_and_empty_matrices_take_any_number_of_parts)
{
    for (int n = 0; n < 40; n += 1 + n) {
        for (int longest = 0; longest < 6; longest += 5) {
            sprax_matrix *a = random_matrix(SPRAX_FLOAT, n, n, longest, 3, "");
            for (int m = 0; m < method_count(); m++)
                for (int parts = 1; parts < 100; parts *= 4)
                    divide(a, (sprax_partition_request){METHODS[m], .parts = parts});
            sprax_matrix_destroy(&a);
        }
    }
}

TEST(metis_leaves_the_process_as_it_was)
{
    sprax_matrix *a = gallery("poisson5:30");
    struct sigaction ignore = {.sa_handler = SIG_IGN, .sa_flags = SA_RESTART}, old, after;
    sigaction(SIGTERM, &ignore, &old);
    srandom(5);
    const long expected = random();
    srandom(5);
    divide(a, (sprax_partition_request){.parts = 3});
    assert_int_equal(random(), expected);
    sigaction(SIGTERM, &old, &after);
    assert_true(after.sa_handler == SIG_IGN && !(after.sa_flags & SA_RESETHAND));
    sprax_matrix_destroy(&a);
}

TEST(bad_requests_are_named)
{
    sprax_matrix *a = gallery("random:6:4");
    const struct {
        sprax_partition_request request;
        const char *words;
    } bad[] = {{{"best", .parts = 2}, "no partition method 'best'"},
               {{"clusters", .parts = 2}, "square"},
               {{.parts = -1}, "parts"},
               {{.parts = SPRAX_MAX_PARTS + 1}, "parts"},
               {{.node_size = 4}, "nodes of 4"},
               {{"block", 2, .weights = (double[]){1, 2}}, "no weights"},
               {{"sgbnz", 2, .weights = (double[]){1, NAN}}, "part 1"},
               {{"sgbnz", 2, .weights = (double[]){0, 0}}, "all 0"}};
    int part[6];
    for (int k = 0; k < COUNT(bad); k++)
        assert_fails(sprax_partition(a, &bad[k].request, part), SPRAX_ERROR_INPUT, bad[k].words);
    sprax_distribution *d;
    assert_fails(sprax_partition_distribution(a, NULL, &d), SPRAX_ERROR_INPUT, "communicator");
    assert_fails(sprax_partition(a, NULL, NULL), SPRAX_ERROR_INPUT, "part");
    sprax_matrix_destroy(&a);
}

static sprax_status divide_in_each_way(void *a)
{
    int part[64];
    sprax_status status = SPRAX_OK;
    for (int m = 0; m < method_count() && status == SPRAX_OK; m++)
        status =
            sprax_partition(a, &(sprax_partition_request){METHODS[m], 3, NULL, 2, m == 3}, part);
    return status;
}

TEST(any_allocation_may_fail)
{
    sprax_matrix *a = gallery("poisson5:8");
    fail_each_allocation(divide_in_each_way, a);
    sprax_matrix_destroy(&a);
}

RUN_TESTS(cmocka_unit_test(sgbnz_exchanges_rows_in_its_last_phase),
          cmocka_unit_test(sgbnz_leaves_no_trade),
          cmocka_unit_test(sgbnz_is_within_a_hundredth_of_the_bound),
          cmocka_unit_test(blocks_and_cycles_follow_their_formulas),
          cmocka_unit_test(graph_methods_cut_a_shuffled_mesh_cleanly),
          cmocka_unit_test(weights_set_the_shares),
          cmocka_unit_test(hubs_and_loose_pieces_are_balanced),
          cmocka_unit_test(small_components_stay_whole),
          cmocka_unit_test(tiny_and_empty_matrices_take_any_number_of_parts),
          cmocka_unit_test(metis_leaves_the_process_as_it_was),
          cmocka_unit_test(bad_requests_are_named), cmocka_unit_test(any_allocation_may_fail))

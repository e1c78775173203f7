/* Products with shared matrices, against those of one process. */
#include "format/storage.h"
#include "linalg/ranks/shared.h"
#include "shares.h"

static void assert_all_products(const sprax_matrix *a, const sprax_matrix *whole)
{
    for (int op = SPRAX_NO_TRANSPOSE; op <= SPRAX_ADJOINT; op++)
        assert_multiplies(a, whole, op, sprax_matrix_type(a), 1);
}

RANK_TEST(any_two_distributions_multiply)
{
    sprax_matrix *whole = random_matrix(SPRAX_COMPLEX_DOUBLE, 41, 29, 6, 1, "");
    for (int rows = 0; rows < KINDS; rows++)
        for (int cols = 0; cols < KINDS; cols++) {
            sprax_matrix *a = share_of(comm, whole, rows, cols);
            assert_all_products(a, whole);
            sprax_matrix_destroy(&a);
        }
    sprax_matrix_destroy(&whole);
}

RANK_TEST(every_type_multiplies_several_columns)
{
    for (int t = 0; t < COUNT(all_types); t++) {
        sprax_matrix *whole = random_matrix(all_types[t], 37, 50, 9, 2, "");
        for (int kind = 0; kind < KINDS; kind++) {
            sprax_matrix *a = share_of(comm, whole, kind, (kind + t) % KINDS);
            assert_multiplies(a, whole, SPRAX_NO_TRANSPOSE, all_types[t], 1 + 3 * kind);
            assert_multiplies(a, whole, SPRAX_ADJOINT, sprax_type_complex(all_types[t]),
                              1 + kind % 2);
            sprax_matrix_destroy(&a);
        }
        sprax_matrix_destroy(&whole);
    }
}

RANK_TEST(every_format_multiplies)
{
    for (int kind = 0; kind < TEST_DISTRIBUTIONS; kind++) {
        const sprax_type type = kind % 2 ? SPRAX_COMPLEX_FLOAT : SPRAX_DOUBLE;
        sprax_matrix *whole = grid_matrix(type, 9, 0.25, 0);
        sprax_matrix *a = share_of(comm, whole, kind, kind);
        int accepted = 0;
        for (int f = 0; spx_format_name(f); f++) {
            const sprax_status status = sprax_matrix_set_format(a, spx_format_name(f));
            if (status != SPRAX_ERROR_UNSUPPORTED) assert_ok(status);
            accepted += status == SPRAX_OK;
            assert_multiplies(a, whole, SPRAX_NO_TRANSPOSE, type, 1);
            if (status == SPRAX_OK) assert_string_equal(sprax_matrix_format(a), spx_format_name(f));
        }
        assert_true(accepted >= 10);
        sprax_matrix_destroy(&a);
        sprax_matrix_destroy(&whole);
    }
}

static void assert_explains(const sprax_matrix *a, sprax_rendering how, const char *words)
{
    char *text = NULL;
    assert_ok(sprax_matrix_explain(a, how, &text));
    if (sprax_comm_size(spx_matrix_comm(a)) > 1) assert_non_null(strstr(text, words));
    double length[] = {(double)strlen(text), -(double)strlen(text)};
    assert_ok(sprax_comm_reduce(spx_matrix_comm(a), SPRAX_MAX, 2, length));
    assert_true(length[0] == -length[1]);
    sprax_text_destroy(&text);
}

RANK_TEST(column_formats_reduce_and_row_formats_gather)
{
    static const char *const formats[] = {"csc", "csr", "coo+columns", "ell", "coo"};
    sprax_matrix *whole = random_matrix(SPRAX_COMPLEX_DOUBLE, 45, 33, 7, 3, "");
    for (int f = 0; f < COUNT(formats); f++) {
        sprax_matrix *a = share_of(comm, whole, f, (f + 2) % TEST_DISTRIBUTIONS);
        assert_ok(sprax_matrix_set_format(a, formats[f]));
        assert_all_products(a, whole);
        assert_explains(a, SPRAX_AS_TEXT, f == 0 || f == 2 ? "by columns" : "by rows");
        assert_explains(a, SPRAX_AS_JSON, "\"halo_format\"");
        sprax_matrix_destroy(&a);
    }
    sprax_matrix_destroy(&whole);
}

/* Chunks with boundary rows alternate with others, in two parts. */
RANK_TEST(long_streams_complete_every_chunk)
{
    static const char *const formats[] = {"sell+triangle", "csr", "csc"};
    if (comm->size != 2) return;
    sprax_matrix *whole = grid_matrix(SPRAX_DOUBLE, 250, 0.5, 0), *a = NULL;
    sprax_distribution *d = NULL;
    assert_ok(sprax_options_set(whole->options, "threads", "2"));
    assert_ok(sprax_distribution_cyclic(comm, sprax_matrix_rows(whole), 4700, &d));
    assert_ok(sprax_matrix_redistribute(whole, d, NULL, &a));
    for (int f = 0; f < COUNT(formats); f++) {
        assert_ok(sprax_matrix_set_format(a, formats[f]));
        assert_multiplies(a, whole, SPRAX_NO_TRANSPOSE, SPRAX_DOUBLE, 1);
    }
    sprax_distribution_destroy(&d);
    sprax_matrix_destroy(&a);
    sprax_matrix_destroy(&whole);
}

RANK_TEST(empty_matrices_and_empty_ranks_multiply)
{
    static const int shapes[][3] = {{2, 2, 2}, {1, 7, 3}, {7, 1, 1},
                                    {9, 9, 0}, {0, 4, 0}, {0, 0, 0}};
    for (int s = 0; s < COUNT(shapes); s++) {
        sprax_matrix *whole =
            random_matrix(SPRAX_DOUBLE, shapes[s][0], shapes[s][1], shapes[s][2], 4, "");
        sprax_matrix *a = share_of(comm, whole, s % 2, 0);
        assert_all_products(a, whole);
        assert_ok(sprax_matrix_tune(a, 1000, 0));
        assert_all_products(a, whole);
        assert_ok(sprax_matrix_set_format(a, "csc"));
        assert_all_products(a, whole);
        assert_explains(a, SPRAX_AS_TEXT, "shared among");
        sprax_matrix_destroy(&a);
        sprax_matrix_destroy(&whole);
    }
}

RANK_TEST(a_frozen_copy_of_another_type_multiplies)
{
    sprax_matrix *whole = grid_matrix(SPRAX_DOUBLE, 12, 0.5, 0.25), *narrow = NULL, *retyped = NULL;
    sprax_matrix *a = share_of(comm, whole, 2, 2);
    assert_ok(spx_matrix_retyped(whole, SPRAX_FLOAT, 0.5, NULL, &narrow));
    assert_ok(spx_matrix_retyped(a, SPRAX_FLOAT, 0.5, NULL, &retyped));
    assert_ok(spx_matrix_prepare(retyped, SPRAX_NO_TRANSPOSE, 1000, true));
    assert_ok(spx_matrix_prepare(retyped, SPRAX_TRANSPOSE, 1000, true));
    spx_matrix_freeze(retyped);
    assert_all_products(retyped, narrow);
    sprax_matrix_destroy(&retyped);
    sprax_matrix_destroy(&narrow);
    sprax_matrix_destroy(&a);
    sprax_matrix_destroy(&whole);
}

static sprax_status apply_inner(void *data, sprax_transpose op, const sprax_vector *x,
                                sprax_vector *y)
{
    return sprax_matrix_apply(data, op, 1, x, 0, y);
}

RANK_TEST(operators_and_polynomials_work)
{
    static const sprax_scalar c[] = {2, -1, 0.5};
    sprax_matrix *whole = grid_matrix(SPRAX_DOUBLE, 6, 0.5, 0.25), *op = NULL;
    sprax_matrix *a = share_of(comm, whole, 4, 4);
    const sprax_distribution *d = sprax_matrix_row_distribution(a);
    const sprax_operator form = {SPRAX_DOUBLE, 36,        36,
                                 apply_inner,  .data = a, .can_transpose = true};
    assert_ok(sprax_matrix_from_local_operator(&form, d, NULL, NULL, &op));
    assert_all_products(op, whole);

    sprax_vector *all_x = random_vector(SPRAX_DOUBLE, 36, 1, 1), *all_y = NULL, *x = NULL,
                 *y = NULL;
    assert_ok(sprax_vector_clone(all_x, &all_y));
    assert_ok(sprax_matrix_polynomial(whole, c, COUNT(c), all_x, all_y));
    assert_ok(sprax_vector_redistribute(all_x, d, &x));
    assert_ok(sprax_vector_clone(x, &y));
    for (int round = 0; round < 2; round++) {
        assert_ok(sprax_matrix_polynomial(round ? op : a, c, COUNT(c), x, y));
        for (int64_t i = 0; i < sprax_distribution_owned(d); i++)
            assert_near(vector_at(y, i), vector_at(all_y, sprax_distribution_to_global(d, i)),
                        1e-13);
    }
    sprax_vector *vectors[] = {all_x, all_y, x, y};
    for (int v = 0; v < COUNT(vectors); v++) sprax_vector_destroy(&vectors[v]);
    sprax_matrix_destroy(&op);
    sprax_matrix_destroy(&a);
    sprax_matrix_destroy(&whole);
}

RANK_TEST(a_rank_repeats_its_share_alone)
{
    sprax_matrix *whole = grid_matrix(SPRAX_DOUBLE, 8, 0.5, 0.25), *a = share_of(comm, whole, 1, 1);
    sprax_vector *all = random_vector(SPRAX_DOUBLE, 64, 1, 1), *x = NULL, *y = NULL, *again = NULL;
    assert_ok(sprax_vector_redistribute(all, a->cols.map, &x));
    assert_ok(sprax_vector_clone(x, &y));
    assert_ok(sprax_vector_clone(x, &again));
    assert_ok(sprax_matrix_multiply(a, x, y));
    if (comm->rank == 0) {
        assert_ok(spx_matrix_multiply_alone(a, x, again));
        for (int64_t i = 0; i < a->rows.local; i++)
            assert_near(vector_at(again, i), vector_at(y, i), 0);
    }
    sprax_vector *vectors[] = {all, x, y, again};
    for (int v = 0; v < COUNT(vectors); v++) sprax_vector_destroy(&vectors[v]);
    sprax_matrix_destroy(&a);
    sprax_matrix_destroy(&whole);
}

RANK_TEST(other_distributions_are_refused)
{
    if (comm->size == 1) return;
    sprax_matrix *whole = grid_matrix(SPRAX_DOUBLE, 5, 0, 0), *a = share_of(comm, whole, 0, 1);
    sprax_vector *x = NULL, *y = NULL, *all = random_vector(SPRAX_DOUBLE, 25, 1, 1);
    sprax_scalar dot = 0;
    sprax_arrays arrays;
    assert_ok(sprax_vector_redistribute(all, a->cols.map, &x));
    assert_ok(sprax_vector_redistribute(all, a->rows.map, &y));
    assert_fails(sprax_matrix_multiply(a, y, x), SPRAX_ERROR_INPUT, "not distributed as");
    assert_fails(sprax_matrix_multiply(a, comm->rank == 1 ? all : x, y), SPRAX_ERROR_INPUT,
                 "on rank 1");
    assert_fails(sprax_matrix_multiply(whole, x, all), SPRAX_ERROR_INPUT, "not distributed as");
    assert_fails(sprax_vector_add(1, x, 1, y), SPRAX_ERROR_INPUT, "differ in distribution");
    assert_fails(sprax_vector_dot(x, comm->rank ? x : y, &dot), SPRAX_ERROR_INPUT, "on rank 0");
    assert_fails(sprax_matrix_polynomial(a, &dot, 1, x, y), SPRAX_ERROR_INPUT, "one distribution");
    assert_fails(sprax_matrix_arrays(a, &arrays), SPRAX_ERROR_UNSUPPORTED, "shared among");
    assert_all_products(a, whole);
    sprax_vector_destroy(&x);
    sprax_vector_destroy(&y);
    sprax_vector_destroy(&all);
    sprax_matrix_destroy(&a);
    sprax_matrix_destroy(&whole);
}

RUN_RANK_TESTS(ON_RANKS(any_two_distributions_multiply),
               ON_RANKS(every_type_multiplies_several_columns), ON_RANKS(every_format_multiplies),
               ON_RANKS(column_formats_reduce_and_row_formats_gather),
               ON_RANKS(long_streams_complete_every_chunk),
               ON_RANKS(empty_matrices_and_empty_ranks_multiply),
               ON_RANKS(a_frozen_copy_of_another_type_multiplies),
               ON_RANKS(operators_and_polynomials_work), ON_RANKS(a_rank_repeats_its_share_alone),
               ON_RANKS(other_distributions_are_refused))

/* Block-cyclic matrices on ScaLAPACK. Threads cannot stand in for its ranks. */
#include "linalg/dense/dense.h"
#include "ranks/shares.h"
#include "tune/lu/model.h"

static const sprax_type types[] = {SPRAX_FLOAT, SPRAX_DOUBLE, SPRAX_COMPLEX_FLOAT,
                                   SPRAX_COMPLEX_DOUBLE};

static bool is_refused(const sprax_comm *comm)
{
    sprax_dense *d = NULL;
    if (comm->size == 1 || comm->transport.adapter[0]) return false;
    sprax_options *options = options_of("lu_profile=built-in");
    assert_fails(sprax_dense_create(comm, SPRAX_DOUBLE, 4, options, &d), SPRAX_ERROR_UNSUPPORTED,
                 "MPI");
    sprax_options_destroy(&options);
    return true;
}

/* Flat, tall, and square with a rank left out where the count is odd. */
static sprax_options *grid_options(const sprax_comm *comm, int shape, int block)
{
    const int p = shape == 0 ? 1 : shape == 1 ? comm->size : (comm->size + 1) / 2;
    return options_of("lu_profile=built-in lu_grid=%dx%d lu_block=%d lu_placement=%s",
                      shape == 2 && p > 1 ? comm->size / 2 : p,
                      shape == 2 && p > 1 ? 2 : comm->size / p, block,
                      block % 2 ? "rows" : "columns");
}

/* Well conditioned, but with its large entries off the diagonal and rows of unlike scales. */
static sprax_matrix *needs_pivots(sprax_type type, int64_t n, double spread)
{
    triplets entries = {0};
    uint64_t seed = 5;
    for (int64_t i = 0; i < n; i++)
        for (int64_t j = 0; j < n; j++) {
            sprax_scalar value = random_uniform(&seed) + (j == n - 1 - i ? 2 * sqrtl(n) : 0);
            if (sprax_type_is_complex(type)) value += I * random_uniform(&seed);
            triplets_add(&entries, i, j, value * pow(spread, (double)(i % 3)));
        }
    return triplets_finish(&entries, type, n, n, "");
}

static void assert_same(const sprax_vector *shared, const sprax_vector *whole, sprax_type precision)
{
    sprax_vector *all = NULL;
    assert_ok(sprax_vector_redistribute(shared, NULL, &all));
    for (int64_t k = 0; k < spx_vector_length(whole); k++)
        assert_near(vector_at(all, k), vector_at(whole, k), 3000 * spx_type_epsilon(precision));
    sprax_vector_destroy(&all);
}

static void check_system(const sprax_comm *comm, sprax_type type, int64_t n, int variant)
{
    const sprax_transpose op = (sprax_transpose)(variant / 2 % 3);
    const sprax_type vector_type = variant % 2 ? sprax_type_complex(type) : type;
    const int64_t columns = variant == 1 ? 260 : 1 + variant % 4;
    sprax_options *options = grid_options(comm, variant % 3, 3 + variant % 4);
    sprax_matrix *whole = needs_pivots(type, n, 3);
    sprax_matrix *a = share_of(comm, whole, variant % KINDS, (variant + 2) % KINDS);
    sprax_distribution *rows = any_distribution(comm, (variant + 1) % KINDS, n);
    sprax_vector *wanted = random_vector(vector_type, n, columns, 9), *b = NULL, *x = NULL;
    sprax_dense *d = NULL;
    assert_ok(sprax_vector_clone(wanted, &b));
    assert_ok(sprax_matrix_apply(whole, op, 1, wanted, 0, b));
    assert_ok(sprax_vector_redistribute(wanted, rows, &x));
    assert_ok(sprax_dense_from_matrix(comm, variant % 5 ? a : whole, options, &d));

    assert_ok(sprax_dense_multiply(d, op, x, x));
    assert_same(x, b, type);
    assert_ok(sprax_dense_solve(d, op, x, x));
    assert_same(x, wanted, type);
    assert_fails(sprax_dense_multiply(d, op, x, x), SPRAX_ERROR_INPUT, "factors");
    assert_ok(sprax_dense_invert(d));
    assert_ok(sprax_dense_multiply(d, op, b, x));
    assert_same(x, wanted, type);

    sprax_dense_destroy(&d);
    sprax_vector_destroy(&x);
    sprax_vector_destroy(&b);
    sprax_vector_destroy(&wanted);
    sprax_distribution_destroy(&rows);
    sprax_matrix_destroy(&a);
    sprax_matrix_destroy(&whole);
    sprax_options_destroy(&options);
}

RANK_TEST(multiplies_solves_and_inverts)
{
    if (is_refused(comm)) return;
    for (int variant = 0; variant < 12; variant++)
        check_system(comm, types[(variant + variant / 4) % 4], 17 + variant, variant);
    for (int variant = 2; variant < 8; variant++)
        check_system(comm, SPRAX_DOUBLE, 1 + variant % 2, variant);
}

static sprax_dense *from_formula(const sprax_comm *comm, int shape, int64_t n,
                                 double (*entry)(int64_t i, int64_t j))
{
    sprax_options *options = grid_options(comm, shape, 4 + shape);
    sprax_dense *d = NULL;
    assert_ok(sprax_dense_create(comm, SPRAX_DOUBLE, n, options, &d));
    const sprax_dense_info *info = sprax_dense_describe(d);
    for (int64_t j = 0; j < info->cols; j++)
        for (int64_t i = 0; i < info->rows; i++)
            ((double *)info->values)[i + j * info->stride] =
                entry(sprax_dense_global_row(d, i), sprax_dense_global_col(d, j));
    sprax_options_destroy(&options);
    return d;
}

static double scrambled(int64_t i, int64_t j)
{
    return spx_dense_random((uint64_t)(100 * i + j));
}

static double zero_column(int64_t i, int64_t j)
{
    return j == 13 ? 0 : scrambled(i, j);
}

static double twin_columns(int64_t i, int64_t j)
{
    return i == j || (i == 11 && j == 12) || (i == 12 && j == 11);
}

static double dependent_row(int64_t i, int64_t j)
{
    return i == 7 ? scrambled(2, j) / 3 + scrambled(15, j) / 7 : scrambled(i, j);
}

static double not_a_number(int64_t i, int64_t j)
{
    return i == 9 && j == 18 ? NAN : scrambled(i, j);
}

static double wildly_scaled(int64_t i, int64_t j)
{
    return scrambled(i, j) * (i % 2 ? 1e120 : 1e-120) * (j % 3 ? 1 : 1e-100);
}

RANK_TEST(every_rank_hears_of_a_singular_matrix)
{
    static const struct {
        double (*entry)(int64_t i, int64_t j);
        sprax_status status;
        const char *words;
    } cases[] = {{zero_column, SPRAX_ERROR_NUMERIC, "singular: column 13"},
                 {twin_columns, SPRAX_ERROR_NUMERIC, "singular: column 12"},
                 {dependent_row, SPRAX_ERROR_NUMERIC, "singular"},
                 {not_a_number, SPRAX_ERROR_INPUT, "row 9"},
                 {wildly_scaled, SPRAX_OK, ""}};
    if (is_refused(comm)) return;
    for (int k = 0; k < 3 * COUNT(cases); k++) {
        sprax_dense *d = from_formula(comm, k % 3, 19, cases[k / 3].entry);
        assert_fails(sprax_dense_factorise(d), cases[k / 3].status, cases[k / 3].words);
        assert_fails(sprax_dense_invert(d), cases[k / 3].status, "");
        sprax_dense_destroy(&d);
    }
}

/* With no ties for the pivot, which a grid of several rows would break in its own way. */
static double wilkinson(int64_t i, int64_t j)
{
    return i == j || j == 159 ? 1 : -0.999 * (j < i);
}

RANK_TEST(growth_is_not_taken_for_singularity)
{
    if (is_refused(comm)) return;
    sprax_dense *d = from_formula(comm, 0, 160, wilkinson);
    assert_fails(sprax_dense_factorise(d), SPRAX_ERROR_NUMERIC, "pivoting is unstable");
    sprax_dense_destroy(&d);
}

RANK_TEST(the_timed_steps_are_pdgetrf)
{
    if (is_refused(comm)) return;
    for (int shape = 0; shape < 3; shape++) {
        sprax_dense *one = from_formula(comm, shape, 31, scrambled);
        sprax_dense *other = from_formula(comm, shape, 31, scrambled);
        double ends[8][SPRAX_LU_STEPS];
        if (one->blocks.grid >= 0) {
            one->module->factorise(&one->blocks, one->pivots);
            one->module->time_steps(&other->blocks, other->pivots,
                                    (int)spx_lu_panels(&one->info.layout), ends);
            assert_memory_equal(one->info.values, other->info.values,
                                (size_t)(one->info.stride * one->info.cols) * sizeof(double));
            assert_memory_equal(one->pivots, other->pivots, (size_t)one->info.rows * sizeof(int));
        }
        sprax_dense_destroy(&one);
        sprax_dense_destroy(&other);
    }
}

RANK_TEST(serves_a_solve_by_name)
{
    static const char *const settings[] = {
        "preconditioner=scalapack method=direct",
        "preconditioner=amg amg_coarsest=scalapack amg_coarsest_rows=60 method=cg"};
    if (is_refused(comm)) return;
    for (int k = 0; k < 4; k++) {
        const sprax_type type = k == 2 ? SPRAX_LONG_DOUBLE : k == 3 ? types[3] : types[1];
        sprax_options *options = options_of("lu_profile=built-in %s", settings[k % 2]);
        sprax_matrix *whole = grid_matrix(type, k % 2 ? 24 : 7, 0, 0);
        sprax_matrix *a = share_of(comm, whole, k, k);
        sprax_vector *b = NULL, *x = NULL;
        sprax_result result;
        assert_ok(sprax_vector_from_local(type, a->rows.map, 1, NULL, SPRAX_COPY, &b));
        assert_ok(sprax_vector_fill(1, b));
        assert_ok(sprax_vector_clone(b, &x));
        assert_ok(sprax_solve(a, b, options, x, &result));
        assert_true(result.converged && result.iterations <= (k % 2 ? 25 : 2));
        assert_true(result.factorised == (k % 2 == 0));
        sprax_vector_destroy(&b);
        sprax_vector_destroy(&x);
        sprax_matrix_destroy(&a);
        sprax_matrix_destroy(&whole);
        sprax_options_destroy(&options);
    }
}

RANK_TEST(refuses_what_cannot_be)
{
    sprax_options *options = options_of("lu_profile=built-in lu_grid=3x3");
    sprax_matrix *wide = random_matrix(SPRAX_DOUBLE, 3, 4, 2, 1, "");
    sprax_dense *d = NULL;
    assert_fails(sprax_dense_create(comm, SPRAX_DOUBLE, 9, options, &d), SPRAX_ERROR_INPUT,
                 "needs 9 ranks");
    assert_fails(sprax_dense_create(comm, SPRAX_LONG_DOUBLE, 9, NULL, &d), SPRAX_ERROR_UNSUPPORTED,
                 "extended");
    assert_fails(sprax_dense_create(comm, SPRAX_DOUBLE, 0, options, &d), SPRAX_ERROR_INPUT,
                 "order");
    assert_fails(sprax_dense_from_matrix(comm, wide, NULL, &d), SPRAX_ERROR_INPUT, "square");
    assert_ok(sprax_options_set(options, "lu_grid", "auto"));
    if (!is_refused(comm))
        assert_fails(sprax_dense_create(comm, SPRAX_DOUBLE, 20000000, options, &d),
                     SPRAX_ERROR_MEMORY, "GB");
    sprax_matrix_destroy(&wide);
    sprax_options_destroy(&options);
}

typedef struct {
    sprax_options *options;
    sprax_matrix *a;
    sprax_vector *x;
} small_system;

static sprax_status use_everything(const sprax_comm *comm, void *data)
{
    const small_system *s = data;
    sprax_dense *d = NULL;
    sprax_status status = sprax_dense_from_matrix(comm, s->a, s->options, &d);
    if (status == SPRAX_OK) status = sprax_dense_solve(d, SPRAX_NO_TRANSPOSE, s->x, s->x);
    if (status == SPRAX_OK) status = sprax_dense_invert(d);
    sprax_dense_destroy(&d);
    return status;
}

RANK_TEST(survives_failed_allocations)
{
    if (is_refused(comm)) return;
    sprax_matrix *whole = needs_pivots(SPRAX_DOUBLE, 5, 1);
    small_system s = {grid_options(comm, 0, 2), share_of(comm, whole, 1, 1), NULL};
    assert_ok(sprax_vector_from_local(SPRAX_DOUBLE, s.a->rows.map, 1, NULL, SPRAX_COPY, &s.x));
    fail_allocations_on_one_rank(comm, comm->size > 2 ? 7 : 1, use_everything, &s);
    sprax_vector_destroy(&s.x);
    sprax_matrix_destroy(&s.a);
    sprax_matrix_destroy(&whole);
    sprax_options_destroy(&s.options);
}

RUN_RANK_TESTS(ON_RANKS(multiplies_solves_and_inverts),
               ON_RANKS(every_rank_hears_of_a_singular_matrix),
               ON_RANKS(growth_is_not_taken_for_singularity), ON_RANKS(the_timed_steps_are_pdgetrf),
               ON_RANKS(serves_a_solve_by_name), ON_RANKS(refuses_what_cannot_be),
               ON_RANKS(survives_failed_allocations))

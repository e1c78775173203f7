#include "base/text.h"
#include "support/method_check.h"
#include "support/support.h"

TEST(they_pass_the_generic_checks)
{
    check_preconditioner("jacobi");
    check_preconditioner("chebyshev");
    check_preconditioner("kaczmarz");
}

static sprax_status solve(const sprax_matrix *a, const char *settings, sprax_result *result)
{
    sprax_options *options = options_of("%s", settings);
    sprax_vector *b = random_vector(a->type, a->rows.global, 1, 1);
    sprax_vector *x = random_vector(a->type, a->rows.global, 1, 2);
    const sprax_status status = sprax_solve(a, b, options, x, result);
    if (status == SPRAX_OK) assert_true(true_residual(a, SPRAX_NO_TRANSPOSE, x, b) <= 1e-8);
    sprax_options_destroy(&options);
    sprax_vector_destroy(&b);
    sprax_vector_destroy(&x);
    return status;
}

static int64_t iterations(const sprax_matrix *a, const char *settings)
{
    sprax_result result;
    assert_ok(solve(a, settings, &result));
    return result.iterations;
}

static sprax_status multiply(void *a, sprax_transpose op, const sprax_vector *x, sprax_vector *y)
{
    return sprax_matrix_apply(a, op, -1, x, 0, y);
}

TEST(chebyshev_steps_replace_iterations_even_for_a_negative_operator)
{
    sprax_matrix *a = grid_matrix(SPRAX_DOUBLE, 40, 0, 0), *negative = NULL;
    const int64_t plain = iterations(a, "method=cg preconditioner=none");
    assert_true(iterations(a, "method=cg preconditioner=chebyshev") < plain / 3);
    assert_true(iterations(a, "method=cg preconditioner=chebyshev chebyshev_steps=11") < plain / 7);

    const sprax_operator op = {SPRAX_DOUBLE, 1600, 1600, multiply, .data = a, .is_hermitian = true};
    sprax_vector *b = random_vector(SPRAX_DOUBLE, 1600, 1, 1), *x = NULL;
    spx_run_outcome outcome;
    assert_ok(sprax_vector_clone(b, &x));
    assert_ok(sprax_matrix_from_operator(&op, NULL, &negative));
    assert_ok(run_trial((trial){"cg", "chebyshev", .tolerance = 1e-8}, negative, b, x, &outcome));
    assert_near(true_residual(a, SPRAX_NO_TRANSPOSE, x, b), 2, 1e-7);
    assert_true(outcome.iterations < plain / 3);
    sprax_vector_destroy(&b);
    sprax_vector_destroy(&x);
    sprax_matrix_destroy(&negative);
    sprax_matrix_destroy(&a);
}

TEST(any_solver_preconditions_any_other)
{
    sprax_matrix *a = grid_matrix(SPRAX_DOUBLE, 12, 0.5, 0);
    const sprax_method *method = NULL;
    for (int i = 0; (method = spx_registry_at(spx_methods(), i)); i++) {
        char settings[160];
        spx_format(settings, sizeof settings,
                   "preconditioner=solver inner.method=%s inner.preconditioner=none "
                   "inner.max_iterations=500 inner.damping=%g",
                   method->name, method->splitting ? 1 : 0.2);
        assert_in_range(iterations(a, settings), 2, 8); /* a digit or more each */
    }
    assert_in_range(iterations(a, "method=fcg preconditioner=solver inner.method=fgmres "
                                  "inner.preconditioner=solver inner.inner.method=sor "
                                  "inner.inner.max_iterations=2"),
                    2, 9);
    sprax_result result;
    assert_fails(solve(a, "preconditioner=solver inner.method=nonesuch", &result),
                 SPRAX_ERROR_INPUT, "the inner solver");
    sprax_matrix_destroy(&a);
}

static sprax_status make_nested(void *a)
{
    sprax_matrix *m = NULL;
    const sprax_status status = sprax_preconditioner_create(a, "solver", NULL, &m);
    sprax_matrix_destroy(&m);
    return status;
}

TEST(failures_are_reported)
{
    triplets entries = {0};
    triplets_add(&entries, 1, 1, 1);
    triplets_add(&entries, 2, 1, 1);
    sprax_matrix *a = triplets_finish(&entries, SPRAX_DOUBLE, 3, 3, ""), *m = NULL;
    assert_fails(sprax_preconditioner_create(a, "jacobi", NULL, &m), SPRAX_ERROR_NUMERIC, "row 2");
    sprax_matrix_destroy(&a);
    a = grid_matrix(SPRAX_DOUBLE, 3, 0, 0);
    fail_each_allocation(make_nested, a);
    sprax_matrix_destroy(&a);
}

RUN_TESTS(cmocka_unit_test(they_pass_the_generic_checks),
          cmocka_unit_test(chebyshev_steps_replace_iterations_even_for_a_negative_operator),
          cmocka_unit_test(any_solver_preconditions_any_other),
          cmocka_unit_test(failures_are_reported))

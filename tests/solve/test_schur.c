#include "base/scalar.h"
#include "solve/preconditioner.h"
#include "solve/schur/schur.h"
#include "support/method_check.h"
#include "support/saddles.h"
#include "support/solving.h"

#include <string.h>

/* Solves a consistent system, and returns the iterations. */
static int64_t solve(sprax_solver *solver, const sprax_matrix *k, sprax_transpose op)
{
    sprax_vector *x = random_vector(k->type, k->rows.global, 1, 1), *b = NULL;
    sprax_result result;
    assert_ok(sprax_vector_clone(x, &b));
    assert_ok(sprax_matrix_apply(k, op, 1, x, 0, b));
    assert_ok(sprax_solver_solve(solver, b, &(sprax_request){.op = op}, x, &result));
    if (strcmp(result.preconditioner, "schur") != 0) {
        char *text = NULL;
        assert_ok(sprax_solver_explain(solver, SPRAX_AS_TEXT, &text));
        fail_msg("%s", text);
    }
    assert_true(result.converged && !result.factorised);
    assert_true(true_residual(k, op, x, b) <= (spx_type_epsilon(k->type) > 1e-10 ? 1e-5 : 1e-8));
    sprax_vector_destroy(&x);
    sprax_vector_destroy(&b);
    return result.iterations;
}

static void check_flow(flow f, sprax_transpose op)
{
    sprax_matrix *k = flow_matrix(f);
    sprax_solver *solver = solver_with(k, "direct=off");
    assert_in_range(solve(solver, k, op), 1, 50);
    sprax_solver_destroy(&solver);
    sprax_matrix_destroy(&k);
}

TEST(flow_takes_few_iterations_however_it_is_written)
{
    static const flow flows[] = {{24, SPRAX_DOUBLE, .sign = 1},
                                 {96, SPRAX_DOUBLE, .sign = 1},
                                 {48, SPRAX_DOUBLE, 1, .mass = 1e3},
                                 {24, SPRAX_DOUBLE, -1e100, .interleaved = true},
                                 {24, SPRAX_DOUBLE, 1e-100, .compliance = 0.1},
                                 {24, SPRAX_DOUBLE, 1, .compliance = -1e-11},
                                 {24, SPRAX_DOUBLE, 1, .skew = true},
                                 {24, SPRAX_DOUBLE, 1, .compliance = 0.1, .skew = true},
                                 {24, SPRAX_DOUBLE, 1, .zero_mean = true}};
    for (int c = 0; c < COUNT(flows); c++) check_flow(flows[c], SPRAX_NO_TRANSPOSE);
    for (int t = 0; t < COUNT(all_types); t++)
        for (sprax_transpose op = SPRAX_NO_TRANSPOSE; op <= SPRAX_ADJOINT; op++)
            check_flow((flow){18, all_types[t], 1, .skew = true, .interleaved = t % 2}, op);
}

TEST(the_multigrid_is_kept_until_the_constraints_or_the_body_change_much)
{
    static const struct {
        int first, count;
        double stiffness;
        const char *main_block;
    } steps[] = {{0, 40, 1, "built:"}, {0, 42, 1, "kept:"}, {1, 42, 1.001, "kept:"},
                 {0, 8, 1, "built:"},  {0, 9, 2, "built:"}, {0, 60, 2, "built:"}};
    sprax_solver *solver = NULL;
    for (int s = 0; s < COUNT(steps); s++) {
        sprax_matrix *k = held_membrane(60, steps[s].first, steps[s].count, steps[s].stiffness);
        if (solver) assert_ok(sprax_solver_update(solver, k));
        if (!solver) solver = solver_with(k, "direct=off");
        assert_in_range(solve(solver, k, SPRAX_NO_TRANSPOSE), 1, 40);
        assert_true(explains(solver, "as springs") && explains(solver, steps[s].main_block));
        sprax_matrix_destroy(&k);
    }
    sprax_solver_destroy(&solver);
}

TEST(other_matrices_are_not_taken_for_saddle_points)
{
    sprax_matrix *others[] = {
        grid_matrix(SPRAX_DOUBLE, 9, 0, 0), grid_matrix(SPRAX_DOUBLE, 9, 0, 5),
        grid_matrix(SPRAX_DOUBLE, 9, -4, 0), random_matrix(SPRAX_DOUBLE, 300, 300, 9, 1, ""),
        random_matrix(SPRAX_DOUBLE, 30, 20, 9, 1, "")};
    for (int c = 0; c < COUNT(others); c++) {
        bool is_saddle = true;
        assert_ok(spx_is_saddle_point(others[c], &is_saddle));
        assert_false(is_saddle);
        sprax_matrix *m = NULL;
        if (c == 2)
            assert_fails(sprax_preconditioner_create(others[c], "schur", NULL, &m),
                         SPRAX_ERROR_NUMERIC, "main block");
        sprax_matrix_destroy(&others[c]);
    }
    check_preconditioner("schur"); /* with no constraints it is multigrid */
}

static sprax_status build_and_refresh(void *k)
{
    sprax_options *options = NULL;
    sprax_matrix *m = NULL;
    sprax_status status = sprax_options_create(NULL, &options);
    if (status == SPRAX_OK) status = sprax_options_set(options, "inner.preconditioner", "jacobi");
    if (status == SPRAX_OK) status = sprax_preconditioner_create(k, "schur", options, &m);
    if (status == SPRAX_OK) status = spx_preconditioner_refresh(m, &(sprax_problem){.a = k});
    sprax_matrix_destroy(&m);
    sprax_options_destroy(&options);
    return status;
}

TEST(allocations_may_fail)
{
    sprax_matrix *cases[] = {held_membrane(5, 0, 2, 1),
                             flow_matrix((flow){5, SPRAX_DOUBLE, 1, .interleaved = true})};
    for (int c = 0; c < COUNT(cases); c++) {
        fail_each_allocation(build_and_refresh, cases[c]);
        sprax_matrix_destroy(&cases[c]);
    }
}

RUN_TESTS(cmocka_unit_test(flow_takes_few_iterations_however_it_is_written),
          cmocka_unit_test(the_multigrid_is_kept_until_the_constraints_or_the_body_change_much),
          cmocka_unit_test(other_matrices_are_not_taken_for_saddle_points),
          cmocka_unit_test(allocations_may_fail))

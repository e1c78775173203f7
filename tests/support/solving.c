#include "support/solving.h"

#include <string.h>

test_system system_of(sprax_matrix *a, bool consistent)
{
    const sprax_type type = sprax_matrix_type(a);
    test_system system = {a, random_vector(type, sprax_matrix_rows(a), 1, 11),
                          random_vector(type, sprax_matrix_cols(a), 1, 12)};
    if (consistent) assert_ok(sprax_matrix_multiply(a, system.x, system.b));
    assert_ok(sprax_vector_fill(NAN, system.x));
    return system;
}

void system_free(test_system *system)
{
    sprax_matrix_destroy(&system->a);
    sprax_vector_destroy(&system->b);
    sprax_vector_destroy(&system->x);
}

sprax_result solve_with(const test_system *system, const char *settings)
{
    sprax_options *options = options_of("%s", settings);
    sprax_result result;
    long double size = 0;
    assert_ok(sprax_solve(system->a, system->b, options, system->x, &result));
    sprax_options_destroy(&options);
    assert_ok(sprax_vector_norm(system->x, SPRAX_NORM_MAX, &size));
    assert_true(isfinite(size));
    if (sprax_matrix_rows(system->a) == sprax_matrix_cols(system->a) && result.projected == 0 &&
        sprax_matrix_entries(system->a) > 0) {
        const double residual = true_residual(system->a, SPRAX_NO_TRANSPOSE, system->x, system->b);
        const bool single = sprax_type_real(sprax_matrix_type(system->a)) == SPRAX_FLOAT;
        assert_near(result.residual, residual, 0.5 * result.residual + (single ? 1e-6 : 1e-14));
    }
    return result;
}

sprax_solver *solver_with(const sprax_matrix *a, const char *settings)
{
    sprax_options *options = options_of("%s", settings);
    sprax_solver *solver = NULL;
    assert_ok(sprax_solver_create(a, options, &solver));
    sprax_options_destroy(&options);
    return solver;
}

bool explains(const sprax_solver *solver, const char *words)
{
    char *text = NULL;
    assert_ok(sprax_solver_explain(solver, SPRAX_AS_TEXT, &text));
    const bool found = strstr(text, words) != NULL;
    sprax_text_destroy(&text);
    return found;
}

void assert_explains(const sprax_solver *solver, const char *words)
{
    char *text = NULL;
    assert_ok(sprax_solver_explain(solver, SPRAX_AS_TEXT, &text));
    if (!strstr(text, words)) fail_msg("'%s' is not in:\n%s", words, text);
    sprax_text_destroy(&text);
}

void triplets_link(triplets *entries, int64_t i, int64_t j, long double conductance)
{
    triplets_add(entries, i, i, conductance);
    triplets_add(entries, j, j, conductance);
    triplets_add(entries, i, j, -conductance);
    triplets_add(entries, j, i, -conductance);
}

sprax_matrix *floating_grid(int64_t side, double ground)
{
    triplets entries = {0};
    triplets_add(&entries, 0, 0, ground);
    for (int64_t i = 0; i < side * side; i++) {
        if (i % side > 0) triplets_link(&entries, i, i - 1, 1);
        if (i >= side) triplets_link(&entries, i, i - side, 1);
    }
    return triplets_finish(&entries, SPRAX_DOUBLE, side * side, side * side, NULL);
}

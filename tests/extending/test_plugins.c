#include "support/format_check.h"
#include "support/method_check.h"
#include "support/support.h"

/* The 1 is lost in a sum of floats, but not by the example's kernel. */
static sprax_scalar delicate_dot(void)
{
    sprax_vector *x = NULL;
    sprax_scalar dot = 0;
    assert_ok(sprax_vector_from_array(SPRAX_FLOAT, 2, 1, (float[]){16385, 0}, SPRAX_COPY, &x));
    assert_ok(sprax_vector_dot(x, x, &dot));
    sprax_vector_destroy(&x);
    return dot - 16384.0L * 16386;
}

TEST(the_option_loads_a_plug_in_whose_names_then_work)
{
    sprax_matrix *a = grid_matrix(SPRAX_DOUBLE, 10, 1, 0.2);
    sprax_vector *b = random_vector(SPRAX_DOUBLE, 100, 1, 1),
                 *x = random_vector(SPRAX_DOUBLE, 100, 1, 2);
    sprax_options *options = options_of("method=mr preconditioner=neumann format=pairs");
    sprax_result result;
    assert_fails(sprax_solve(a, b, options, x, &result), SPRAX_ERROR_INPUT, "mr");
    assert_near(delicate_dot(), 0, 0);

    assert_ok(sprax_options_set(options, "plugins", EXAMPLE ":" EXAMPLE));
    assert_ok(sprax_solve(a, b, options, x, &result));
    assert_true(true_residual(a, SPRAX_NO_TRANSPOSE, x, b) <= 1e-8);
    assert_string_equal(result.method, "mr");
    assert_string_equal(result.preconditioner, "neumann");
    assert_string_equal(result.format, "pairs");
    assert_near(delicate_dot(), 1, 0);
    sprax_options_destroy(&options);
    sprax_vector_destroy(&b);
    sprax_vector_destroy(&x);
    sprax_matrix_destroy(&a);
}

TEST(the_example_passes_the_generic_checks)
{
    assert_ok(sprax_plugin_load(EXAMPLE));
    check_method("mr");
    check_preconditioner("neumann");
    check_formats((const char *[]){"pairs"}, 1);
}

TEST(faulty_plug_ins_are_refused_every_time)
{
    const void *table = NULL;
    for (int round = 0; round < 2; round++) {
        assert_fails(sprax_plugin_load("./nonesuch.so"), SPRAX_ERROR_INPUT, "nonesuch.so");
        assert_fails(sprax_plugin_load(""), SPRAX_ERROR_INPUT, "empty");
        assert_fails(sprax_plugin_load(NO_ENTRY), SPRAX_ERROR_INPUT, "sprax_plugin_entry");
        assert_fails(sprax_plugin_load(OLD_VERSION), SPRAX_ERROR_UNSUPPORTED, "0.0.9");
        assert_fails(sprax_plugin_load(FAILS), SPRAX_ERROR_DEVICE, "no such board");
    }
    assert_fails(sprax_kernels_built_in("sell", SPRAX_FLOAT, &table), SPRAX_ERROR_INPUT, "vector");
    assert_fails(sprax_register_kernels("vector", SPRAX_FLOAT, NULL, NULL), SPRAX_ERROR_INPUT,
                 "table");
}

RUN_TESTS(cmocka_unit_test(the_option_loads_a_plug_in_whose_names_then_work),
          cmocka_unit_test(the_example_passes_the_generic_checks),
          cmocka_unit_test(faulty_plug_ins_are_refused_every_time))

#include "support/support.h"

#include "base/scalar.h"
#include "base/scope.h"

static void check_algebra(sprax_type type, int64_t n)
{
    const sprax_scalar alpha = sprax_type_is_complex(type) ? 0.5 - 2 * I : 0.5;
    const long double epsilon = spx_type_epsilon(type);
    sprax_vector *x = random_vector(type, n, 1, 1), *y = random_vector(type, n, 1, 2);
    sprax_vector *sum = NULL, *product = NULL;
    assert_ok(sprax_vector_clone(y, &sum));
    assert_ok(sprax_vector_add(alpha, x, -3, sum));
    assert_ok(sprax_vector_clone(y, &product));
    assert_ok(sprax_vector_multiply(x, product, product));

    sprax_scalar expected_dot = 0, dot = 0;
    long double expected[3] = {0};
    for (int64_t i = 0; i < n; i++) {
        const sprax_scalar u = vector_at(x, i), v = vector_at(y, i);
        assert_near(vector_at(sum, i), alpha * u - 3 * v, 16 * epsilon);
        assert_near(vector_at(product, i), u * v, 4 * epsilon);
        expected_dot += conjl(u) * v;
        expected[SPRAX_NORM_2] = hypotl(expected[SPRAX_NORM_2], cabsl(u));
        expected[SPRAX_NORM_1] += cabsl(u);
        expected[SPRAX_NORM_MAX] = fmaxl(expected[SPRAX_NORM_MAX], cabsl(u));
    }
    assert_ok(sprax_vector_dot(x, y, &dot));
    assert_near(dot, expected_dot, 2 * epsilon * n);
    for (sprax_norm which = SPRAX_NORM_2; which <= SPRAX_NORM_MAX; which++) {
        long double norm = -1;
        assert_ok(sprax_vector_norm(x, which, &norm));
        assert_near(norm, expected[which], 200 * epsilon * expected[which]);
    }
    sprax_vector *all[] = {x, y, sum, product};
    for (int i = 0; i < COUNT(all); i++) sprax_vector_destroy(&all[i]);
}

TEST(algebra_matches_plain_loops_on_each_instruction_set)
{
    static const int64_t sizes[] = {0, 1, 37, 4133, 25001};
    for (int isa = 0; sprax_instruction_set(isa); isa++) {
        sprax_options *options = options_of("threads=2 isa=%s", sprax_instruction_set(isa));
        const spx_scope outer = spx_scope_enter(options);
        for (int t = 0; t < COUNT(all_types); t++)
            for (int s = 0; s < COUNT(sizes); s++) check_algebra(all_types[t], sizes[s]);
        spx_scope_leave(outer);
        sprax_options_destroy(&options);
    }
}

TEST(norms_are_right_at_any_scale_and_show_a_nan)
{
    static const struct {
        sprax_type type;
        long double scale;
    } cases[] = {{SPRAX_DOUBLE, 1e300L},        {SPRAX_DOUBLE, 1e-300L},
                 {SPRAX_DOUBLE, 1e-160L},       {SPRAX_COMPLEX_FLOAT, 1e30L},
                 {SPRAX_COMPLEX_FLOAT, 1e-30L}, {SPRAX_FLOAT, 1e-21L}};
    for (int i = 0; i < COUNT(cases); i++) {
        sprax_vector *x = NULL;
        long double norm = 0;
        assert_ok(sprax_vector_create(cases[i].type, 100, 1, &x));
        assert_ok(sprax_vector_fill(cases[i].scale, x));
        assert_ok(sprax_vector_norm(x, SPRAX_NORM_2, &norm));
        assert_near(norm / cases[i].scale, 10, 100 * spx_type_epsilon(cases[i].type));
        vector_set(x, 50, NAN);
        for (sprax_norm which = SPRAX_NORM_2; which <= SPRAX_NORM_MAX; which++) {
            assert_ok(sprax_vector_norm(x, which, &norm));
            assert_true(isnan(norm));
        }
        sprax_vector_destroy(&x);
    }
}

TEST(assignment_converts_and_scales_in_the_wider_type)
{
    for (int from = 0; from < COUNT(all_types); from++)
        for (int to = 0; to < COUNT(all_types); to++) {
            sprax_vector *x = random_vector(all_types[from], 9, 2, 3), *y = NULL;
            assert_ok(sprax_vector_create(all_types[to], 9, 2, &y));
            if (sprax_type_is_complex(all_types[from]) && !sprax_type_is_complex(all_types[to])) {
                assert_fails(sprax_vector_assign(1, x, y), SPRAX_ERROR_INPUT, "differ in type");
            } else {
                assert_ok(sprax_vector_assign(4, x, y));
                assert_near(vector_at(y, 17), 4 * vector_at(x, 17),
                            4 * spx_type_epsilon(all_types[to]));
            }
            sprax_vector_destroy(&x);
            sprax_vector_destroy(&y);
        }
}

TEST(with_beta_zero_the_old_values_are_not_read_and_bad_arguments_are_named)
{
    sprax_vector *x = random_vector(SPRAX_DOUBLE, 5, 1, 1), *y = NULL, *other = NULL;
    assert_ok(sprax_vector_clone(x, &y));
    assert_ok(sprax_vector_fill(NAN, y));
    assert_ok(sprax_vector_add(2, x, 0, y));
    assert_near(vector_at(y, 4), 2 * vector_at(x, 4), 0);
    assert_fails(sprax_vector_add(I, x, 1, y), SPRAX_ERROR_INPUT, "complex");
    assert_fails(sprax_vector_view(x, 1, 1, &other), SPRAX_ERROR_INPUT, "cannot view");
    assert_fails(sprax_vector_create(SPRAX_DOUBLE, -1, 1, &other), SPRAX_ERROR_INPUT, "negative");
    assert_fails(sprax_vector_create((sprax_type)9, 1, 1, &other), SPRAX_ERROR_INPUT, "sprax_type");
    assert_ok(sprax_vector_create(SPRAX_DOUBLE, 4, 1, &other));
    assert_fails(sprax_vector_add(1, x, 1, other), SPRAX_ERROR_INPUT, "5 x 1 and 4 x 1");
    sprax_vector_destroy(&x);
    sprax_vector_destroy(&y);
    sprax_vector_destroy(&other);
}

RUN_TESTS(cmocka_unit_test(algebra_matches_plain_loops_on_each_instruction_set),
          cmocka_unit_test(norms_are_right_at_any_scale_and_show_a_nan),
          cmocka_unit_test(assignment_converts_and_scales_in_the_wider_type),
          cmocka_unit_test(with_beta_zero_the_old_values_are_not_read_and_bad_arguments_are_named))

/* The operations on device arrays and slots, against plain loops. */
#include "device.h"

/* One group, one group and a bit, and many. */
static const int64_t lengths[] = {0, 1, 257, 70001};

static sprax_scalar in_type(sprax_type type, sprax_scalar value)
{
    return sprax_type_is_complex(type) ? value : creall(value);
}

TEST(updates_take_coefficients_from_slots_and_end_in_a_sum)
{
    for (int c = 0; c < COUNT(device_types) * COUNT(lengths); c++) {
        const sprax_type type = device_types[c / COUNT(lengths)];
        const int64_t n = lengths[c % COUNT(lengths)];
        twin x = random_twin(type, n, 1), y = random_twin(type, n, 2), z = random_twin(type, n, 2),
             slots = random_twin(SPRAX_COMPLEX_DOUBLE, 2, 3);
        const sprax_scalar factor = in_type(type, CMPLXL(2, -1)),
                           held = in_type(type, CMPLXL(0.5, 0.25));
        set(slots, 0, held);
        const spx_update update = {{factor, slot(slots, 0)}, {-3, NULL}, z.there,          z.there,
                                   slot(slots, 1),           z.there,    .bilinear = c % 2};
        assert_ok(spx_device_combine(stream(), type, n, x.there, &update));
        fetched(z);
        sprax_scalar sum = 0;
        for (int64_t i = 0; i < n; i++) {
            assert_near(at(z, i), factor * held * at(x, i) - 3 * at(y, i),
                        20 * spx_type_epsilon(type));
            sum += (update.bilinear ? at(z, i) : conjl(at(z, i))) * at(z, i);
        }
        assert_near(at(fetched(slots), 1), sum, 1e-13 * (double)n);
        RELEASE(x, y, z, slots);
    }
}

TEST(sums_and_norms_agree_with_the_plain_loop)
{
    for (int c = 0; c < COUNT(device_types) * COUNT(lengths); c++) {
        const sprax_type type = device_types[c / COUNT(lengths)];
        const int64_t n = lengths[c % COUNT(lengths)];
        twin x = random_twin(type, n, 1), y = random_twin(type, n, 2),
             slots = random_twin(SPRAX_COMPLEX_DOUBLE, 5, 3);
        sprax_scalar expected[5] = {0};
        for (int64_t i = 0; i < n; i++) {
            const long double size = cabsl(4 * at(x, i));
            expected[SPX_SUM_SQUARES] += size * size;
            expected[SPX_SUM_MAGNITUDES] += size;
            expected[SPX_LARGEST] = fmaxl(creall(expected[SPX_LARGEST]), size);
            expected[3] += conjl(at(x, i)) * at(y, i);
            expected[4] += at(x, i) * at(y, i);
        }
        for (int m = 0; m < 3; m++)
            assert_ok(spx_device_measure(stream(), type, n, m, 4, x.there, slot(slots, m)));
        assert_ok(spx_device_dot(stream(), type, n, x.there, y.there, true, slot(slots, 3)));
        assert_ok(spx_device_dot(stream(), type, n, x.there, y.there, false, slot(slots, 4)));
        fetched(slots);
        for (int k = 0; k < 5; k++) assert_near(at(slots, k), expected[k], 1e-13 * (double)n);

        if (n > 0) set(x, n / 3, NAN);
        for (int m = 0; m < 3 && n > 0; m++) {
            assert_ok(spx_device_measure(stream(), type, n, m, 1, x.there, slot(slots, m)));
            assert_true(isnan(creall(at(fetched(slots), m))));
        }
        RELEASE(x, y, slots);
    }
}

TEST(assignments_convert_between_all_types)
{
    enum { N = 300 };
    for (int c = 0; c < COUNT(device_types) * COUNT(device_types); c++) {
        const sprax_type from = device_types[c / COUNT(device_types)],
                         to = device_types[c % COUNT(device_types)];
        twin x = random_twin(from, N, 1), y = random_twin(to, N, 2);
        assert_ok(spx_device_assign(stream(), N, (spx_coefficient){CMPLXL(2, 3), NULL}, from,
                                    x.there, to, y.there));
        fetched(y);
        for (int i = 0; i < N; i++)
            assert_near(at(y, i), in_type(to, CMPLXL(2, 3) * at(x, i)), 10 * spx_type_epsilon(to));
        RELEASE(x, y);
    }
    twin huge = random_twin(SPRAX_DOUBLE, 1, 1), small = random_twin(SPRAX_FLOAT, 1, 1);
    set(huge, 0, 0x1p900);
    assert_ok(spx_device_assign(stream(), 1, (spx_coefficient){0x1p-899, NULL}, huge.type,
                                huge.there, small.type, small.there));
    assert_true(at(fetched(small), 0) == 2);
    assert_fails(spx_device_assign(stream(), 1, (spx_coefficient){1, NULL}, SPRAX_LONG_DOUBLE,
                                   huge.there, small.type, small.there),
                 SPRAX_ERROR_UNSUPPORTED, "long double");
    RELEASE(huge, small);
}

TEST(element_wise_operations_stay_within_their_range)
{
    enum { N = 301 };
    twin order = random_twin(SPRAX_FLOAT, N, 0);
    int32_t *index = order.host;
    for (int i = 0; i < N; i++) index[i] = i * 5 % N;
    send(order);
    for (int t = 0; t < COUNT(device_types); t++) {
        const sprax_type type = device_types[t];
        twin x = random_twin(type, N, 1), y = random_twin(type, N, 2),
             z = random_twin(type, 5 * N + 1, 3);
        void *part[5];
        for (int k = 0; k < 5; k++) part[k] = spx_element(type, z.there, k * N);
        const sprax_scalar last = at(z, 5 * N);
        assert_ok(spx_device_smooth_from_zero(
            stream(), type, N,
            &(spx_smoothing){.step = 3, .d = x.there, .b = y.there, .next = part[4]}));
        assert_ok(spx_device_gather(stream(), type, N, order.there, x.there, part[3]));
        assert_ok(spx_device_conjugate(stream(), type, N, x.there, part[2]));
        assert_ok(spx_device_multiply(stream(), type, N, x.there, y.there, part[1]));
        assert_ok(spx_device_fill(stream(), type, N, CMPLXL(7, 8), part[0]));
        fetched(z);
        for (int i = 0; i < N; i++) {
            assert_true(at(z, i) == in_type(type, CMPLXL(7, 8)));
            assert_near(at(z, N + i), at(x, i) * at(y, i), 4 * spx_type_epsilon(type));
            assert_true(at(z, 2 * N + i) == conjl(at(x, i)));
            assert_true(at(z, 3 * N + i) == at(x, index[i]));
            assert_near(at(z, 4 * N + i), 3 * at(x, i) * at(y, i), 20 * spx_type_epsilon(type));
        }
        assert_true(at(z, 5 * N) == last);
        RELEASE(x, y, z);
    }
    RELEASE(order);
}

TEST(a_breakdown_sticks_and_stops_updates)
{
    enum { HALT, A, RESULT, SLOTS };
    twin slots = random_twin(SPRAX_COMPLEX_DOUBLE, SLOTS, 1), x = random_twin(SPRAX_DOUBLE, 1, 2);
    const spx_coefficient a = {2, slot(slots, A)}, b = {CMPLXL(1e200, -3e200), NULL},
                          zero = {0, NULL};
    spx_slot *result = slot(slots, RESULT), *halt = slot(slots, HALT);
    set(slots, HALT, 0);
    assert_ok(spx_device_ratio(stream(), SPRAX_COMPLEX_DOUBLE, a, b, result, halt));
    assert_near(at(fetched(slots), RESULT), 2 * at(slots, A) / b.factor, 1e-215);
    assert_ok(spx_device_times(stream(), SPRAX_COMPLEX_DOUBLE, a, b, result, halt));
    assert_near(at(fetched(slots), RESULT), 2 * at(slots, A) * b.factor, 1e186);
    assert_true(at(slots, HALT) == 0);

    assert_ok(spx_device_times(stream(), SPRAX_COMPLEX_FLOAT, a, b, result, halt));
    assert_true(at(fetched(slots), HALT) == 1);
    set(slots, HALT, 0);
    assert_ok(spx_device_ratio(stream(), SPRAX_DOUBLE, a, zero, result, halt));
    assert_ok(spx_device_ratio(stream(), SPRAX_DOUBLE, a, a, result, halt));
    assert_true(at(fetched(slots), RESULT) == 0 && at(slots, HALT) == 1);

    const sprax_scalar before = at(x, 0);
    assert_ok(spx_device_combine(stream(), x.type, 1, x.there,
                                 &(spx_update){.alpha.factor = 5, .z = x.there, .halt = halt}));
    assert_true(at(fetched(x), 0) == before);
    RELEASE(slots, x);
}

TEST(a_unit_is_a_power_of_two)
{
    static const double cases[][2] = {
        {5, 4}, {0x1.8p-700, 0x1p-700}, {0, 1}, {INFINITY, 1}, {NAN, 1}};
    twin slots = random_twin(SPRAX_COMPLEX_DOUBLE, 3, 1);
    for (int c = 0; c < COUNT(cases); c++) {
        set(slots, 0, cases[c][0]);
        assert_ok(spx_device_unit(stream(), slot(slots, 0), slot(slots, 1), slot(slots, 2)));
        assert_true(at(fetched(slots), 1) == cases[c][1] && at(slots, 2) == 1 / cases[c][1]);
    }
    RELEASE(slots);
}

RUN_TESTS(cmocka_unit_test(updates_take_coefficients_from_slots_and_end_in_a_sum),
          cmocka_unit_test(sums_and_norms_agree_with_the_plain_loop),
          cmocka_unit_test(assignments_convert_between_all_types),
          cmocka_unit_test(element_wise_operations_stay_within_their_range),
          cmocka_unit_test(a_breakdown_sticks_and_stops_updates),
          cmocka_unit_test(a_unit_is_a_power_of_two))

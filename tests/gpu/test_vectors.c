/* Vectors, matrices and tasks on a real device, through the public calls. */
#include "gpu/device.h"

enum { N = 1000 };

static sprax_traffic since(sprax_traffic before)
{
    const sprax_traffic now = sprax_context_traffic(device());
    return (sprax_traffic){.uploads = now.uploads - before.uploads,
                           .downloads = now.downloads - before.downloads,
                           .bytes_downloaded = now.bytes_downloaded - before.bytes_downloaded};
}

static sprax_matrix *matrix_there(sprax_type type, int64_t rows, int64_t cols)
{
    sprax_matrix *host = random_matrix(type, rows, cols, 9, 1, ""), *a = NULL;
    sprax_options *options = options_of("device=%s", sprax_context_name(device()));
    assert_ok(sprax_matrix_copy(host, SPRAX_NO_TRANSPOSE, type, options, &a));
    sprax_options_destroy(&options);
    sprax_matrix_destroy(&host);
    return a;
}

TEST(products_agree_with_the_plain_loop)
{
    static const int64_t shapes[][2] = {{70, 50}, {0, 5}, {5, 0}};
    for (int t = 0; t < COUNT(all_types); t++)
        for (int s = 0; s < COUNT(shapes); s++)
            for (sprax_transpose op = SPRAX_NO_TRANSPOSE; op <= SPRAX_ADJOINT; op++) {
                const sprax_type type = all_types[t];
                const bool plain = op == SPRAX_NO_TRANSPOSE;
                sprax_matrix *a = matrix_there(type, shapes[s][0], shapes[s][1]);
                sprax_vector *x = random_vector(type, shapes[s][plain], 2, 1);
                sprax_vector *y = random_vector(type, shapes[s][!plain], 2, 2);
                assert_ok(sprax_matrix_apply(a, op, 1, x, 0, y));
                if (s == 0)
                    assert_ptr_equal(sprax_vector_context(y),
                                     spx_device_has_type(type) ? device() : sprax_context_host());
                assert_product(a, op, x, y);
                sprax_vector_destroy(&x);
                sprax_vector_destroy(&y);
                sprax_matrix_destroy(&a);
            }
}

TEST(operations_follow_the_preference_and_move_only_their_sums)
{
    sprax_vector *x = NULL, *y = NULL;
    const sprax_traffic before = sprax_context_traffic(device());
    sprax_scalar dot = 0;
    long double norm = 0;
    assert_ok(sprax_vector_create_on(device(), SPRAX_COMPLEX_DOUBLE, N, 1, &x));
    assert_ok(sprax_vector_fill(2 * I, x));
    assert_ok(sprax_vector_clone(x, &y));
    assert_ok(sprax_vector_multiply(x, y, y));
    assert_ok(sprax_vector_add(3, x, -2, y));
    assert_ok(sprax_vector_dot(x, y, &dot));
    assert_ok(sprax_vector_norm(y, SPRAX_NORM_1, &norm));
    assert_near(dot, N * (12 - 16 * I), 0);
    assert_near(norm, 10 * N, 1e-9);
    assert_true(since(before).uploads == 0 && since(before).bytes_downloaded == 32);
    for (int exponent = -1070; exponent < 1100; exponent += 2070) { /* squares leave the range */
        assert_ok(sprax_vector_fill(ldexpl(1, exponent), x));
        assert_ok(sprax_vector_norm(x, SPRAX_NORM_2, &norm));
        assert_near(ldexpl(norm, -exponent), sqrtl(N), 1e-12);
    }
    sprax_vector_destroy(&x);
    sprax_vector_destroy(&y);
}

TEST(borrowed_host_arrays_are_current_between_calls)
{
    double in[3] = {1, 2, 3}, out[3] = {0};
    sprax_vector *x = NULL, *y = NULL;
    assert_ok(sprax_vector_from_array(SPRAX_DOUBLE, 3, 1, in, SPRAX_BORROW, &x));
    assert_ok(sprax_vector_from_array(SPRAX_DOUBLE, 3, 1, out, SPRAX_BORROW, &y));
    sprax_vector_prefer(y, device());
    const sprax_traffic before = sprax_context_traffic(device());
    for (int round = 0; round < 2; round++) {
        in[2] += 4;
        assert_ok(sprax_vector_assign(2, x, y));
        assert_near(out[2], 2 * in[2], 0);
    }
    assert_true(since(before).uploads == 2 && since(before).downloads == 2);
    sprax_vector_destroy(&x);
    sprax_vector_destroy(&y);
}

TEST(the_callers_pointers_are_used_in_place_and_in_the_order_of_its_stream)
{
    sprax_matrix *a = matrix_there(SPRAX_DOUBLE, N, N);
    sprax_vector *x = NULL, *y = NULL, *seen = NULL;
    const twin in = random_twin(SPRAX_DOUBLE, N, 1), out = random_twin(SPRAX_DOUBLE, N, 2);
    spx_stream *own = NULL;
    assert_ok(spx_stream_create(device(), &own));
    void *native = spx_stream_native(own);
    assert_ok(sprax_matrix_tune(a, 100, 0));
    assert_ok(sprax_vector_from_device(device(), SPRAX_DOUBLE, N, 1, in.there, native, &x));
    assert_ok(sprax_vector_from_device(device(), SPRAX_DOUBLE, N, 1, out.there, native, &y));

    const sprax_traffic before = sprax_context_traffic(device());
    assert_ok(spx_device_fill(own, SPRAX_DOUBLE, N, 3, in.there));
    assert_ok(sprax_matrix_multiply(a, x, y));
    assert_true(since(before).uploads == 0 && since(before).downloads == 0);
    assert_ok(spx_stream_copy(own, SPRAX_DOWNLOAD, out.there, bytes_of(out), out.host));
    assert_ok(spx_stream_wait(own));
    assert_ok(sprax_vector_from_array(SPRAX_DOUBLE, N, 1, out.host, SPRAX_BORROW, &seen));
    assert_near(vector_at(x, 7), 3, 0);
    assert_product(a, SPRAX_NO_TRANSPOSE, x, seen);
    void *values = NULL;
    assert_ok(sprax_vector_access(y, NULL, SPRAX_WRITE, &values));
    ((double *)values)[5] = 9;
    assert_ok(sprax_vector_release(y, SPRAX_WRITE));
    assert_near(at(fetched(out), 5), 9, 0);
    assert_fails(sprax_matrix_multiply(a, x, x), SPRAX_ERROR_INPUT, "overlap");

    sprax_vector_destroy(&seen);
    sprax_vector_destroy(&x);
    sprax_vector_destroy(&y);
    assert_fails(
        sprax_vector_from_device(device(), SPRAX_DOUBLE, 1, 1, (char *)in.there + 1, NULL, &x),
        SPRAX_ERROR_INPUT, "aligned");
    spx_stream_destroy(&own);
    sprax_matrix_destroy(&a);
    RELEASE(in, out);
}

TEST(a_prefetch_makes_the_only_copy_and_holds_off_writers)
{
    sprax_vector *x = random_vector(SPRAX_DOUBLE, N, 1, 1);
    const sprax_scalar last = vector_at(x, N - 1);
    sprax_token *token = NULL;
    const sprax_traffic before = sprax_context_traffic(device());
    assert_ok(sprax_vector_prefetch(x, device(), &token));
    assert_fails(sprax_vector_fill(0, x), SPRAX_ERROR_CONFLICT, "open for reading");
    assert_ok(sprax_token_wait(&token));
    sprax_vector_prefer(x, device());
    assert_ok(sprax_vector_assign(2, x, x));
    assert_ok(sprax_vector_prefetch(x, NULL, &token));
    assert_near(vector_at(x, N - 1), 2 * last, 0); /* a reader waits for the copy */
    assert_true(sprax_token_is_done(token));
    sprax_vector_destroy(&x);
    assert_ok(sprax_token_wait(&token));
    assert_true(since(before).uploads == 1 && since(before).downloads == 1);
}

static sprax_status copy_on_stream(void *data, void *const *values, void *native)
{
    (void)data;
    return device()->device->copy(native, SPRAX_WITHIN_DEVICE, values[0], N * sizeof(double),
                                  values[1]);
}

TEST(a_device_task_comes_after_earlier_work)
{
    sprax_vector *x = NULL, *y = random_vector(SPRAX_DOUBLE, N, 1, 1);
    sprax_token *token = NULL;
    long double norm = 0;
    assert_ok(sprax_vector_create_on(device(), SPRAX_DOUBLE, N, 1, &x));
    assert_ok(sprax_vector_fill(5, x));
    const sprax_operand operands[] = {{x, SPRAX_READ}, {y, SPRAX_WRITE_ONLY}};
    assert_ok(sprax_task_start(device(), operands, 2, copy_on_stream, NULL, &token));
    assert_fails(sprax_vector_norm(y, SPRAX_NORM_2, &norm), SPRAX_ERROR_CONFLICT, "writing");
    assert_ok(sprax_token_wait(&token));
    assert_near(vector_at(y, N - 1), 5, 0);
    sprax_vector_destroy(&x);
    sprax_vector_destroy(&y);
}

static sprax_device real_device;
static int frees;

static void count_free(sprax_memory_kind kind, void *memory)
{
    frees++;
    real_device.free(kind, memory);
}

/* Freeing device memory waits for every stream, and so for all other tasks. */
TEST(waiting_for_a_token_frees_no_device_memory)
{
    sprax_device *module = (sprax_device *)device()->device;
    sprax_vector *x = random_vector(SPRAX_DOUBLE, N, 1, 1),
                 *y = random_vector(SPRAX_DOUBLE, N, 1, 2);
    const sprax_operand operands[] = {{x, SPRAX_READ}, {y, SPRAX_WRITE_ONLY}};
    sprax_token *token = NULL;
    sprax_context_trim(device());
    real_device = *module;
    module->free = count_free;
    assert_ok(sprax_vector_prefetch(x, device(), &token));
    assert_ok(sprax_token_wait(&token));
    assert_ok(sprax_task_start(device(), operands, 2, copy_on_stream, NULL, &token));
    assert_ok(sprax_token_wait(&token));
    module->free = real_device.free;
    assert_int_equal(frees, 0);
    assert_near(vector_at(y, N - 1), vector_at(x, N - 1), 0);
    sprax_vector_destroy(&x);
    sprax_vector_destroy(&y);
}

TEST(a_vector_too_large_for_the_device_is_an_error)
{
    enum { ROWS = 1 << 30 };
    sprax_vector *x = NULL;
    const int64_t columns = 1 + device()->device->facts.memory / ROWS;
    assert_fails(sprax_vector_create_on(device(), SPRAX_DOUBLE, ROWS, columns, &x),
                 SPRAX_ERROR_MEMORY, "memory");
    assert_ok(sprax_vector_create_on(device(), SPRAX_DOUBLE, N, 1, &x));
    sprax_vector_destroy(&x);
}

RUN_TESTS(cmocka_unit_test(products_agree_with_the_plain_loop),
          cmocka_unit_test(operations_follow_the_preference_and_move_only_their_sums),
          cmocka_unit_test(borrowed_host_arrays_are_current_between_calls),
          cmocka_unit_test(the_callers_pointers_are_used_in_place_and_in_the_order_of_its_stream),
          cmocka_unit_test(a_prefetch_makes_the_only_copy_and_holds_off_writers),
          cmocka_unit_test(a_device_task_comes_after_earlier_work),
          cmocka_unit_test(waiting_for_a_token_frees_no_device_memory),
          cmocka_unit_test(a_vector_too_large_for_the_device_is_an_error))

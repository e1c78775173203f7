/* Tasks on the host. Those on a device are in tests/gpu. */
#include "support/support.h"

#include <semaphore.h>

static sprax_status double_when_told(void *go, void *const *values, void *stream)
{
    if (go) sem_wait(go);
    *(double *)values[1] = 2 * *(const double *)values[0];
    return stream ? SPRAX_ERROR_CALLBACK : SPRAX_OK;
}

TEST(a_token_holds_its_accesses_until_it_is_waited_for)
{
    sprax_vector *x = random_vector(SPRAX_DOUBLE, 1, 1, 1),
                 *y = random_vector(SPRAX_DOUBLE, 1, 1, 2);
    const sprax_operand operands[] = {{x, SPRAX_READ}, {y, SPRAX_WRITE_ONLY}};
    sprax_token *token = NULL, *second = NULL;
    sem_t go;
    sem_init(&go, 0, 0);
    assert_ok(sprax_task_start(NULL, operands, 2, double_when_told, &go, &token));
    assert_false(sprax_token_is_done(token));
    const sprax_scalar value = vector_at(x, 0);
    assert_fails(sprax_vector_fill(0, x), SPRAX_ERROR_CONFLICT, "open for reading");
    assert_fails(sprax_task_start(NULL, operands, 2, double_when_told, NULL, &second),
                 SPRAX_ERROR_CONFLICT, "open for writing");
    assert_null(second);
    sprax_vector_destroy(&x);
    sem_post(&go);
    assert_ok(sprax_token_wait(&token));
    assert_near(vector_at(y, 0), 2 * value, 0);
    assert_ok(sprax_token_wait(&token));
    sem_destroy(&go);
    sprax_vector_destroy(&y);
}

static sprax_status refuse(void *data, void *const *values, void *stream)
{
    (void)data, (void)values, (void)stream;
    return sprax_fail(SPRAX_ERROR_CALLBACK, "not today");
}

TEST(a_failure_reaches_the_waiting_thread)
{
    sprax_token *token = NULL;
    assert_ok(sprax_task_start(NULL, NULL, 0, refuse, NULL, &token));
    assert_fails(sprax_token_wait(&token), SPRAX_ERROR_CALLBACK, "not today");
    assert_fails(sprax_task_start(NULL, NULL, 9, refuse, NULL, &token), SPRAX_ERROR_INPUT,
                 "operands");
}

static sprax_status prefetch_and_run(void *data)
{
    const sprax_operand *operands = data;
    sprax_token *fetch = NULL, *task = NULL;
    sprax_status status = sprax_vector_prefetch(operands[0].vector, NULL, &fetch);
    if (status == SPRAX_OK)
        status = sprax_task_start(NULL, operands, 2, double_when_told, NULL, &task);
    assert_ok(sprax_token_wait(&task));
    assert_ok(sprax_token_wait(&fetch));
    return status;
}

TEST(each_allocation_may_fail)
{
    sprax_vector *x = random_vector(SPRAX_DOUBLE, 1, 1, 1),
                 *y = random_vector(SPRAX_DOUBLE, 1, 1, 2);
    fail_each_allocation(prefetch_and_run, (sprax_operand[]){{x, SPRAX_READ}, {y, SPRAX_WRITE}});
    assert_ok(sprax_vector_assign(1, y, x));
    sprax_vector_destroy(&x);
    sprax_vector_destroy(&y);
}

RUN_TESTS(cmocka_unit_test(a_token_holds_its_accesses_until_it_is_waited_for),
          cmocka_unit_test(a_failure_reaches_the_waiting_thread),
          cmocka_unit_test(each_allocation_may_fail))

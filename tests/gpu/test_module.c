/* Opening a device, and its memory, streams and events. */
#include "device.h"

#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static void assert_in_child(bool (*holds)(void))
{
    const pid_t child = fork();
    if (child == 0) _exit(holds() ? 0 : 1);
    int status = -1;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

static bool is_unavailable(const char *name, const char *words)
{
    const sprax_context *context = sprax_context_host();
    return sprax_context_find(name, &context) == SPRAX_ERROR_DEVICE && !context &&
           strstr(sprax_last_error(), name) && strstr(sprax_last_error(), words);
}

static bool hidden_devices_are_unavailable(void)
{
    setenv("OCL_ICD_VENDORS", "/nonexistent", 1);
    unsetenv("OCL_ICD_FILENAMES");
    setenv("CUDA_VISIBLE_DEVICES", "", 1);
    return is_unavailable("opencl", "is not available") &&
           is_unavailable("cuda", "is not available") &&
           is_unavailable("../abacus", "choose from host, cuda and opencl");
}

/* It comes first, before this process has a driver. */
TEST(a_missing_driver_is_an_error)
{
    assert_in_child(hidden_devices_are_unavailable);
}

/* It comes before any other test that opens the device. */
TEST(the_program_keeps_its_signal_handlers)
{
    static const int signals[] = {SIGINT, SIGTERM, SIGUSR1, SIGFPE};
    struct sigaction before[COUNT(signals)], after;
    for (int s = 0; s < COUNT(signals); s++) sigaction(signals[s], NULL, &before[s]);
    twin x = random_twin(SPRAX_DOUBLE, 3, 1);
    assert_ok(spx_device_fill(stream(), x.type, x.n, 2, x.there));
    assert_ok(spx_stream_wait(stream()));
    RELEASE(x);
    for (int s = 0; s < COUNT(signals); s++) {
        sigaction(signals[s], NULL, &after);
        assert_true(after.sa_handler == before[s].sa_handler);
    }
}

static const sprax_context *opened;

static bool the_device_is_refused(void)
{
    void *memory = NULL;
    return is_unavailable(opened->name, "fork") &&
           opened->allocate(opened, 8, &memory) == SPRAX_ERROR_DEVICE &&
           spx_stream_wait(spx_context_stream(opened)) == SPRAX_ERROR_DEVICE;
}

TEST(the_child_of_a_fork_gets_an_error_and_does_not_hang)
{
    opened = device();
    assert_in_child(the_device_is_refused);
}

TEST(running_out_of_memory_leaves_the_device_usable)
{
    void *memory = &memory;
    const size_t too_much = 4 * (size_t)device()->device->facts.memory;
    assert_fails(device()->allocate(device(), too_much, &memory), SPRAX_ERROR_MEMORY,
                 "device memory");
    assert_null(memory);
    twin x = random_twin(SPRAX_DOUBLE, 3, 1);
    assert_ok(device()->device->check_address(x.there));
    assert_ok(spx_device_fill(stream(), x.type, x.n, 2, x.there));
    assert_true(at(fetched(x), 2) == 2);
    RELEASE(x);
}

TEST(events_order_the_work_of_two_streams)
{
    enum { N = 100000, DOUBLINGS = 20 };
    twin x = random_twin(SPRAX_DOUBLE, N, 1), y = random_twin(SPRAX_DOUBLE, N, 2);
    spx_stream *other = NULL;
    void *pinned = NULL;
    assert_ok(spx_stream_create(device(), &other));
    assert_ok(device()->device->allocate(SPRAX_PINNED_MEMORY, bytes_of(x), &pinned));
    for (int k = 0; k < DOUBLINGS; k++)
        assert_ok(spx_device_combine(stream(), x.type, N, x.there,
                                     &(spx_update){.alpha.factor = 2, .z = x.there}));

    spx_event doubled, copied;
    bool happened = false;
    assert_ok(spx_event_record(stream(), &doubled));
    assert_ok(spx_stream_follow(other, doubled));
    assert_ok(spx_stream_copy(other, SPRAX_WITHIN_DEVICE, x.there, bytes_of(x), y.there));
    assert_ok(spx_stream_copy(other, SPRAX_DOWNLOAD, y.there, bytes_of(x), pinned));
    assert_ok(spx_event_record(other, &copied));
    assert_ok(spx_event_wait(copied));
    assert_ok(spx_event_test(doubled, &happened));
    assert_true(happened);
    for (int i = 0; i < N; i++) assert_true(((double *)pinned)[i] == at(x, i) * (1 << DOUBLINGS));

    spx_event_destroy(&doubled);
    spx_event_destroy(&copied);
    assert_ok(spx_stream_wait(other));
    spx_stream_destroy(&other);
    device()->device->free(SPRAX_PINNED_MEMORY, pinned);
    assert_fails(spx_stream_create(sprax_context_host(), &other), SPRAX_ERROR_INPUT, "no streams");
    RELEASE(x, y);
}

enum { SUMS = 200 };

typedef struct {
    twin x, sums;
} summing;

static void *sum_often(void *data)
{
    const summing *job = data;
    for (int k = 0; k < SUMS; k++)
        if (spx_device_dot(spx_context_stream(opened), job->x.type, job->x.n, job->x.there,
                           job->x.there, true, slot(job->sums, k)) != SPRAX_OK)
            return data;
    return NULL;
}

TEST(threads_that_share_a_stream_get_the_same_bits_every_time)
{
    summing jobs[2];
    pthread_t threads[2];
    opened = device();
    for (int t = 0; t < 2; t++)
        jobs[t] = (summing){random_twin(SPRAX_DOUBLE, 3000, t + 1),
                            random_twin(SPRAX_COMPLEX_DOUBLE, SUMS, 3)};
    for (int t = 0; t < 2; t++)
        assert_int_equal(pthread_create(&threads[t], NULL, sum_often, &jobs[t]), 0);
    for (int t = 0; t < 2; t++) {
        void *failed = NULL;
        pthread_join(threads[t], &failed);
        assert_null(failed);
        fetched(jobs[t].sums);
        for (int k = 0; k < SUMS; k++) assert_true(at(jobs[t].sums, k) == at(jobs[t].sums, 0));
        RELEASE(jobs[t].x, jobs[t].sums);
    }
}

RUN_TESTS(cmocka_unit_test(a_missing_driver_is_an_error),
          cmocka_unit_test(the_program_keeps_its_signal_handlers),
          cmocka_unit_test(the_child_of_a_fork_gets_an_error_and_does_not_hang),
          cmocka_unit_test(running_out_of_memory_leaves_the_device_usable),
          cmocka_unit_test(events_order_the_work_of_two_streams),
          cmocka_unit_test(threads_that_share_a_stream_get_the_same_bits_every_time))

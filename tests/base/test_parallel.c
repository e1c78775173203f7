#include "support/support.h"

#include "base/parallel.h"
#include "base/scope.h"
#include "base/team.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { N = 5000 };

static void mark(void *data, spx_part part)
{
    int *visits = data;
    for (int64_t i = part.begin; i < part.end; i++) visits[i]++;
}

static bool covers_once(int parts, int64_t n, const int64_t *start)
{
    int visits[N] = {0};
    if (start)
        spx_parallel_rows(parts, n, start, mark, visits);
    else
        spx_parallel_for(parts, n, mark, visits);
    bool once = true;
    for (int i = 0; i < N; i++) once &= visits[i] == (i < n);
    return once;
}

TEST(parts_cover_the_range_once)
{
    static int64_t start[N + 1];
    for (int i = 0; i < N; i++) start[i + 1] = start[i] + (i == 7 ? 100000 : i % 3);
    for (int parts = 1; parts <= 7; parts++)
        for (int64_t n = 0; n <= N; n = 3 * n + 1) {
            assert_true(covers_once(parts, n, NULL));
            assert_true(covers_once(parts, n, start));
        }
}

TEST(rows_are_shared_by_their_entries)
{
    static int64_t start[N + 1];
    for (int i = 0; i < N; i++) start[i + 1] = start[i] + (i < N / 10 ? 1000 : 1);
    const int64_t middle = spx_row_boundary(N, start, 1, 2);
    assert_near(start[middle], start[N] / 2.0, 0.02 * start[N]);
}

TEST(small_work_gets_one_part_and_a_scope_sets_the_most)
{
    sprax_options *options = options_of("threads=5 isa=portable");
    const int before = spx_threads();
    const spx_scope outer = spx_scope_enter(options);
    assert_int_equal(spx_parts_for(100), 1);
    assert_int_equal(spx_parts_for(INT64_MAX), 5);
    assert_int_equal(spx_active_isa(), SPX_ISA_PORTABLE);
    spx_scope_leave(outer);
    assert_int_equal(spx_threads(), before);
    sprax_options_destroy(&options);
}

TEST(a_forked_child_finishes_its_loops)
{
    sprax_options *options = options_of("threads=3");
    const spx_scope outer = spx_scope_enter(options);
    assert_true(covers_once(3, N, NULL));
    const pid_t child = fork();
    if (child == 0) {
        alarm(60);
        _exit(!covers_once(3, N, NULL));
    }
    int status = -1;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    spx_scope_leave(outer);
    sprax_options_destroy(&options);
}

static void mark_part(void *data, spx_part part)
{
    ((int *)data)[part.index] += part.count;
}

/* Pauses let the pool's threads fall asleep. Returns NULL if all went well. */
static void *use_pool(void *failure)
{
    for (int round = 0; round < 200; round++) {
        int visits[16] = {0};
        const int members = 1 + round % 7, parts = members + round % 5;
        if (round % 50 == 49) usleep(5000);
        spx_team_run(members, &(spx_loop){parts, parts, NULL, mark_part, visits});
        for (int p = 0; p < 16; p++)
            if (visits[p] != (p < parts ? parts : 0)) return failure;
    }
    return NULL;
}

TEST(a_team_runs_each_part_once_for_callers_side_by_side)
{
    pthread_t other;
    void *failure = NULL;
    assert_int_equal(pthread_create(&other, NULL, use_pool, &failure), 0);
    assert_null(use_pool(&other));
    pthread_join(other, &failure);
    assert_null(failure);
}

typedef struct {
    atomic_int arrived, met;
} meeting;

static void meet(void *data, spx_part part)
{
    meeting *m = data;
    m->arrived++;
    for (int patience = 30000; patience > 0 && m->arrived < part.count; patience--) usleep(1000);
    m->met += m->arrived == part.count;
}

TEST(the_pool_wakes_its_threads)
{
    for (int round = 0; round < 3; round++, usleep(20000)) {
        meeting m = {0};
        assert_true(
            spx_thread_pool_run(3, &(spx_loop){3, 3, NULL, meet, &m}, &(spx_team_times){0}));
        assert_int_equal(m.met, 3);
    }
}

RUN_TESTS(cmocka_unit_test(a_team_runs_each_part_once_for_callers_side_by_side),
          cmocka_unit_test(the_pool_wakes_its_threads),
          cmocka_unit_test(parts_cover_the_range_once),
          cmocka_unit_test(rows_are_shared_by_their_entries),
          cmocka_unit_test(small_work_gets_one_part_and_a_scope_sets_the_most),
          cmocka_unit_test(a_forked_child_finishes_its_loops))

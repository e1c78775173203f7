#include "support/ranks.h"

#include "comm/comm.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void run_one(const sprax_comm *comm, void *data)
{
    const rank_test *test = data;
    if (comm->rank == 0) printf("%s on %d (%s)\n", test->name, comm->size, comm->transport.name);
    (void)fflush(stdout);
    test->run(comm);
    assert_ok(sprax_comm_agree(comm, SPRAX_OK));
}

int run_rank_tests(const rank_test *tests, int count, const char *only)
{
    sprax_comm *world = NULL;
    int found = 0;
    setenv("CMOCKA_TEST_ABORT", "1", true);
    assert_ok(sprax_comm_world(NULL, &world));
    const char *named = getenv("TEST_RANKS"), *counts = named ? named : "1,2,3,5";
    for (const rank_test *test = tests; test < tests + count; test++) {
        if (!strstr(test->name, only)) continue;
        found++;
        if (world != sprax_comm_self()) {
            run_one(world, (void *)test);
            continue;
        }
        for (char *rest = (char *)counts; *rest; rest += *rest == ',')
            on_thread_ranks((int)strtol(rest, &rest, 10), run_one, (void *)test);
    }
    sprax_comm_destroy(&world);
    return found == 0;
}

/* Rank 1 has none, and the later ranks more and more. */
static int64_t uneven_boundary(int64_t n, int rank, int ranks)
{
    const int64_t shares = rank == 2 && ranks > 2 ? 1 : rank;
    return n * shares * shares / ((int64_t)ranks * ranks);
}

static void shuffled_set(const sprax_comm *comm, int64_t n, sprax_distribution **d)
{
    int64_t *indices = malloc((size_t)(n + 1) * sizeof *indices);
    uint64_t seed = 7;
    for (int64_t i = 0; i < n; i++) {
        const int64_t j = (int64_t)((random_uniform(&seed) + 1) / 2 * (double)(i + 1));
        indices[i] = i;
        indices[i] = indices[j];
        indices[j] = i;
    }
    const int64_t first = n * comm->rank / comm->size, end = n * (comm->rank + 1) / comm->size;
    assert_ok(sprax_distribution_indexed(comm, end - first, indices + first, d));
    free(indices);
}

sprax_distribution *test_distribution(const sprax_comm *comm, int kind, int64_t n)
{
    sprax_distribution *d = NULL;
    if (kind == 0) assert_ok(sprax_distribution_block(comm, n, &d));
    if (kind == 1 || kind == 2)
        assert_ok(sprax_distribution_cyclic(comm, n, kind == 1 ? 1 : 6, &d));
    if (kind == 3)
        assert_ok(sprax_distribution_sized(comm,
                                           uneven_boundary(n, comm->rank + 1, comm->size) -
                                               uneven_boundary(n, comm->rank, comm->size),
                                           &d));
    if (kind == 4) shuffled_set(comm, n, &d);
    assert_non_null(d);
    return d;
}

void fail_allocations_on_one_rank(const sprax_comm *comm, int stride,
                                  sprax_status (*work)(const sprax_comm *comm, void *data),
                                  void *data)
{
    const bool is_last = comm->rank == comm->size - 1;
    for (long failing = 0;; failing += stride) {
        allocations_left_on_thread = is_last ? failing : -1;
        const sprax_status status = work(comm, data);
        long double most[] = {is_last && allocations_left_on_thread < 0, status, -(int)status};
        allocations_left_on_thread = -1;
        if (status != SPRAX_ERROR_MEMORY) assert_ok(status);
        assert_ok(spx_comm_reduce(comm, SPRAX_MAX, 3, most));
        assert_true(most[1] == -most[2]);
        if (most[0] > 0) continue;
        assert_ok(status);
        return;
    }
}

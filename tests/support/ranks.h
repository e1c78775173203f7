/* Tests that run on several ranks. Such a program lives in tests/ranks/. Started by itself, it runs
 * each test on 1, 2, 3 and 5 threads that stand in for ranks (TEST_RANKS=2,16 names other counts);
 * under mpiexec, on the real ones. A failed assertion ends the whole program. */
#ifndef TESTS_SUPPORT_RANKS_H
#define TESTS_SUPPORT_RANKS_H

#include "support/support.h"

#include <sprax/ranks.h>

typedef struct {
    const char *name;
    void (*run)(const sprax_comm *comm);
} rank_test;

#define RANK_TEST(name) static void name(const sprax_comm *comm)
#define ON_RANKS(test) ((rank_test){#test, test})

/* Runs the listed ON_RANKS entries, or those whose names contain the program's argument. */
#define RUN_RANK_TESTS(...)                                                                        \
    int main(int count, char **words)                                                              \
    {                                                                                              \
        const rank_test tests[] = {__VA_ARGS__};                                                   \
        return run_rank_tests(tests, COUNT(tests), count > 1 ? words[1] : "");                     \
    }

int run_rank_tests(const rank_test *tests, int count, const char *only);

/* Runs `work` on that many threads, each a rank of a new communicator. */
void on_thread_ranks(int ranks, void (*work)(const sprax_comm *comm, void *data), void *data);

/* One of each kind: block, cyclic, block-cyclic, uneven blocks with an empty rank, a shuffled index
 * set. None is replicated. */
enum { TEST_DISTRIBUTIONS = 5 };
sprax_distribution *test_distribution(const sprax_comm *comm, int kind, int64_t n);

/* Runs `work` again and again, failing the first allocation of the last rank, then every `stride`th
 * until it needs no more. All ranks must return the same: SPRAX_ERROR_MEMORY or success. */
void fail_allocations_on_one_rank(const sprax_comm *comm, int stride,
                                  sprax_status (*work)(const sprax_comm *comm, void *data),
                                  void *data);

#endif

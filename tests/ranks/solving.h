/* Solving one system on one process and across ranks, and comparing the two. */
#ifndef TESTS_RANKS_SOLVING_H
#define TESTS_RANKS_SOLVING_H

#include "shares.h"
#include "support/solving.h"

/* A system that every rank holds whole, and the same one shared. */
typedef struct {
    test_system whole, shared;
} twins;

static inline bool is_last(const sprax_comm *comm)
{
    return sprax_comm_rank(comm) == sprax_comm_size(comm) - 1;
}

static inline sprax_vector *vector_on(const sprax_vector *x, const sprax_distribution *d)
{
    sprax_vector *y = NULL;
    assert_ok(sprax_vector_redistribute(x, d, &y));
    return y;
}

static inline twins twins_of(const sprax_comm *comm, test_system whole, int kind)
{
    sprax_matrix *a = share_of(comm, whole.a, kind, kind);
    return (twins){whole,
                   {a, vector_on(whole.b, sprax_matrix_row_distribution(a)),
                    vector_on(whole.x, sprax_matrix_col_distribution(a))}};
}

static inline void twins_free(twins *t)
{
    system_free(&t->whole);
    system_free(&t->shared);
}

static inline void assert_same_on_all(const sprax_comm *comm, const void *bytes, size_t count)
{
    double hash = 0;
    for (size_t i = 0; i < count; i++)
        hash = fmod(257 * hash + ((const unsigned char *)bytes)[i], 2147483647);
    double both[] = {hash, -hash};
    assert_ok(sprax_comm_reduce(comm, SPRAX_MAX, 2, both));
    assert_true(both[0] == -both[1]);
}

static inline sprax_result solve_once(const test_system *s, sprax_transpose op,
                                      const char *settings)
{
    sprax_solver *solver = solver_with(s->a, settings);
    sprax_result result;
    assert_ok(sprax_solver_solve(solver, s->b, &(sprax_request){.op = op}, s->x, &result));
    sprax_solver_destroy(&solver);
    return result;
}

/* ||x - the x of one process|| / ||the latter|| */
static inline double distance_between(const twins *t)
{
    sprax_vector *x = vector_on(t->shared.x, NULL);
    long double size = 0, gap = 0;
    assert_ok(sprax_vector_add(-1, t->whole.x, 1, x));
    assert_ok(sprax_vector_norm(x, SPRAX_NORM_2, &gap));
    assert_ok(sprax_vector_norm(t->whole.x, SPRAX_NORM_2, &size));
    sprax_vector_destroy(&x);
    return (double)(gap / size);
}

/* Asserts the same verdict, the same x within `error` where it converges, and at most `slower`
 * times the iterations, plus 2. Returns the shared result. */
static inline sprax_result solve_both(const sprax_comm *comm, const twins *t, sprax_transpose op,
                                      const char *settings, double error, double slower)
{
    const sprax_result alone = solve_once(&t->whole, op, settings);
    const sprax_result result = solve_once(&t->shared, op, settings);
    assert_same_on_all(comm, &result, sizeof result);
    assert_int_equal(result.ranks, sprax_comm_size(comm));
    const double distance = distance_between(t);
    if (result.reason != alone.reason || (result.converged && !(distance <= error)) ||
        (double)result.iterations > slower * (double)alone.iterations + 2)
        fail_msg("%s, op %d: %d iterations (%s) for %d (%s), and x is off by %g", settings, (int)op,
                 (int)result.iterations, result.message, (int)alone.iterations, alone.message,
                 distance);
    return result;
}

#endif

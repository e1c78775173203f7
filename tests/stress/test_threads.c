/* Many callers on separate and shared handles, each with threads of its own. Every one must get
 * what a lone caller gets. `make test-threads` runs this under ThreadSanitizer. */
#include "base/parallel.h"
#include "support/support.h"

#include <pthread.h>
#include <sprax/sprax.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { CALLERS = 4 };

typedef struct {
    sprax_matrix *a;
    sprax_options *options;
    sprax_solver *solver;
    sprax_vector *b;
} problem;

static problem pose(const char *spec, const char *settings)
{
    problem p = {.options = options_of("threads=3 %s", settings)};
    spx_parallel_retry_threads();
    assert_ok(sprax_gallery(spec, p.options, &p.a));
    p.b = random_vector(sprax_matrix_type(p.a), sprax_matrix_rows(p.a), 1, 1);
    assert_ok(sprax_solver_create(p.a, p.options, &p.solver));
    spx_parallel_retry_threads();
    return p;
}

static void drop(problem *p)
{
    sprax_solver_destroy(&p->solver);
    sprax_vector_destroy(&p->b);
    sprax_matrix_destroy(&p->a);
    sprax_options_destroy(&p->options);
}

static sprax_vector *unknowns(const problem *p)
{
    return random_vector(sprax_matrix_type(p->a), sprax_matrix_cols(p->a), 1, 2);
}

/* Returns ||x||, which tells two answers apart. */
static long double solve(const problem *p, bool with_its_solver)
{
    sprax_vector *x = unknowns(p);
    sprax_result result;
    long double norm = 0;
    assert_ok(with_its_solver ? sprax_solver_solve(p->solver, p->b, NULL, x, &result)
                              : sprax_solve(p->a, p->b, p->options, x, &result));
    if (result.converged) assert_true(true_residual(p->a, SPRAX_NO_TRANSPOSE, x, p->b) < 1e-6);
    assert_ok(sprax_vector_norm(x, SPRAX_NORM_2, &norm));
    sprax_vector_destroy(&x);
    assert_true(norm > 0);
    return norm;
}

static void multiply(const problem *p, sprax_transpose op)
{
    sprax_vector *y = unknowns(p);
    spx_parallel_retry_threads();
    assert_ok(sprax_matrix_apply(p->a, op, 1, p->b, 0, y));
    assert_product(p->a, op, p->b, y);
    sprax_vector_destroy(&y);
}

typedef struct {
    void (*work)(const problem *shared, int index, long double *answer);
    const problem *shared;
    int index;
    long double answer;
} caller;

static void *call(void *data)
{
    caller *c = data;
    c->work(c->shared, c->index, &c->answer);
    return NULL;
}

/* The lone caller comes last, so that the others meet whatever is set up on first use. */
static void assert_callers_agree(caller model)
{
    caller callers[CALLERS];
    pthread_t threads[CALLERS];
    for (int i = 0; i < CALLERS; i++) {
        callers[i] = (caller){model.work, model.shared, i, 0};
        assert_int_equal(pthread_create(&threads[i], NULL, call, &callers[i]), 0);
    }
    for (int i = 0; i < CALLERS; i++) pthread_join(threads[i], NULL);
    call(&model);
    for (int i = 0; i < CALLERS; i++)
        assert_near(callers[i].answer, model.answer, 1e-7 * model.answer);
}

static void use_own_handles(const problem *shared, int index, long double *answer)
{
    (void)shared, (void)index;
    problem p = pose("poisson5:30", "");
    assert_fails(sprax_options_set(p.options, "rtol", "x"), SPRAX_ERROR_INPUT, "rtol");
    assert_ok(sprax_matrix_tune(p.a, 1000, 0));
    *answer = solve(&p, true);
    drop(&p);
}

TEST(callers_with_their_own_handles)
{
    assert_callers_agree((caller){.work = use_own_handles});
}

static void use_shared_handles(const problem *shared, int index, long double *answer)
{
    char *text = NULL;
    multiply(shared, index % 2 ? SPRAX_TRANSPOSE : SPRAX_NO_TRANSPOSE);
    if (index == 1) assert_ok(sprax_matrix_tune(shared->a, 100000, 0));
    *answer = solve(shared, index < 2);
    assert_ok(index % 2 ? sprax_matrix_explain(shared->a, SPRAX_AS_TEXT, &text)
                        : sprax_solver_explain(shared->solver, SPRAX_AS_TEXT, &text));
    sprax_text_destroy(&text);
}

TEST(callers_that_share_a_matrix_a_solver_and_a_vector)
{
    const char *const routes[] = {"", "method=cg preconditioner=amg", "method=direct"};
    for (int r = 0; r < COUNT(routes); r++) {
        problem p = pose("poisson5:30", routes[r]);
        assert_callers_agree((caller){.work = use_shared_handles, .shared = &p});
        drop(&p);
    }
}

/* From here on the matrices are just large enough for loops to have several parts. */
TEST(the_parts_of_each_format_keep_apart)
{
    problem p = pose("poisson27:11", "");
    for (int i = 0; sprax_catalogue_name(SPRAX_FORMATS, i); i++) {
        spx_parallel_retry_threads();
        assert_ok(sprax_matrix_set_format(p.a, sprax_catalogue_name(SPRAX_FORMATS, i)));
        multiply(&p, SPRAX_NO_TRANSPOSE);
        multiply(&p, SPRAX_TRANSPOSE);
    }
    drop(&p);
}

TEST(the_parts_of_solvers_keep_apart)
{
    const char *const cases[][2] = {
        {"poisson5:115", "method=cg preconditioner=amg max_iterations=2"},
        {"poisson5:115", "method=gmres preconditioner=jacobi max_iterations=3"},
        {"poisson5:115", "method=bicgstab preconditioner=ilu max_iterations=2"},
        {"poisson5:115", "method=direct"},
        {"poisson27:12", "method=direct"},
    };
    for (int i = 0; i < COUNT(cases); i++) {
        problem p = pose(cases[i][0], cases[i][1]);
        solve(&p, true);
        drop(&p);
    }
}

TEST(the_parts_of_files_and_pagerank_keep_apart)
{
    char path[64];
    snprintf(path, sizeof path, "threads-%d.mtx", (int)getpid());
    problem p = pose("diffusion27:14", "");
    assert_ok(sprax_matrix_write(p.a, path, p.options));
    const int64_t entries = sprax_matrix_entries(p.a);
    sprax_matrix_destroy(&p.a);
    spx_parallel_retry_threads();
    assert_ok(sprax_matrix_read(path, p.options, &p.a, NULL));
    assert_int_equal(remove(path), 0);
    assert_int_equal(sprax_matrix_entries(p.a), entries);
    drop(&p);

    sprax_vector *scores = NULL;
    sprax_ranking result;
    p = pose("power-law:4096:8", "");
    assert_ok(sprax_pagerank(p.a, NULL, p.options, &scores, &result));
    assert_true(result.converged);
    sprax_vector_destroy(&scores);
    drop(&p);
}

RUN_TESTS(cmocka_unit_test(callers_with_their_own_handles),
          cmocka_unit_test(callers_that_share_a_matrix_a_solver_and_a_vector),
          cmocka_unit_test(the_parts_of_each_format_keep_apart),
          cmocka_unit_test(the_parts_of_solvers_keep_apart),
          cmocka_unit_test(the_parts_of_files_and_pagerank_keep_apart))

/* The solver across ranks: its verdicts, what the caller tells it, and failures on one rank. */
#include "solving.h"
#include "support/saddles.h"

/* Each rank count takes another distribution. */
static twins twins_for(const sprax_comm *comm, sprax_matrix *a, bool consistent, int turn)
{
    return twins_of(comm, system_of(a, consistent),
                    (turn + sprax_comm_size(comm)) % TEST_DISTRIBUTIONS);
}

/* Chains of 7 rows each; those from `grounded` on have a fixed end. A corner entry gains `skew`. */
static sprax_matrix *chains(int count, int grounded, double skew, double first_row_scale)
{
    triplets entries = {0};
    const int n = 7 * count;
    for (int i = 0; i < n; i++) {
        const double scale = i == 0 ? first_row_scale : 1;
        if (i < count && i >= grounded) triplets_add(&entries, i, i, scale);
        for (int j = i - count; j <= i + count; j += 2 * count) {
            if (j < 0 || j >= n) continue;
            triplets_add(&entries, i, i, scale);
            triplets_add(&entries, i, j, -scale);
        }
    }
    if (skew != 0) triplets_add(&entries, 0, n - 1, skew);
    return triplets_finish(&entries, SPRAX_DOUBLE, n, n, "");
}

static void assert_same_survey(const twins *t)
{
    char *text[2] = {NULL, NULL};
    for (int i = 0; i < 2; i++) {
        sprax_solver *solver = solver_with(i ? t->shared.a : t->whole.a, "");
        assert_ok(sprax_solver_explain(solver, SPRAX_AS_TEXT, &text[i]));
        *strchr(text[i], '\n') = '\0';
        sprax_solver_destroy(&solver);
    }
    assert_string_equal(text[0], text[1]);
    sprax_text_destroy(&text[0]);
    sprax_text_destroy(&text[1]);
}

RANK_TEST(the_survey_sees_what_one_process_sees)
{
    for (int kind = 0; kind < TEST_DISTRIBUTIONS; kind++) {
        sprax_matrix *const cases[] = {chains(3, 1, 1e-9, 1), chains(3, 1, 1e-16, 1),
                                       chains(2, 0, 0, 1e9),
                                       grid_matrix(SPRAX_COMPLEX_DOUBLE, 4, 0, 0.5 * I),
                                       flow_matrix((flow){4, SPRAX_DOUBLE, .sign = 1})};
        for (int c = 0; c < COUNT(cases); c++) {
            twins t = twins_of(comm, system_of(cases[c], false), kind);
            if ((c + kind) % 2 == 0) assert_same_survey(&t);
            twins_free(&t);
        }
    }
}

RANK_TEST(verdicts_and_their_causes_match)
{
    static const struct {
        int grounded;
        double scale;
        const char *settings, *words;
    } cases[] = {
        {3, 1, "", "null_space=constant"},
        {2, 1, "method=cg preconditioner=jacobi", "In 2 disconnected parts"},
        {2, 1, "null_space=piecewise direct=off", "meets"},
        {0, 1e14, "method=gmres preconditioner=jacobi", "meets"},
        {0, 1, "rtol=1e-20", "below what"},
        {0, 1, "method=cg preconditioner=none max_iterations=2", "limit"},
        {0, 1, "method=cg preconditioner=none stop='count(3) or relative(1e-9, max)'", "count(3)"}};
    for (int c = 0; c < COUNT(cases); c++) {
        twins t = twins_for(
            comm, c ? chains(3, cases[c].grounded, 0, cases[c].scale) : floating_grid(5, 0),
            cases[c].scale > 1, c);
        const sprax_result result =
            solve_both(comm, &t, SPRAX_NO_TRANSPOSE, cases[c].settings, 1e-6, 3);
        if (!strstr(result.message, cases[c].words)) fail_msg("%d: %s", c, result.message);
        twins_free(&t);
    }
}

RANK_TEST(saddle_points_take_about_as_many_iterations)
{
    sprax_matrix *const cases[] = {flow_matrix((flow){5, SPRAX_DOUBLE, 1, .zero_mean = true}),
                                   held_membrane(6, 1, 4, 1),
                                   flow_matrix((flow){5, SPRAX_DOUBLE, -1, .mass = 50,
                                                      .compliance = 1e-3, .interleaved = true})};
    for (int c = 0; c < COUNT(cases); c++) {
        twins t = twins_for(comm, cases[c], true, c);
        assert_true(
            solve_both(comm, &t, (sprax_transpose)(c == 1), "preconditioner=schur", 1e-3, 1.3)
                .converged);
        twins_free(&t);
    }
}

static void assert_solves(sprax_solver *solver, const twins *t, const sprax_request *request,
                          sprax_result *result)
{
    assert_ok(sprax_solver_solve(solver, t->shared.b, request, t->shared.x, result));
    sprax_vector *x = vector_on(t->shared.x, NULL);
    assert_true(result->converged);
    assert_true(true_residual(t->whole.a, request ? request->op : SPRAX_NO_TRANSPOSE, x,
                              t->whole.b) <= 1e-8);
    sprax_vector_destroy(&x);
}

RANK_TEST(columns_guesses_and_hints_follow_the_working_copy)
{
    enum { SIDE = 6, N = SIDE * SIDE };
    static const char *const settings[] = {"partition=cyclic preconditioner=amg",
                                           "partition=sgbnz method=direct"};
    for (int c = 0; c < COUNT(settings); c++) {
        const test_system whole = {grid_matrix(SPRAX_DOUBLE, SIDE, 0, 0.1),
                                   random_vector(SPRAX_DOUBLE, N, 3, 1),
                                   random_vector(SPRAX_DOUBLE, N, 3, 2)};
        twins t = twins_of(comm, whole, 3 + c);
        sprax_solver *solver = solver_with(t.shared.a, settings[c]);
        sprax_vector *mode = random_vector(SPRAX_DOUBLE, N, 1, 3);
        sprax_result result;
        assert_ok(sprax_vector_fill(1, mode));
        assert_ok(sprax_solver_set_hint(solver, SPRAX_NEAR_NULL_SPACE, mode));
        assert_solves(solver, &t, &(sprax_request){.op = SPRAX_TRANSPOSE}, &result);
        assert_solves(solver, &t, &(sprax_request){.op = SPRAX_TRANSPOSE, .use_guess = true},
                      &result);
        assert_int_equal(result.iterations, 0);
        if (sprax_comm_size(comm) > 1) assert_explains(solver, c ? "gathered" : "moved its rows");
        sprax_vector_destroy(&mode);
        sprax_solver_destroy(&solver);
        twins_free(&t);
    }
}

RANK_TEST(a_declared_null_space_may_be_on_any_distribution)
{
    twins t = twins_for(comm, floating_grid(5, 0), false, 0);
    sprax_distribution *other = test_distribution(comm, 1, 25);
    sprax_vector *ones = NULL;
    sprax_solver *solver = solver_with(t.shared.a, "method=cg preconditioner=jacobi");
    sprax_result result;
    assert_ok(sprax_vector_from_local(SPRAX_DOUBLE, other, 1, NULL, SPRAX_COPY, &ones));
    assert_ok(sprax_vector_fill(1, ones));
    assert_ok(sprax_solver_set_hint(solver, SPRAX_NULL_SPACE, ones));
    assert_ok(sprax_solver_solve(solver, t.shared.b, NULL, t.shared.x, &result));
    assert_near(result.projected,
                solve_once(&t.whole, SPRAX_NO_TRANSPOSE, "null_space=constant").projected, 1e-14);
    assert_true(result.converged && distance_between(&t) < 1e-6);
    sprax_solver_destroy(&solver);
    sprax_vector_destroy(&ones);
    sprax_distribution_destroy(&other);
    twins_free(&t);
}

RANK_TEST(updates_keep_what_holds)
{
    static const char *const settings[] = {"preconditioner=schwarz reuse=refresh partition=cyclic",
                                           "preconditioner=lu", "preconditioner=ssor reuse=keep"};
    static const char *const words[] = {"refreshed", "refreshed", "preconditioner were kept"};
    for (int c = 0; c < COUNT(settings); c++) {
        twins t = twins_for(comm, grid_matrix(SPRAX_DOUBLE, 4, 4, 0), false, c);
        twins next = twins_for(comm, grid_matrix(SPRAX_DOUBLE, 4, 4.5, 0), false, c);
        twins larger = twins_for(comm, grid_matrix(SPRAX_DOUBLE, 5, 9, 0), false, c + 1);
        sprax_solver *solver = solver_with(t.shared.a, settings[c]);
        sprax_result result;
        assert_solves(solver, &t, NULL, &result);
        assert_ok(sprax_solver_update(solver, next.shared.a));
        assert_solves(solver, &next, NULL, &result);
        assert_explains(solver, words[c]);
        assert_ok(sprax_solver_update(solver, larger.shared.a));
        assert_solves(solver, &larger, NULL, &result);
        sprax_solver_destroy(&solver);
        twins_free(&t);
        twins_free(&next);
        twins_free(&larger);
    }
}

static sprax_status multiply(void *a, sprax_transpose op, const sprax_vector *x, sprax_vector *y)
{
    return sprax_matrix_apply(a, op, 1, x, 0, y);
}

RANK_TEST(operators_take_the_callers_preconditioner)
{
    twins t = twins_for(comm, grid_matrix(SPRAX_DOUBLE, 5, 1, 0), false, 0);
    const sprax_operator op = {SPRAX_DOUBLE,        25, 25, multiply, .data = t.shared.a,
                               .is_hermitian = true};
    sprax_matrix *a = NULL, *m = NULL;
    sprax_result result;
    assert_ok(sprax_matrix_from_local_operator(&op, sprax_matrix_row_distribution(t.shared.a), NULL,
                                               NULL, &a));
    assert_ok(sprax_preconditioner_create(t.shared.a, "ldl", NULL, &m));
    sprax_solver *solver = solver_with(a, "");
    assert_ok(sprax_solver_set_preconditioner(solver, m));
    assert_solves(solver, &t, NULL, &result);
    assert_int_equal(result.iterations, 1);
    if (sprax_comm_size(comm) > 1) {
        assert_ok(sprax_solver_set_preconditioner(solver, t.whole.a));
        assert_fails(sprax_solver_set_up(solver), SPRAX_ERROR_INPUT, "distribution");
    }
    sprax_solver_destroy(&solver);
    sprax_matrix_destroy(&a);
    sprax_matrix_destroy(&m);
    twins_free(&t);
}

static bool stop_at_three(void *data, const sprax_progress *progress)
{
    (void)data;
    return progress->iteration < 3;
}

RANK_TEST(one_rank_cancels_for_all_and_clocks_agree)
{
    twins t = twins_for(comm, grid_matrix(SPRAX_DOUBLE, 9, 0, 0), false, 0);
    sprax_solver *solver = solver_with(t.shared.a, "method=pipelined-cg preconditioner=jacobi");
    sprax_options *timed = options_of("stop='time(0.002) or count(30)'");
    sprax_result result;
    int64_t count = 0;
    const sprax_request watched = {.monitor = is_last(comm) ? stop_at_three : NULL};
    assert_ok(sprax_solver_solve(solver, t.shared.b, &watched, t.shared.x, &result));
    assert_true(result.reason == SPRAX_REASON_CANCELLED && result.iterations == 3);
    assert_ok(sprax_solver_solve(solver, t.shared.b, &(sprax_request){.options = timed}, t.shared.x,
                                 &result));
    const double *history = sprax_solver_history(solver, &count);
    assert_same_on_all(comm, history, (size_t)count * sizeof *history);
    sprax_options_destroy(&timed);
    sprax_solver_destroy(&solver);
    twins_free(&t);
}

/* GMRES has collective steps left to take when its watch stops it. */
RANK_TEST(an_interrupt_on_one_rank_ends_all)
{
    twins t = twins_for(comm, grid_matrix(SPRAX_DOUBLE, 6, 0, 0), false, 0);
    sprax_solver *solver = solver_with(t.shared.a, "method=gmres preconditioner=schwarz");
    sprax_status status = SPRAX_ERROR_INTERRUPTED;
    sprax_result result;
    int polls = 0;
    for (; status != SPRAX_OK; polls += 1 + polls / 2) {
        if (is_last(comm)) interrupt_after(polls);
        status = sprax_solver_solve(solver, t.shared.b, NULL, t.shared.x, &result);
        interrupt_never();
        assert_true(status == SPRAX_ERROR_INTERRUPTED || result.converged);
    }
    assert_true(polls > 4);
    sprax_solver_destroy(&solver);
    twins_free(&t);
}

RANK_TEST(bad_input_on_one_rank_fails_on_all_and_the_solver_lives_on)
{
    twins t = twins_of(comm, system_of(grid_matrix(SPRAX_DOUBLE, 5, 4, 0), false), 1);
    sprax_solver *solver = solver_with(t.shared.a, "preconditioner=ic");
    sprax_options *loose = options_of("rtol=0.1");
    sprax_vector *bad = NULL;
    sprax_result result;
    assert_ok(sprax_vector_clone(t.shared.b, &bad));
    if (is_last(comm)) vector_set(bad, 0, NAN);
    assert_fails(sprax_solver_solve(solver, bad, NULL, t.shared.x, &result), SPRAX_ERROR_INPUT,
                 "not finite");
    assert_fails(
        sprax_solver_solve(solver, is_last(comm) ? NULL : t.shared.b, NULL, t.shared.x, &result),
        SPRAX_ERROR_INPUT, "NULL");
    const sprax_request odd = {.options = is_last(comm) ? loose : NULL};
    if (sprax_comm_size(comm) > 1)
        assert_fails(sprax_solver_solve(solver, t.shared.b, &odd, t.shared.x, &result),
                     SPRAX_ERROR_INPUT, "different solves");
    assert_solves(solver, &t, NULL, &result);
    sprax_vector_destroy(&bad);
    sprax_options_destroy(&loose);
    sprax_solver_destroy(&solver);
    twins_free(&t);
}

RANK_TEST(a_zero_pivot_is_named_by_its_global_row)
{
    static const char *const names[] = {"jacobi", "block-jacobi"};
    sprax_options *options = options_of("jacobi_block=1");
    triplets entries = {0};
    for (int i = 0; i < 12; i++) triplets_add(&entries, i, i == 7 ? 0 : i, 1);
    twins t = twins_for(comm, triplets_finish(&entries, SPRAX_DOUBLE, 12, 12, ""), false, 0);
    for (int c = 0; c < COUNT(names); c++) {
        sprax_matrix *m = NULL;
        assert_fails(sprax_preconditioner_create(t.shared.a, names[c], options, &m),
                     SPRAX_ERROR_NUMERIC, "row 7");
    }
    sprax_options_destroy(&options);
    twins_free(&t);
}

typedef struct {
    sprax_solver *solver;
    twins t;
} lasting;

/* One solver serves all the runs, so each also shows that it recovers from the last. */
static sprax_status solve_again(const sprax_comm *comm, void *data)
{
    const lasting *l = data;
    sprax_result result;
    (void)comm;
    const sprax_status status =
        sprax_solver_solve(l->solver, l->t.shared.b, NULL, l->t.shared.x, &result);
    assert_true(status != SPRAX_OK || result.converged);
    return status;
}

RANK_TEST(memory_may_run_out_on_one_rank)
{
    static const char *const settings[] = {
        "", "method=pipelined-cg preconditioner=schwarz partition=cyclic null_space=piecewise",
        "preconditioner=schur"};
    const char *every = getenv("TEST_EVERY_ALLOCATION");
    for (int c = 0; c < COUNT(settings) && sprax_comm_size(comm) == 2; c++) {
        lasting l = {
            .t = twins_of(
                comm, system_of(c < 2 ? chains(2, c, 0, 1) : held_membrane(3, 0, 2, 1), true), 0)};
        l.solver = solver_with(l.t.shared.a, settings[c]);
        fail_allocations_on_one_rank(comm, every ? 1 : 13 + 20 * c, solve_again, &l);
        sprax_solver_destroy(&l.solver);
        twins_free(&l.t);
    }
}

RUN_RANK_TESTS(ON_RANKS(the_survey_sees_what_one_process_sees),
               ON_RANKS(verdicts_and_their_causes_match),
               ON_RANKS(saddle_points_take_about_as_many_iterations),
               ON_RANKS(columns_guesses_and_hints_follow_the_working_copy),
               ON_RANKS(a_declared_null_space_may_be_on_any_distribution),
               ON_RANKS(updates_keep_what_holds),
               ON_RANKS(operators_take_the_callers_preconditioner),
               ON_RANKS(one_rank_cancels_for_all_and_clocks_agree),
               ON_RANKS(an_interrupt_on_one_rank_ends_all),
               ON_RANKS(bad_input_on_one_rank_fails_on_all_and_the_solver_lives_on),
               ON_RANKS(a_zero_pivot_is_named_by_its_global_row),
               ON_RANKS(memory_may_run_out_on_one_rank))

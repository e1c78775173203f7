#include "support/method_check.h"

#include "base/scalar.h"
#include "support/support.h"

#include <string.h>

typedef struct {
    sprax_iteration *iteration;
    const sprax_matrix *a;
    const sprax_vector *b;
    sprax_transpose op;
    double norm, tolerance;
    sprax_vector *current; /* where the third iterate is compared with its estimate, or NULL */
    int seen;
} watcher;

static bool watch(void *data, double residual)
{
    watcher *w = data;
    assert_true(isfinite(residual));
    if (++w->seen == 3 && w->current && spx_iteration_current(w->iteration, w->current) == SPRAX_OK)
        assert_near(true_residual(w->a, w->op, w->current, w->b), residual / w->norm,
                    1e-3 * residual / w->norm + 1e3 * spx_type_epsilon(w->b->type));
    return residual > w->tolerance * w->norm;
}

static sprax_status run_watched(trial how, watcher *w, sprax_vector *x, spx_run_outcome *outcome)
{
    sprax_options *options = NULL;
    sprax_matrix *m = NULL;
    long double norm = 0;
    sprax_status status = sprax_vector_norm(w->b, SPRAX_NORM_2, &norm);
    w->norm = (double)norm;
    if (status == SPRAX_OK) status = sprax_options_create(NULL, &options);
    if (status == SPRAX_OK && how.settings) status = sprax_options_parse(options, how.settings);
    if (status == SPRAX_OK && how.preconditioner)
        status = sprax_preconditioner_create(w->a, how.preconditioner, options, &m);
    if (status == SPRAX_OK)
        status = spx_iteration_create(how.method, w->a, m, options, &w->iteration);
    const spx_run run = {how.op, how.max_iterations ? how.max_iterations : 2000, watch, w};
    if (status == SPRAX_OK) status = spx_iteration_run(w->iteration, &run, w->b, x, outcome);
    spx_iteration_destroy(&w->iteration);
    sprax_matrix_destroy(&m);
    sprax_options_destroy(&options);
    return status;
}

sprax_status run_trial(trial how, const sprax_matrix *a, const sprax_vector *b, sprax_vector *x,
                       spx_run_outcome *outcome)
{
    watcher w = {.a = a, .b = b, .op = how.op, .tolerance = how.tolerance};
    return run_watched(how, &w, x, outcome);
}

/* A grid with an uneven diagonal, as general as the method allows, of norm about `scale`. */
static sprax_matrix *suited_matrix(const char *method, sprax_type type, long double scale)
{
    enum { SIDE = 6, N = SIDE * SIDE };
    const sprax_method *table = spx_registry_find(spx_methods(), method);
    assert_non_null(table);
    const bool symmetric = strcmp(method, "cocg") == 0, general = !symmetric && !table->hermitian;
    const sprax_scalar i = sprax_type_is_complex(type) ? I : 0;
    const sprax_scalar east = -0.1L + 0.03L * i;
    const sprax_scalar west = general ? -0.05L + 0.01L * i : (symmetric ? east : conjl(east));
    triplets entries = {0};
    for (int k = 0; k < N; k++) {
        const sprax_scalar diagonal = 0.5L + 0.15L * (k % 5) + (table->hermitian ? 0 : 0.1L * i);
        triplets_add(&entries, k, k, scale * diagonal);
        for (int step = 1; step <= SIDE && k + step < N; step += SIDE - 1) {
            triplets_add(&entries, k, k + step, scale * east);
            triplets_add(&entries, k + step, k, scale * west);
        }
    }
    return triplets_finish(&entries, type, N, N, "");
}

static double reachable(sprax_type type)
{
    return 1e3 * spx_type_epsilon(type);
}

static void check_solves(trial how, const sprax_matrix *a)
{
    sprax_vector *b = random_vector(a->type, a->rows.global, 1, 1);
    sprax_vector *x = random_vector(a->type, a->rows.global, 1, 2);
    watcher w = {.a = a, .b = b, .op = how.op, .tolerance = reachable(a->type)};
    assert_ok(sprax_vector_clone(x, &w.current));
    spx_run_outcome outcome = {0};
    assert_ok(run_watched(how, &w, x, &outcome));
    const double residual = true_residual(a, how.op, x, b);
    if (!(residual <= 2 * w.tolerance) || outcome.broke_down || outcome.iterations != w.seen)
        fail_msg("%s with %s, %s, op %d: residual %g after %d iterations", how.method,
                 how.preconditioner ? how.preconditioner : "none", sprax_type_name(a->type), how.op,
                 residual, w.seen);
    sprax_vector_destroy(&w.current);
    sprax_vector_destroy(&b);
    sprax_vector_destroy(&x);
}

static void check_types(const char *method, const char *preconditioner)
{
    for (int t = 0; t < COUNT(all_types); t++) {
        sprax_matrix *a = suited_matrix(method, all_types[t], 1);
        for (sprax_transpose op = SPRAX_NO_TRANSPOSE; op <= SPRAX_ADJOINT; op++)
            check_solves((trial){method, preconditioner, "restart=7", .op = op}, a);
        sprax_matrix_destroy(&a);
    }
}

static void check_scales(const char *method, const char *preconditioner)
{
    static const struct {
        sprax_type type;
        long double scale;
    } cases[] = {{SPRAX_DOUBLE, 1e250L},
                 {SPRAX_DOUBLE, -1e-250L},
                 {SPRAX_COMPLEX_FLOAT, -1e28L},
                 {SPRAX_FLOAT, 1e-28L}};
    for (int c = 0; c < COUNT(cases); c++) {
        sprax_matrix *a = suited_matrix(method, cases[c].type, cases[c].scale);
        check_solves((trial){method, preconditioner, .settings = "restart=7"}, a);
        sprax_matrix_destroy(&a);
    }
}

/* Runs on a 2 x 2 matrix and b = (1, 0) with no tolerance. Returns the true residual. */
static double run_tiny(const char *method, const double value[4], spx_run_outcome *outcome)
{
    triplets entries = {0};
    for (int k = 0; k < 4; k++) triplets_add(&entries, k / 2, k % 2, value[k]);
    sprax_matrix *a = triplets_finish(&entries, SPRAX_DOUBLE, 2, 2, "");
    sprax_vector *b = NULL, *x = random_vector(SPRAX_DOUBLE, 2, 1, 1);
    assert_ok(sprax_vector_from_array(SPRAX_DOUBLE, 2, 1, (double[]){1, 0}, SPRAX_COPY, &b));
    const sprax_status status = run_trial((trial){method, .tolerance = -1}, a, b, x, outcome);
    assert_true(status == SPRAX_OK || status == SPRAX_ERROR_NUMERIC);
    assert_ok(spx_vector_check_finite(x, method));
    const double residual = true_residual(a, SPRAX_NO_TRANSPOSE, x, b);
    sprax_matrix_destroy(&a);
    sprax_vector_destroy(&b);
    sprax_vector_destroy(&x);
    return residual;
}

static void check_hard_cases(const char *method)
{
    static const double identity[4] = {1, 0, 0, 1};
    static const double hard[][4] = {{0, 1, 1, 0},         {0, 1, -1, 0}, {0, 0, 0, 0},
                                     {0, 0, 0, 1},         {1, 1, 1, 1},  {1, 9, 9, 1},
                                     {1e-300, 1, 1, 1e300}};
    spx_run_outcome outcome = {0};
    assert_near(run_tiny(method, identity, &outcome), 0, 0);
    assert_int_equal(outcome.iterations, 1);
    for (int c = 0; c < COUNT(hard); c++) run_tiny(method, hard[c], &outcome);
}

typedef struct {
    trial how;
    sprax_matrix *a;
    sprax_vector *b, *x;
} job;

static sprax_status run_job(void *data)
{
    const job *j = data;
    spx_run_outcome outcome;
    return run_trial(j->how, j->a, j->b, j->x, &outcome);
}

static void check_allocations(const char *method, const char *preconditioner)
{
    const sprax_type type = SPRAX_COMPLEX_DOUBLE;
    job j = {{method, preconditioner, "restart=2", SPRAX_TRANSPOSE, 0, 3},
             .a = suited_matrix(method, type, 1)};
    j.b = random_vector(type, j.a->rows.global, 1, 1);
    j.x = random_vector(type, j.a->rows.global, 1, 2);
    fail_each_allocation(run_job, &j);
    sprax_matrix_destroy(&j.a);
    sprax_vector_destroy(&j.b);
    sprax_vector_destroy(&j.x);
}

void check_method(const char *method)
{
    const sprax_method *table = spx_registry_find(spx_methods(), method);
    assert_non_null(table);
    const char *jacobi = table->splitting ? NULL : "jacobi";
    check_types(method, NULL);
    if (jacobi) check_types(method, jacobi);
    check_scales(method, jacobi);
    if (strcmp(method, "richardson") != 0) check_scales(method, NULL); /* it needs ||I - A|| < 1 */
    check_hard_cases(method);
    check_allocations(method, jacobi);
}

/* y^H (M x) = (M^H y)^H x, and M^T conj(y) = conj(M^H y). */
static void check_transposes(const char *preconditioner, const sprax_matrix *a)
{
    sprax_matrix *m = NULL;
    sprax_vector *v[4];
    for (int k = 0; k < 4; k++) v[k] = random_vector(a->type, a->rows.global, 1, (uint64_t)k + 1);
    sprax_vector *x = v[0], *y = v[1], *mx = v[2], *my = v[3];
    sprax_scalar forward = 0, backward = 0;
    assert_ok(sprax_preconditioner_create(a, preconditioner, NULL, &m));
    assert_ok(sprax_matrix_multiply(m, x, mx));
    assert_ok(sprax_vector_dot(y, mx, &forward));
    for (sprax_transpose op = SPRAX_ADJOINT; op >= SPRAX_TRANSPOSE; op--) {
        assert_ok(sprax_matrix_apply(m, op, 1, y, 0, my));
        if (op == SPRAX_TRANSPOSE) assert_ok(spx_vector_conjugate(my, my));
        assert_ok(sprax_vector_dot(my, x, &backward));
        assert_near(backward, forward, 1e-4);
        assert_ok(spx_vector_conjugate(y, y));
    }
    sprax_matrix_destroy(&m);
    for (int k = 0; k < 4; k++) sprax_vector_destroy(&v[k]);
}

void check_preconditioner(const char *preconditioner)
{
    for (int t = 0; t < COUNT(all_types); t++) {
        sprax_matrix *a = suited_matrix("fgmres", all_types[t], 1);
        check_solves((trial){"fgmres", .preconditioner = preconditioner}, a);
        check_transposes(preconditioner, a);
        sprax_matrix_destroy(&a);
    }
    check_scales("fgmres", preconditioner);
    check_allocations("fgmres", preconditioner);
}

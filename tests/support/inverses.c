#include "support/inverses.h"

#include <string.h>

static sprax_problem problem_of(const sprax_matrix *a, symmetry kind, const sprax_options *options)
{
    return (sprax_problem){a, options, .hermitian = kind == HERMITIAN,
                           .symmetric = kind == SYMMETRIC};
}

sprax_status factorise(const sprax_matrix *a, symmetry kind, const sprax_preconditioner *how,
                       const char *settings, sprax_matrix **m)
{
    sprax_options *options = options_of("%s", settings);
    const sprax_problem problem = problem_of(a, kind, options);
    const sprax_status status = spx_preconditioner_create(how, &problem, m);
    sprax_options_destroy(&options);
    return status;
}

sprax_vector *product_of(const sprax_matrix *a, sprax_transpose op, const sprax_vector *x)
{
    sprax_vector *y = NULL;
    assert_ok(spx_matrix_output(a, op, &y));
    assert_ok(sprax_matrix_apply(a, op, 1, x, 0, y));
    return y;
}

sprax_vector *random_input(const sprax_matrix *a, sprax_transpose op)
{
    const int64_t length = op == SPRAX_NO_TRANSPOSE ? sprax_matrix_cols(a) : sprax_matrix_rows(a);
    return random_vector(sprax_matrix_type(a), length, 1, 5);
}

double inversion_error(const sprax_matrix *a, const sprax_matrix *m)
{
    double worst = 0;
    for (sprax_transpose op = SPRAX_NO_TRANSPOSE; op <= SPRAX_ADJOINT; op++) {
        sprax_vector *exact = random_input(a, op), *b = product_of(a, op, exact);
        sprax_vector *x = product_of(m, op, b);
        const double error = true_residual(a, op, x, b);
        worst = isnan(error) ? INFINITY : fmax(worst, error);
        sprax_vector_destroy(&exact);
        sprax_vector_destroy(&b);
        sprax_vector_destroy(&x);
    }
    return worst;
}

void assert_described(const sprax_matrix *m, const char *words)
{
    char line[1000];
    spx_preconditioner_describe(m, line, sizeof line);
    if (!strstr(line, words)) fail_msg("'%s' lacks '%s'", line, words);
}

sprax_matrix *hollow_matrix(sprax_type type, int n, int chords, symmetry kind, sprax_scalar scale)
{
    triplets entries = {0};
    uint64_t seed = (uint64_t)n + (uint64_t)chords;
    for (int i = 0; i < n; i++)
        for (int k = 0; k <= chords; k++) {
            const int j = (i + 1 + (k ? (int)((random_uniform(&seed) + 1) / 2 * (n - 1)) : 0)) % n;
            sprax_scalar value = random_uniform(&seed) + (k ? 0 : 3);
            if (sprax_type_is_complex(type)) value += I * random_uniform(&seed);
            triplets_add(&entries, i, j, scale * value);
            if (kind != GENERAL)
                triplets_add(&entries, j, i, scale * (kind == HERMITIAN ? conjl(value) : value));
        }
    return triplets_finish(&entries, type, n, n, "");
}

typedef struct {
    sprax_problem problem;
    const sprax_preconditioner *how;
} attempt;

static sprax_status create_and_refresh(void *data)
{
    const attempt *task = data;
    sprax_matrix *m = NULL;
    sprax_status status = spx_preconditioner_create(task->how, &task->problem, &m);
    if (status == SPRAX_OK) status = spx_preconditioner_refresh(m, &task->problem);
    sprax_matrix_destroy(&m);
    return status;
}

void assert_survives_failures(sprax_matrix *a, symmetry kind, const sprax_preconditioner *how,
                              const char *settings)
{
    sprax_options *options = options_of("%s", settings);
    fail_each_allocation(create_and_refresh, &(attempt){problem_of(a, kind, options), how});
    sprax_options_destroy(&options);
    sprax_matrix_destroy(&a);
}

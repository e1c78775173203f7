/* solvers INPUT COLUMNS [OPTION=VALUE...] */
#include "harness.h"

typedef struct {
    sprax_options *options;
    sprax_matrix *a;
    sprax_vector *b, *x;
} job;

/* On a copy, since a matrix keeps the format that an earlier solve has given it. */
static void solve(void *state)
{
    const job *j = state;
    sprax_matrix *a = NULL;
    sprax_result result;
    check(sprax_matrix_copy(j->a, SPRAX_NO_TRANSPOSE, sprax_matrix_type(j->a), NULL, &a));
    check(sprax_solve(a, j->b, j->options, j->x, &result));
    sprax_matrix_destroy(&a);
    if (!result.converged && result.reason != SPRAX_REASON_MAX_ITERATIONS) exit(EXIT_FAILURE);
}

int main(int count, char **words)
{
    job j = {0};
    if (count < 3) return EXIT_FAILURE;
    const int64_t columns = strtol(words[2], NULL, 10);
    check(sprax_options_create(NULL, &j.options));
    for (int w = 3; w < count; w++) check(sprax_options_parse(j.options, words[w]));
    check(sprax_matrix_read(words[1], NULL, &j.a, NULL));
    const sprax_type type = sprax_matrix_type(j.a);
    check(sprax_vector_create(type, sprax_matrix_rows(j.a), columns, &j.b));
    check(sprax_vector_create(type, sprax_matrix_cols(j.a), columns, &j.x));
    check(sprax_vector_fill(1, j.x));
    check(sprax_matrix_multiply(j.a, j.x, j.b));
    print_best_seconds(solve, &j);
    return EXIT_SUCCESS;
}

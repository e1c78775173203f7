/* factorisations INPUT TASK NAME [OPTION=VALUE...] */
#include "harness.h"

#include <string.h>

enum { COLUMNS = 32 };

typedef struct {
    const char *name;
    sprax_options *options;
    sprax_matrix *a, *other, *m;
    sprax_solver *solver;
    sprax_request request;
    sprax_vector *b, *x;
} job;

static void first(void *state)
{
    const job *j = state;
    sprax_result result;
    check(sprax_solve(j->a, j->b, j->options, j->x, &result));
    if (!result.converged) exit(EXIT_FAILURE);
}

static void solve(void *state)
{
    const job *j = state;
    sprax_result result;
    check(sprax_solver_solve(j->solver, j->b, &j->request, j->x, &result));
    if (!result.converged) exit(EXIT_FAILURE);
}

static void again(void *state)
{
    job *j = state;
    sprax_matrix *next = j->other;
    j->other = j->a;
    j->a = next;
    check(sprax_solver_update(j->solver, next));
    solve(j);
}

static void set_up(void *state)
{
    job *j = state;
    sprax_matrix_destroy(&j->m);
    check(sprax_preconditioner_create(j->a, j->name, j->options, &j->m));
}

static void apply(void *state)
{
    const job *j = state;
    check(sprax_matrix_apply(j->m, SPRAX_NO_TRANSPOSE, 1, j->b, 0, j->x));
}

/* b is A times ones. */
static void prepare(job *j, const char *path, const char *task)
{
    const int64_t columns = strcmp(task, "columns") == 0 ? COLUMNS : 1;
    j->request.op = strcmp(task, "transposed") == 0 ? SPRAX_TRANSPOSE : SPRAX_NO_TRANSPOSE;
    check(sprax_options_set(j->options, "preconditioner", j->name));
    check(sprax_matrix_read(path, NULL, &j->a, NULL));
    const sprax_type type = sprax_matrix_type(j->a);
    check(sprax_matrix_copy(j->a, SPRAX_NO_TRANSPOSE, type, NULL, &j->other));
    check(sprax_vector_create(type, sprax_matrix_rows(j->a), columns, &j->b));
    check(sprax_vector_create(type, sprax_matrix_cols(j->a), columns, &j->x));
    check(sprax_vector_fill(1, j->x));
    check(sprax_matrix_apply(j->a, j->request.op, 1, j->x, 0, j->b));
    check(sprax_solver_create(j->a, j->options, &j->solver));
}

int main(int count, char **words)
{
    static const struct {
        const char *name;
        timed_call *before, *call;
    } tasks[] = {{"first", NULL, first},       {"again", solve, again},   {"solve", solve, solve},
                 {"transposed", solve, solve}, {"columns", solve, solve}, {"set-up", NULL, set_up},
                 {"apply", set_up, apply}};
    for (size_t k = 0; count > 3 && k < sizeof tasks / sizeof *tasks; k++) {
        if (strcmp(words[2], tasks[k].name) != 0) continue;
        job j = {.name = words[3]};
        check(sprax_options_create(NULL, &j.options));
        for (int w = 4; w < count; w++) check(sprax_options_parse(j.options, words[w]));
        prepare(&j, words[1], words[2]);
        if (tasks[k].before) tasks[k].before(&j);
        print_best_seconds(tasks[k].call, &j);
        return EXIT_SUCCESS;
    }
    return EXIT_FAILURE;
}

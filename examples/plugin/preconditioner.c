/* A preconditioner: two terms of the Neumann series, z = D^-1 r + D^-1 (r - A D^-1 r). It is built
 * from whole-vector calls, so it serves every type. */
#include "example.h"

#include <stdlib.h>

typedef struct {
    const sprax_matrix *a;
    sprax_matrix *jacobi;
    sprax_vector *t;
} neumann;

static void destroy(void *self)
{
    neumann *m = self;
    sprax_matrix_destroy(&m->jacobi);
    sprax_vector_destroy(&m->t);
    free(m);
}

static sprax_status create(const sprax_problem *problem, void **self)
{
    const sprax_matrix *a = problem->a;
    neumann *m = calloc(1, sizeof *m);
    if (!m) return sprax_fail(SPRAX_ERROR_MEMORY, "neumann: out of memory");
    m->a = a;
    sprax_status status = sprax_preconditioner_create(a, "jacobi", problem->options, &m->jacobi);
    if (status == SPRAX_OK)
        status = sprax_vector_create(sprax_matrix_type(a), sprax_matrix_rows(a), 1, &m->t);
    if (status == SPRAX_OK)
        *self = m;
    else
        destroy(m);
    return status;
}

static sprax_status apply(void *self, sprax_transpose op, const sprax_vector *r, sprax_vector *z)
{
    const neumann *m = self;
    sprax_status status = sprax_matrix_apply(m->jacobi, op, 1, r, 0, z);
    if (status == SPRAX_OK) status = sprax_vector_assign(1, r, m->t);
    if (status == SPRAX_OK) status = sprax_matrix_apply(m->a, op, -1, z, 1, m->t);
    if (status == SPRAX_OK) status = sprax_matrix_apply(m->jacobi, op, 1, m->t, 1, z);
    return status;
}

const sprax_preconditioner example_neumann = {
    .name = "neumann", .create = create, .apply = apply, .destroy = destroy};

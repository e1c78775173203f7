/* LAMA's inverse solver: the matrix made dense, and factorised across the ranks by ScaLAPACK. LAMA
 * keeps the inverse; factors cost a third as much to make, and solve more accurately. */
#include "base/text.h"
#include "solve/preconditioner.h"

#include <sprax/dense.h>

static void destroy(void *self)
{
    sprax_dense *d = self;
    sprax_dense_destroy(&d);
}

static sprax_status create(const sprax_problem *problem, void **self)
{
    sprax_dense *d = NULL;
    sprax_status status =
        sprax_dense_from_matrix(spx_matrix_comm(problem->a), problem->a, problem->options, &d);
    if (status == SPRAX_OK) status = sprax_dense_factorise(d);
    if (status != SPRAX_OK) sprax_dense_destroy(&d);
    *self = d;
    return status;
}

static sprax_status apply(void *self, sprax_transpose op, const sprax_vector *r, sprax_vector *z)
{
    return sprax_dense_solve(self, op, r, z);
}

static void describe(const void *self, char *line, size_t size)
{
    const sprax_dense_info *info = sprax_dense_describe(self);
    spx_format(line, size, "dense LU on a %d x %d grid with block size %d, condition number %.0e",
               info->layout.p, info->layout.q, info->layout.block, info->condition);
}

const sprax_preconditioner spx_scalapack_lu = {.name = "scalapack",
                                               .factorises = true,
                                               .takes_columns = true,
                                               .across_ranks = true,
                                               .create = create,
                                               .apply = apply,
                                               .describe = describe,
                                               .destroy = destroy};

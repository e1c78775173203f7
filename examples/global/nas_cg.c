/* NAS CG with global indices: inverse iteration for an eigenvalue, by conjugate gradients.
 *
 *     sprax-cc -O2 nas_cg.c -o nas_cg && mpiexec -n 2 ./nas_cg A
 */
#include <sprax/global.h>

#include "nas_problem.h"

typedef SPRAX_GLOBAL(double) vector;

static sprax_distribution *rows;

static void multiply(const matrix *a, vector x, vector y)
{
    SPRAX_FORALL (i, rows) {
        const int64_t row = i - a->first;
        double sum = 0;
        for (int64_t k = a->start[row]; k < a->start[row + 1]; k++)
            sum += a->value[k] * SPRAX_GET(x, a->column[k]);
        SPRAX_AT(y, i) = sum;
    }
}

static double dot(vector x, vector y)
{
    double sum = 0;
    SPRAX_FORALL (i, rows) sum += SPRAX_AT(x, i) * SPRAX_AT(y, i);
    return sprax_global_reduce(rows, SPRAX_SUM, sum);
}

/* Solves Az = x roughly, and returns ||x - Az||. */
static double conjugate_gradients(const matrix *a, vector x, vector z, vector r, vector p, vector q)
{
    SPRAX_FORALL (i, rows) {
        SPRAX_AT(z, i) = 0;
        SPRAX_AT(r, i) = SPRAX_AT(p, i) = SPRAX_AT(x, i);
    }
    double rho = dot(r, r);
    for (int step = 0; step < CG_STEPS; step++) {
        multiply(a, p, q);
        const double alpha = rho / dot(p, q), previous = rho;
        SPRAX_FORALL (i, rows) {
            SPRAX_AT(z, i) += alpha * SPRAX_AT(p, i);
            SPRAX_AT(r, i) -= alpha * SPRAX_AT(q, i);
        }
        rho = dot(r, r);
        const double beta = rho / previous;
        SPRAX_FORALL (i, rows) SPRAX_AT(p, i) = SPRAX_AT(r, i) + beta * SPRAX_AT(p, i);
    }
    multiply(a, z, r);
    SPRAX_FORALL (i, rows) SPRAX_AT(r, i) -= SPRAX_AT(x, i);
    return sqrt(dot(r, r));
}

int main(int count, char **words)
{
    const nas_class problem = nas_class_of(count, words);
    sprax_comm *world = NULL;
    SPRAX_CHECK(sprax_comm_world(NULL, &world));
    SPRAX_CHECK(sprax_distribution_block(world, problem.n, &rows));
    const matrix a =
        nas_rows(problem, sprax_distribution_to_global(rows, 0), sprax_distribution_owned(rows));
    vector x, z, r, p, q;
    SPRAX_CREATE(&x, rows);
    SPRAX_CREATE(&z, rows);
    SPRAX_CREATE(&r, rows);
    SPRAX_CREATE(&p, rows);
    SPRAX_CREATE(&q, rows);

    const costs start = costs_so_far(rows);
    double zeta = 0, residual = 0;
    SPRAX_FORALL (i, rows) SPRAX_AT(x, i) = 1;
    for (int iteration = 0; iteration < problem.iterations; iteration++) {
        residual = conjugate_gradients(&a, x, z, r, p, q);
        zeta = problem.shift + 1 / dot(x, z);
        const double scale = 1 / sqrt(dot(z, z));
        SPRAX_FORALL (i, rows) SPRAX_AT(x, i) = scale * SPRAX_AT(z, i);
    }
    report_costs(rows, start);
    const int status = sprax_comm_rank(world) == 0 ? nas_report(problem, residual, zeta) : 0;

    sprax_global_destroy(&x);
    sprax_global_destroy(&z);
    sprax_global_destroy(&r);
    sprax_global_destroy(&p);
    sprax_global_destroy(&q);
    free_matrix(a);
    sprax_distribution_destroy(&rows);
    sprax_comm_destroy(&world);
    return status;
}

/* nas_cg.c by hand. Every rank reads nearly all of a vector, so a product begins with an allgather
 * in place, and the columns keep their global indices: there is nothing to inspect.
 *
 *     mpicc -O2 nas_cg_mpi.c -o nas_cg_mpi -lm && mpiexec -n 2 ./nas_cg_mpi A
 */
#include "nas_problem.h"

#include <mpi.h>

static int rows, *counts, *firsts;

/* x is this rank's stretch of a whole vector. */
static void multiply(const matrix *a, double *x, double *y)
{
    double *whole = x - a->first;
    MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_DOUBLE, whole, counts, firsts, MPI_DOUBLE, MPI_COMM_WORLD);
    for (int i = 0; i < rows; i++) {
        double sum = 0;
        for (int64_t k = a->start[i]; k < a->start[i + 1]; k++)
            sum += a->value[k] * whole[a->column[k]];
        y[i] = sum;
    }
}

static double dot(const double *x, const double *y)
{
    double sum = 0;
    for (int i = 0; i < rows; i++) sum += x[i] * y[i];
    double total = sum;
    MPI_Allreduce(MPI_IN_PLACE, &total, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return total;
}

static double conjugate_gradients(const matrix *a, const double *x, double *z, double *r, double *p,
                                  double *q)
{
    for (int i = 0; i < rows; i++) {
        z[i] = 0;
        r[i] = p[i] = x[i];
    }
    double rho = dot(r, r);
    for (int step = 0; step < CG_STEPS; step++) {
        multiply(a, p, q);
        const double alpha = rho / dot(p, q), previous = rho;
        for (int i = 0; i < rows; i++) {
            z[i] += alpha * p[i];
            r[i] -= alpha * q[i];
        }
        rho = dot(r, r);
        const double beta = rho / previous;
        for (int i = 0; i < rows; i++) p[i] = r[i] + beta * p[i];
    }
    multiply(a, z, r);
    for (int i = 0; i < rows; i++) r[i] -= x[i];
    return sqrt(dot(r, r));
}

int main(int count, char **words)
{
    const nas_class problem = nas_class_of(count, words);
    int rank = 0, ranks = 0;
    MPI_Init(&count, &words);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    counts = allocate(ranks, sizeof *counts);
    firsts = allocate(ranks + 1, sizeof *firsts);
    for (int k = 0; k < ranks; k++) {
        firsts[k + 1] = (int)((int64_t)problem.n * (k + 1) / ranks);
        counts[k] = firsts[k + 1] - firsts[k];
    }
    rows = counts[rank];
    const matrix a = nas_rows(problem, firsts[rank], rows);
    double *vectors = allocate(3 * (int64_t)rows + 2 * (int64_t)problem.n, sizeof *vectors);
    double *x = vectors, *r = x + rows, *q = r + rows, *z = q + rows + a.first, *p = z + problem.n;

    MPI_Barrier(MPI_COMM_WORLD);
    const double start = seconds();
    double zeta = 0, residual = 0;
    for (int i = 0; i < rows; i++) x[i] = 1;
    for (int iteration = 0; iteration < problem.iterations; iteration++) {
        residual = conjugate_gradients(&a, x, z, r, p, q);
        zeta = problem.shift + 1 / dot(x, z);
        const double scale = 1 / sqrt(dot(z, z));
        for (int i = 0; i < rows; i++) x[i] = scale * z[i];
    }
    if (rank == 0) printf("seconds = %.6f\n", seconds() - start);
    const int status = rank == 0 ? nas_report(problem, residual, zeta) : 0;

    free(vectors);
    free(counts);
    free(firsts);
    free_matrix(a);
    MPI_Finalize();
    return status;
}

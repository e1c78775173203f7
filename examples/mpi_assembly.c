/* Under MPI: each rank assembles its own rows of -u'' = 2 on (0, 1) with u = 0 at both ends, and
 * the ranks solve together. The solution is u = x (1 - x). */
#include <math.h>
#include <sprax/mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 1000 };
static const double h = 1.0 / (N + 1);

/* A collective call fails on all ranks or on none, so they all leave here together. */
static void check(sprax_status status)
{
    if (status == SPRAX_OK) return;
    fprintf(stderr, "%s\n", sprax_last_error());
    MPI_Finalize();
    exit(1);
}

static sprax_matrix *assemble(const sprax_distribution *rows)
{
    static int64_t start[N + 1], col[3 * N];
    static double value[3 * N];
    const int64_t owned = sprax_distribution_owned(rows);
    int64_t count = 0;
    for (int64_t local = 0; local < owned; start[++local] = count) {
        const int64_t i = sprax_distribution_to_global(rows, local);
        for (int64_t j = i - 1; j <= i + 1; j++) {
            if (j < 0 || j == N) continue;
            col[count] = j; /* columns are global */
            value[count++] = (j == i ? 2 : -1) / (h * h);
        }
    }
    const sprax_arrays arrays = {.layout = SPRAX_CSR,
                                 .type = SPRAX_DOUBLE,
                                 .rows = owned,
                                 .cols = N,
                                 .entries = count,
                                 .row_type = SPRAX_INT64,
                                 .col_type = SPRAX_INT64,
                                 .row = start,
                                 .col = col,
                                 .value = value};
    sprax_matrix *a = NULL;
    check(sprax_matrix_from_local(&arrays, rows, NULL, NULL, &a));
    return a;
}

int main(int count, char **words)
{
    static double u[N];
    int provided = 0;
    MPI_Init_thread(&count, &words, MPI_THREAD_FUNNELED, &provided);
    sprax_comm *comm = NULL;
    sprax_distribution *rows = NULL;
    sprax_vector *b = NULL, *x = NULL;
    sprax_result result;
    check(sprax_comm_from_mpi(MPI_COMM_WORLD, NULL, &comm));
    check(sprax_distribution_block(comm, N, &rows));
    sprax_matrix *a = assemble(rows);
    check(sprax_vector_from_local(SPRAX_DOUBLE, rows, 1, NULL, SPRAX_COPY, &b));
    check(sprax_vector_fill(2, b));
    check(sprax_vector_from_local(SPRAX_DOUBLE, rows, 1, u, SPRAX_BORROW, &x));
    check(sprax_solve(a, b, NULL, x, &result));

    double error = 0;
    for (int64_t local = 0; local < sprax_distribution_owned(rows); local++) {
        const double at = h * (double)(sprax_distribution_to_global(rows, local) + 1);
        error = fmax(error, fabs(u[local] - at * (1 - at)));
    }
    check(sprax_comm_reduce(comm, SPRAX_MAX, 1, &error));
    if (sprax_comm_rank(comm) == 0)
        printf("%d ranks, largest error %.1e: %s\n", result.ranks, error, result.message);

    sprax_vector_destroy(&x);
    sprax_vector_destroy(&b);
    sprax_matrix_destroy(&a);
    sprax_distribution_destroy(&rows);
    sprax_comm_destroy(&comm);
    MPI_Finalize();
    return result.converged && error < 1e-8 ? 0 : 1;
}

/* PDGETRF with a clock between its steps: the routines that pdgetrf.f calls, on the same parts of
 * the matrix and with the same broadcasts, so that the factors agree to the bit. */
#include "scalapack.h"

void spx_time_steps(const spx_blocks *a, int *pivots, int panels, double (*ends)[SPRAX_LU_STEPS])
{
    static const int one = 1;
    static const double plus = 1, minus = -1;
    const descriptor whole = describe(a);
    const int *d = whole.of;
    void *v = a->values;
    char topology[2] = " ";
    pb_topget_(&a->grid, "Broadcast", "Rowwise", topology);
    pb_topset_(&a->grid, "Broadcast", "Rowwise", "Split ring");
    Cblacs_barrier(a->grid, "All");
    const double start = MPI_Wtime();
    for (int k = 0; k < panels; k++) {
        const int left = k * a->block, height = a->rows - left;
        const int width = height < a->block ? height : a->block, rest = height - width;
        const int first = left + 1, last = left + width, next = last + 1;
        int info = 0;
        pdgetf2_(&height, &width, v, &first, &first, d, pivots, &info);
        ends[k][0] = MPI_Wtime() - start;
        if (left) pdlaswp_("F", "R", &left, v, &one, &one, d, &first, &last, pivots, 1, 1);
        if (rest) pdlaswp_("F", "R", &rest, v, &one, &next, d, &first, &last, pivots, 1, 1);
        ends[k][1] = MPI_Wtime() - start;
        if (rest)
            pdtrsm_("Left", "Lower", "N", "Unit", &width, &rest, &plus, v, &first, &first, d, v,
                    &first, &next, d);
        ends[k][2] = MPI_Wtime() - start;
        if (rest)
            pdgemm_("N", "N", &rest, &rest, &width, &minus, v, &next, &first, d, v, &first, &next,
                    d, &plus, v, &next, &next, d);
        ends[k][3] = MPI_Wtime() - start;
    }
    pb_topset_(&a->grid, "Broadcast", "Rowwise", topology);
}

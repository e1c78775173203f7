/* The product that a user would write by hand: CSR, rows split by non-zero count. */
#include <omp.h>

static int first_row(const int *start, int rows, long long entry)
{
    int low = 0, high = rows;
    while (low < high) {
        int middle = low + (high - low) / 2;
        if (start[middle] < entry)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void csr_loop(int rows, const int *start, const int *column, const double *value, const double *x,
              double *y)
{
#pragma omp parallel
    {
        long long id = omp_get_thread_num(), count = omp_get_num_threads();
        int end = id + 1 == count ? rows : first_row(start, rows, start[rows] * (id + 1) / count);
        for (int i = first_row(start, rows, start[rows] * id / count); i < end; i++) {
            double sum = 0;
            for (int k = start[i]; k < start[i + 1]; k++) sum += value[k] * x[column[k]];
            y[i] = sum;
        }
    }
}

/* A kernel: dot products of floats, taken in double precision. */
#include "example.h"

static sprax_scalar wide_dot(int64_t n, const void *x, const void *y, bool conjugate_x)
{
    (void)conjugate_x;
    double sum = 0;
    for (int64_t i = 0; i < n; i++) sum += (double)((const float *)x)[i] * ((const float *)y)[i];
    return sum;
}

sprax_status example_register_kernels(void)
{
    static sprax_vector_kernels kernels;
    const void *built_in = NULL;
    const sprax_status status = sprax_kernels_built_in("vector", SPRAX_FLOAT, &built_in);
    if (status != SPRAX_OK) return status;
    kernels = *(const sprax_vector_kernels *)built_in;
    kernels.dot = wide_dot;
    return sprax_register_kernels("vector", SPRAX_FLOAT, NULL, &kernels);
}

/* The kernels as CUDA, once for each type. */
#include "cuda_kernels.h"
#include "kernels/dialect.h"

#define TABLE_ENTRY(NAME, name) (void *)name,

namespace real_single
{
#define SPX_SINGLE 1
#define SPX_COMPLEX 0
#include "cuda_instance.inc"
} // namespace real_single

namespace real_double
{
#define SPX_SINGLE 0
#define SPX_COMPLEX 0
#include "cuda_instance.inc"
} // namespace real_double

namespace complex_single
{
#define SPX_SINGLE 1
#define SPX_COMPLEX 1
#include "cuda_instance.inc"
} // namespace complex_single

namespace complex_double
{
#define SPX_SINGLE 0
#define SPX_COMPLEX 1
#include "cuda_instance.inc"
} // namespace complex_double

void *spx_cuda_kernel(const sprax_launch *launch)
{
    switch (launch->type) {
    case SPRAX_FLOAT:
        return real_single::table[launch->kernel];
    case SPRAX_DOUBLE:
        return real_double::table[launch->kernel];
    case SPRAX_COMPLEX_FLOAT:
        return complex_single::table[launch->kernel];
    default:
        return complex_double::table[launch->kernel];
    }
}

/* For templates that multiply padding: it is -0, and a zero that the matrix stores is +0. So a row
 * that came out as NaN can be computed again from its entries alone, as the plain loop would. */
#ifndef SPX_KERNEL_ABSENT_H
#define SPX_KERNEL_ABSENT_H

#include "kernel/instance.h"

static inline scalar absent(void)
{
    return make_scalar(-(real)0, 0);
}

static inline scalar present(scalar a)
{
    return make_scalar(real_part(a) + 0, imaginary_part(a)); /* -0 + 0 = +0 */
}

static inline bool is_present(scalar a)
{
    return real_part(a) != 0 || !signbit(real_part(a));
}

static inline bool is_nan(scalar a)
{
    return isnan(rough_magnitude(a));
}

#endif

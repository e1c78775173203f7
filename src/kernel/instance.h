/* The scalar type of one instance of a template (see group.h). The build defines SPX_PRECISION as
 * 1, 2 or 3 for float, double or long double; SPX_COMPLEX as 0 or 1; SPX_ISA_<NAME>_BUILD for the
 * instruction set; and SPX_INSTANCE as the name of the table to define. */
#ifndef SPX_KERNEL_INSTANCE_H
#define SPX_KERNEL_INSTANCE_H

#include "kernel/group.h"

#include <complex.h>
#include <float.h>
#include <math.h>

/* `wide_real` accumulates long sums. REAL_FUNCTION(sqrt) is sqrtf, sqrt or sqrtl. */
#if SPX_PRECISION == 1
typedef float real;
typedef double wide_real;
#define REAL_FUNCTION(name) name##f
#define REAL_EPSILON FLT_EPSILON
#elif SPX_PRECISION == 2
typedef double real;
typedef double wide_real;
#define REAL_FUNCTION(name) name
#define REAL_EPSILON DBL_EPSILON
#else
typedef long double real;
typedef long double wide_real;
#define REAL_FUNCTION(name) name##l
#define REAL_EPSILON LDBL_EPSILON
#endif

#define SCALAR_TYPE ((sprax_type)(SPX_PRECISION - 1 + 3 * SPX_COMPLEX))
enum { REALS_PER_SCALAR = 1 + SPX_COMPLEX };

#if SPX_COMPLEX

#if SPX_PRECISION == 1
typedef float _Complex scalar;
#elif SPX_PRECISION == 2
typedef double _Complex scalar;
#else
typedef long double _Complex scalar;
#endif

static inline scalar make_scalar(real re, real im)
{
    return __builtin_complex(re, im);
}

static inline real real_part(scalar a)
{
    return REAL_FUNCTION(creal)(a);
}

static inline real imaginary_part(scalar a)
{
    return REAL_FUNCTION(cimag)(a);
}

static inline real magnitude(scalar a)
{
    return REAL_FUNCTION(cabs)(a);
}

#else

typedef real scalar;

static inline scalar make_scalar(real re, real im)
{
    (void)im;
    return re;
}

static inline real real_part(scalar a)
{
    return a;
}

static inline real imaginary_part(scalar a)
{
    (void)a;
    return 0;
}

static inline real magnitude(scalar a)
{
    return REAL_FUNCTION(fabs)(a);
}

#endif

/* fmax without its care for NaN, which costs a library call. */
static inline real larger(real a, real b)
{
    return a > b ? a : b;
}

static inline scalar conjugate(scalar a)
{
    return make_scalar(real_part(a), -imaginary_part(a));
}

/* a b, without the library call that C makes to rescue infinite complex products. */
static inline scalar times(scalar a, scalar b)
{
#if SPX_COMPLEX
    return make_scalar(real_part(a) * real_part(b) - imaginary_part(a) * imaginary_part(b),
                       real_part(a) * imaginary_part(b) + imaginary_part(a) * real_part(b));
#else
    return a * b;
#endif
}

static inline real squared_magnitude(scalar a)
{
    return real_part(times(conjugate(a), a));
}

/* |re| + |im|: within a factor of 1.42 of the magnitude, and far cheaper. */
static inline real rough_magnitude(scalar a)
{
    const real re = REAL_FUNCTION(fabs)(real_part(a));
    return SPX_COMPLEX ? re + REAL_FUNCTION(fabs)(imaginary_part(a)) : re;
}

#endif

/* Arithmetic for the type that SPX_SINGLE and SPX_COMPLEX name. A `wide` is a complex double: what
 * slots hold, and what sums are taken in. */

typedef double2 wide;

FUNCTION wide make_wide(double re, double im)
{
    wide w;
    w.x = re;
    w.y = im;
    return w;
}

FUNCTION wide wide_times(wide a, wide b)
{
    return make_wide(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

#if SPX_SINGLE
typedef float real;
typedef float2 real_pair;

FUNCTION bool is_minus_zero(real a)
{
    return SINGLE_BITS(a) == SINGLE_BITS(-0.0f);
}
#else
typedef double real;
typedef double2 real_pair;

FUNCTION bool is_minus_zero(real a)
{
    return DOUBLE_BITS(a) == DOUBLE_BITS(-0.0);
}
#endif

#if SPX_COMPLEX
typedef real_pair scalar;

FUNCTION scalar make_scalar(real re, real im)
{
    scalar a;
    a.x = re;
    a.y = im;
    return a;
}

FUNCTION real real_part(scalar a)
{
    return a.x;
}

FUNCTION real imaginary_part(scalar a)
{
    return a.y;
}

FUNCTION scalar times(scalar a, scalar b)
{
    return make_scalar(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}
#else
typedef real scalar;

FUNCTION scalar make_scalar(real re, real im)
{
    return re;
}

FUNCTION real real_part(scalar a)
{
    return a;
}

FUNCTION real imaginary_part(scalar a)
{
    return 0;
}

FUNCTION scalar times(scalar a, scalar b)
{
    return a * b;
}
#endif

FUNCTION scalar zero(void)
{
    return make_scalar(0, 0);
}

FUNCTION scalar plus(scalar a, scalar b)
{
    return make_scalar(real_part(a) + real_part(b), imaginary_part(a) + imaginary_part(b));
}

FUNCTION scalar minus(scalar a, scalar b)
{
    return make_scalar(real_part(a) - real_part(b), imaginary_part(a) - imaginary_part(b));
}

FUNCTION scalar scaled(real factor, scalar a)
{
    return make_scalar(factor * real_part(a), factor * imaginary_part(a));
}

FUNCTION scalar conjugate(scalar a)
{
    return make_scalar(real_part(a), -imaginary_part(a));
}

FUNCTION wide widen(scalar a)
{
    return make_wide(real_part(a), imaginary_part(a));
}

FUNCTION scalar narrow(wide a)
{
    return make_scalar((real)a.x, (real)a.y);
}

/* sum + value x, unless the value is padding, which is -0 (see kernel/absent.h). */
FUNCTION scalar add_if_present(scalar sum, scalar value, scalar x)
{
    return is_minus_zero(real_part(value)) ? sum : plus(sum, times(value, x));
}

/* sum + conj(a) b, or sum + a b. */
FUNCTION wide add_product(wide sum, int op, scalar a, scalar b)
{
    if (!SPX_COMPLEX) return make_wide(sum.x + (double)real_part(a) * real_part(b), 0);
    const wide term = wide_times(widen(op == SPX_OP_DOT ? conjugate(a) : a), widen(b));
    return make_wide(sum.x + term.x, sum.y + term.y);
}

/* A real factor multiplies each part alone, so that an infinity leaves the other part as it is. */
FUNCTION wide apply_factor(wide factor, wide a)
{
    if (factor.y != 0) return wide_times(factor, a);
    return make_wide(factor.x * a.x, a.y == 0 ? 0 : factor.x * a.y);
}

FUNCTION wide coefficient(double re, double im, GLOBAL void *slot)
{
    return slot ? apply_factor(make_wide(re, im), *ARRAY(wide, slot)) : make_wide(re, im);
}

FUNCTION wide alpha_of(const spx_arguments *a)
{
    return coefficient(a->is.alpha_re, a->is.alpha_im, a->alpha);
}

FUNCTION wide beta_of(const spx_arguments *a)
{
    return coefficient(a->is.beta_re, a->is.beta_im, a->beta);
}

FUNCTION bool is_halted(const spx_arguments *a)
{
    return a->halt && ARRAY(wide, a->halt)->x != 0;
}

/* Kernels on vectors and slots, and the ending that products share with them. */

/* It selects without branching, so that the loads around it stay in flight together. */
FUNCTION wide merge(bool largest, wide a, wide b)
{
    const double larger = (b.x > a.x) | isnan(b.x) ? b.x : a.x;
    return make_wide(largest ? larger : a.x + b.x, a.y + b.y);
}

/* Merges one value from each thread of the group, in a fixed order. Thread 0 gets the result. It
 * uses no warp instructions, so every device runs the same code. */
FUNCTION wide group_merge(bool largest, wide mine, LOCAL wide *room)
{
    enum { SIDE = 16 }; /* squared, it is SPX_GROUP */
    room[THREAD] = mine;
    BARRIER();
    if (THREAD < SIDE) {
        for (int k = 1; k < SIDE; k++) mine = merge(largest, mine, room[k * SIDE + THREAD]);
        room[THREAD] = mine;
    }
    BARRIER();
    if (THREAD == 0)
        for (int k = 1; k < SIDE; k++) mine = merge(largest, mine, room[k]);
    return mine;
}

/* The first stage of a sum. All the threads of a group call it. */
FUNCTION void store_partial(const spx_arguments *a, wide mine, LOCAL wide *room)
{
    if (!a->partial) return;
    const wide all = group_merge(false, mine, room);
    if (THREAD == 0) ARRAY(wide, a->partial)[GROUP] = all;
}

/* The second stage, in one group: x holds the n partial results, and z is the slot. */
KERNEL(total)
{
    const spx_arguments a = ARGUMENTS;
    SHARED wide room[SPX_GROUP];
    const bool largest = a.is.op == SPX_OP_LARGEST;
    wide sum = make_wide(0, 0);
    UNROLL_4
    for (int64_t i = THREAD; i < a.is.n; i += SPX_GROUP)
        sum = merge(largest, sum, ARRAY(wide, a.x)[i]);
    sum = group_merge(largest, sum, room);
    if (THREAD == 0) *ARRAY(wide, a.z) = sum;
}

/* What a thread needs to turn elements of x or A x into elements of z. */
typedef struct {
    scalar alpha, beta;
    wide sum;
    bool halted;
} ending;

FUNCTION ending begin(const spx_arguments *a)
{
    ending e;
    e.alpha = narrow(alpha_of(a));
    e.beta = narrow(beta_of(a));
    e.sum = make_wide(0, 0);
    e.halted = is_halted(a);
    return e;
}

FUNCTION scalar element_or_zero(GLOBAL void *values, int64_t i)
{
    return values ? ARRAY(scalar, values)[i] : zero();
}

/* Ends element i, of which t is the value in x or A x. In a smoothing step, y is the previous x,
 * alpha the step and beta the momentum. Loads come before their uses, to be in flight together. */
FUNCTION void finish(const spx_arguments *a, ending *e, int64_t i, scalar t)
{
    if (e->halted) return;
    const scalar y = element_or_zero(a->y, i);
    scalar z;
    if (a->d) {
        const scalar x = element_or_zero(a->x, i);
        const scalar change = times(ARRAY(scalar, a->d)[i], minus(ARRAY(scalar, a->b)[i], t));
        z = plus(plus(x, scaled(real_part(e->beta), minus(x, y))),
                 scaled(real_part(e->alpha), change));
    } else {
        const bool needs_with = a->partial && a->with != a->z;
        const scalar with = needs_with ? ARRAY(scalar, a->with)[i] : zero();
        z = times(e->alpha, t);
        if (a->y) z = plus(z, times(e->beta, y));
        e->sum = add_product(e->sum, a->is.op, needs_with ? with : z, z);
    }
    ARRAY(scalar, a->z)[i] = z;
}

KERNEL(combine)
{
    const spx_arguments a = ARGUMENTS;
    SHARED wide room[SPX_GROUP];
    ending e = begin(&a);
    FOR_MY_ITEMS (i, a.is.n) finish(&a, &e, i, element_or_zero(a.x, i));
    store_partial(&a, e.sum, room);
}

/* Element i of an x of any type. */
FUNCTION wide foreign_element(const spx_arguments *a, int64_t i)
{
    if (!a->is.is_complex)
        return make_wide(a->is.is_single ? ARRAY(float, a->x)[i] : ARRAY(double, a->x)[i], 0);
    if (!a->is.is_single) return ARRAY(wide, a->x)[i];
    const float2 x = ARRAY(float2, a->x)[i];
    return make_wide(x.x, x.y);
}

KERNEL(map)
{
    const spx_arguments a = ARGUMENTS;
    const wide alpha = alpha_of(&a);
    GLOBAL const scalar *x = ARRAY(scalar, a.x), *y = ARRAY(scalar, a.y);
    GLOBAL scalar *z = ARRAY(scalar, a.z);
    FOR_MY_ITEMS (i, a.is.n) {
        switch (a.is.op) {
        case SPX_OP_FILL:
            z[i] = narrow(alpha);
            break;
        case SPX_OP_ASSIGN:
            z[i] = narrow(apply_factor(alpha, foreign_element(&a, i)));
            break;
        case SPX_OP_MULTIPLY:
            z[i] = times(x[i], y[i]);
            break;
        case SPX_OP_CONJUGATE:
            z[i] = conjugate(x[i]);
            break;
        case SPX_OP_GATHER:
            z[i] = x[ARRAY(int32_t, a.index)[i]];
            break;
        default: { /* SPX_OP_ADD_AT */
            const int32_t row = ARRAY(int32_t, a.index)[i];
            z[row] = plus(z[row], y ? times(y[row], x[i]) : x[i]);
        }
        }
    }
}

/* What an element adds to a norm. */
FUNCTION double measured(int op, double scale, scalar x)
{
    const double re = scale * real_part(x), im = SPX_COMPLEX ? scale * imaginary_part(x) : 0;
    if (op == SPX_OP_SQUARES) return re * re + im * im;
    if (!SPX_COMPLEX) return fabs(re);
    return isnan(im) ? im : isnan(re) ? re : hypot(re, im); /* hypot(inf, NaN) hides the NaN */
}

KERNEL(reduce)
{
    const spx_arguments a = ARGUMENTS;
    SHARED wide room[SPX_GROUP];
    GLOBAL const scalar *x = ARRAY(scalar, a.x), *y = ARRAY(scalar, a.y);
    const bool largest = a.is.op == SPX_OP_LARGEST;
    wide sum = make_wide(0, 0);
    if (a.is.op == SPX_OP_DOT || a.is.op == SPX_OP_BILINEAR) {
        FOR_MY_ITEMS (i, a.is.n) sum = add_product(sum, a.is.op, x[i], y[i]);
    } else {
        FOR_MY_ITEMS (i, a.is.n)
            sum = merge(largest, sum, make_wide(measured(a.is.op, a.is.alpha_re, x[i]), 0));
    }
    sum = group_merge(largest, sum, room);
    if (THREAD == 0) ARRAY(wide, a.partial)[GROUP] = sum;
}

/* Smith's division (1962), in which no square overflows. A zero divisor gives no finite result. */
FUNCTION wide quotient(wide a, wide b)
{
    if (fabs(b.x) < fabs(b.y)) { /* divides both by i */
        a = make_wide(a.y, -a.x);
        b = make_wide(b.y, -b.x);
    }
    const double slope = b.y / b.x, size = b.x + b.y * slope;
    return make_wide((a.x + a.y * slope) / size, (a.y - a.x * slope) / size);
}

FUNCTION bool fits(double value, bool single)
{
    return single ? isfinite((float)value) : isfinite(value);
}

/* Arithmetic on slots, by one thread. The result goes to z; a unit's inverse goes to y. */
KERNEL(number)
{
    const spx_arguments a = ARGUMENTS;
    if (THREAD != 0) return;
    const wide first = alpha_of(&a), second = beta_of(&a);
    if (a.is.op == SPX_OP_UNIT) {
        const bool is_normal = isfinite(first.x) && first.x >= 0x1p-1022;
        const double unit = is_normal ? ldexp(1.0, ilogb(first.x)) : 1;
        *ARRAY(wide, a.z) = make_wide(unit, 0);
        *ARRAY(wide, a.y) = make_wide(1 / unit, 0);
        return;
    }
    const wide result =
        a.is.op == SPX_OP_RATIO ? quotient(first, second) : wide_times(first, second);
    const bool broken =
        is_halted(&a) || !fits(result.x, a.is.is_single) || !fits(result.y, a.is.is_single);
    *ARRAY(wide, a.z) = broken ? make_wide(0, 0) : result;
    if (broken && a.halt) *ARRAY(wide, a.halt) = make_wide(1, 0);
}

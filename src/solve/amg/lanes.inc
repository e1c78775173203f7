/* For coarsening_kernels.inc: choosing among and reducing the lanes of a vector. They are reals,
 * also where scalars are complex. */
#define LANE_NUMBER(l) (l)
static const vec_mask lane_number = {EACH_LANE(LANE_NUMBER)};

ALWAYS_INLINE vec where(vec_mask holds, vec v)
{
    return (vec)((vec_mask)v & holds);
}

ALWAYS_INLINE vec all(real a)
{
    return a - (vec){0};
}

ALWAYS_INLINE vec either(vec_mask holds, vec a, vec b)
{
    return (vec)(((vec_mask)a & holds) | ((vec_mask)b & ~holds));
}

ALWAYS_INLINE vec each_larger(vec a, vec b)
{
    return either(a > b, a, b);
}

ALWAYS_INLINE real largest_lane(vec v)
{
    if (VEC_LANES > 4) v = each_larger(v, VEC_PERMUTE(v, ACROSS_4));
    if (VEC_LANES > 2) v = each_larger(v, VEC_PERMUTE(v, ACROSS_2));
    return larger(v[0], v[1]);
}

ALWAYS_INLINE real sum_of_lanes(vec v)
{
    const scalar sum = vec_sum(v);
    return real_part(sum) + (SPX_COMPLEX ? imaginary_part(sum) : -(real)0);
}

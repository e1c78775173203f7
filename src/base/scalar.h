/* Scalar types as run-time values. */
#ifndef SPX_BASE_SCALAR_H
#define SPX_BASE_SCALAR_H

#include <sprax/core.h>

enum { SPX_TYPE_COUNT = SPRAX_COMPLEX_LONG_DOUBLE + 1 };

sprax_status spx_type_check(sprax_type type);

/* `type`, real or complex as it is, in the precision of `precision`. */
sprax_type spx_type_with_precision(sprax_type type, sprax_type precision);
bool spx_type_is_long(sprax_type type);
double spx_type_epsilon(sprax_type type);

/* One element, for cold code. Loops over many belong in a template (kernel/instance.h). */
sprax_scalar spx_scalar_load(sprax_type type, const void *values, int64_t index);
void spx_scalar_store(sprax_type type, sprax_scalar value, void *values, int64_t index);

/* |re| + |im|, which needs no square root. */
long double spx_scalar_rough_size(sprax_scalar value);

/* The address of an element. */
static inline void *spx_element(sprax_type type, const void *values, int64_t index)
{
    return (char *)values + (size_t)index * sprax_type_size(type);
}

static inline int64_t spx_min(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t spx_max(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

#endif

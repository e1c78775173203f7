#include "base/scalar.h"

#include <complex.h>
#include <float.h>
#include <math.h>

enum { PRECISIONS = 3 };

static const struct {
    const char *name;
    size_t size;
} types[SPX_TYPE_COUNT] = {
    {"float", sizeof(float)},
    {"double", sizeof(double)},
    {"long double", sizeof(long double)},
    {"complex float", 2 * sizeof(float)},
    {"complex double", 2 * sizeof(double)},
    {"complex long double", 2 * sizeof(long double)},
};

static bool is_type(sprax_type type)
{
    return (unsigned)type < SPX_TYPE_COUNT;
}

sprax_status spx_type_check(sprax_type type)
{
    return is_type(type) ? SPRAX_OK
                         : sprax_fail(SPRAX_ERROR_INPUT, "%d is not a sprax_type", (int)type);
}

size_t sprax_type_size(sprax_type type)
{
    return is_type(type) ? types[type].size : 0;
}

const char *sprax_type_name(sprax_type type)
{
    return is_type(type) ? types[type].name : "unknown";
}

bool sprax_type_is_complex(sprax_type type)
{
    return type >= SPRAX_COMPLEX_FLOAT;
}

sprax_type sprax_type_real(sprax_type type)
{
    return (sprax_type)(type % PRECISIONS);
}

sprax_type sprax_type_complex(sprax_type type)
{
    return (sprax_type)(sprax_type_real(type) + PRECISIONS);
}

sprax_type spx_type_with_precision(sprax_type type, sprax_type precision)
{
    return sprax_type_is_complex(type) ? sprax_type_complex(precision) : sprax_type_real(precision);
}

bool spx_type_is_long(sprax_type type)
{
    return sprax_type_real(type) == SPRAX_LONG_DOUBLE;
}

double spx_type_epsilon(sprax_type type)
{
    static const double epsilon[PRECISIONS] = {FLT_EPSILON, DBL_EPSILON, (double)LDBL_EPSILON};
    return epsilon[sprax_type_real(type)];
}

sprax_scalar spx_scalar_load(sprax_type type, const void *values, int64_t index)
{
    switch (type) {
    case SPRAX_FLOAT:
        return ((const float *)values)[index];
    case SPRAX_DOUBLE:
        return ((const double *)values)[index];
    case SPRAX_LONG_DOUBLE:
        return ((const long double *)values)[index];
    case SPRAX_COMPLEX_FLOAT:
        return ((const float _Complex *)values)[index];
    case SPRAX_COMPLEX_DOUBLE:
        return ((const double _Complex *)values)[index];
    default:
        return ((const sprax_scalar *)values)[index];
    }
}

void spx_scalar_store(sprax_type type, sprax_scalar value, void *values, int64_t index)
{
    switch (type) {
    case SPRAX_FLOAT:
        ((float *)values)[index] = (float)creall(value);
        break;
    case SPRAX_DOUBLE:
        ((double *)values)[index] = (double)creall(value);
        break;
    case SPRAX_LONG_DOUBLE:
        ((long double *)values)[index] = creall(value);
        break;
    case SPRAX_COMPLEX_FLOAT:
        ((float _Complex *)values)[index] = (float _Complex)value;
        break;
    case SPRAX_COMPLEX_DOUBLE:
        ((double _Complex *)values)[index] = (double _Complex)value;
        break;
    default:
        ((sprax_scalar *)values)[index] = value;
    }
}

long double spx_scalar_rough_size(sprax_scalar value)
{
    return fabsl(creall(value)) + fabsl(cimagl(value));
}

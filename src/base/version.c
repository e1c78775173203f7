#include <sprax/core.h>

const char *sprax_version(void)
{
    return SPRAX_VERSION;
}

const char *sprax_built_with(void)
{
    return SPX_BUILT_WITH;
}

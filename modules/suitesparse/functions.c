#include "solve/direct/suitesparse/functions.h"

#include <sprax/core.h>

#define ENTRY(name) .name = (name),

__attribute__((visibility("default"))) const spx_suitesparse sprax_suitesparse = {
    .version = SPRAX_VERSION, SPX_SUITESPARSE_FUNCTIONS(ENTRY)};

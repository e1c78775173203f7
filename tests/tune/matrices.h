/* What the tests of planning share. */
#ifndef TESTS_TUNE_MATRICES_H
#define TESTS_TUNE_MATRICES_H

#include "linalg/matrix.h"
#include "support/support.h"

/* Planned with the built-in rates, whatever profile the user has. */
static inline sprax_matrix *generated(const char *spec, const char *settings)
{
    sprax_options *options = options_of("threads=2 profile=built-in %s", settings);
    sprax_matrix *a = NULL;
    assert_ok(sprax_gallery(spec, options, &a));
    sprax_options_destroy(&options);
    return a;
}

#endif

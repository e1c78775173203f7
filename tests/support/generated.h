/* Gallery matrices for tests of the storage formats. */
#ifndef TESTS_GENERATED_H
#define TESTS_GENERATED_H

#include "format/csr.h"

/* In double precision. Free it with spx_csr_free. */
sprax_csr generated(const char *spec);

/* Replaces each value by what `value` makes of it. */
void revalue(sprax_csr *a, double (*value)(int64_t row, int64_t col, double old));

double bytes_an_entry(const char *format, const sprax_csr *a);

/* Asserts that the format refuses the gallery's matrix, in these words. */
void assert_refused(const char *format, const char *spec, const char *words);

/* Asserts that the product stays finite when every element of x is `huge`. */
void assert_no_overflow(const char *format, const sprax_csr *a, double huge);

/* Converts in three parts, with each allocation failing in turn. */
void convert_without_memory(const char *format, const sprax_csr *a);

#endif

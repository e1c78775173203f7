/* The test that every storage format must pass, built in or plugged in. */
#ifndef TESTS_FORMAT_CHECK_H
#define TESTS_FORMAT_CHECK_H

#include <sprax/plugin.h>

/* Compares the named formats with the plain loop on the whole zoo: in every type, instruction set
 * and several numbers of parts; for one vector, several, and a stream; with and without infinities
 * and NaNs in x. A format may refuse a matrix, but not all of them. */
void check_formats(const char *const *names, int count);
void check_listed_formats(void);

/* The same for one real matrix, which the format must hold, and for a complex multiple of it. */
void check_format_on(const char *format, const char *name, const sprax_csr *a);

/* The same for A^T and A^H straight from the arrays of A. */
void check_transposed_products(void);

/* The same for every format of a device, on one matrix, which it takes over. Returns a bit for each
 * format that held it, in the order of spx_device_format_name. */
unsigned check_device_formats_on(const sprax_context *device, const char *name, sprax_csr a);

#endif

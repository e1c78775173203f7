/* The kernels for one type, and their table. */
#include "kernels/scalar.inc"

#include "kernels/vectors.inc"

#include "kernels/products.inc"

void *const table[] = {SPX_DEVICE_KERNELS(TABLE_ENTRY)};
#undef SPX_SINGLE
#undef SPX_COMPLEX

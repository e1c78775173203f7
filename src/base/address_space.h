/* Limits under which libgomp and OpenBLAS, which cannot report a failure, need care. */
#ifndef SPX_BASE_ADDRESS_SPACE_H
#define SPX_BASE_ADDRESS_SPACE_H

#include <stdbool.h>

/* Whether `ulimit -v` or `-d` may refuse a mapping before the machine runs out of memory. */
bool spx_address_space_is_capped(void);

#endif

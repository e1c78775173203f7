/* Limits that must be seen in time, since passing them ends or hangs the process. */
#ifndef SPX_BASE_GRANTED_H
#define SPX_BASE_GRANTED_H

#include <stdbool.h>
#include <stddef.h>

/* Whether `ulimit -v` or `-d` may refuse a mapping before the machine runs out of memory. */
bool spx_address_space_is_capped(void);

/* Whether control groups leave room for that much more. They refuse no mapping, but kill the
 * process that touches it. Pages that are mapped and not yet touched escape the count. */
bool spx_groups_grant(size_t bytes);

#endif

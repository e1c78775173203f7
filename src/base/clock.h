/* The monotonic clock. It reports and limits time; no default choice may depend on it. */
#ifndef SPX_BASE_CLOCK_H
#define SPX_BASE_CLOCK_H

double spx_seconds(void);

#endif

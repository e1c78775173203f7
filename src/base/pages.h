/* Where blocks come from: runs of huge pages, straight from the system, or for small ones the heap.
 */
#ifndef SPX_BASE_PAGES_H
#define SPX_BASE_PAGES_H

#include <stdbool.h>
#include <stddef.h>

/* Runs share huge pages, in grains that are whole pages on any system. */
enum { SPX_HUGE_PAGE = 2 << 20, SPX_PAGE_GRAIN = 64 << 10 };

/* malloc, which is several times as fast as glibc's aligned calls, under a name that tests can
 * wrap. */
void *spx_heap_take(size_t bytes);

/* Lengths are multiples of SPX_PAGE_GRAIN. NULL on failure. Fresh pages hold zeros, and take no
 * memory until they are touched. */
void *spx_pages_take(size_t length, bool prefer_fresh, bool *fresh);

/* Gives back a run, or any page-aligned part of one. */
void spx_pages_give(void *start, size_t length);

/* Returns a run straight to the system. */
void spx_pages_drop(void *start, size_t length);

/* The bytes that were given back and are kept for reuse. */
size_t spx_pages_kept(void);

#endif

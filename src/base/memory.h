/* Checked allocation, aligned to 64 bytes.
 *
 * The first touch of fresh memory costs many times a later pass. So large blocks sit on huge
 * pages, and while a call into the library lasts, the pages of freed ones are used again. */
#ifndef SPX_BASE_MEMORY_H
#define SPX_BASE_MEMORY_H

#include <sprax/core.h>

/* Each returns NULL, with the message for SPRAX_ERROR_MEMORY set, on overflow or failure. A count
 * of 0 succeeds. They may be called from parallel loops, but the message is then the worker's:
 * report it with spx_fail_memory afterwards. */
void *spx_alloc(int64_t count, size_t size);
void *spx_alloc_zeroed(int64_t count, size_t size);
void *spx_duplicate(const void *source, int64_t count, size_t size);
char *spx_duplicate_text(const char *text);

/* Like realloc, but NULL leaves `block` as it was. Shrinking never fails or moves, and gives up
 * the pages cut off: allocate an upper bound, touch what is needed, then shrink. */
void *spx_resize(void *block, int64_t count, size_t size);

void spx_free(void *block);

static inline sprax_status spx_fail_memory(void)
{
    sprax_fail(SPRAX_ERROR_MEMORY, "out of memory");
    return SPRAX_ERROR_MEMORY;
}

/* Freed pages are kept between these two calls, which nest. Scopes call them. */
void spx_memory_hold(void);
void spx_memory_let_go(void);

/* The bytes that this process can still take: the least of free memory and its limits. */
double spx_memory_available(void);

/* Whether that many bytes are available. For small amounts it says yes at no cost. */
bool spx_memory_fits(double bytes);

#endif

#include "base/memory.h"
#include "base/pages.h"
#include "base/parallel.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { ALIGNMENT = 64 };

#ifdef __EMSCRIPTEN__
void *realloc_in_place(void *block, size_t bytes); /* dlmalloc's, which no header declares */
#endif

/* AddressSanitizer checks only what comes from the C allocator, WebAssembly has no pages, and
 * Windows cannot return part of a mapping. */
#if defined(__SANITIZE_ADDRESS__) || defined(__EMSCRIPTEN__) || defined(_WIN32)
static const size_t least_on_pages = SIZE_MAX;
#else
static const size_t least_on_pages = SPX_HUGE_PAGE / 2;
#endif

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(start, bytes) (void)0
#endif

/* Far enough below SIZE_MAX that rounding up cannot wrap. */
static const size_t most_bytes = SIZE_MAX / 2;

/* Stands in the ALIGNMENT bytes before each block. */
typedef struct {
    char *base;
    size_t bytes;
    size_t mapped; /* the length of the run of pages, or 0 for the C allocator */
    bool fresh;    /* its pages came untouched */
} header;

static header *header_of(void *block)
{
    return (header *)((char *)block - ALIGNMENT);
}

static size_t whole_pages(size_t bytes)
{
    return (bytes + SPX_PAGE_GRAIN - 1) / SPX_PAGE_GRAIN * SPX_PAGE_GRAIN;
}

/* Arrays that all began at a huge page would meet in the same cache sets: stagger them. */
static size_t next_stagger(void)
{
    enum { STEPS = 16, STEP = 4096 + 4 * ALIGNMENT };
    static atomic_uint turn;
    return (size_t)(turn++ % STEPS) * STEP;
}

static bool size_in_bytes(int64_t count, size_t size, size_t *bytes)
{
    return count >= 0 && !__builtin_mul_overflow(count, size, bytes) && *bytes <= most_bytes;
}

static void *refuse(int64_t count, size_t size)
{
    sprax_fail(SPRAX_ERROR_MEMORY, "out of memory: cannot allocate %.3g MB",
               1e-6 * (double)count * (double)size);
    return NULL;
}

static void *allocate(int64_t count, size_t size, bool zeroed)
{
    size_t bytes = 0, mapped = 0, offset = ALIGNMENT;
    void *base = NULL;
    bool fresh = false;
    if (!size_in_bytes(count, size, &bytes)) return refuse(count, size);
    if (bytes >= least_on_pages) {
        offset += next_stagger();
        mapped = whole_pages(offset + bytes);
        base = spx_pages_take(mapped, zeroed, &fresh);
    } else if ((base = spx_heap_take(2 * ALIGNMENT + bytes))) {
        offset += -(uintptr_t)base % ALIGNMENT;
        ASAN_POISON_MEMORY_REGION((char *)base + offset + bytes, 2 * ALIGNMENT - offset);
    }
    if (!base) return refuse(count, size);

    void *block = (char *)base + offset;
    *header_of(block) = (header){base, bytes, mapped, fresh};
    if (zeroed && !fresh) spx_parallel_clear(block, bytes);
    return block;
}

void *spx_alloc(int64_t count, size_t size)
{
    return allocate(count, size, false);
}

void *spx_alloc_zeroed(int64_t count, size_t size)
{
    return allocate(count, size, true);
}

void *spx_duplicate(const void *source, int64_t count, size_t size)
{
    void *copy = spx_alloc(count, size);
    if (copy) spx_parallel_copy(copy, source, (size_t)count * size);
    return copy;
}

char *spx_duplicate_text(const char *text)
{
    return spx_duplicate(text, (int64_t)strlen(text) + 1, 1);
}

/* Untouched huge pages are not worth keeping: they would be used in place of touched ones. */
static void shorten(header *block, size_t needed)
{
    char *const first = block->base + needed;
    const size_t spare = block->mapped - needed, to_boundary = -(uintptr_t)first % SPX_HUGE_PAGE;
    const size_t kept = block->fresh && to_boundary < spare ? to_boundary : spare;
    if (kept > 0) spx_pages_give(first, kept);
    if (kept < spare) spx_pages_drop(first + kept, spare - kept);
    block->mapped = needed;
}

void *spx_resize(void *block, int64_t count, size_t size)
{
    size_t bytes = 0;
    if (!block) return spx_alloc(count, size);
    if (!size_in_bytes(count, size, &bytes)) return refuse(count, size);

    header *old = header_of(block);
    if (bytes > old->bytes) {
        void *grown = spx_alloc(count, size);
        if (!grown) return NULL;
        spx_parallel_copy(grown, block, old->bytes);
        spx_free(block);
        return grown;
    }
    const size_t needed = whole_pages((size_t)((char *)block - old->base) + bytes);
    if (needed < old->mapped) shorten(old, needed);
#ifdef __EMSCRIPTEN__
    realloc_in_place(old->base, (size_t)((char *)block - old->base) + bytes);
#endif
    old->bytes = bytes;
    return block;
}

void spx_free(void *block)
{
    if (!block) return;
    const header own = *header_of(block);
    if (own.mapped)
        spx_pages_give(own.base, own.mapped);
    else
        free(own.base);
}

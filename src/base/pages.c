/* Freed runs are kept while any call into the library lasts. A request that none of them can
 * serve takes over as many of their huge pages or, where pages cannot be moved, first returns them
 * to the system. So keeping them never raises the peak by more than their ends. */
#include "base/pages.h"
#include "base/granted.h"
#include "base/memory.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { MOST_KEPT = 64 };

typedef struct {
    char *start;
    size_t length;
} run;

static pthread_mutex_t guard = PTHREAD_MUTEX_INITIALIZER;
static run kept[MOST_KEPT];
static atomic_int kept_count, holders;

static void lock(void)
{
    pthread_mutex_lock(&guard);
}

static void unlock(void)
{
    pthread_mutex_unlock(&guard);
}

__attribute__((constructor)) static void survive_fork(void)
{
    pthread_atfork(lock, unlock, unlock);
}

static run remove_kept(int index)
{
    const run removed = kept[index];
    kept[index] = kept[--kept_count];
    return removed;
}

static void unmap_kept(int count)
{
    while (kept_count > 0 && count-- > 0) {
        const run old = remove_kept(0);
        munmap(old.start, old.length);
    }
}

static void keep(run freed)
{
    for (int i = kept_count - 1; i >= 0; i--) {
        const bool before = kept[i].start + kept[i].length == freed.start;
        if (!before && freed.start + freed.length != kept[i].start) continue;
        const run neighbour = remove_kept(i);
        freed = (run){before ? neighbour.start : freed.start, freed.length + neighbour.length};
    }
    if (kept_count == MOST_KEPT) unmap_kept(1);
    kept[kept_count++] = freed;
}

/* Takes a whole huge page out of the kept runs. NULL where they hold none. The next call goes on in
 * the same run, so that the system can join the moved pages: it limits the number of mappings. */
static char *take_huge_page(void)
{
    for (int i = kept_count - 1; i >= 0; i--) {
        const size_t before = -(uintptr_t)kept[i].start % SPX_HUGE_PAGE;
        if (before + SPX_HUGE_PAGE > kept[i].length) continue;
        const run whole = remove_kept(i);
        const size_t after = whole.length - before - SPX_HUGE_PAGE;
        if (before) keep((run){whole.start, before});
        if (after) keep((run){whole.start + before + SPX_HUGE_PAGE, after});
        return whole.start + before;
    }
    return NULL;
}

/* Linux 6.6, for one, unmaps the target before it refuses a page that lies in two mappings, as one
 * that a network card has registered in part may. Another thread may then take that place, so a
 * failure gives up the rest of the run, and leaves the place alone. */
static bool move_page(char *page, char **start, size_t at, size_t length)
{
#ifdef MREMAP_FIXED
    if (mremap(page, SPX_HUGE_PAGE, SPX_HUGE_PAGE, MREMAP_MAYMOVE | MREMAP_FIXED, *start + at) !=
        MAP_FAILED)
        return true;
    const size_t next = at + SPX_HUGE_PAGE;
    if (at > 0) munmap(*start, at);
    if (next < length) munmap(*start + next, length - next);
    *start = NULL;
#else
    (void)page, (void)start, (void)at, (void)length;
#endif
    return false;
}

/* Lets kept pages make way for `length` new bytes: by moving them to `*start`, which spares the
 * system zeroing them again, or for NULL by unmapping them. Returns whether the run holds any.
 * It may lose the run, and then sets `*start` to NULL. */
static bool make_way(char **start, size_t length)
{
    bool moved = false;
    char *page = NULL;
    lock();
    for (size_t at = 0; at < length && (page = take_huge_page()); at += SPX_HUGE_PAGE) {
        moved = *start && move_page(page, start, at, length);
        if (!moved) munmap(page, SPX_HUGE_PAGE);
    }
    unlock();
    return moved;
}

/* The front of the shortest kept run that is long enough. */
static void *reuse(size_t length)
{
    int best = -1;
    for (int i = 0; i < kept_count; i++)
        if (kept[i].length >= length && (best < 0 || kept[i].length < kept[best].length)) best = i;
    if (best < 0) return NULL;
    const run whole = remove_kept(best);
    if (whole.length > length)
        kept[kept_count++] = (run){whole.start + length, whole.length - length};
    return whole.start;
}

static void *map(size_t length)
{
    if (!spx_groups_grant(length)) return NULL;
    char *raw = mmap(NULL, length + SPX_HUGE_PAGE, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (raw == MAP_FAILED) return NULL;
    const size_t skipped = -(uintptr_t)raw % SPX_HUGE_PAGE;
    if (skipped) munmap(raw, skipped);
    munmap(raw + skipped + length, SPX_HUGE_PAGE - skipped);
#ifdef MADV_HUGEPAGE
    madvise(raw + skipped, length, MADV_HUGEPAGE);
#endif
    return raw + skipped;
}

void *spx_heap_take(size_t bytes)
{
    return malloc(bytes);
}

void *spx_pages_take(size_t length, bool prefer_fresh, bool *fresh)
{
    const size_t whole = (length + SPX_HUGE_PAGE - 1) / SPX_HUGE_PAGE * SPX_HUGE_PAGE;
    lock();
    char *start = reuse(length);
    unlock();
    *fresh = false;
    if (start) return start;
    if (!prefer_fresh) start = map(whole);
    const bool moved = make_way(&start, whole);
    if (!start) start = map(whole); /* the kept pages may have stood in its way */
    *fresh = start && !moved;
    if (start && whole > length) spx_pages_give(start + length, whole - length);
    return start;
}

void spx_pages_give(void *start, size_t length)
{
    lock();
    keep((run){start, length});
    if (holders == 0) unmap_kept(MOST_KEPT);
    unlock();
}

void spx_pages_drop(void *start, size_t length)
{
    munmap(start, length);
}

size_t spx_pages_kept(void)
{
    size_t bytes = 0;
    lock();
    for (int i = 0; i < kept_count; i++) bytes += kept[i].length;
    unlock();
    return bytes;
}

void spx_memory_hold(void)
{
    holders++;
}

void spx_memory_let_go(void)
{
    if (--holders > 0 || kept_count == 0) return;
    lock();
    unmap_kept(MOST_KEPT);
    unlock();
}

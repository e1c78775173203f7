#include "support/support.h"

#include "base/memory.h"
#include "base/pages.h"

#include <string.h>

TEST(impossible_sizes_are_refused)
{
    assert_null(spx_alloc(-1, 8));
    assert_null(spx_alloc(INT64_MAX, 8));
    assert_fails(SPRAX_ERROR_MEMORY, SPRAX_ERROR_MEMORY, "out of memory");
    assert_true(spx_memory_available() > 1e6);
    assert_false(spx_memory_fits(1e18));
}

/* Blocks of many sizes come and go while freed pages are kept, split and joined. */
TEST(blocks_keep_their_contents_and_zeroed_ones_are_zero)
{
    enum { BLOCKS = 12 };
    unsigned char *block[BLOCKS] = {0};
    int64_t size[BLOCKS] = {0};
    uint64_t seed = 1;
    spx_memory_hold();
    for (int round = 0; round < 120; round++) {
        const int i = (int)((random_uniform(&seed) + 1) / 2 * BLOCKS);
        const int64_t next = (int64_t)exp2(16 + 7 * random_uniform(&seed));
        if (round % 3 == 0 && block[i]) {
            block[i] = spx_resize(block[i], next, 1);
            size[i] = next < size[i] ? next : size[i];
        }
        for (int64_t k = 0; k < size[i]; k += 509) assert_int_equal(block[i][k], i + 1);
        spx_free(block[i]);
        block[i] = spx_alloc_zeroed(size[i] = next, 1);
        assert_int_equal((uintptr_t)block[i] % 64, 0);
        for (int64_t k = 0; k < size[i]; k += 509) assert_int_equal(block[i][k], 0);
        memset(block[i], i + 1, (size_t)size[i]);
    }
    for (int i = 0; i < BLOCKS; i++) spx_free(block[i]);
    spx_memory_let_go();
    assert_int_equal(spx_pages_kept(), 0);
}

TEST(freed_pages_serve_again_until_the_call_ends)
{
    const size_t page = SPX_HUGE_PAGE;
    bool fresh = false;
    spx_memory_hold();
    char *run = spx_pages_take(4 * page, false, &fresh);
    assert_true(fresh);
    spx_pages_give(run, page);
    spx_pages_give(run + 2 * page, 2 * page);
    spx_pages_give(run + page, page);
    assert_ptr_equal(spx_pages_take(3 * page, false, &fresh), run);
    assert_false(fresh);
    assert_int_equal(spx_pages_kept(), page);
    spx_pages_give(run, 3 * page);
    spx_memory_let_go();
    assert_int_equal(spx_pages_kept(), 0);
}

TEST(short_runs_share_a_page_and_make_way_for_a_long_one)
{
    const size_t page = SPX_HUGE_PAGE;
    bool fresh = false;
    spx_memory_hold();
    char *first = spx_pages_take(page / 2, false, &fresh);
    assert_ptr_equal(spx_pages_take(page / 2, false, &fresh), first + page / 2);
    for (int prefer_fresh = 0; prefer_fresh < 2; prefer_fresh++) {
        const size_t length = (size_t)(prefer_fresh + 1) * page;
        memset(first, 1, length);
        spx_pages_give(first, length);
        first = spx_pages_take(length + page, prefer_fresh, &fresh);
        assert_int_equal(spx_pages_kept(), 0);
        assert_int_equal(first[0], !fresh);
    }
    assert_true(fresh);
    spx_pages_give(first, 3 * page);
    spx_memory_let_go();
}

/* Only some versions of Linux refuse to move a page that lies in two mappings, but all refuse one
 * that lies in none. */
TEST(a_page_that_cannot_move_leaves_a_whole_run)
{
    const size_t page = SPX_HUGE_PAGE;
    bool fresh = false;
    spx_memory_hold();
    char *run = spx_pages_take(3 * page, false, &fresh);
    memset(run, 1, 3 * page);
    spx_pages_drop(run + page, SPX_PAGE_GRAIN);
    spx_pages_give(run, 3 * page);
    run = spx_pages_take(4 * page, false, &fresh);
    assert_int_equal(spx_pages_kept(), 0);
    for (size_t k = 0; k < 4 * page; k += SPX_PAGE_GRAIN) assert_true(run[k] == 0 || !fresh);
    memset(run, 2, 4 * page);
    spx_pages_give(run, 4 * page);
    spx_memory_let_go();
}

RUN_TESTS(cmocka_unit_test(a_page_that_cannot_move_leaves_a_whole_run),
          cmocka_unit_test(short_runs_share_a_page_and_make_way_for_a_long_one),
          cmocka_unit_test(impossible_sizes_are_refused),
          cmocka_unit_test(blocks_keep_their_contents_and_zeroed_ones_are_zero),
          cmocka_unit_test(freed_pages_serve_again_until_the_call_ends))

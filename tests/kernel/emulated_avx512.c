/* The AVX-512 instances of the kernels, from the same templates, on any processor. The linker
 * takes the emulated instances before the library's, and sends two of its calls here. */
#include "kernel/group.h"
#include "support/format_check.h"
#include "support/support.h"

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names
const void *__wrap_spx_kernels(const spx_kernel_group *group, sprax_type type);
const char *__wrap_sprax_instruction_set(int index);

static _Atomic int wide_lookups;

const void *__wrap_spx_kernels(const spx_kernel_group *group, sprax_type type)
{
    const void *wide = group->instance[type][SPX_ISA_AVX512];
    wide_lookups += wide != NULL;
    return wide ? wide : group->instance[type][SPX_ISA_PORTABLE];
}

/* One round is enough, since every lookup gives the same. */
const char *__wrap_sprax_instruction_set(int index)
{
    return index == 0 ? "portable" : NULL;
}
// NOLINTEND(bugprone-reserved-identifier)

TEST(every_listed_format_matches_the_plain_loop)
{
    check_listed_formats();
    assert_true(wide_lookups > 0);
}

RUN_TESTS(cmocka_unit_test(every_listed_format_matches_the_plain_loop))

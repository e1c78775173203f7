/* The driver: plug-in formats, and allocations that fail. */
#include "format/driver.h"
#include "support/format_check.h"
#include "support/support.h"
#include "support/zoo.h"

#include <stdlib.h>
#include <string.h>

enum { GRANULE = 7 };

static sprax_status slow_create(const sprax_csr *a, sprax_schedule *schedule, void **self)
{
    if (a->type != SPRAX_DOUBLE) return sprax_fail(SPRAX_ERROR_UNSUPPORTED, "doubles only");
    *self = malloc(sizeof *a);
    if (!*self) return sprax_fail(SPRAX_ERROR_MEMORY, "out of memory");
    memcpy(*self, a, sizeof *a);
    schedule->granule = GRANULE;
    return SPRAX_OK;
}

/* Spoils its rows if the driver breaks up a granule. */
static void slow_rows(const void *self, int64_t begin, int64_t end, const void *x, void *y)
{
    const sprax_csr *a = self;
    for (int64_t i = begin; i < end; i++) {
        double sum = begin % GRANULE || (end % GRANULE && end != a->rows);
        for (int64_t k = a->start[i]; k < a->start[i + 1]; k++)
            sum += ((const double *)a->value)[k] * ((const double *)x)[a->col[k]];
        ((double *)y)[i - begin] = sum;
    }
}

static const sprax_format slow = {
    .name = "slow", .borrows = true, .create = slow_create, .rows = slow_rows, .destroy = free};

TEST(a_plug_in_is_listed_and_passes_the_common_check)
{
    assert_fails(spx_format_check("slow"), SPRAX_ERROR_INPUT, "csr");
    assert_ok(sprax_register_format(&slow));
    bool listed = false;
    for (int i = 0; spx_format_name(i); i++) listed |= strcmp(spx_format_name(i), "slow") == 0;
    assert_true(listed);
    check_formats((const char *[]){"slow", "slow+reorder"}, 2);
}

TEST(a_bad_table_is_refused)
{
    static const char *const names[] = {
        "", "auto", "mine+reorder", "csr",
        "a name that is far too long to be the name of any storage format"};
    assert_fails(sprax_register_format(NULL), SPRAX_ERROR_INPUT, "format");
    sprax_format bad = slow;
    for (int i = 0; i < COUNT(names); i++) {
        bad.name = names[i];
        assert_fails(sprax_register_format(&bad), SPRAX_ERROR_INPUT, "format");
    }
    bad.name = "no rows";
    bad.rows = NULL;
    assert_fails(sprax_register_format(&bad), SPRAX_ERROR_INPUT, "rows");
}

typedef struct {
    sprax_csr a;
    const char *format; /* NULL for the transposed product */
    double *x, *y;
} use;

static void ignore(void *data, int part, int64_t begin, int64_t end, const void *ax)
{
    (void)data, (void)part, (void)begin, (void)end, (void)ax;
}

static sprax_status convert_and_multiply(void *data)
{
    const use *u = data;
    spx_storage *s = NULL;
    sprax_status status = u->format ? spx_storage_create_in_parts(&u->a, u->format, 2, &s)
                                    : spx_storage_transposed(&u->a, false, &s);
    if (status == SPRAX_OK) s->bundles_pay = true;
    if (status == SPRAX_OK) status = spx_storage_multiply(s, SPRAX_BUNDLE, u->x, u->y);
    if (status == SPRAX_OK) status = spx_storage_stream(s, u->x, NULL, ignore, NULL);
    spx_storage_destroy(&s);
    return status;
}

TEST(every_allocation_may_fail)
{
    use u = {.a = zoo_matrix(zoo_find("constant stencil"), SPRAX_DOUBLE)};
    u.x = calloc((size_t)u.a.cols * SPRAX_BUNDLE, sizeof *u.x);
    u.y = calloc((size_t)u.a.rows * SPRAX_BUNDLE, sizeof *u.y);
    int index = 0;
    do {
        u.format = spx_format_name(index++);
        if (convert_and_multiply(&u) != SPRAX_ERROR_UNSUPPORTED)
            fail_each_allocation(convert_and_multiply, &u);
    } while (u.format);
    free(u.x);
    free(u.y);
    spx_csr_free(&u.a);
}

RUN_TESTS(cmocka_unit_test(every_allocation_may_fail),
          cmocka_unit_test(a_plug_in_is_listed_and_passes_the_common_check),
          cmocka_unit_test(a_bad_table_is_refused))

#include "io/files.h"
#include "tune/bench.h"
#include "tune/matrices.h"

static sprax_status create_nothing(const sprax_csr *a, sprax_schedule *schedule, void **self)
{
    (void)a, (void)schedule, (void)self;
    return SPRAX_OK;
}

static void destroy_nothing(void *self)
{
    (void)self;
}

static void write_nothing(void *self, const void *x, void *y)
{
    (void)self, (void)x, (void)y;
}

/* With a bandwidth already noted, so that no test waits for one to be measured. */
static sprax_status create_bench(sprax_bench **bench)
{
    const sprax_status status = sprax_bench_create(bench);
    if (status == SPRAX_OK) (*bench)->bandwidth[1] = (spx_bandwidth){1, 1e10};
    return status;
}

TEST(a_wrong_format_is_caught_even_after_a_right_one)
{
    static const sprax_format idle = {.name = "idle",
                                      .create = create_nothing,
                                      .multiply = write_nothing,
                                      .destroy = destroy_nothing};
    assert_ok(sprax_register_format(&idle));
    sprax_options *options =
        options_of("threads=1 bench_seconds=0 bench_formats=csr:idle:dia+reorder");
    sprax_matrix *a = generated("random:50:60", "precision=single");
    sprax_bench *bench = NULL;
    assert_ok(create_bench(&bench));
    assert_ok(sprax_bench_add(bench, "a", a, options));
    const spx_timing *t = bench->runs[0].timings;
    assert_true(t[0].outcome == SPX_TIMED && t[1].outcome == SPX_WRONG &&
                t[2].outcome == SPX_REFUSED);
    assert_int_equal(sprax_bench_wrong_results(bench), 1);
    sprax_bench_destroy(&bench);
    sprax_matrix_destroy(&a);
    sprax_options_destroy(&options);
}

TEST(affinity_needs_the_margin_and_more_than_the_error)
{
    spx_timing timings[] = {
        {.seconds = 1.15, .deviation = 0.05}, {.seconds = 1, .deviation = 0.05}, {.seconds = 2}};
    spx_bench_run run = {.affinity_margin = 10, .count = COUNT(timings), .timings = timings};
    assert_ptr_equal(spx_run_affinity(&run), &timings[1]);
    run.affinity_margin = 20;
    assert_null(spx_run_affinity(&run));
    run.affinity_margin = 10;
    timings[0].deviation = 0.11;
    assert_null(spx_run_affinity(&run));
}

static sprax_status bench_and_calibrate(void *data)
{
    const sprax_matrix *a = data;
    sprax_bench *bench = NULL;
    char *report = NULL;
    sprax_status status = create_bench(&bench);
    if (status == SPRAX_OK) status = sprax_bench_add(bench, "a", a, a->options);
    if (status == SPRAX_OK) status = sprax_bench_add_failure(bench, "b", "unreadable");
    if (status == SPRAX_OK) status = sprax_bench_write(bench, "timings.csv");
    if (status == SPRAX_OK) status = sprax_bench_plot(bench, SPRAX_CHART_FORMATS, "formats.svg");
    if (status == SPRAX_OK)
        status = sprax_calibrate(bench, (const char *[]){"timings.csv"}, 1, a->options,
                                 SPRAX_AS_TEXT, &report);
    sprax_text_destroy(&report);
    sprax_bench_destroy(&bench);
    return status;
}

TEST(allocations_may_fail)
{
    sprax_matrix *a =
        generated("banded:40", "threads=1 bench_seconds=0 bench_formats=csr profile=profile.json");
    fail_each_allocation(bench_and_calibrate, a);
    sprax_matrix_destroy(&a);
}

RUN_TESTS(cmocka_unit_test(a_wrong_format_is_caught_even_after_a_right_one),
          cmocka_unit_test(affinity_needs_the_margin_and_more_than_the_error),
          cmocka_unit_test(allocations_may_fail))

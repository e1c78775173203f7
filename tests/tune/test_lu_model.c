/* The models of running time, through their public calls. */
#include "support/support.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void write_runs(char *path)
{
    FILE *file = fdopen(mkstemp(path), "w");
    assert_non_null(file);
    fputs("n,nb,p,q,k,panel,swap,row,update\n", file);
    for (int run = 0; run < 3; run++)
        for (int k = 1; k <= 2; k++)
            fprintf(file, "%d,%d,%d,%d,%d,1,2,3,%d\n", 16 << run, 8 << run, 1 + run % 2,
                    1 + run / 2, k, 9 - k);
    assert_int_equal(fclose(file), 0);
}

static sprax_status use_the_lu_model(void *path)
{
    char setting[96], *text = NULL;
    snprintf(setting, sizeof setting, "%s.json", (char *)path);
    sprax_options *options = NULL;
    sprax_lu_timings *timings = NULL;
    sprax_lu_model *fitted = NULL, *loaded = NULL;
    sprax_status status = sprax_options_create(NULL, &options);
    if (status == SPRAX_OK) status = sprax_options_set(options, "lu_profile", setting);
    if (status == SPRAX_OK) status = sprax_lu_timings_create(&timings);
    if (status == SPRAX_OK) status = sprax_lu_timings_read(timings, path);
    if (status == SPRAX_OK) status = sprax_lu_model_fit(timings, &fitted);
    if (status == SPRAX_OK) status = sprax_lu_model_save(fitted, options);
    if (status == SPRAX_OK) status = sprax_lu_model_load(options, &loaded);
    const sprax_lu_question question = {true, 100, 2, true, timings};
    if (status == SPRAX_OK)
        status = sprax_lu_report(loaded, &question, options, SPRAX_AS_TEXT, &text);
    sprax_text_destroy(&text);
    sprax_lu_model_destroy(&loaded);
    sprax_lu_model_destroy(&fitted);
    sprax_lu_timings_destroy(&timings);
    sprax_options_destroy(&options);
    unlink(setting);
    return status;
}

static sprax_status use_a_template(void *path)
{
    sprax_fit *fit = NULL;
    char *text = NULL;
    sprax_status status = sprax_fit_create("1, n*nb/k", SPRAX_RELATIVE_ERROR, &fit);
    if (status == SPRAX_OK) status = sprax_fit_read(fit, path);
    if (status == SPRAX_OK)
        status = sprax_fit_report(fit, "n=5,nb=2,k=1", true, SPRAX_AS_JSON, &text);
    sprax_text_destroy(&text);
    sprax_fit_destroy(&fit);
    return status;
}

TEST(every_allocation_may_fail)
{
    char path[] = "/tmp/sprax-runs-XXXXXX";
    write_runs(path);
    fail_each_allocation(use_the_lu_model, path);
    fail_each_allocation(use_a_template, path);
    unlink(path);
}

TEST(a_calibration_varies_what_the_parameters_need)
{
    for (int ranks = 2; ranks <= 70; ranks++) {
        sprax_lu_layout runs[SPRAX_LU_CALIBRATION_RUNS];
        assert_ok(sprax_lu_plan_calibration(ranks, 0, NULL, runs));
        bool blocks_differ = false, widths_differ = false;
        for (int r = 0; r < COUNT(runs); r++) {
            assert_in_range(runs[r].p * runs[r].q, 1, ranks);
            for (int s = 0; s < r; s++) {
                blocks_differ |= runs[r].q > 1 && runs[s].q > 1 && runs[r].block != runs[s].block;
                widths_differ |= runs[r].p > 1 && runs[s].p > 1 &&
                                 runs[r].order / runs[r].q != runs[s].order / runs[s].q;
            }
        }
        assert_true(blocks_differ && widths_differ);
    }
}

RUN_TESTS(cmocka_unit_test(every_allocation_may_fail),
          cmocka_unit_test(a_calibration_varies_what_the_parameters_need))

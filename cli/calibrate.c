/* sprax calibrate */
#include "cli.h"

#include <limits.h>

static void show_matrix(void *data, double share, const char *name)
{
    (void)data;
    cli_progress_update(share, "%s", name);
}

static sprax_status measure(const cli_call *call, double seconds, sprax_bench **bench)
{
    const char *output = cli_value(call, "timings");
    sprax_status status = sprax_calibrate_check(call->options);
    if (status == SPRAX_OK) status = cli_check_output(call, output, SPRAX_CONTENT_TEXT);
    if (status == SPRAX_OK) status = sprax_bench_create(bench);
    if (status != SPRAX_OK) return status;
    cli_progress_begin("timing for %g s", seconds);
    status = sprax_bench_add_gallery(*bench, seconds, call->options, show_matrix, NULL);
    cli_progress_end();
    cli_set_writing(true);
    return status == SPRAX_OK && output ? sprax_bench_write(*bench, output) : status;
}

static sprax_status fit_formats(const cli_call *call)
{
    double seconds = call->operand_count ? 0 : 55;
    sprax_bench *bench = NULL;
    char *report = NULL;
    sprax_status status = cli_number(call, "seconds", 0, 1e6, &seconds);
    if (status == SPRAX_OK && seconds > 0) status = measure(call, seconds, &bench);
    cli_set_writing(true);
    if (status == SPRAX_OK)
        status =
            sprax_calibrate(bench, (const char *const *)call->operands, call->operand_count,
                            call->options, call->json ? SPRAX_AS_JSON : SPRAX_AS_TEXT, &report);
    cli_set_writing(false);
    if (status == SPRAX_OK)
        cli_print_report(call, report, cli_is_standard_output(cli_value(call, "timings")));
    sprax_text_destroy(&report);
    sprax_bench_destroy(&bench);
    return status;
}

static sprax_status fit_ranks(const cli_call *call)
{
    double seconds = 30;
    char *report = NULL;
    if (call->operand_count || cli_value(call, "timings"))
        return sprax_fail(SPRAX_ERROR_INPUT, "the model of ranks takes and keeps no timing files");
    sprax_status status = cli_number(call, "seconds", 0, 1e6, &seconds);
    if (status != SPRAX_OK) return status;
    cli_progress_begin("timing for %g s", seconds);
    cli_set_writing(true);
    status = sprax_calibrate_ranks(call->comm, seconds, call->options,
                                   call->json ? SPRAX_AS_JSON : SPRAX_AS_TEXT, &report);
    cli_set_writing(false);
    cli_progress_end();
    if (status == SPRAX_OK) cli_print_report(call, report, false);
    sprax_text_destroy(&report);
    return status;
}

static sprax_status run(cli_call *call)
{
    if (cli_value(call, "ranks") || (cli_sharers(call) && !call->operand_count))
        return fit_ranks(call);
    return cli_is_first(call) ? fit_formats(call) : SPRAX_OK;
}

const cli_command cli_calibrate = {
    .name = "calibrate",
    .operands = "[TIMINGS...]",
    .summary = "Fit the planner's model to this machine",
    .details =
        "It times generated matrices for about a minute, or reads the CSV or JSON files that\n"
        "'sprax bench' wrote. Run it on an idle machine, with the threads that you will use.\n"
        "Later plans read the profile; delete the file to return to the built-in one.\n"
        "Under mpiexec it fits the model of products across ranks instead, in 30 s.\n",
    .examples = "  sprax calibrate\n"
                "  sprax bench my-matrices/ -o timings.csv && sprax calibrate timings.csv\n"
                "  sprax calibrate --seconds 300 --profile cluster.json\n"
                "  mpiexec -n 4 sprax calibrate\n",
    .most_operands = INT_MAX,
    .flags = {{"seconds", "S", "How long to time generated matrices: 55, or 0 if files are given.",
               0},
              {"timings", "FILE", "Keep those timings, as CSV or JSON.", 0},
              {"ranks", NULL, "Fit the model of ranks, even on one.", 0},
              {"profile", "FILE", NULL, 0}},
    .is_collective = true,
    .run = run,
};

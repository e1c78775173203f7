/* sprax fit */
#include "cli.h"

#include <limits.h>

static sprax_status run(cli_call *call)
{
    const char *terms = cli_value(call, "terms");
    if (!terms) return sprax_fail(SPRAX_ERROR_INPUT, "fit needs terms, as in --terms m,n,m*n");
    sprax_fit *fit = NULL;
    char *report = NULL;
    sprax_status status = sprax_fit_create(
        terms, cli_value(call, "relative") ? SPRAX_RELATIVE_ERROR : SPRAX_ABSOLUTE_ERROR, &fit);
    for (int k = 0; k < call->operand_count && status == SPRAX_OK; k++)
        status = sprax_fit_read(fit, call->operands[k]);
    if (status == SPRAX_OK)
        status = sprax_fit_report(fit, cli_value(call, "predict"), cli_value(call, "history"),
                                  call->json ? SPRAX_AS_JSON : SPRAX_AS_TEXT, &report);
    if (status == SPRAX_OK) cli_print_report(call, report, false);
    sprax_text_destroy(&report);
    sprax_fit_destroy(&fit);
    return status;
}

const cli_command cli_fit = {
    .name = "fit",
    .operands = "RUNS.csv...",
    .summary = "Fit a sum of terms to timed runs, and predict others",
    .details = "The header of RUNS.csv names the variables, and its last column is the time.\n"
               "Each term gets a coefficient of at least 0, by least squares.\n",
    .examples = "  sprax fit runs.csv --terms 'm,n,m*n' --predict m=100,n=200\n"
                "  sprax fit runs.csv --terms '1,n^3/p,n^2*log2(p)' --relative --history\n",
    .least_operands = 1,
    .most_operands = INT_MAX,
    .flags = {{"terms", "LIST",
               "Formulas, separated by commas, with + - * / ^ log log2 sqrt ceil floor.", 0},
              {"predict", "POINT", "Predict the time at these values of the variables.", 0},
              {"relative", NULL, "Minimise relative errors, so that short runs count as much.", 0},
              {"history", NULL, "List each run beside its prediction from the runs before it.", 0}},
    .run = run,
};

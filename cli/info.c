/* sprax info */
#include "cli.h"

static sprax_status plan(const cli_call *call, sprax_matrix *a)
{
    double products = 1000, seconds = 0;
    sprax_status status = cli_number(call, "products", 0, 1e18, &products);
    if (status == SPRAX_OK) status = cli_number(call, "trials", 0, 1e6, &seconds);
    if (status != SPRAX_OK) return status;
    cli_progress_begin("planning");
    return sprax_matrix_tune(a, (int64_t)products, seconds);
}

static sprax_status write_files(const cli_call *call, const sprax_matrix *a)
{
    const char *plot = cli_value(call, "plot"), *saved = cli_value(call, "save-plan");
    cli_set_writing(true);
    sprax_status status = plot ? sprax_plot_pattern(a, call->operands[0], plot) : SPRAX_OK;
    if (status == SPRAX_OK && saved) status = sprax_matrix_save_plan(a, saved);
    cli_set_writing(false);
    return status;
}

static sprax_status run(cli_call *call)
{
    const char *plot = cli_value(call, "plot"), *saved = cli_value(call, "save-plan");
    sprax_matrix *a = NULL;
    char *account = NULL;
    sprax_status status = cli_check_plot(call, plot);
    if (status == SPRAX_OK) status = cli_check_output(call, saved, SPRAX_CONTENT_TEXT);
    if (status == SPRAX_OK) status = cli_read_matrix(call, call->operands[0], &a, NULL);
    if (status == SPRAX_OK) status = plan(call, a);
    if (status == SPRAX_OK) {
        cli_progress_begin("inspecting");
        status = sprax_matrix_explain(a, call->json ? SPRAX_AS_JSON : SPRAX_AS_TEXT, &account);
    }
    cli_progress_end();
    if (status == SPRAX_OK) status = write_files(call, a);
    if (status == SPRAX_OK)
        cli_print_report(call, account,
                         cli_is_standard_output(plot) || cli_is_standard_output(saved));
    sprax_text_destroy(&account);
    sprax_matrix_destroy(&a);
    return status;
}

const cli_command cli_info = {
    .name = "info",
    .operands = "A",
    .summary = "Show a matrix's structure, the storage format planned for it, and why",
    .details = "Nothing is timed unless you ask for trials, so the plan is the same each time.\n",
    .examples = "  sprax info A.mtx --plot pattern.svg\n"
                "  sprax info gallery:mesh:100000:3 --products 50\n"
                "  sprax info A.mtx --trials 2 --save-plan A.plan.json\n"
                "  sprax multiply A.mtx x.mtx -o y.mtx --set plan=A.plan.json\n",
    .least_operands = 1,
    .most_operands = 1,
    .is_collective = true,
    .flags = {{"plot", "FILE.svg", "Draw where the entries lie.", 0},
              {"products", "N", "Plan for this many products (1000).", 0},
              {"trials", "SECONDS", "Time the leading candidates for up to this long.", 0},
              {"save-plan", "FILE", "Write the plan, for the option 'plan'.", 0},
              {"selector", "NAME", NULL, 0},
              {"format", "F", NULL, 0},
              {"precision", "P", NULL, 0},
              {"profile", "FILE", NULL, 0}},
    .run = run,
};

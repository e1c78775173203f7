/* sprax lu: calibrate, time, predict and best. */
#include "lu.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    sprax_lu_timings *timings;
    sprax_lu_model *model;
    sprax_lu_question question;
    char *report;
} job;

sprax_status cli_lu_take_flags(const cli_call *call)
{
    static const char *const flags[] = {"profile",  "block",     "grid",
                                        "per-node", "placement", "model"};
    sprax_status status = SPRAX_OK;
    for (size_t f = 0; f < sizeof flags / sizeof *flags && status == SPRAX_OK; f++) {
        char option[32];
        snprintf(option, sizeof option, "lu_%s", flags[f]);
        const char *value = cli_value(call, flags[f]);
        if (value) status = sprax_options_set(call->options, option, value);
    }
    return status;
}

void cli_lu_json_layout(const sprax_lu_layout *layout)
{
    cli_json_integer("n", layout->order);
    cli_json_integer("nb", layout->block);
    cli_json_integer("p", layout->p);
    cli_json_integer("q", layout->q);
}

static sprax_status parse_whole(const char *what, const char *text, int64_t *number)
{
    char *end = NULL;
    const double value = strtod(text, &end);
    const bool in_range = end != text && !*end && value >= 1 && value <= SPRAX_MAX_DIMENSION;
    *number = in_range ? (int64_t)value : 0;
    if (in_range && (double)*number == value) return SPRAX_OK;
    return sprax_fail(SPRAX_ERROR_INPUT, "%s must be a whole number from 1 to %lld, not '%s'", what,
                      (long long)SPRAX_MAX_DIMENSION, text);
}

static sprax_status whole_flag(const cli_call *call, const char *flag, int64_t *number)
{
    char what[32];
    snprintf(what, sizeof what, "--%s", flag);
    return cli_value(call, flag) ? parse_whole(what, cli_value(call, flag), number) : SPRAX_OK;
}

static sprax_status begin(const cli_call *call, job *j)
{
    sprax_status status = cli_lu_take_flags(call);
    if (status == SPRAX_OK) status = cli_check_plot(call, cli_value(call, "plot"));
    if (status == SPRAX_OK)
        status = cli_check_output(call, cli_value(call, "output"), SPRAX_CONTENT_TEXT);
    return status == SPRAX_OK ? sprax_lu_timings_create(&j->timings) : status;
}

static sprax_status answer(const cli_call *call, job *j)
{
    const char *plot = cli_value(call, "plot"), *output = cli_value(call, "output");
    sprax_status status = sprax_lu_report(j->model, &j->question, call->options,
                                          call->json ? SPRAX_AS_JSON : SPRAX_AS_TEXT, &j->report);
    cli_set_writing(true);
    if (status == SPRAX_OK && plot)
        status = sprax_lu_plot(j->model, &j->question, call->options, plot);
    cli_set_writing(false);
    if (status == SPRAX_OK)
        cli_print_report(call, j->report,
                         cli_is_standard_output(plot) || cli_is_standard_output(output));
    return status;
}

static sprax_status keep_timings(const cli_call *call, job *j)
{
    const char *output = cli_value(call, "output");
    j->question.measured = j->timings;
    cli_progress_end();
    cli_set_writing(true);
    return output ? sprax_lu_timings_write(j->timings, output) : SPRAX_OK;
}

static sprax_status end(job *j, sprax_status status)
{
    sprax_text_destroy(&j->report);
    sprax_lu_model_destroy(&j->model);
    sprax_lu_timings_destroy(&j->timings);
    return status;
}

static sprax_status time_layout(const cli_call *call, const sprax_lu_layout *l, bool by_step,
                                job *j)
{
    cli_progress_begin("timing order %lld, block size %d, on %d x %d", (long long)l->order,
                       l->block, l->p, l->q);
    return sprax_lu_time(call->comm, l, by_step, call->options, j->timings);
}

static sprax_status plan(const cli_call *call, sprax_lu_layout *runs)
{
    int64_t order = 0, ranks = sprax_comm_size(call->comm);
    sprax_status status = whole_flag(call, "size", &order);
    if (status == SPRAX_OK) status = whole_flag(call, "plan", &ranks);
    return status == SPRAX_OK ? sprax_lu_plan_calibration((int)ranks, order, call->options, runs)
                              : status;
}

static sprax_status print_plan(const cli_call *call)
{
    sprax_lu_layout runs[SPRAX_LU_CALIBRATION_RUNS];
    const sprax_status status = plan(call, runs);
    if (status != SPRAX_OK) return status;
    if (call->json) cli_json_open(NULL, '{'), cli_json_open("runs", '[');
    if (!call->json) puts("n,nb,p,q");
    for (const sprax_lu_layout *l = runs; l < runs + SPRAX_LU_CALIBRATION_RUNS; l++) {
        if (call->json) cli_json_open(NULL, '{'), cli_lu_json_layout(l), cli_json_close('}');
        if (!call->json) printf("%lld,%d,%d,%d\n", (long long)l->order, l->block, l->p, l->q);
    }
    if (call->json) cli_json_close(']'), cli_json_close('}');
    return SPRAX_OK;
}

static sprax_status time_calibration(const cli_call *call, job *j)
{
    sprax_lu_layout runs[SPRAX_LU_CALIBRATION_RUNS];
    sprax_status status = plan(call, runs);
    for (int r = 0; r < SPRAX_LU_CALIBRATION_RUNS && status == SPRAX_OK; r++)
        status = time_layout(call, &runs[r], true, j);
    return status;
}

static sprax_status calibrate(cli_call *call)
{
    if (cli_value(call, "plan")) return print_plan(call);
    job j = {.question.parameters = true};
    const bool is_first = cli_is_first(call);
    sprax_status status = begin(call, &j);
    if (status == SPRAX_OK && is_first) status = sprax_lu_model_save(NULL, call->options);
    if (status == SPRAX_OK && !call->operand_count) status = time_calibration(call, &j);
    if (!is_first) return end(&j, status);
    for (int k = 0; k < call->operand_count && status == SPRAX_OK; k++)
        status = sprax_lu_timings_read(j.timings, call->operands[k]);
    if (status == SPRAX_OK) status = sprax_lu_model_fit(j.timings, &j.model);
    if (status == SPRAX_OK) status = keep_timings(call, &j);
    if (status == SPRAX_OK) status = sprax_lu_model_save(j.model, call->options);
    return end(&j, status == SPRAX_OK ? answer(call, &j) : status);
}

/* Sets an option to the next item of a list with commas. *list becomes NULL after the last. */
static sprax_status set_next(const cli_call *call, const char *option, const char **list)
{
    if (!*list) return SPRAX_OK;
    char item[64];
    const size_t length = strcspn(*list, ",");
    snprintf(item, sizeof item, "%.*s", (int)(length < sizeof item ? length : sizeof item), *list);
    *list = (*list)[length] ? *list + length + 1 : NULL;
    return sprax_options_set(call->options, option, item);
}

/* Each block size on each grid. A rehearsal only checks them. */
static sprax_status time_order(const cli_call *call, const char *operand, bool rehearsal, job *j)
{
    int64_t order = 0;
    sprax_status status = parse_whole("the order", operand, &order);
    const char *grids = cli_value(call, "grids");
    for (bool more = status == SPRAX_OK; more; more = grids && status == SPRAX_OK) {
        const char *blocks = cli_value(call, "blocks");
        status = set_next(call, "lu_grid", &grids);
        for (bool again = status == SPRAX_OK; again; again = blocks && status == SPRAX_OK) {
            sprax_lu_layout layout;
            status = set_next(call, "lu_block", &blocks);
            if (status == SPRAX_OK)
                status = sprax_lu_choose(j->model, order, sprax_comm_size(call->comm),
                                         call->options, &layout, NULL);
            if (status == SPRAX_OK && !rehearsal)
                status = time_layout(call, &layout, !cli_value(call, "whole"), j);
        }
    }
    return status;
}

static sprax_status time_runs(cli_call *call)
{
    job j = {0};
    sprax_status status = begin(call, &j);
    if (status == SPRAX_OK) status = sprax_lu_model_load(call->options, &j.model);
    for (int k = 0; k < 2 * call->operand_count && status == SPRAX_OK; k++)
        status =
            time_order(call, call->operands[k % call->operand_count], k < call->operand_count, &j);
    if (!cli_is_first(call)) return end(&j, status);
    if (status == SPRAX_OK) status = keep_timings(call, &j);
    return end(&j, status == SPRAX_OK ? answer(call, &j) : status);
}

static sprax_status ask(cli_call *call)
{
    const char *measured = cli_value(call, "measured");
    job j = {.question = {.alternatives = strcmp(call->command->name, "lu best") == 0,
                          .parameters = !call->operand_count && !measured}};
    int64_t ranks = 0;
    sprax_status status = begin(call, &j);
    if (status == SPRAX_OK && call->operand_count)
        status = parse_whole("the order", call->operands[0], &j.question.order);
    if (status == SPRAX_OK) status = whole_flag(call, "ranks", &ranks);
    if (status == SPRAX_OK) status = sprax_lu_model_load(call->options, &j.model);
    if (status == SPRAX_OK && measured) status = sprax_lu_timings_read(j.timings, measured);
    j.question.ranks = (int)ranks;
    j.question.measured = measured ? j.timings : NULL;
    return end(&j, status == SPRAX_OK ? answer(call, &j) : status);
}

/* clang-format off */
#define MEASURED {"measured", "FILE", "Compare with these timings, as 'lu time' writes them.", 0}
#define RANKS {"ranks", "R", "The most ranks to use. By default as many as were calibrated.", 0}
#define OUTPUT {"output", "FILE", "Keep the timings as CSV.", 'o'}
#define PLOT {"plot", "FILE.svg", "Draw predicted against measured times.", 0}
/* clang-format on */

static const cli_command lu_calibrate = {
    .name = "lu calibrate",
    .operands = "[TIMINGS.csv...]",
    .summary = "Fit the model of dense LU to six short factorisations",
    .details = "Run it on an idle machine, with a rank for each core. Or give it timings from\n"
               "elsewhere: CSV with the columns n, nb, p, q, panel, swap, row and update.\n",
    .examples = "  mpiexec -n 2 sprax lu calibrate\n"
                "  sprax lu calibrate cluster.csv --profile cluster.json\n",
    .most_operands = INT_MAX,
    .is_collective = true,
    .flags = {{"size", "N", "The order of the largest run: 3000, or more on many ranks.", 0},
              {"plan", "RANKS", "Only list the runs to time on that many ranks.", 0},
              CLI_LU_NODE_FLAGS,
              OUTPUT,
              PLOT},
    .run = calibrate,
};

static const cli_command lu_time = {
    .name = "lu time",
    .operands = "N...",
    .summary = "Time factorisations of random matrices beside their predictions",
    .examples =
        "  mpiexec -n 2 sprax lu time 4000 --blocks 32,64,128 --grids 1x2,2x1 -o runs.csv\n",
    .least_operands = 1,
    .most_operands = INT_MAX,
    .is_collective = true,
    .flags = {{"blocks", "LIST", "The block sizes. By default the model's choice.", 0},
              {"grids", "LIST", "The grids, each as PxQ. By default the model's choice.", 0},
              {"whole", NULL, "Time PDGETRF itself, in place of its steps.", 0},
              CLI_LU_NODE_FLAGS,
              OUTPUT,
              PLOT},
    .run = time_runs,
};

static const cli_command lu_predict = {
    .name = "lu predict",
    .operands = "[N]",
    .summary = "Predict the time of a dense LU of order N, step by step",
    .details = "A block size or grid that is not given is the best one. With neither N nor\n"
               "--measured, it shows the model's parameters.\n",
    .examples = "  sprax lu predict 16000 --block 64 --grid 4x16\n"
                "  sprax lu predict 16000 --block 64 --grid 4x16 --per-node 2 --model paper\n"
                "  sprax lu predict --measured runs.csv --plot agreement.svg\n",
    .most_operands = 1,
    .flags = {CLI_LU_CHOICE_FLAGS, RANKS, CLI_LU_NODE_FLAGS, MEASURED, PLOT},
    .run = ask,
};

static const cli_command lu_best = {
    .name = "lu best",
    .operands = "N",
    .summary = "Find the fastest block size and grid for a dense LU of order N",
    .details = "A grid may leave ranks idle.\n",
    .examples = "  sprax lu best 30000 --ranks 64\n"
                "  sprax lu best 16000 --grid 4x16 --plot blocks.svg\n",
    .least_operands = 1,
    .most_operands = 1,
    .flags = {RANKS,
              CLI_LU_CHOICE_FLAGS,
              CLI_LU_NODE_FLAGS,
              MEASURED,
              {"plot", "FILE.svg", "Draw the time against the block size on the leading grids.",
               0}},
    .run = ask,
};

static sprax_status need_action(cli_call *call)
{
    (void)call;
    return sprax_fail(SPRAX_ERROR_INPUT,
                      "lu must be followed at once by solve, calibrate, predict, best or time");
}

const cli_command cli_lu = {
    .name = "lu",
    .operands = "solve|calibrate|predict|best|time ...",
    .summary = "Dense LU on ScaLAPACK, with the block size and grid that a model picks",
    .details = "'sprax lu solve --help' and its like give each one's flags.\n",
    .examples = "  mpiexec -n 4 sprax lu calibrate\n"
                "  sprax lu best 30000 --ranks 64\n"
                "  mpiexec -n 4 sprax lu solve A.mtx b.mtx -o x.mtx\n",
    .most_operands = INT_MAX,
    .actions = (const cli_command *const[]){&cli_lu_solve, &lu_calibrate, &lu_predict, &lu_best,
                                            &lu_time, NULL},
    .run = need_action,
};

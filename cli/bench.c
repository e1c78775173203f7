/* sprax bench */
#include "cli.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MOST_SWEEP = 64 };

typedef struct {
    cli_call *call;
    sprax_bench *bench;
    int sweep_count;
    sprax_options *sweep[MOST_SWEEP]; /* the options of each run on a matrix */
    int timed;
} job;

static const char *const CHARTS[] = {[SPRAX_CHART_FORMATS] = "formats",
                                     [SPRAX_CHART_LOCALITY] = "locality",
                                     [SPRAX_CHART_WORKING_SET] = "working-set",
                                     [SPRAX_CHART_THREADS] = "threads"};

static sprax_status apply_flags(cli_call *call)
{
    static const char *const options[][2] = {{"formats", "bench_formats"},
                                             {"cache", "bench_cache"},
                                             {"seconds", "bench_seconds"},
                                             {"affinity", "bench_affinity"}};
    sprax_status status = SPRAX_OK;
    for (size_t k = 0; k < sizeof options / sizeof *options && status == SPRAX_OK; k++) {
        const char *value = cli_value(call, options[k][0]);
        if (value) status = sprax_options_set(call->options, options[k][1], value);
    }
    return status;
}

static sprax_status read_sweep(job *j)
{
    const char *list = cli_value(j->call, "sweep");
    if (!list) return sprax_options_create(j->call->options, &j->sweep[j->sweep_count++]);
    do {
        char threads[32];
        const size_t length = strcspn(list, ",");
        snprintf(threads, sizeof threads, "%.*s", (int)length, list);
        list += length;
        if (j->sweep_count == MOST_SWEEP)
            return sprax_fail(SPRAX_ERROR_INPUT, "--sweep takes at most %d thread counts",
                              MOST_SWEEP);
        sprax_options **options = &j->sweep[j->sweep_count++];
        sprax_status status = sprax_options_create(j->call->options, options);
        if (status == SPRAX_OK) status = sprax_options_set(*options, "threads", threads);
        if (status != SPRAX_OK) return status;
    } while (*list++);
    return SPRAX_OK;
}

/* Reports the last error, and carries on unless it was an interrupt. */
static sprax_status pass_over(job *j, const char *name, sprax_status status)
{
    if (status == SPRAX_ERROR_INTERRUPTED) return status;
    fprintf(stderr, "sprax: %s\n", sprax_last_error());
    return sprax_bench_add_failure(j->bench, name, sprax_last_error());
}

static sprax_status add_matrix(job *j, const char *name)
{
    sprax_matrix *a = NULL;
    sprax_status status = cli_read_matrix(j->call, name, &a, NULL);
    if (status != SPRAX_OK) return pass_over(j, name, status);
    cli_progress_begin("timing %s", name);
    for (int k = 0; k < j->sweep_count && status == SPRAX_OK; k++)
        status = sprax_bench_add(j->bench, name, a, j->sweep[k]);
    cli_progress_end();
    sprax_matrix_destroy(&a);
    j->timed += status == SPRAX_OK;
    /* Any other failure comes from the options, and would recur. */
    return status == SPRAX_ERROR_MEMORY ? pass_over(j, name, status) : status;
}

static bool is_kind(const char *path, mode_t kind)
{
    struct stat about;
    return stat(path, &about) == 0 && (about.st_mode & S_IFMT) == kind;
}

/* Its files in order of name, but not hidden ones or those of inner folders. */
static sprax_status add_folder(job *j, const char *folder)
{
    struct dirent **entries = NULL;
    const int count = scandir(folder, &entries, NULL, alphasort);
    if (count < 0)
        return pass_over(j, folder,
                         sprax_fail(SPRAX_ERROR_INPUT, "%s: %s", folder, strerror(errno)));
    sprax_status status = SPRAX_OK;
    for (int k = 0; k < count; k++) {
        char path[PATH_MAX + NAME_MAX + 2];
        snprintf(path, sizeof path, "%s%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/",
                 entries[k]->d_name);
        if (status == SPRAX_OK && entries[k]->d_name[0] != '.' && is_kind(path, S_IFREG))
            status = add_matrix(j, path);
        free(entries[k]);
    }
    free((void *)entries);
    return status;
}

/* Checks the files that will be written or, once the benchmark is done, writes them. */
static sprax_status handle_files(const job *j, bool writing)
{
    const char *output = cli_value(j->call, "output"), *prefix = cli_value(j->call, "charts");
    sprax_status status = SPRAX_OK;
    if (output)
        status = writing ? sprax_bench_write(j->bench, output)
                         : cli_check_output(j->call, output, SPRAX_CONTENT_TEXT);
    const int charts = !prefix ? 0 : SPRAX_CHART_THREADS + (j->sweep_count > 1);
    for (int chart = 0; chart < charts && status == SPRAX_OK; chart++) {
        char path[PATH_MAX + NAME_MAX];
        snprintf(path, sizeof path, "%s-%s.svg", prefix, CHARTS[chart]);
        status = writing ? sprax_bench_plot(j->bench, (sprax_chart)chart, path)
                         : cli_check_output(j->call, path, SPRAX_CONTENT_TEXT);
    }
    return status;
}

static sprax_status report(const job *j)
{
    if (j->timed == 0) return sprax_fail(SPRAX_ERROR_INPUT, "no matrix could be timed");
    char *text = NULL;
    sprax_status status =
        sprax_bench_report(j->bench, j->call->json ? SPRAX_AS_JSON : SPRAX_AS_TEXT, &text);
    if (status != SPRAX_OK) return status;
    cli_print_report(j->call, text, cli_is_standard_output(cli_value(j->call, "output")));
    sprax_text_destroy(&text);
    cli_set_writing(true);
    status = handle_files(j, true);
    cli_set_writing(false);
    if (status != SPRAX_OK || sprax_bench_wrong_results(j->bench) == 0) return status;
    return sprax_fail(SPRAX_ERROR_NUMERIC, "a format gave a wrong product");
}

static sprax_status run(cli_call *call)
{
    job j = {.call = call};
    sprax_status status = apply_flags(call);
    if (status == SPRAX_OK) status = read_sweep(&j);
    if (status == SPRAX_OK) status = handle_files(&j, false);
    if (status == SPRAX_OK) status = sprax_bench_create(&j.bench);
    for (int k = 0; k < call->operand_count && status == SPRAX_OK; k++)
        status =
            (is_kind(call->operands[k], S_IFDIR) ? add_folder : add_matrix)(&j, call->operands[k]);
    if (status == SPRAX_OK) status = report(&j);
    for (int k = 0; k < j.sweep_count; k++) sprax_options_destroy(&j.sweep[k]);
    sprax_bench_destroy(&j.bench);
    return status;
}

const cli_command cli_bench = {
    .name = "bench",
    .operands = "A...",
    .summary = "Time every storage format, beside the planner's choice",
    .details =
        "A folder stands for the files in it. A file that cannot be read is reported and passed\n"
        "over. Each product is checked, and the exit status is 1 if one is wrong.\n",
    .examples = "  sprax bench A.mtx\n"
                "  sprax bench matrices/ -o timings.csv --charts timings\n"
                "  sprax bench gallery:poisson27:60 --formats csr,sell,dia --sweep 1,2,4\n"
                "  sprax bench A.mtx --precision single --isa avx2 --cache cold --json\n",
    .least_operands = 1,
    .most_operands = INT_MAX,
    .flags = {{"output", "FILE", "Write the timings: as JSON if it ends in .json, else as CSV.",
               'o'},
              {"charts", "PREFIX",
               "Draw PREFIX-formats.svg, -locality.svg, -working-set.svg and, for a sweep, "
               "-threads.svg.",
               0},
              {"formats", "F,G",
               "The formats to time: a list, 'all', or the planner's 'candidates'.", 0},
              {"sweep", "N,M", "Repeat with each of these thread counts.", 0},
              {"cache", "warm|cold", "Whether to empty the caches before each product.", 0},
              {"seconds", "S", "About how long to time each format (0.05).", 0},
              {"affinity", "X", "The lead in percent that counts as an affinity (10).", 0},
              {"precision", "P", NULL, 0},
              {"isa", "NAME", NULL, 0},
              {"profile", "FILE", NULL, 0}},
    .run = run,
};

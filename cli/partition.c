/* sprax partition */
#include "cli.h"

#include <stdlib.h>

/* `*weights` is for free(). */
static sprax_status read_weights(const char *list, int *count, double **weights)
{
    *count = 1;
    for (const char *c = list; *c; c++) *count += *c == ',';
    *weights = calloc((size_t)*count, sizeof **weights);
    if (!*weights) return sprax_fail(SPRAX_ERROR_MEMORY, "out of memory");
    for (int p = 0; p < *count; p++) {
        char *end = NULL;
        (*weights)[p] = strtod(list, &end);
        if (end != list)
            while (*end == ' ') end++;
        if (end == list || *end != (p + 1 < *count ? ',' : '\0'))
            return sprax_fail(SPRAX_ERROR_INPUT,
                              "--weights takes numbers joined by commas, as in 1,1,4");
        list = end + 1;
    }
    return SPRAX_OK;
}

static sprax_status whole_number(const cli_call *call, const char *flag, int *value)
{
    double number = *value;
    const sprax_status status = cli_number(call, flag, 1, SPRAX_MAX_PARTS, &number);
    if (status != SPRAX_OK) return status;
    *value = (int)number;
    if (*value == number) return SPRAX_OK;
    return sprax_fail(SPRAX_ERROR_INPUT, "--%s takes a whole number, not %g", flag, number);
}

static sprax_status read_request(const cli_call *call, sprax_partition_request *r, double **weights)
{
    const char *list = cli_value(call, "weights");
    int weighed = 0;
    sprax_status status = list ? read_weights(list, &weighed, weights) : SPRAX_OK;
    *r = (sprax_partition_request){cli_value(call, "method"), weighed, *weights,
                                   .by_columns = cli_value(call, "columns") != NULL};
    if (status == SPRAX_OK) status = whole_number(call, "parts", &r->parts);
    if (status == SPRAX_OK) status = whole_number(call, "node-size", &r->node_size);
    if (status != SPRAX_OK) return status;
    if (list && weighed != r->parts)
        return sprax_fail(SPRAX_ERROR_INPUT, "there are %d weights for %d parts", weighed,
                          r->parts);
    if (r->parts || cli_sharers(call)) return SPRAX_OK;
    return sprax_fail(SPRAX_ERROR_INPUT, "say how many parts with --parts, or run under mpiexec");
}

static sprax_status write_parts(const cli_call *call, const sprax_matrix *a,
                                sprax_partition_choice choice, const char *path)
{
    const sprax_distribution *d =
        choice.by_columns ? sprax_matrix_col_distribution(a) : sprax_matrix_row_distribution(a);
    sprax_vector *x = NULL;
    void *values = NULL;
    sprax_status status = d ? sprax_vector_from_local(SPRAX_DOUBLE, d, 1, NULL, SPRAX_COPY, &x)
                            : sprax_vector_create(SPRAX_DOUBLE, choice.count, 1, &x);
    if (status == SPRAX_OK) status = sprax_vector_access(x, NULL, SPRAX_WRITE_ONLY, &values);
    for (int64_t i = 0; i < choice.count && status == SPRAX_OK; i++)
        ((double *)values)[i] = choice.part[i];
    if (status == SPRAX_OK) status = sprax_vector_release(x, SPRAX_WRITE_ONLY);
    if (status == SPRAX_OK) status = cli_write_vector(call, x, path);
    sprax_vector_destroy(&x);
    return status;
}

static sprax_status show(const cli_call *call, const sprax_matrix *a,
                         const sprax_partition_study *study)
{
    const char *plot = cli_value(call, "plot"), *output = cli_value(call, "output");
    char *report = NULL;
    sprax_status status =
        output ? write_parts(call, a, sprax_partition_study_choice(study), output) : SPRAX_OK;
    cli_set_writing(true);
    if (status == SPRAX_OK && plot && cli_is_first(call))
        status = sprax_partition_study_plot(study, call->operands[0], plot);
    cli_set_writing(false);
    if (status == SPRAX_OK)
        status = sprax_partition_study_report(study, call->json ? SPRAX_AS_JSON : SPRAX_AS_TEXT,
                                              &report);
    if (status == SPRAX_OK)
        cli_print_report(call, report,
                         cli_is_standard_output(plot) || cli_is_standard_output(output));
    sprax_text_destroy(&report);
    return status;
}

static sprax_status run(cli_call *call)
{
    double products = 1000, seconds = cli_sharers(call) ? 0.05 : 0, *weights = NULL;
    sprax_partition_request request;
    sprax_matrix *a = NULL;
    sprax_partition_study *study = NULL;
    sprax_status status = read_request(call, &request, &weights);
    if (status == SPRAX_OK) status = cli_number(call, "products", 0, 1e18, &products);
    if (status == SPRAX_OK) status = cli_number(call, "seconds", 0, 1e6, &seconds);
    if (status == SPRAX_OK) status = cli_check_plot(call, cli_value(call, "plot"));
    if (status == SPRAX_OK)
        status = cli_check_output(call, cli_value(call, "output"), SPRAX_CONTENT_VECTOR);
    if (status == SPRAX_OK) status = cli_read_matrix(call, call->operands[0], &a, NULL);
    if (status == SPRAX_OK) {
        cli_progress_begin("partitioning");
        status =
            sprax_partition_compare(a, &request, (int64_t)products, seconds, call->options, &study);
        cli_progress_end();
    }
    if (status == SPRAX_OK) status = show(call, a, study);
    sprax_partition_study_destroy(&study);
    sprax_matrix_destroy(&a);
    free(weights);
    return status;
}

const cli_command cli_partition = {
    .name = "partition",
    .operands = "A",
    .summary = "Divide a matrix among ranks, and compare the ways of doing so",
    .details =
        "It reports each method's imbalance, halo volume and predicted time, for any number of\n"
        "parts, and chooses a method and a format. Under mpiexec, with a part for each rank,\n"
        "it also times them. The methods are block, balanced, cyclic, sgbnz, metis and clusters.\n",
    .examples = "  sprax partition A.mtx --parts 64 --plot partitions.svg\n"
                "  sprax partition gallery:matrow:100000 --parts 8 --method sgbnz --json\n"
                "  sprax partition A.mtx --weights 1,1,6 --method metis -o parts.txt\n"
                "  mpiexec -n 4 sprax partition A.mtx\n",
    .least_operands = 1,
    .most_operands = 1,
    .flags = {{"parts", "P", "How many parts. By default the ranks.", 0},
              {"method", "M", "The one method to use. By default all are compared.", 0},
              {"output", "FILE", "Write the part of each row, or column, counting from 0.", 'o'},
              {"plot", "FILE.svg", "Draw the comparison.", 0},
              {"columns", NULL, "Divide the columns, for products in CSC or column COO.", 0},
              {"weights", "W,W,...", "Each part's speed, for unequal ranks.", 0},
              {"node-size", "N", "Keep each N consecutive rows together.", 0},
              {"products", "N", "Choose for this many products (1000).", 0},
              {"seconds", "S", "How long to time each format under mpiexec (0.05); 0 for never.",
               0},
              {"format", "F", NULL, 0},
              {"precision", "P", NULL, 0},
              {"profile", "FILE", NULL, 0}},
    .is_collective = true,
    .run = run,
};

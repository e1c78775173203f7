/* sprax pagerank */
#include "cli.h"

#include <inttypes.h>

enum { MOST_LISTED = 1000 };

typedef struct {
    int64_t count, vertex[MOST_LISTED];
    double score[MOST_LISTED];
} leaders;

static void report_json(const sprax_matrix *graph, const sprax_ranking *result, const leaders *top)
{
    cli_json_open(NULL, '{');
    cli_json_bool("converged", result->converged);
    cli_json_integer("iterations", result->iterations);
    cli_json_number("change", result->change);
    cli_json_integer("vertices", sprax_matrix_rows(graph));
    cli_json_integer("links", sprax_matrix_entries(graph));
    cli_json_integer("sinks", result->sinks);
    cli_json_string("format", result->format);
    cli_json_integer("ranks", result->ranks);
    cli_json_number("seconds", result->seconds);
    cli_json_open("top", '[');
    for (int64_t k = 0; k < top->count; k++) {
        cli_json_open(NULL, '{');
        cli_json_integer("vertex", top->vertex[k]);
        cli_json_number("score", top->score[k]);
        cli_json_close('}');
    }
    cli_json_close(']');
    cli_json_close('}');
}

static void report_text(FILE *to, const sprax_matrix *graph, const sprax_ranking *result,
                        const leaders *top)
{
    fprintf(to, "%" PRId64 " vertices, %" PRId64 " links, %" PRId64 " sinks\n",
            sprax_matrix_rows(graph), sprax_matrix_entries(graph), result->sinks);
    fprintf(to, "%s: sweep %" PRId64 " moved the scores by %.2g (%.3g s, format %s)\n",
            result->converged ? "converged" : "not converged", result->iterations, result->change,
            result->seconds, result->format);
    if (!result->converged)
        fputs("Raise --max-iterations or --tolerance, or lower --damping.\n", to);
    if (top->count > 0) fputs("\nvertex (from 0)  score\n", to);
    for (int64_t k = 0; k < top->count; k++)
        fprintf(to, "%15" PRId64 "  %.6g\n", top->vertex[k], top->score[k]);
}

static sprax_status take_settings(const cli_call *call, leaders *top)
{
    static const char *const settings[][2] = {{"damping", "pagerank_damping"},
                                              {"tolerance", "pagerank_tolerance"},
                                              {"sinks", "pagerank_sinks"}};
    double listed = 10;
    sprax_status status = cli_number(call, "top", 0, MOST_LISTED, &listed);
    top->count = (int64_t)listed;
    for (int s = 0; s < 3 && status == SPRAX_OK; s++) {
        const char *value = cli_value(call, settings[s][0]);
        if (value) status = sprax_options_set(call->options, settings[s][1], value);
    }
    if (status == SPRAX_OK && cli_value(call, "unweighted"))
        status = sprax_options_set(call->options, "pagerank_weights", "off");
    return status;
}

static sprax_status run(cli_call *call)
{
    const char *output = cli_value(call, "output"), *jumps = cli_value(call, "personalisation");
    sprax_matrix *graph = NULL;
    sprax_vector *personalisation = NULL, *scores = NULL;
    sprax_ranking result;
    leaders top;
    sprax_status status = take_settings(call, &top);
    if (status == SPRAX_OK) status = cli_check_output(call, output, SPRAX_CONTENT_VECTOR);
    if (status == SPRAX_OK) status = cli_read_matrix(call, call->operands[0], &graph, NULL);
    if (status == SPRAX_OK && jumps)
        status =
            cli_read_vector(call, jumps, cli_rows_of(graph, SPRAX_NO_TRANSPOSE), &personalisation);
    if (status == SPRAX_OK) {
        cli_progress_begin("ranking");
        status = sprax_pagerank(graph, personalisation, call->options, &scores, &result);
    }
    if (status == SPRAX_OK)
        status = sprax_pagerank_leaders(scores, &top.count, top.vertex, top.score);
    if (status == SPRAX_OK && output) status = cli_write_vector(call, scores, output);
    if (status == SPRAX_OK) {
        cli_progress_end();
        call->fell_short = !result.converged;
        if (call->json)
            report_json(graph, &result, &top);
        else
            report_text(cli_is_standard_output(output) ? cli_errors() : stdout, graph, &result,
                        &top);
    }
    sprax_vector_destroy(&personalisation);
    sprax_vector_destroy(&scores);
    sprax_matrix_destroy(&graph);
    return status;
}

const cli_command cli_pagerank = {
    .name = "pagerank",
    .operands = "GRAPH [-o SCORES]",
    .summary = "Rank the vertices of a graph",
    .details = "Entry (i, j) is a link from i to j, with that weight. The scores sum to 1.\n",
    .examples = "  sprax pagerank links.mtx -o scores.npy\n"
                "  sprax pagerank edges.txt --damping 0.9 --unweighted --top 20\n",
    .least_operands = 1,
    .most_operands = 1,
    .flags =
        {{"output", "SCORES", "Where to write the scores, in the format of its extension.", 'o'},
         {"damping", "D", "The chance of following a link in place of jumping: 0.85.", 0},
         {"tolerance", "T", "Converged when a sweep moves the scores by at most this: 1e-7.", 0},
         {"personalisation", "FILE", "A weight for each vertex: where jumps land.", 0},
         {"sinks", "HOW", "A vertex with no links: jump (the default), even, keep or drop.", 0},
         {"unweighted", NULL, "Count all links alike.", 0},
         {"top", "N", "How many of the leading vertices to list: 10.", 0},
         {"max-iterations", "N", NULL, 0},
         {"format", "F", NULL, 0}},
    .run = run,
    .is_collective = true,
};

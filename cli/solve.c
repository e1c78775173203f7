/* sprax solve */
#include "cli.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    cli_call *call;
    sprax_transpose op;
    sprax_matrix *a;
    cli_side unknowns;
    sprax_vector *b, *x;
    cli_rhs_origin origin;
    sprax_solver *solver;
    sprax_result result;
    char *explanation;
} job;

static sprax_status read_system(job *j)
{
    const sprax_status status = cli_read_system(j->call, &j->a, &j->b, &j->origin);
    if (status == SPRAX_OK) j->unknowns = cli_cols_of(j->a, j->op);
    return status;
}

/* Makes x, from the guess if there is one. If any of A, b and x is complex, b and x end so. */
static sprax_status start_solution(job *j)
{
    const char *guess = cli_value(j->call, "guess");
    const int64_t columns = sprax_vector_columns(j->b);
    sprax_status status = cli_match_type(sprax_matrix_type(j->a), &j->b);
    if (status != SPRAX_OK) return status;
    if (!guess) return cli_create_vector(sprax_vector_type(j->b), j->unknowns, columns, &j->x);

    status = cli_read_vector(j->call, guess, j->unknowns, &j->x);
    if (status != SPRAX_OK) return status;
    if (sprax_vector_columns(j->x) != columns)
        return sprax_fail(SPRAX_ERROR_INPUT, "%s: has %" PRId64 " columns, but B has %" PRId64,
                          guess, sprax_vector_columns(j->x), columns);
    status = cli_match_type(sprax_vector_type(j->b), &j->x);
    return status == SPRAX_OK ? cli_match_type(sprax_vector_type(j->x), &j->b) : status;
}

static bool names_null_space(const char *word)
{
    return strcmp(word, "constant") == 0 || strcmp(word, "piecewise") == 0;
}

static sprax_status give_hint(const job *j, const char *flag, sprax_hint which)
{
    const char *path = cli_value(j->call, flag);
    if (!path || (which == SPRAX_NULL_SPACE && names_null_space(path))) return SPRAX_OK;
    sprax_vector *columns = NULL;
    sprax_status status = SPRAX_OK;
    if (which == SPRAX_COORDINATES) {
        status = sprax_vector_read_shared(cli_sharers(j->call), path, j->call->options, &columns);
    } else {
        status = cli_read_vector(j->call, path, cli_cols_of(j->a, SPRAX_NO_TRANSPOSE), &columns);
        if (status == SPRAX_OK) status = cli_match_type(sprax_matrix_type(j->a), &columns);
    }
    if (status == SPRAX_OK) status = sprax_solver_set_hint(j->solver, which, columns);
    sprax_vector_destroy(&columns);
    return status;
}

static sprax_status create_solver(job *j)
{
    sprax_status status = sprax_solver_create(j->a, j->call->options, &j->solver);
    if (status == SPRAX_OK) status = give_hint(j, "null-space", SPRAX_NULL_SPACE);
    if (status == SPRAX_OK) status = give_hint(j, "near-null-space", SPRAX_NEAR_NULL_SPACE);
    if (status == SPRAX_OK) status = give_hint(j, "coordinates", SPRAX_COORDINATES);
    return status;
}

static bool log_iteration(void *data, const sprax_progress *now)
{
    (void)data;
    fprintf(cli_errors(),
            "column %" PRId64 "  iteration %4" PRId64 "  residual %.3e  %.3f s  %s + %s\n",
            now->column + 1, now->iteration, now->residual, now->seconds, now->method,
            now->preconditioner);
    return true;
}

/* The bar shows the share of the digits gained. */
static bool show_iteration(void *data, const sprax_progress *now)
{
    const job *j = data;
    const double share = fmin(fmax(log(now->residual) / log(now->target), 0), 1);
    cli_progress_update(((double)now->column + share) / (double)sprax_vector_columns(j->b),
                        "iteration %" PRId64 ", residual %.1e", now->iteration, now->residual);
    return true;
}

static sprax_status solve(job *j)
{
    const bool logs = cli_value(j->call, "log");
    const sprax_request request = {.op = j->op,
                                   .use_guess = cli_value(j->call, "guess"),
                                   .monitor = logs ? log_iteration : show_iteration,
                                   .monitor_data = j};
    if (!logs) cli_progress_begin("solving");
    const sprax_status status = sprax_solver_solve(j->solver, j->b, &request, j->x, &j->result);
    cli_progress_end();
    if (status != SPRAX_OK || !cli_value(j->call, "explain")) return status;
    return sprax_solver_explain(j->solver, j->call->json ? SPRAX_AS_JSON : SPRAX_AS_TEXT,
                                &j->explanation);
}

static void report_json(const job *j)
{
    const sprax_result *result = &j->result;
    cli_json_open(NULL, '{');
    cli_json_bool("converged", result->converged);
    cli_json_string("reason", sprax_reason_name(result->reason));
    cli_json_string("message", result->message);
    cli_json_integer("iterations", result->iterations);
    cli_json_number("residual", result->residual);
    cli_json_number("projected", result->projected);
    cli_json_string("method", result->method);
    cli_json_string("preconditioner", result->preconditioner);
    cli_json_string("format", result->format);
    cli_json_string("device", result->device);
    cli_json_integer("ranks", result->ranks);
    cli_json_bool("factorised", result->factorised);
    cli_json_number("seconds", result->seconds);
    cli_json_string("rhs", cli_rhs_key(j->origin));
    if (j->explanation) cli_json_value("explanation", j->explanation);
    cli_json_close('}');
}

static void report_text(const job *j, FILE *stream)
{
    const sprax_result *result = &j->result;
    cli_describe_system(j->a, j->origin, stream);
    if (result->projected > 0)
        fprintf(stream, "the null space held %.1e of b, which was removed\n", result->projected);
    if (j->explanation) fprintf(stream, "\n%s\n", j->explanation);
    fprintf(stream, "%s: relative residual %.2e after %" PRId64 " iteration%s, %.3g s (%s",
            result->converged ? "converged" : "not converged", result->residual, result->iterations,
            result->iterations == 1 ? "" : "s", result->seconds, result->method);
    if (strcmp(result->preconditioner, "none") != 0 &&
        strcmp(result->preconditioner, result->method) != 0)
        fprintf(stream, " + %s", result->preconditioner);
    fputs(")\n", stream);
    if (result->converged && result->reason == SPRAX_REASON_CRITERION)
        fprintf(stream, "%s\n", result->message);
}

static void report(const job *j, const char *output)
{
    if (j->call->json)
        report_json(j);
    else
        report_text(j, cli_is_standard_output(output) ? cli_errors() : stdout);
    cli_heed_result(j->call, &j->result);
}

static sprax_status draw_history(const job *j, const char *path)
{
    char title[256];
    snprintf(title, sizeof title, "%.160s: %.40s + %.40s", j->call->operands[0], j->result.method,
             j->result.preconditioner);
    int64_t count = 0;
    const double *history = sprax_solver_history(j->solver, &count);
    cli_set_writing(true);
    const sprax_status status = sprax_plot_convergence(history, count, title, path);
    cli_set_writing(false);
    return status;
}

static sprax_status run(cli_call *call)
{
    const char *output = cli_value(call, "output"), *null_space = cli_value(call, "null-space");
    const char *plot = cli_value(call, "plot");
    job j = {.call = call, .op = cli_operation(call)};
    sprax_status status = cli_check_output(call, output, SPRAX_CONTENT_VECTOR);
    if (status == SPRAX_OK) status = cli_check_plot(call, plot);
    if (status == SPRAX_OK && null_space && names_null_space(null_space))
        status = sprax_options_set(call->options, "null_space", null_space);
    if (status == SPRAX_OK) status = read_system(&j);
    if (status == SPRAX_OK) status = start_solution(&j);
    if (status == SPRAX_OK) status = create_solver(&j);
    if (status == SPRAX_OK) status = solve(&j);
    if (status == SPRAX_OK && output) status = cli_write_vector(call, j.x, output);
    if (status == SPRAX_OK && plot && cli_is_first(call)) status = draw_history(&j, plot);
    if (status == SPRAX_OK) report(&j, cli_is_standard_output(plot) ? plot : output);
    sprax_text_destroy(&j.explanation);
    sprax_solver_destroy(&j.solver);
    sprax_vector_destroy(&j.x);
    sprax_vector_destroy(&j.b);
    sprax_matrix_destroy(&j.a);
    return status;
}

const cli_command cli_solve = {
    .name = "solve",
    .operands = "A [B]",
    .summary = "Solve A X = B, in the least-squares sense if A is rectangular",
    .details =
        "B may have several columns. Without it the right-hand side is the one in A's file,\n"
        "or else A times ones. If the solve does not converge, the exit status is 1 and the\n"
        "best X is still written.\n",
    .examples = "  sprax solve A.mtx b.mtx -o x.mtx\n"
                "  sprax solve gallery:poisson27:100 --explain\n"
                "  sprax solve A.npz b.npy --method gmres --preconditioner ilu --rtol 1e-10 --log\n"
                "  sprax solve pressure.mtx b.mtx --null-space constant --guess p.mtx -o p.mtx\n",
    .least_operands = 1,
    .most_operands = 2,
    .is_collective = true,
    .flags = {{"output", "X", "Where to write the solution, in the format of its extension.", 'o'},
              {"rtol", "R", NULL, 0},
              {"atol", "A", NULL, 0},
              {"max-iterations", "N", NULL, 0},
              {"stop", "CRITERION", NULL, 0},
              {"guess", "X0", "Start from this solution.", 0},
              {"method", "M", NULL, 0},
              {"preconditioner", "P", NULL, 0},
              {"format", "F", NULL, 0},
              {"transpose", NULL, "Solve with the transpose of A.", 0},
              {"adjoint", NULL, "Solve with the conjugate transpose of A.", 0},
              {"null-space", "FILE", "Columns that span it, 'constant' or 'piecewise'.", 0},
              {"near-null-space", "FILE", "Columns that A nearly annihilates, for multigrid.", 0},
              {"coordinates", "FILE", "The nodes' positions, one a row, for multigrid.", 0},
              {"explain", NULL, "Say what was seen in A, each route tried, and why.", 0},
              {"plot", "FILE.svg", "Draw the residual against the iteration.", 0},
              {"log", NULL, "Print each iteration on standard error.", 0}},
    .run = run,
};

/* sprax lu solve. The factors give x, and then a solver judges it from the caller's A, and refines
 * it with them where it falls short. */
#include "lu.h"

#include <math.h>

typedef struct {
    sprax_matrix *a, *inverse;
    sprax_vector *b, *x;
    cli_rhs_origin origin;
    sprax_dense *dense;
    sprax_solver *solver;
    sprax_result result;
} job;

static sprax_status apply_inverse(void *data, sprax_transpose op, const sprax_vector *r,
                                  sprax_vector *z)
{
    return sprax_dense_solve(data, op, r, z);
}

static sprax_status create_solver(const cli_call *call, job *j)
{
    const int64_t n = sprax_matrix_rows(j->a);
    const sprax_operator op = {sprax_matrix_type(j->a), n, n, apply_inverse, .data = j->dense,
                               .can_transpose = true};
    const sprax_distribution *rows = sprax_matrix_row_distribution(j->a);
    sprax_status status = sprax_options_set(call->options, "method", "gmres");
    if (status == SPRAX_OK)
        status = rows ? sprax_matrix_from_local_operator(&op, sprax_matrix_col_distribution(j->a),
                                                         rows, call->options, &j->inverse)
                      : sprax_matrix_from_operator(&op, call->options, &j->inverse);
    if (status == SPRAX_OK) status = sprax_solver_create(j->a, call->options, &j->solver);
    return status == SPRAX_OK ? sprax_solver_set_preconditioner(j->solver, j->inverse) : status;
}

static sprax_status solve(const cli_call *call, job *j)
{
    const sprax_request request = {.op = cli_operation(call), .use_guess = true};
    cli_progress_begin("factorising");
    sprax_status status = cli_match_type(sprax_matrix_type(j->a), &j->b);
    if (status == SPRAX_OK)
        status = cli_create_vector(sprax_vector_type(j->b), cli_cols_of(j->a, request.op),
                                   sprax_vector_columns(j->b), &j->x);
    if (status == SPRAX_OK)
        status = sprax_dense_from_matrix(call->comm, j->a, call->options, &j->dense);
    if (status == SPRAX_OK) status = sprax_dense_solve(j->dense, request.op, j->b, j->x);
    if (status == SPRAX_OK) status = create_solver(call, j);
    if (status == SPRAX_OK)
        status = sprax_solver_solve(j->solver, j->b, &request, j->x, &j->result);
    cli_progress_end();
    return status;
}

static sprax_reason reason_for_failure(const job *j)
{
    return j->dense && sprax_dense_describe(j->dense)->is_unstable ? SPRAX_REASON_BREAKDOWN
                                                                   : SPRAX_REASON_SINGULAR;
}

/* `info` is NULL where the factorisation failed. */
static void report_json(const cli_call *call, const job *j, const sprax_dense_info *info)
{
    cli_json_open(NULL, '{');
    cli_json_bool("converged", j->result.converged);
    cli_json_string("reason", sprax_reason_name(info ? j->result.reason : reason_for_failure(j)));
    cli_json_string("message", info ? j->result.message : sprax_last_error());
    cli_json_integer("ranks", sprax_comm_size(call->comm));
    if (info) {
        cli_json_number("residual", j->result.residual);
        cli_json_integer("iterations", j->result.iterations);
        cli_json_string("rhs", cli_rhs_key(j->origin));
        cli_lu_json_layout(&info->layout);
        cli_json_number("condition", info->condition);
        cli_json_number("seconds", info->seconds);
        cli_json_number("predicted_seconds", info->predicted_seconds);
    }
    cli_json_close('}');
}

static void report_text(const job *j, const sprax_dense_info *info, FILE *stream)
{
    cli_describe_system(j->a, j->origin, stream);
    fprintf(stream, "factorised on a %d x %d grid with block size %d in %.3g s", info->layout.p,
            info->layout.q, info->layout.block, info->seconds);
    if (!isnan(info->predicted_seconds))
        fprintf(stream, " (predicted: %.3g s)", info->predicted_seconds);
    fprintf(stream, "\n%s: relative residual %.2e, condition number about %.0e\n",
            j->result.converged ? "converged" : "not converged", j->result.residual,
            info->condition);
}

static sprax_status run(cli_call *call)
{
    const char *output = cli_value(call, "output");
    job j = {0};
    sprax_status status = cli_lu_take_flags(call);
    if (status == SPRAX_OK) status = cli_check_output(call, output, SPRAX_CONTENT_VECTOR);
    if (status == SPRAX_OK) status = cli_read_system(call, &j.a, &j.b, &j.origin);
    if (status == SPRAX_OK) status = solve(call, &j);
    if (status == SPRAX_OK && output) status = cli_write_vector(call, j.x, output);
    if (status == SPRAX_ERROR_NUMERIC && call->json) report_json(call, &j, NULL);
    if (status == SPRAX_OK) {
        const sprax_dense_info *info = sprax_dense_describe(j.dense);
        if (call->json)
            report_json(call, &j, info);
        else
            report_text(&j, info, cli_is_standard_output(output) ? cli_errors() : stdout);
        cli_heed_result(call, &j.result);
    }
    sprax_solver_destroy(&j.solver);
    sprax_matrix_destroy(&j.inverse);
    sprax_dense_destroy(&j.dense);
    sprax_vector_destroy(&j.x);
    sprax_vector_destroy(&j.b);
    sprax_matrix_destroy(&j.a);
    return status;
}

const cli_command cli_lu_solve = {
    .name = "lu solve",
    .operands = "A [B]",
    .summary = "Solve A X = B by dense LU, with the block size and grid that the model picks",
    .details = "A and B are as in 'sprax solve', and the residual is recomputed from them. For a\n"
               "singular matrix the exit status is 1, and nothing is written.\n",
    .examples = "  mpiexec -n 4 sprax lu solve A.mtx b.mtx -o x.mtx\n"
                "  mpiexec -n 6 sprax lu solve gallery:poisson7:14 --grid 3x2 --block 32\n",
    .least_operands = 1,
    .most_operands = 2,
    .is_collective = true,
    .flags = {{"output", "X", "Where to write the solution, in the format of its extension.", 'o'},
              {"rtol", "R", NULL, 0},
              {"transpose", NULL, "Solve with the transpose of A.", 0},
              {"adjoint", NULL, "Solve with the conjugate transpose of A.", 0},
              CLI_LU_CHOICE_FLAGS,
              CLI_LU_NODE_FLAGS},
    .run = run,
};

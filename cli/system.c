/* The system that a command's operands A and B name. */
#include "cli.h"

#include <inttypes.h>

static const struct {
    const char *key, *words;
} origins[] = {
    [CLI_RHS_GIVEN] = {"given", NULL},
    [CLI_RHS_FILE] = {"file", "the right-hand side in the matrix's file"},
    [CLI_RHS_ONES] = {"ones", "A times a vector of ones"},
};

static sprax_status multiply_ones(const sprax_matrix *a, sprax_transpose op, sprax_vector **b)
{
    const sprax_type type = sprax_matrix_type(a);
    sprax_vector *ones = NULL;
    sprax_status status = cli_create_vector(type, cli_cols_of(a, op), 1, &ones);
    if (status == SPRAX_OK) status = sprax_vector_fill(1, ones);
    if (status == SPRAX_OK) status = cli_create_vector(type, cli_rows_of(a, op), 1, b);
    if (status == SPRAX_OK) status = sprax_matrix_apply(a, op, 1, ones, 0, *b);
    sprax_vector_destroy(&ones);
    return status;
}

sprax_status cli_read_system(const cli_call *call, sprax_matrix **a, sprax_vector **b,
                             cli_rhs_origin *origin)
{
    const sprax_transpose op = cli_operation(call);
    const bool given = call->operand_count > 1, plain = op == SPRAX_NO_TRANSPOSE;
    /* A file's own right-hand side is for A, not for its transpose. */
    const sprax_status status =
        cli_read_matrix(call, call->operands[0], a, plain && !given ? b : NULL);
    if (status != SPRAX_OK) return status;
    *origin = given ? CLI_RHS_GIVEN : *b ? CLI_RHS_FILE : CLI_RHS_ONES;
    if (given) return cli_read_vector(call, call->operands[1], cli_rows_of(*a, op), b);
    return *b ? SPRAX_OK : multiply_ones(*a, op, b);
}

const char *cli_rhs_key(cli_rhs_origin origin)
{
    return origins[origin].key;
}

void cli_describe_system(const sprax_matrix *a, cli_rhs_origin origin, FILE *stream)
{
    fprintf(stream, "A: %" PRId64 " x %" PRId64 ", %" PRId64 " entries, %s\n", sprax_matrix_rows(a),
            sprax_matrix_cols(a), sprax_matrix_entries(a), sprax_type_name(sprax_matrix_type(a)));
    if (origins[origin].words) fprintf(stream, "b: %s\n", origins[origin].words);
}

void cli_heed_result(cli_call *call, const sprax_result *result)
{
    if (result->converged) return;
    call->fell_short = true;
    fflush(stdout);
    fprintf(cli_errors(), "sprax: did not converge: %s\n", result->message);
}

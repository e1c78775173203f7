/* sprax multiply */
#include "cli.h"

static void report(const sprax_matrix *a, const sprax_vector *y)
{
    cli_json_open(NULL, '{');
    cli_json_integer("rows", sprax_vector_rows(y));
    cli_json_integer("columns", sprax_vector_columns(y));
    cli_json_string("format", sprax_matrix_format(a));
    cli_json_close('}');
}

static sprax_status multiply(const cli_call *call, const sprax_matrix *a, sprax_vector **y)
{
    const sprax_transpose op = cli_operation(call);
    sprax_vector *x = NULL;
    sprax_status status = cli_read_vector(call, call->operands[1], cli_cols_of(a, op), &x);
    if (status == SPRAX_OK) status = cli_match_type(sprax_matrix_type(a), &x);
    if (status == SPRAX_OK)
        status =
            cli_create_vector(sprax_vector_type(x), cli_rows_of(a, op), sprax_vector_columns(x), y);
    if (status == SPRAX_OK) status = sprax_matrix_apply(a, op, 1, x, 0, *y);
    sprax_vector_destroy(&x);
    return status;
}

static sprax_status run(cli_call *call)
{
    const char *output = cli_value(call, "output");
    if (!output)
        return sprax_fail(SPRAX_ERROR_INPUT, "multiply needs -o FILE, or -o - for standard output");
    sprax_matrix *a = NULL;
    sprax_vector *y = NULL;
    sprax_status status = cli_check_output(call, output, SPRAX_CONTENT_VECTOR);
    if (status == SPRAX_OK) status = cli_read_matrix(call, call->operands[0], &a, NULL);
    if (status == SPRAX_OK) status = multiply(call, a, &y);
    if (status == SPRAX_OK) status = cli_write_vector(call, y, output);
    if (status == SPRAX_OK && call->json) report(a, y);
    sprax_vector_destroy(&y);
    sprax_matrix_destroy(&a);
    return status;
}

const cli_command cli_multiply = {
    .name = "multiply",
    .operands = "A X -o Y",
    .summary = "Compute Y = A X",
    .details = "X may have several columns, and be real or complex.\n",
    .examples = "  sprax multiply A.mtx x.mtx -o y.mtx\n"
                "  sprax multiply A.npz x.npy -o y.npy --transpose --format sell\n",
    .least_operands = 2,
    .most_operands = 2,
    .is_collective = true,
    .flags = {{"output", "Y", "Where to write the product, in the format of its extension.", 'o'},
              {"transpose", NULL, "Multiply by the transpose of A.", 0},
              {"adjoint", NULL, "Multiply by the conjugate transpose of A.", 0},
              {"format", "F", NULL, 0}},
    .run = run,
};

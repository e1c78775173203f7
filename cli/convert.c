/* sprax convert */
#include "cli.h"

/* One of `a` and `x` is set. */
typedef struct {
    sprax_matrix *a;
    sprax_vector *x, *b;
} contents;

static sprax_status read_contents(const cli_call *call, contents *in)
{
    const char *name = call->operands[0];
    sprax_vector **b = cli_value(call, "rhs") ? &in->b : NULL;
    sprax_status status = SPRAX_OK;
    cli_progress_begin("reading %s", name);
    if (cli_gallery_spec(name) || cli_value(call, "matrix"))
        status = cli_read_matrix(call, name, &in->a, b);
    else if (cli_value(call, "vector"))
        status = sprax_vector_read_shared(cli_sharers(call), name, call->options, &in->x);
    else
        status = sprax_file_read_shared(cli_sharers(call), name, call->options, &in->a, &in->x, b);
    cli_progress_end();
    if (status == SPRAX_OK && b && !*b)
        return sprax_fail(SPRAX_ERROR_INPUT, "%s: holds no right-hand side", name);
    return status;
}

static void report(const contents *in)
{
    const int64_t rows = in->a ? sprax_matrix_rows(in->a) : sprax_vector_rows(in->x);
    const int64_t cols = in->a ? sprax_matrix_cols(in->a) : sprax_vector_columns(in->x);
    cli_json_open(NULL, '{');
    cli_json_integer("rows", rows);
    cli_json_integer("cols", cols);
    cli_json_integer("nnz", in->a ? sprax_matrix_entries(in->a) : rows * cols);
    cli_json_bool("dense", !in->a);
    cli_json_string("type",
                    sprax_type_name(in->a ? sprax_matrix_type(in->a) : sprax_vector_type(in->x)));
    cli_json_close('}');
}

static sprax_status run(cli_call *call)
{
    const char *output = call->operands[1], *rhs = cli_value(call, "rhs");
    contents in = {0};
    sprax_status status = cli_check_output(call, output, SPRAX_CONTENT_VECTOR);
    if (status == SPRAX_OK) status = cli_check_output(call, rhs, SPRAX_CONTENT_VECTOR);
    if (status == SPRAX_OK) status = read_contents(call, &in);
    if (status == SPRAX_OK)
        status = in.a ? cli_write_matrix(call, in.a, output) : cli_write_vector(call, in.x, output);
    if (status == SPRAX_OK && rhs) status = cli_write_vector(call, in.b, rhs);
    if (status == SPRAX_OK && call->json) report(&in);
    sprax_matrix_destroy(&in.a);
    sprax_vector_destroy(&in.x);
    sprax_vector_destroy(&in.b);
    return status;
}

const cli_command cli_convert = {
    .name = "convert",
    .operands = "IN OUT",
    .summary = "Write a matrix or vector in another file format",
    .details =
        "IN is recognised by its content: Matrix Market, Harwell-Boeing, Rutherford-Boeing,\n"
        "a SuiteSparse Collection archive, PETSc binary, .npz, .npy, .mat, a METIS graph,\n"
        "an edge list or plain columns. OUT ends in .mtx, .npz, .npy, .petsc or, for a\n"
        "vector, .txt. Either may be compressed: .gz, .bz2, .xz or .zst.\n",
    .examples = "  sprax convert west0479.rua west0479.mtx.gz\n"
                "  sprax convert well1033.tar.gz A.npz --rhs b.npy\n"
                "  sprax convert links.txt links.mtx --set index_base=1\n"
                "  sprax convert gallery:poisson7:50 A.petsc\n",
    .least_operands = 2,
    .most_operands = 2,
    .is_collective = true,
    .flags = {{"rhs", "FILE", "Also write the right-hand side that IN holds.", 0},
              {"matrix", NULL, "Make a sparse matrix of IN, even if it is dense.", 0},
              {"vector", NULL, "Make dense columns of IN, and take plain text as such.", 0}},
    .run = run,
};

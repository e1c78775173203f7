/* The inputs and outputs that subcommands name. */
#include "cli.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

const char *cli_gallery_spec(const char *name)
{
    static const char prefix[] = "gallery:";
    return strncmp(name, prefix, strlen(prefix)) == 0 ? name + strlen(prefix) : NULL;
}

sprax_status cli_read_matrix(const cli_call *call, const char *name, sprax_matrix **a,
                             sprax_vector **b)
{
    const char *spec = cli_gallery_spec(name);
    if (b) *b = NULL;
    cli_progress_begin("%s %s", spec ? "generating" : "reading", name);
    const sprax_status status =
        spec ? sprax_gallery_shared(cli_sharers(call), spec, call->options, a)
             : sprax_matrix_read_shared(cli_sharers(call), name, call->options, a, b);
    cli_progress_end();
    return status;
}

/* A NULL `rows` gives every rank all of it. */
static sprax_status move(const sprax_distribution *rows, sprax_vector **x)
{
    if (sprax_vector_distribution(*x) == rows) return SPRAX_OK;
    sprax_vector *before = *x;
    const sprax_status status = sprax_vector_redistribute(before, rows, x);
    sprax_vector_destroy(&before);
    return status;
}

static sprax_status row_to_column(sprax_vector **x)
{
    void *values = NULL;
    sprax_status status = move(NULL, x);
    if (status == SPRAX_OK) status = sprax_vector_access(*x, NULL, SPRAX_READ, &values);
    if (status != SPRAX_OK) return status;
    sprax_vector *column = NULL;
    status = sprax_vector_from_array(sprax_vector_type(*x), sprax_vector_columns(*x), 1, values,
                                     SPRAX_COPY, &column);
    sprax_vector_release(*x, SPRAX_READ);
    sprax_vector_destroy(x);
    *x = column;
    return status;
}

cli_side cli_rows_of(const sprax_matrix *a, sprax_transpose op)
{
    return op == SPRAX_NO_TRANSPOSE
               ? (cli_side){sprax_matrix_rows(a), sprax_matrix_row_distribution(a)}
               : (cli_side){sprax_matrix_cols(a), sprax_matrix_col_distribution(a)};
}

cli_side cli_cols_of(const sprax_matrix *a, sprax_transpose op)
{
    return cli_rows_of(a, op == SPRAX_NO_TRANSPOSE ? SPRAX_TRANSPOSE : SPRAX_NO_TRANSPOSE);
}

sprax_status cli_create_vector(sprax_type type, cli_side rows, int64_t columns, sprax_vector **x)
{
    return rows.shared ? sprax_vector_from_local(type, rows.shared, columns, NULL, SPRAX_COPY, x)
                       : sprax_vector_create(type, rows.size, columns, x);
}

sprax_status cli_read_vector(const cli_call *call, const char *path, cli_side rows,
                             sprax_vector **x)
{
    cli_progress_begin("reading %s", path);
    sprax_status status = sprax_vector_read_shared(cli_sharers(call), path, call->options, x);
    cli_progress_end();
    if (status != SPRAX_OK) return status;

    const int64_t found = sprax_vector_rows(*x);
    if (found != rows.size)
        status = found == 1 && sprax_vector_columns(*x) == rows.size
                     ? row_to_column(x)
                     : sprax_fail(SPRAX_ERROR_INPUT,
                                  "%s: has %" PRId64 " rows, but the matrix needs %" PRId64, path,
                                  found, rows.size);
    if (status == SPRAX_OK) status = move(rows.shared, x);
    if (status != SPRAX_OK) sprax_vector_destroy(x);
    return status;
}

sprax_status cli_match_type(sprax_type other, sprax_vector **x)
{
    if (!sprax_type_is_complex(other) || sprax_type_is_complex(sprax_vector_type(*x)))
        return SPRAX_OK;
    const cli_side rows = {sprax_vector_rows(*x), sprax_vector_distribution(*x)};
    sprax_vector *z = NULL;
    sprax_status status = cli_create_vector(other, rows, sprax_vector_columns(*x), &z);
    if (status == SPRAX_OK) status = sprax_vector_assign(1, *x, z);
    sprax_vector_destroy(x);
    *x = z;
    return status;
}

bool cli_is_standard_output(const char *path)
{
    return path && (strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0);
}

static void begin_writing(const char *path)
{
    cli_set_writing(true);
    if (!cli_is_standard_output(path)) cli_progress_begin("writing %s", path);
}

static sprax_status end_writing(sprax_status status)
{
    cli_set_writing(false);
    cli_progress_end();
    return status;
}

sprax_status cli_check_output(const cli_call *call, const char *path, sprax_content content)
{
    if (!path) return SPRAX_OK;
    if (call->json && cli_is_standard_output(path))
        return sprax_fail(SPRAX_ERROR_INPUT, "--json needs standard output to itself: name a file");
    begin_writing(path);
    return end_writing(cli_is_first(call) ? sprax_output_check(path, content, call->options)
                                          : SPRAX_OK);
}

sprax_status cli_check_plot(const cli_call *call, const char *path)
{
    const char *extension = path ? strrchr(path, '.') : NULL;
    if (extension && !strchr(extension, '/') && strcasecmp(extension, ".svg") != 0)
        return sprax_fail(SPRAX_ERROR_INPUT, "%s: plots are SVG, so name the file .svg", path);
    return cli_check_output(call, path, SPRAX_CONTENT_TEXT);
}

sprax_status cli_write_matrix(const cli_call *call, const sprax_matrix *a, const char *path)
{
    begin_writing(path);
    return end_writing(sprax_matrix_write(a, path, call->options));
}

sprax_status cli_write_vector(const cli_call *call, const sprax_vector *x, const char *path)
{
    begin_writing(path);
    return end_writing(sprax_vector_write(x, path, call->options));
}

sprax_status cli_write_text(const char *text, const char *path)
{
    begin_writing(path);
    return end_writing(sprax_text_write(text, path));
}

void cli_print_report(const cli_call *call, const char *report, bool output_is_taken)
{
    fprintf(output_is_taken ? cli_errors() : stdout, "%s%s", report, call->json ? "\n" : "");
}

/* The calls of the C interface that take structs or callbacks, in forms that JavaScript can make.
 * It calls the rest as they are: see exports.txt. */
#include <sprax/sprax.h>

/* glue/library.js passes these on to the engine. */
bool web_is_cancelled(void *data);
void web_on_progress(double column, double iteration, double residual, double target,
                     double seconds, const char *method, const char *preconditioner);
void web_on_result(bool converged, const char *reason, const char *message, double iterations,
                   double residual, double projected, bool factorised, double seconds,
                   const char *method, const char *preconditioner, const char *format);

SPRAX_API void web_start(void);
SPRAX_API sprax_status web_matrix_from_arrays(sprax_layout layout, sprax_type type, int64_t rows,
                                              int64_t cols, int64_t entries, const int32_t *row,
                                              const int32_t *col, const void *value,
                                              const sprax_options *options, sprax_matrix **a);
SPRAX_API sprax_status web_matrix_arrays(const sprax_matrix *a, const void **start,
                                         const void **col, const void **value);
SPRAX_API sprax_status web_multiply(const sprax_matrix *a, sprax_transpose op,
                                    const sprax_vector *x, sprax_vector *y);
SPRAX_API sprax_status web_solve(sprax_solver *solver, const sprax_vector *b, sprax_transpose op,
                                 bool use_guess, bool watch, const sprax_options *options,
                                 sprax_vector *x);

void web_start(void)
{
    sprax_set_interrupt(web_is_cancelled, NULL);
}

sprax_status web_matrix_from_arrays(sprax_layout layout, sprax_type type, int64_t rows,
                                    int64_t cols, int64_t entries, const int32_t *row,
                                    const int32_t *col, const void *value,
                                    const sprax_options *options, sprax_matrix **a)
{
    const sprax_arrays arrays = {layout,      type,        rows, cols, entries,
                                 SPRAX_INT32, SPRAX_INT32, row,  col,  value};
    return sprax_matrix_from_arrays(&arrays, SPRAX_COPY, options, a);
}

sprax_status web_matrix_arrays(const sprax_matrix *a, const void **start, const void **col,
                               const void **value)
{
    sprax_arrays arrays = {0};
    const sprax_status status = sprax_matrix_arrays(a, &arrays);
    *start = arrays.row, *col = arrays.col, *value = arrays.value;
    return status;
}

sprax_status web_multiply(const sprax_matrix *a, sprax_transpose op, const sprax_vector *x,
                          sprax_vector *y)
{
    return sprax_matrix_apply(a, op, 1, x, 0, y);
}

static bool monitor(void *data, const sprax_progress *now)
{
    (void)data;
    web_on_progress((double)now->column, (double)now->iteration, now->residual, now->target,
                    now->seconds, now->method, now->preconditioner);
    return true;
}

sprax_status web_solve(sprax_solver *solver, const sprax_vector *b, sprax_transpose op,
                       bool use_guess, bool watch, const sprax_options *options, sprax_vector *x)
{
    const sprax_request request = {op, use_guess, options, watch ? monitor : NULL, NULL};
    sprax_result r;
    const sprax_status status = sprax_solver_solve(solver, b, &request, x, &r);
    if (status == SPRAX_OK)
        web_on_result(r.converged, sprax_reason_name(r.reason), r.message, (double)r.iterations,
                      r.residual, r.projected, r.factorised, r.seconds, r.method, r.preconditioner,
                      r.format);
    return status;
}

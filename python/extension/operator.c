/* Operators without entries: a Python function's products, and preconditioners. */
#include "binding.h"

/* The function gets a copy of x, which it may keep or change. An exception that it raises stays
 * set, for call_end to find. */
static bool call_function(PyObject *function, sprax_transpose op, const sprax_vector *x,
                          sprax_vector *y)
{
    PyObject *output = PyObject_CallFunction(function, "iN", (int)op, array_from_vector(x));
    array_view view = {0};
    const bool ok =
        output && view_open(output, SPRAX_READ, &view) && copy_rows(y, SPRAX_WRITE_ONLY, &view);
    view_close(&view);
    Py_XDECREF(output);
    return ok;
}

static sprax_status apply_function(void *function, sprax_transpose op, const sprax_vector *x,
                                   sprax_vector *y)
{
    const PyGILState_STATE gil = PyGILState_Ensure();
    const bool ok = !PyErr_Occurred() && call_function(function, op, x, y);
    PyGILState_Release(gil);
    return ok ? SPRAX_OK : sprax_fail(SPRAX_ERROR_CALLBACK, "the operator raised an exception");
}

/* The function is borrowed. Python objects keep it alive, so that the collector can see cycles. */
static PyObject *matrix_from_function(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    PyObject *function = NULL;
    int type = 0, can_transpose = 0, is_hermitian = 0;
    long long rows = 0, cols = 0;
    sprax_options *options = NULL;
    sprax_distribution *row_map = NULL, *col_map = NULL;
    if (!PyArg_ParseTuple(arguments, "Oi(LL)ppO&O&O&", &function, &type, &rows, &cols,
                          &can_transpose, &is_hermitian, as_options, &options, as_distribution,
                          &row_map, as_distribution, &col_map))
        return NULL;
    const sprax_operator op = {.type = (sprax_type)type,
                               .rows = rows,
                               .cols = cols,
                               .apply = apply_function,
                               .data = function,
                               .can_transpose = can_transpose,
                               .is_hermitian = is_hermitian};
    sprax_matrix *a = NULL;
    library_call call;
    call_begin(&call);
    return call_end_with_matrix(
        &call,
        row_map ? sprax_matrix_from_local_operator(&op, row_map, col_map, options, &a)
                : sprax_matrix_from_operator(&op, options, &a),
        &a);
}

static PyObject *preconditioner_create(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    sprax_matrix *a = NULL, *m = NULL;
    const char *name = NULL;
    sprax_options *options = NULL;
    if (!PyArg_ParseTuple(arguments, "O&sO&", as_matrix, &a, &name, as_options, &options))
        return NULL;
    library_call call;
    call_begin(&call);
    return call_end_with_matrix(&call, sprax_preconditioner_create(a, name, options, &m), &m);
}

PyMethodDef operator_functions[] = {
    {"matrix_from_function", matrix_from_function, METH_VARARGS, NULL},
    {"preconditioner_create", preconditioner_create, METH_VARARGS, NULL},
    {0},
};

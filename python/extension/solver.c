/* Solvers, and their monitors. */
#include "binding.h"

static PyObject *solver_create(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    sprax_matrix *a = NULL;
    sprax_options *options = NULL;
    sprax_solver *solver = NULL;
    if (!PyArg_ParseTuple(arguments, "O&O&", as_matrix, &a, as_options, &options)) return NULL;
    library_call call;
    call_begin(&call);
    if (call_end(&call, sprax_solver_create(a, options, &solver))) return wrap_solver(solver);
    sprax_solver_destroy(&solver);
    return NULL;
}

static PyObject *solver_set_up(PyObject *Py_UNUSED(module), PyObject *capsule)
{
    sprax_solver *solver = NULL;
    if (!as_solver(capsule, &solver)) return NULL;
    library_call call;
    call_begin(&call);
    return call_end_with_none(&call, sprax_solver_set_up(solver));
}

static PyObject *give_matrix(sprax_status (*give)(sprax_solver *, const sprax_matrix *),
                             PyObject *arguments)
{
    sprax_solver *solver = NULL;
    sprax_matrix *a = NULL;
    if (!PyArg_ParseTuple(arguments, "O&O&", as_solver, &solver, as_matrix, &a)) return NULL;
    library_call call;
    call_begin(&call);
    return call_end_with_none(&call, give(solver, a));
}

static PyObject *solver_update(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    return give_matrix(sprax_solver_update, arguments);
}

static PyObject *solver_set_preconditioner(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    return give_matrix(sprax_solver_set_preconditioner, arguments);
}

static PyObject *solver_set_hint(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    sprax_solver *solver = NULL;
    int which = 0;
    PyObject *array = NULL;
    array_view columns = {0};
    bool ok = PyArg_ParseTuple(arguments, "O&iO", as_solver, &solver, &which, &array) &&
              view_open(array, SPRAX_READ, &columns);
    if (ok) {
        library_call call;
        call_begin(&call);
        ok = call_end(&call, sprax_solver_set_hint(solver, (sprax_hint)which, columns.vector));
    }
    view_close(&columns);
    return ok ? Py_NewRef(Py_None) : NULL;
}

static PyObject *solver_explain(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    sprax_solver *solver = NULL;
    int how = 0;
    char *text = NULL;
    if (!PyArg_ParseTuple(arguments, "O&i", as_solver, &solver, &how)) return NULL;
    library_call call;
    call_begin(&call);
    const sprax_status status = sprax_solver_explain(solver, (sprax_rendering)how, &text);
    return call_end_with_text(&call, status, &text);
}

typedef struct {
    PyObject *function; /* (iterate or None, progress) -> whether to go on */
    int wants_iterate;  /* GMRES, for one, has to work for it */
    const array_view *x;
} python_monitor;

static PyObject *current_iterate(const sprax_progress *progress, const array_view *x)
{
    const sprax_distribution *rows = sprax_vector_distribution(x->vector);
    sprax_vector *iterate = NULL;
    library_call call;
    call_begin(&call);
    sprax_status status =
        rows ? sprax_vector_from_local(x->type, rows, 1, NULL, SPRAX_COPY, &iterate)
             : sprax_vector_create(x->type, x->rows, 1, &iterate);
    if (status == SPRAX_OK) status = progress->solution(progress, iterate);
    return call_end_with_array(&call, status, &iterate);
}

/* An exception cancels the solve and stays set, for call_end to find. */
static bool call_monitor(void *data, const sprax_progress *progress)
{
    const python_monitor *monitor = data;
    const PyGILState_STATE gil = PyGILState_Ensure();
    PyObject *answer = NULL;
    if (!PyErr_Occurred())
        answer = PyObject_CallFunction(
            monitor->function, "N(LLdddss)",
            monitor->wants_iterate ? current_iterate(progress, monitor->x) : Py_NewRef(Py_None),
            (long long)progress->column, (long long)progress->iteration, progress->residual,
            progress->target, progress->seconds, progress->method, progress->preconditioner);
    const bool go_on = answer == Py_True;
    Py_XDECREF(answer);
    PyGILState_Release(gil);
    return go_on;
}

/* The history as bytes, and the other fields of a Result in their order. */
static PyObject *describe_result(const sprax_result *result, const double *history, int64_t count)
{
    return Py_BuildValue(
        "N(NsLdNsssNddsi)",
        PyByteArray_FromStringAndSize((const char *)history, count * (Py_ssize_t)sizeof *history),
        PyBool_FromLong(result->converged), sprax_reason_name(result->reason),
        (long long)result->iterations, result->residual, decode_text(result->message),
        result->method, result->preconditioner, result->format, PyBool_FromLong(result->factorised),
        result->projected, result->seconds, result->device, result->ranks);
}

static PyObject *run(sprax_solver *solver, const sprax_vector *b, const sprax_request *request,
                     sprax_vector *x)
{
    sprax_result result;
    int64_t count = 0;
    library_call call;
    call_begin(&call);
    const sprax_status status = sprax_solver_solve(solver, b, request, x, &result);
    const double *history = status == SPRAX_OK ? sprax_solver_history(solver, &count) : NULL;
    return call_end(&call, status) ? describe_result(&result, history, count) : NULL;
}

static PyObject *solver_solve(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    sprax_solver *solver = NULL;
    PyObject *input = NULL, *output = NULL, *result = NULL;
    int op = 0, use_guess = 0;
    array_view b = {0}, x = {0};
    python_monitor monitor = {.x = &x};
    sprax_request request = {.monitor_data = &monitor};
    if (PyArg_ParseTuple(arguments, "O&OOipO&Op", as_solver, &solver, &input, &output, &op,
                         &use_guess, as_options, &request.options, &monitor.function,
                         &monitor.wants_iterate) &&
        view_open(input, SPRAX_READ, &b) && view_open(output, SPRAX_WRITE, &x)) {
        request.op = (sprax_transpose)op;
        request.use_guess = use_guess;
        request.monitor = monitor.function == Py_None ? NULL : call_monitor;
        result = run(solver, b.vector, &request, x.vector);
    }
    view_close(&x);
    view_close(&b);
    return result;
}

PyMethodDef solver_functions[] = {
    {"solver_create", solver_create, METH_VARARGS, NULL},
    {"solver_set_up", solver_set_up, METH_O, NULL},
    {"solver_update", solver_update, METH_VARARGS, NULL},
    {"solver_set_preconditioner", solver_set_preconditioner, METH_VARARGS, NULL},
    {"solver_set_hint", solver_set_hint, METH_VARARGS, NULL},
    {"solver_explain", solver_explain, METH_VARARGS, NULL},
    {"solver_solve", solver_solve, METH_VARARGS, NULL},
    {0},
};

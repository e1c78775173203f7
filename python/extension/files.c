/* Reading and writing files, plans and plots. Paths come as bytes, from os.fsencode. */
#include "binding.h"

/* The matrix, and the file's own right-hand side if that is wanted and there is one. */
static PyObject *matrix_read(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const char *path = NULL;
    int wants_b = 0;
    sprax_options *options = NULL;
    sprax_comm *comm = NULL;
    if (!PyArg_ParseTuple(arguments, "O&ypO&", as_comm, &comm, &path, &wants_b, as_options,
                          &options))
        return NULL;
    sprax_matrix *a = NULL;
    sprax_vector *b = NULL;
    library_call call;
    call_begin(&call);
    const sprax_status status =
        sprax_matrix_read_shared(comm, path, options, &a, wants_b ? &b : NULL);
    PyObject *capsule = call_end_with_matrix(&call, status, &a), *pair = NULL;
    if (capsule) pair = Py_BuildValue("NN", capsule, b ? array_from_vector(b) : Py_NewRef(Py_None));
    sprax_vector_destroy(&b);
    return pair;
}

static PyObject *vector_read(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const char *path = NULL;
    sprax_options *options = NULL;
    sprax_comm *comm = NULL;
    sprax_distribution *rows = NULL;
    if (!PyArg_ParseTuple(arguments, "O&yO&O&", as_comm, &comm, &path, as_options, &options,
                          as_distribution, &rows))
        return NULL;
    sprax_vector *x = NULL;
    library_call call;
    call_begin(&call);
    sprax_status status = sprax_vector_read_shared(comm, path, options, &x);
    if (status == SPRAX_OK && rows) {
        sprax_vector *as_read = x;
        status = sprax_vector_redistribute(as_read, rows, &x);
        sprax_vector_destroy(&as_read);
    }
    return call_end_with_array(&call, status, &x);
}

static PyObject *matrix_write(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    sprax_matrix *a = NULL;
    const char *path = NULL;
    sprax_options *options = NULL;
    if (!PyArg_ParseTuple(arguments, "O&yO&", as_matrix, &a, &path, as_options, &options))
        return NULL;
    library_call call;
    call_begin(&call);
    return call_end_with_none(&call, sprax_matrix_write(a, path, options));
}

static PyObject *vector_write(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    PyObject *array = NULL;
    const char *path = NULL;
    sprax_options *options = NULL;
    array_view x = {0};
    bool ok = PyArg_ParseTuple(arguments, "OyO&", &array, &path, as_options, &options) &&
              view_open(array, SPRAX_READ, &x);
    if (ok) {
        library_call call;
        call_begin(&call);
        ok = call_end(&call, sprax_vector_write(x.vector, path, options));
    }
    view_close(&x);
    return ok ? Py_NewRef(Py_None) : NULL;
}

static PyObject *matrix_save_plan(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    sprax_matrix *a = NULL;
    const char *path = NULL;
    if (!PyArg_ParseTuple(arguments, "O&y", as_matrix, &a, &path)) return NULL;
    library_call call;
    call_begin(&call);
    return call_end_with_none(&call, sprax_matrix_save_plan(a, path));
}

static PyObject *matrix_load_plan(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    sprax_matrix *a = NULL;
    const char *path = NULL;
    if (!PyArg_ParseTuple(arguments, "O&y", as_matrix, &a, &path)) return NULL;
    library_call call;
    call_begin(&call);
    return call_end_with_none(&call, sprax_matrix_load_plan(a, path));
}

static PyObject *plot_pattern(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    sprax_matrix *a = NULL;
    const char *title = NULL, *path = NULL;
    if (!PyArg_ParseTuple(arguments, "O&zy", as_matrix, &a, &title, &path)) return NULL;
    library_call call;
    call_begin(&call);
    return call_end_with_none(&call, sprax_plot_pattern(a, title, path));
}

static PyObject *plot_convergence(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    Py_buffer history;
    const char *title = NULL, *path = NULL;
    if (!PyArg_ParseTuple(arguments, "y*zy", &history, &title, &path)) return NULL;
    const int64_t count = history.len / (Py_ssize_t)sizeof(double);
    library_call call;
    call_begin(&call);
    PyObject *none =
        call_end_with_none(&call, sprax_plot_convergence(history.buf, count, title, path));
    PyBuffer_Release(&history);
    return none;
}

PyMethodDef file_functions[] = {
    {"matrix_save_plan", matrix_save_plan, METH_VARARGS, NULL},
    {"matrix_load_plan", matrix_load_plan, METH_VARARGS, NULL},
    {"plot_pattern", plot_pattern, METH_VARARGS, NULL},
    {"plot_convergence", plot_convergence, METH_VARARGS, NULL},
    {"matrix_read", matrix_read, METH_VARARGS, NULL},
    {"vector_read", vector_read, METH_VARARGS, NULL},
    {"matrix_write", matrix_write, METH_VARARGS, NULL},
    {"vector_write", vector_write, METH_VARARGS, NULL},
    {0},
};

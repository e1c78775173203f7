/* Devices, and vectors in their memory. */
#include "binding.h"

static int as_context(PyObject *name, void *context)
{
    const char *text = NULL;
    if (!PyArg_Parse(name, "s", &text)) return false;
    library_call call;
    call_begin(&call);
    return call_end(&call, sprax_context_find(text, context));
}

/* The ordinal, the library's stream, and the counts of sprax_traffic. */
static PyObject *device_facts(PyObject *Py_UNUSED(module), PyObject *name)
{
    const sprax_context *context = NULL;
    if (!as_context(name, &context)) return NULL;
    const sprax_traffic t = sprax_context_traffic(context);
    return Py_BuildValue("iN(LLLLLL)", sprax_context_ordinal(context),
                         PyLong_FromVoidPtr(sprax_context_stream(context)), (long long)t.uploads,
                         (long long)t.downloads, (long long)t.bytes_uploaded,
                         (long long)t.bytes_downloaded, (long long)t.kernels,
                         (long long)t.replayed);
}

static PyObject *device_wait(PyObject *Py_UNUSED(module), PyObject *name)
{
    const sprax_context *context = NULL;
    if (!as_context(name, &context)) return NULL;
    library_call call;
    call_begin(&call);
    return call_end(&call, sprax_context_wait(context)) ? Py_NewRef(Py_None) : NULL;
}

static sprax_status allocate(const sprax_context *context, sprax_type type, int64_t rows,
                             int64_t columns, sprax_vector **x, void **values)
{
    sprax_status status = sprax_vector_create_on(context, type, rows, columns, x);
    if (status == SPRAX_OK) status = sprax_vector_access(*x, context, SPRAX_WRITE, values);
    return status == SPRAX_OK ? sprax_vector_release(*x, SPRAX_WRITE) : status;
}

/* Zeros on a device: their owner, and their address. */
static PyObject *device_allocate(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const sprax_context *context = NULL;
    int type = 0;
    long long rows = 0, columns = 0;
    if (!PyArg_ParseTuple(arguments, "O&i(LL)", as_context, &context, &type, &rows, &columns))
        return NULL;
    sprax_vector *x = NULL;
    void *values = NULL;
    library_call call;
    call_begin(&call);
    if (call_end(&call, allocate(context, (sprax_type)type, rows, columns, &x, &values)))
        return Py_BuildValue("NN", wrap_vector(x), PyLong_FromVoidPtr(values));
    sprax_vector_destroy(&x);
    return NULL;
}

static PyObject *device_borrow(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const sprax_context *context = NULL;
    PyObject *address = NULL;
    int type = 0;
    long long rows = 0, columns = 0;
    sprax_vector *x = NULL;
    if (!PyArg_ParseTuple(arguments, "O&Oi(LL)", as_context, &context, &address, &type, &rows,
                          &columns))
        return NULL;
    void *values = PyLong_AsVoidPtr(address);
    if (PyErr_Occurred() || !succeeded(sprax_vector_from_device(context, (sprax_type)type, rows,
                                                                columns, values, NULL, &x)))
        return NULL;
    return wrap_vector(x);
}

static PyObject *vector_assign(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    PyObject *from = NULL, *to = NULL;
    array_view x = {0}, y = {0};
    bool ok = PyArg_ParseTuple(arguments, "OO", &from, &to) && view_open(from, SPRAX_READ, &x) &&
              view_open(to, SPRAX_WRITE_ONLY, &y);
    if (ok) {
        library_call call;
        call_begin(&call);
        ok = call_end(&call, sprax_vector_assign(1, x.vector, y.vector));
    }
    view_close(&y);
    view_close(&x);
    return ok ? Py_NewRef(Py_None) : NULL;
}

PyMethodDef device_functions[] = {
    {"device_facts", device_facts, METH_O, NULL},
    {"device_wait", device_wait, METH_O, NULL},
    {"device_allocate", device_allocate, METH_VARARGS, NULL},
    {"device_borrow", device_borrow, METH_VARARGS, NULL},
    {"vector_assign", vector_assign, METH_VARARGS, NULL},
    {0},
};

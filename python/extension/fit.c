/* Template-based fits of running time. */
#include "binding.h"

static const char FIT[] = "sprax_fit";

static void destroy_fit(PyObject *capsule)
{
    sprax_fit *fit = PyCapsule_GetPointer(capsule, FIT);
    sprax_fit_destroy(&fit);
}

static int as_fit(PyObject *capsule, void *fit)
{
    return (*(sprax_fit **)fit = PyCapsule_GetPointer(capsule, FIT)) != NULL;
}

static PyObject *fit_create(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const char *terms = NULL;
    int relative = 0;
    sprax_fit *fit = NULL;
    if (!PyArg_ParseTuple(arguments, "sp", &terms, &relative) ||
        !succeeded(
            sprax_fit_create(terms, relative ? SPRAX_RELATIVE_ERROR : SPRAX_ABSOLUTE_ERROR, &fit)))
        return NULL;
    PyObject *capsule = PyCapsule_New(fit, FIT, destroy_fit);
    if (!capsule) sprax_fit_destroy(&fit);
    return capsule;
}

static PyObject *fit_variable(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    sprax_fit *fit = NULL;
    int index = 0;
    if (!PyArg_ParseTuple(arguments, "O&i", as_fit, &fit, &index)) return NULL;
    return Py_BuildValue("z", sprax_fit_variable(fit, index));
}

/* `values` holds a double for each variable. */
static PyObject *fit_add(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    sprax_fit *fit = NULL;
    Py_buffer values;
    double seconds = 0;
    if (!PyArg_ParseTuple(arguments, "O&y*d", as_fit, &fit, &values, &seconds)) return NULL;
    const bool ok = succeeded(sprax_fit_add(fit, values.buf, seconds));
    PyBuffer_Release(&values);
    return ok ? Py_NewRef(Py_None) : NULL;
}

static PyObject *fit_predict(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    sprax_fit *fit = NULL;
    Py_buffer values;
    sprax_estimate e;
    if (!PyArg_ParseTuple(arguments, "O&y*", as_fit, &fit, &values)) return NULL;
    const bool ok = succeeded(sprax_fit_predict(fit, values.buf, &e));
    PyBuffer_Release(&values);
    return ok ? Py_BuildValue("ddN", e.value, e.error, PyBool_FromLong(e.determined)) : NULL;
}

static PyObject *fit_read(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    sprax_fit *fit = NULL;
    const char *path = NULL;
    if (!PyArg_ParseTuple(arguments, "O&y", as_fit, &fit, &path)) return NULL;
    library_call call;
    call_begin(&call);
    return call_end_with_none(&call, sprax_fit_read(fit, path));
}

static PyObject *fit_report(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    sprax_fit *fit = NULL;
    int history = 0, as_json = 0;
    char *text = NULL;
    if (!PyArg_ParseTuple(arguments, "O&pp", as_fit, &fit, &history, &as_json)) return NULL;
    library_call call;
    call_begin(&call);
    const sprax_rendering how = as_json ? SPRAX_AS_JSON : SPRAX_AS_TEXT;
    return call_end_with_text(&call, sprax_fit_report(fit, NULL, history, how, &text), &text);
}

PyMethodDef fit_functions[] = {
    {"fit_create", fit_create, METH_VARARGS, NULL},
    {"fit_variable", fit_variable, METH_VARARGS, NULL},
    {"fit_add", fit_add, METH_VARARGS, NULL},
    {"fit_predict", fit_predict, METH_VARARGS, NULL},
    {"fit_read", fit_read, METH_VARARGS, NULL},
    {"fit_report", fit_report, METH_VARARGS, NULL},
    {0},
};

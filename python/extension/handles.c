/* The library's handles in capsules, and options. */
#include "binding.h"

static const char MATRIX[] = "sprax_matrix", SOLVER[] = "sprax_solver", OPTIONS[] = "sprax_options",
                  VECTOR[] = "sprax_vector";

static void destroy_matrix(PyObject *capsule)
{
    sprax_matrix *a = PyCapsule_GetPointer(capsule, MATRIX);
    sprax_matrix_destroy(&a);
}

static void destroy_solver(PyObject *capsule)
{
    sprax_solver *solver = PyCapsule_GetPointer(capsule, SOLVER);
    sprax_solver_destroy(&solver);
}

static void destroy_options(PyObject *capsule)
{
    sprax_options *options = PyCapsule_GetPointer(capsule, OPTIONS);
    sprax_options_destroy(&options);
}

static void destroy_vector(PyObject *capsule)
{
    sprax_vector *x = PyCapsule_GetPointer(capsule, VECTOR);
    sprax_vector_destroy(&x);
}

PyObject *wrap_vector(sprax_vector *x)
{
    PyObject *capsule = PyCapsule_New(x, VECTOR, destroy_vector);
    if (!capsule) sprax_vector_destroy(&x);
    return capsule;
}

PyObject *wrap_matrix(sprax_matrix *a)
{
    PyObject *capsule = PyCapsule_New(a, MATRIX, destroy_matrix);
    if (!capsule) sprax_matrix_destroy(&a);
    return capsule;
}

PyObject *wrap_solver(sprax_solver *solver)
{
    PyObject *capsule = PyCapsule_New(solver, SOLVER, destroy_solver);
    if (!capsule) sprax_solver_destroy(&solver);
    return capsule;
}

PyObject *call_end_with_matrix(library_call *call, sprax_status status, sprax_matrix **a)
{
    if (call_end(call, status)) return wrap_matrix(*a);
    sprax_matrix_destroy(a);
    return NULL;
}

int as_matrix(PyObject *capsule, void *a)
{
    return (*(sprax_matrix **)a = PyCapsule_GetPointer(capsule, MATRIX)) != NULL;
}

int as_vector(PyObject *capsule, void *x)
{
    return (*(sprax_vector **)x = PyCapsule_GetPointer(capsule, VECTOR)) != NULL;
}

int as_solver(PyObject *capsule, void *solver)
{
    return (*(sprax_solver **)solver = PyCapsule_GetPointer(capsule, SOLVER)) != NULL;
}

int as_options(PyObject *capsule, void *options)
{
    *(sprax_options **)options = capsule == Py_None ? NULL : PyCapsule_GetPointer(capsule, OPTIONS);
    return !PyErr_Occurred();
}

static bool set_each(sprax_options *options, PyObject *settings)
{
    PyObject *key = NULL, *item = NULL;
    for (Py_ssize_t position = 0; PyDict_Next(settings, &position, &key, &item);) {
        const char *name = NULL, *value = NULL;
        if (!PyArg_Parse(key, "s", &name) || !PyArg_Parse(item, "s", &value)) return false;
        if (!succeeded(sprax_options_set(options, name, value))) return false;
    }
    return true;
}

static PyObject *options_create(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    PyObject *settings = NULL, *capsule = NULL;
    sprax_options *options = NULL;
    if (PyArg_ParseTuple(arguments, "O!", &PyDict_Type, &settings) &&
        succeeded(sprax_options_create(NULL, &options)) && set_each(options, settings))
        capsule = PyCapsule_New(options, OPTIONS, destroy_options);
    if (!capsule) sprax_options_destroy(&options);
    return capsule;
}

static PyObject *option_at(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    int index = 0;
    if (!PyArg_ParseTuple(arguments, "i", &index)) return NULL;
    const sprax_option_info *row = sprax_option_at(index);
    if (!row) Py_RETURN_NONE;
    return Py_BuildValue("ssss", row->name, row->kind, row->default_value, row->help);
}

PyMethodDef options_functions[] = {
    {"options_create", options_create, METH_VARARGS, NULL},
    {"option_at", option_at, METH_VARARGS, NULL},
    {0},
};

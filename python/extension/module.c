/* sprax._core: the module, and what it says about the library. _core.pyi has the signatures. */
#include "binding.h"

static PyObject *catalogue_name(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    int which = 0, index = 0;
    if (!PyArg_ParseTuple(arguments, "ii", &which, &index)) return NULL;
    return Py_BuildValue("z", sprax_catalogue_name((sprax_catalogue)which, index));
}

static PyObject *plugin_load(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const char *path = NULL;
    if (!PyArg_ParseTuple(arguments, "y", &path)) return NULL;
    library_call call;
    call_begin(&call);
    return call_end_with_none(&call, sprax_plugin_load(path));
}

static PyMethodDef library_functions[] = {
    {"plugin_load", plugin_load, METH_VARARGS, NULL},
    {"catalogue_name", catalogue_name, METH_VARARGS, NULL},
    {0},
};

static bool fill_module(PyObject *module)
{
    PyMethodDef *const tables[] = {options_functions, matrix_functions,   operator_functions,
                                   solver_functions,  file_functions,     fit_functions,
                                   device_functions,  dlpack_functions,   partition_functions,
                                   rank_functions,    pagerank_functions, lu_functions};
    for (size_t i = 0; i < sizeof tables / sizeof(PyMethodDef *); i++)
        if (PyModule_AddFunctions(module, tables[i]) < 0) return false;
    return import_numpy() && import_exceptions() && add_product_type(module) &&
           PyModule_AddStringConstant(module, "version", sprax_version()) == 0 &&
           PyModule_AddStringConstant(module, "built_with", sprax_built_with()) == 0;
}

PyMODINIT_FUNC PyInit__core(void);

PyMODINIT_FUNC PyInit__core(void)
{
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "sprax._core", .m_size = -1,
                                     .m_methods = library_functions};
    PyObject *module = PyModule_Create(&definition);
    if (module && !fill_module(module)) Py_CLEAR(module);
    return module;
}

/* Matrices: making, changing and inspecting them. */
#include "binding.h"

/* A matrix in Python's arrays. Start from {0}. */
typedef struct {
    Py_buffer row, col, value;
    sprax_arrays arrays;
} entries_view;

static sprax_index_type index_type(const Py_buffer *indices)
{
    return indices->itemsize == sizeof(int32_t) ? SPRAX_INT32 : SPRAX_INT64;
}

/* From an _arrays.Entries, whose lengths and types have been checked. */
static bool entries_open(PyObject *entries, entries_view *view)
{
    int layout = 0, type = 0;
    long long rows = 0, cols = 0;
    if (!PyArg_ParseTuple(entries, "ii(LL)y*y*y*", &layout, &type, &rows, &cols, &view->row,
                          &view->col, &view->value))
        return false;
    view->arrays = (sprax_arrays){.layout = (sprax_layout)layout,
                                  .type = (sprax_type)type,
                                  .rows = rows,
                                  .cols = cols,
                                  .entries = view->value.len / view->value.itemsize,
                                  .row_type = index_type(&view->row),
                                  .col_type = index_type(&view->col),
                                  .row = view->row.buf,
                                  .col = view->col.buf,
                                  .value = view->value.buf};
    return true;
}

static void entries_close(entries_view *view)
{
    PyBuffer_Release(&view->value);
    PyBuffer_Release(&view->col);
    PyBuffer_Release(&view->row);
}

static PyObject *matrix_from_entries(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    PyObject *entries = NULL;
    int borrow = 0;
    sprax_options *options = NULL;
    sprax_distribution *rows = NULL, *cols = NULL;
    entries_view view = {0};
    if (!PyArg_ParseTuple(arguments, "OpO&|O&O&", &entries, &borrow, as_options, &options,
                          as_distribution, &rows, as_distribution, &cols) ||
        !entries_open(entries, &view))
        return NULL;
    sprax_matrix *a = NULL;
    library_call call;
    call_begin(&call);
    const sprax_status status =
        rows ? sprax_matrix_from_local(&view.arrays, rows, cols, options, &a)
             : sprax_matrix_from_arrays(&view.arrays, borrow ? SPRAX_BORROW : SPRAX_COPY, options,
                                        &a);
    PyObject *capsule = call_end_with_matrix(&call, status, &a);
    entries_close(&view);
    return capsule;
}

static PyObject *matrix_update(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    sprax_matrix *a = NULL;
    PyObject *entries = NULL;
    entries_view view = {0};
    if (!PyArg_ParseTuple(arguments, "O&O", as_matrix, &a, &entries) ||
        !entries_open(entries, &view))
        return NULL;
    library_call call;
    call_begin(&call);
    const bool ok = call_end(&call, sprax_matrix_update(a, &view.arrays, SPRAX_COPY));
    entries_close(&view);
    return ok ? Py_NewRef(Py_None) : NULL;
}

static PyObject *matrix_copy(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    sprax_matrix *a = NULL, *copy = NULL;
    int op = 0, type = 0;
    sprax_options *options = NULL;
    if (!PyArg_ParseTuple(arguments, "O&iiO&", as_matrix, &a, &op, &type, as_options, &options))
        return NULL;
    library_call call;
    call_begin(&call);
    const sprax_status status =
        sprax_matrix_copy(a, (sprax_transpose)op, (sprax_type)type, options, &copy);
    return call_end_with_matrix(&call, status, &copy);
}

static PyObject *matrix_sizes(PyObject *Py_UNUSED(module), PyObject *capsule)
{
    sprax_matrix *a = NULL;
    if (!as_matrix(capsule, &a)) return NULL;
    return Py_BuildValue("iLLL", (int)sprax_matrix_type(a), (long long)sprax_matrix_rows(a),
                         (long long)sprax_matrix_cols(a), (long long)sprax_matrix_entries(a));
}

static PyObject *copy_of(const void *memory, int64_t count, size_t size)
{
    return PyByteArray_FromStringAndSize(memory, (Py_ssize_t)((size_t)count * size));
}

static PyObject *matrix_arrays(PyObject *Py_UNUSED(module), PyObject *capsule)
{
    sprax_matrix *a = NULL;
    sprax_arrays csr;
    if (!as_matrix(capsule, &a)) return NULL;
    library_call call;
    call_begin(&call);
    if (!call_end(&call, sprax_matrix_arrays(a, &csr))) return NULL;
    return Py_BuildValue("NNN", copy_of(csr.value, csr.entries, sprax_type_size(csr.type)),
                         copy_of(csr.col, csr.entries, sizeof(int32_t)),
                         copy_of(csr.row, csr.rows + 1, sizeof(int64_t)));
}

/* matrix_polynomial(a, c, x, y), where c holds complex long doubles. */
static PyObject *matrix_polynomial(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    sprax_matrix *a = NULL;
    PyObject *coefficients = NULL, *input = NULL, *output = NULL;
    array_view c = {0}, x = {0}, y = {0};
    bool ok = PyArg_ParseTuple(arguments, "O&OOO", as_matrix, &a, &coefficients, &input, &output) &&
              view_open(coefficients, SPRAX_READ, &c) && view_open(input, SPRAX_READ, &x) &&
              view_open(output, SPRAX_WRITE_ONLY, &y);
    if (ok) {
        library_call call;
        call_begin(&call);
        ok = call_end(&call,
                      sprax_matrix_polynomial(a, c.buffer.buf, (int)c.rows, x.vector, y.vector));
    }
    view_close(&y);
    view_close(&x);
    view_close(&c);
    return ok ? Py_NewRef(Py_None) : NULL;
}

static PyObject *matrix_tune(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    sprax_matrix *a = NULL;
    long long products = 0;
    double seconds = 0;
    if (!PyArg_ParseTuple(arguments, "O&Ld", as_matrix, &a, &products, &seconds)) return NULL;
    library_call call;
    call_begin(&call);
    return call_end_with_none(&call, sprax_matrix_tune(a, products, seconds));
}

static PyObject *matrix_set_format(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    sprax_matrix *a = NULL;
    const char *format = NULL;
    if (!PyArg_ParseTuple(arguments, "O&s", as_matrix, &a, &format)) return NULL;
    library_call call;
    call_begin(&call);
    return call_end_with_none(&call, sprax_matrix_set_format(a, format));
}

static PyObject *matrix_format(PyObject *Py_UNUSED(module), PyObject *capsule)
{
    sprax_matrix *a = NULL;
    char name[SPRAX_NAME_SIZE];
    if (!as_matrix(capsule, &a)) return NULL;
    library_call call;
    call_begin(&call);
    PyOS_snprintf(name, sizeof name, "%s", sprax_matrix_format(a));
    return call_end(&call, SPRAX_OK) ? decode_text(name) : NULL;
}

static PyObject *matrix_explain(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    sprax_matrix *a = NULL;
    int how = 0;
    char *text = NULL;
    if (!PyArg_ParseTuple(arguments, "O&i", as_matrix, &a, &how)) return NULL;
    library_call call;
    call_begin(&call);
    return call_end_with_text(&call, sprax_matrix_explain(a, (sprax_rendering)how, &text), &text);
}

static PyObject *matrix_from_gallery(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const char *spec = NULL;
    sprax_options *options = NULL;
    sprax_matrix *a = NULL;
    sprax_comm *comm = NULL;
    if (!PyArg_ParseTuple(arguments, "O&sO&", as_comm, &comm, &spec, as_options, &options))
        return NULL;
    library_call call;
    call_begin(&call);
    return call_end_with_matrix(&call, sprax_gallery_shared(comm, spec, options, &a), &a);
}

PyMethodDef matrix_functions[] = {
    {"matrix_from_entries", matrix_from_entries, METH_VARARGS, NULL},
    {"matrix_from_gallery", matrix_from_gallery, METH_VARARGS, NULL},
    {"matrix_update", matrix_update, METH_VARARGS, NULL},
    {"matrix_copy", matrix_copy, METH_VARARGS, NULL},
    {"matrix_sizes", matrix_sizes, METH_O, NULL},
    {"matrix_arrays", matrix_arrays, METH_O, NULL},
    {"matrix_polynomial", matrix_polynomial, METH_VARARGS, NULL},
    {"matrix_tune", matrix_tune, METH_VARARGS, NULL},
    {"matrix_set_format", matrix_set_format, METH_VARARGS, NULL},
    {"matrix_format", matrix_format, METH_O, NULL},
    {"matrix_explain", matrix_explain, METH_VARARGS, NULL},
    {0},
};

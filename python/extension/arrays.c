/* Python arrays as vectors, through the buffer protocol: no NumPy headers, so no tie to its ABI. */
#include "binding.h"

#include <string.h>

enum { TYPES = SPRAX_COMPLEX_LONG_DOUBLE + 1 };

/* In the order of sprax_type. NumPy gives an unaligned or byte-swapped array another format. */
static const char *const buffer_formats[TYPES] = {"f", "d", "g", "Zf", "Zd", "Zg"};
static const char dtype_letters[] = "fdgFDG";

static PyObject *numpy_empty, *dtypes[TYPES];

bool import_numpy(void)
{
    PyObject *numpy = PyImport_ImportModule("numpy");
    if (!numpy) return false;
    numpy_empty = PyObject_GetAttrString(numpy, "empty");
    for (int type = 0; type < TYPES && !PyErr_Occurred(); type++)
        dtypes[type] = PyObject_CallMethod(numpy, "dtype", "C", dtype_letters[type]);
    Py_DECREF(numpy);
    return !PyErr_Occurred();
}

static bool view_vector(PyObject *capsule, array_view *view)
{
    sprax_vector *x = NULL;
    if (!as_vector(capsule, &x)) return false;
    view->type = sprax_vector_type(x);
    view->rows = sprax_vector_rows(x);
    view->columns = sprax_vector_columns(x);
    return succeeded(sprax_vector_view(x, 0, view->columns, &view->vector));
}

static bool view_buffer(PyObject *array, int contiguity, sprax_access how, array_view *view)
{
    Py_buffer *buffer = &view->buffer;
    const int flags = contiguity | PyBUF_FORMAT | (how == SPRAX_READ ? 0 : PyBUF_WRITABLE);
    if (PyObject_GetBuffer(array, buffer, flags) < 0) return false;

    int type = 0;
    while (type < TYPES && strcmp(buffer->format, buffer_formats[type]) != 0) type++;
    if (type == TYPES || buffer->ndim < 1 || buffer->ndim > 2) {
        PyErr_SetString(PyExc_TypeError, "expected a floating-point array of 1 or 2 dimensions");
        return false;
    }
    view->type = (sprax_type)type;
    view->rows = buffer->shape[0];
    view->columns = buffer->ndim == 2 ? buffer->shape[1] : 1;
    const bool by_columns = buffer->ndim == 1 || PyBuffer_IsContiguous(buffer, 'F');
    view->order = by_columns ? SPRAX_COLUMN_MAJOR : SPRAX_ROW_MAJOR;
    return true;
}

bool view_open_plain(PyObject *array, sprax_access how, array_view *view)
{
    return view_buffer(array, PyBUF_ANY_CONTIGUOUS, how, view);
}

bool view_open(PyObject *array, sprax_access how, array_view *view)
{
    if (PyCapsule_CheckExact(array)) return view_vector(array, view);
    return view_buffer(array, PyBUF_F_CONTIGUOUS, how, view) &&
           succeeded(sprax_vector_from_array(view->type, view->rows, view->columns,
                                             view->buffer.buf, SPRAX_BORROW, &view->vector));
}

bool views_can_be_a_product(const array_view *x, const array_view *y)
{
    const uintptr_t x_begin = (uintptr_t)x->buffer.buf, y_begin = (uintptr_t)y->buffer.buf;
    const bool apart = x_begin + (uintptr_t)x->buffer.len <= y_begin ||
                       y_begin + (uintptr_t)y->buffer.len <= x_begin;
    return apart && y->type == x->type && y->columns == x->columns &&
           y->buffer.ndim == x->buffer.ndim && y->order == x->order;
}

void view_close(array_view *view)
{
    sprax_vector_destroy(&view->vector);
    PyBuffer_Release(&view->buffer);
}

PyObject *new_array(sprax_type type, int64_t rows, int64_t columns, sprax_order order)
{
    if (columns == ONE_DIMENSION)
        return PyObject_CallFunction(numpy_empty, "LO", (long long)rows, dtypes[type]);
    return PyObject_CallFunction(numpy_empty, "(LL)Os", (long long)rows, (long long)columns,
                                 dtypes[type], order == SPRAX_ROW_MAJOR ? "C" : "F");
}

bool copy_rows(const sprax_vector *x, sprax_access how, const array_view *array)
{
    void *values = NULL;
    if (!succeeded(sprax_vector_access(x, NULL, how, &values))) return false;
    const Py_buffer *held = &array->buffer;
    if (held->len > 0)
        memcpy(how == SPRAX_READ ? held->buf : values, how == SPRAX_READ ? values : held->buf,
               (size_t)held->len);
    return succeeded(sprax_vector_release(x, how));
}

PyObject *array_from_vector(const sprax_vector *x)
{
    const sprax_distribution *d = sprax_vector_distribution(x);
    const int64_t columns = sprax_vector_columns(x);
    PyObject *array =
        new_array(sprax_vector_type(x), d ? sprax_distribution_owned(d) : sprax_vector_rows(x),
                  columns == 1 ? ONE_DIMENSION : columns, SPRAX_COLUMN_MAJOR);
    array_view view = {0};
    if (array && !(view_open(array, SPRAX_WRITE_ONLY, &view) && copy_rows(x, SPRAX_READ, &view)))
        Py_CLEAR(array);
    view_close(&view);
    return array;
}

PyObject *call_end_with_array(library_call *call, sprax_status status, sprax_vector **x)
{
    PyObject *array = call_end(call, status) ? array_from_vector(*x) : NULL;
    sprax_vector_destroy(x);
    return array;
}

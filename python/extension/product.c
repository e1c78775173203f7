/* Product, the base of every operator class: `multiply` and `@` with no Python frame in between.
 *
 * Arrays that the library can take as they are go straight to it. Anything else, mistakes and the
 * rows of a shared vector included,
 * goes to the subclass's _multiply_any, which converts it or says what is wrong. */
#include "binding.h"

typedef struct {
    PyObject_HEAD PyObject *capsule; /* owns `a`; NULL before __init__ */
    sprax_matrix *a;
    sprax_transpose op;
} product;

static PyTypeObject *product_type;

static int product_init(product *self, PyObject *arguments, PyObject *Py_UNUSED(keywords))
{
    PyObject *capsule = NULL;
    int op = SPRAX_NO_TRANSPOSE;
    if (self->capsule) {
        PyErr_SetString(PyExc_TypeError, "an operator cannot be initialised twice");
        return -1;
    }
    if (!PyArg_ParseTuple(arguments, "Oi", &capsule, &op) || !as_matrix(capsule, &self->a))
        return -1;
    self->capsule = Py_NewRef(capsule);
    self->op = (sprax_transpose)op;
    return 0;
}

static void product_dealloc(PyObject *self)
{
    PyTypeObject *type = Py_TYPE(self);
    Py_XDECREF(((product *)self)->capsule);
    const freefunc release = PyType_GetSlot(type, Py_tp_free);
    release(self);
    Py_DECREF(type);
}

static int64_t input_rows(const product *self)
{
    return self->op == SPRAX_NO_TRANSPOSE ? sprax_matrix_cols(self->a) : sprax_matrix_rows(self->a);
}

static int64_t output_rows(const product *self)
{
    return self->op == SPRAX_NO_TRANSPOSE ? sprax_matrix_rows(self->a) : sprax_matrix_cols(self->a);
}

/* A real matrix takes the two parts of a complex array for columns, if they lie in rows. */
static bool input_fits(const product *self, const array_view *x)
{
    const sprax_type type = sprax_matrix_type(self->a);
    const bool in_rows = x->order == SPRAX_ROW_MAJOR || x->columns == 1;
    return x->rows == input_rows(self) &&
           (x->type == type || (x->type == sprax_type_complex(type) && in_rows));
}

static bool multiply_arrays(const product *self, const array_view *x, const array_view *y)
{
    const bool in_parts = x->type != sprax_matrix_type(self->a);
    library_call call;
    call_begin(&call);
    return call_end(
        &call, sprax_matrix_multiply_array(self->a, self->op, in_parts ? SPRAX_ROW_MAJOR : x->order,
                                           x->columns << in_parts, x->buffer.buf, y->buffer.buf));
}

/* The product; NULL with an exception if it fails, or with none if the arrays need converting. */
static PyObject *multiply_as_given(const product *self, PyObject *input, PyObject *out)
{
    array_view x = {0}, y = {0};
    PyObject *output = NULL;
    if (self->capsule && !sprax_matrix_row_distribution(self->a) &&
        view_open_plain(input, SPRAX_READ, &x) && input_fits(self, &x))
        output = out != Py_None
                     ? Py_NewRef(out)
                     : new_array(x.type, output_rows(self),
                                 x.buffer.ndim == 1 ? ONE_DIMENSION : x.columns, x.order);
    const bool ready = output && view_open_plain(output, SPRAX_WRITE_ONLY, &y) &&
                       y.rows == output_rows(self) && views_can_be_a_product(&x, &y);
    if (!ready) PyErr_Clear();
    if (!ready || !multiply_arrays(self, &x, &y)) Py_CLEAR(output);
    view_close(&y);
    view_close(&x);
    return output;
}

static PyObject *multiply(PyObject *self, PyObject *x, PyObject *out)
{
    PyObject *y = multiply_as_given((product *)self, x, out);
    return y || PyErr_Occurred() ? y : PyObject_CallMethod(self, "_multiply_any", "OO", x, out);
}

static PyObject *forward_call(PyObject *self, PyObject *const *arguments, Py_ssize_t count,
                              PyObject *names)
{
    PyObject *method = PyObject_GetAttrString(self, "_multiply_any"), *result = NULL;
    PyObject *positional = PyTuple_New(count), *keywords = PyDict_New();
    if (!method || !positional || !keywords) goto done;
    for (Py_ssize_t i = 0; i < count; i++) PyTuple_SetItem(positional, i, Py_NewRef(arguments[i]));
    for (Py_ssize_t i = 0; names && i < PyTuple_Size(names); i++)
        if (PyDict_SetItem(keywords, PyTuple_GetItem(names, i), arguments[count + i]) < 0)
            goto done;
    result = PyObject_Call(method, positional, keywords);
done:
    Py_XDECREF(keywords);
    Py_XDECREF(positional);
    Py_XDECREF(method);
    return result;
}

static PyObject *product_multiply(PyObject *self, PyObject *const *arguments, Py_ssize_t count,
                                  PyObject *names)
{
    if (count == 1 && !names) return multiply(self, arguments[0], Py_None);
    const bool x_and_out =
        names ? count == 1 && PyTuple_Size(names) == 1 &&
                    PyUnicode_CompareWithASCIIString(PyTuple_GetItem(names, 0), "out") == 0
              : count == 2;
    return x_and_out ? multiply(self, arguments[0], arguments[1])
                     : forward_call(self, arguments, count, names);
}

static PyObject *product_matmul(PyObject *left, PyObject *right)
{
    if (PyObject_TypeCheck(left, product_type)) return multiply(left, right, Py_None);
    return PyObject_CallMethod(right, "_multiply_from_left", "(O)", left);
}

/* _apply(scales, x, y), where `scales` holds alpha and beta as complex long doubles. */
static PyObject *product_apply(PyObject *self, PyObject *arguments)
{
    PyObject *scales = NULL, *input = NULL, *output = NULL;
    array_view s = {0}, x = {0}, y = {0};
    bool ok = PyArg_ParseTuple(arguments, "OOO", &scales, &input, &output) &&
              view_open(scales, SPRAX_READ, &s) && view_open(input, SPRAX_READ, &x) &&
              view_open(output, SPRAX_WRITE, &y);
    const sprax_scalar *scale = s.buffer.buf;
    if (ok) {
        const product *p = (product *)self;
        library_call call;
        call_begin(&call);
        ok = call_end(&call,
                      sprax_matrix_apply(p->a, p->op, scale[0], x.vector, scale[1], y.vector));
    }
    view_close(&y);
    view_close(&x);
    view_close(&s);
    return ok ? Py_NewRef(Py_None) : NULL;
}

PyDoc_STRVAR(multiply_doc,
             "multiply($self, x, out=None, *, alpha=1, beta=0)\n--\n\n"
             "Return alpha A x + beta out, for a vector x or for each column of an array.\n\n"
             "The result is written to `out` if that is given. With beta = 0 its old values are\n"
             "not read. `out` may overlap x.");

static PyMethodDef product_methods[] = {
    {"multiply", (PyCFunction)(void (*)(void))product_multiply, METH_FASTCALL | METH_KEYWORDS,
     multiply_doc},
    {"_apply", product_apply, METH_VARARGS, NULL},
    {0},
};

static PyType_Slot product_slots[] = {
    {Py_tp_init, product_init},
    {Py_tp_dealloc, product_dealloc},
    {Py_tp_methods, product_methods},
    {Py_nb_matrix_multiply, product_matmul},
    {0},
};

bool add_product_type(PyObject *module)
{
    static PyType_Spec spec = {.name = "sprax._core.Product",
                               .basicsize = sizeof(product),
                               .flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE,
                               .slots = product_slots};
    product_type = (PyTypeObject *)PyType_FromSpec(&spec);
    return product_type && PyModule_AddType(module, product_type) == 0;
}

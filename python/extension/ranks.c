/* Communicators and distributions, and arrays as the local rows of shared vectors. */
#include "binding.h"

static const char COMM[] = "sprax_comm", DISTRIBUTION[] = "sprax_distribution";

int as_comm(PyObject *capsule, void *comm)
{
    *(sprax_comm **)comm = capsule == Py_None ? NULL : PyCapsule_GetPointer(capsule, COMM);
    return !PyErr_Occurred();
}

int as_distribution(PyObject *capsule, void *d)
{
    *(sprax_distribution **)d =
        capsule == Py_None ? NULL : PyCapsule_GetPointer(capsule, DISTRIBUTION);
    return !PyErr_Occurred();
}

/* The capsule does not destroy it: that is collective, and a collector runs when it likes. */
static PyObject *comm_from_handle(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    int handle = 0;
    sprax_options *options = NULL;
    sprax_comm *comm = NULL;
    if (!PyArg_ParseTuple(arguments, "iO&", &handle, as_options, &options)) return NULL;
    library_call call;
    call_begin(&call);
    if (!call_end(&call, sprax_comm_from_handle(handle, options, &comm))) return NULL;
    return Py_BuildValue("NNi", PyCapsule_New(comm, COMM, NULL), PyLong_FromVoidPtr(comm),
                         sprax_comm_rank(comm));
}

static PyObject *comm_destroy(PyObject *Py_UNUSED(module), PyObject *capsule)
{
    sprax_comm *comm = NULL;
    if (!as_comm(capsule, &comm)) return NULL;
    library_call call;
    call_begin(&call);
    sprax_comm_destroy(&comm);
    return call_end_with_none(&call, SPRAX_OK);
}

/* comm_agree(comm, complaint or None) gives the first rank's complaint, or None. */
static PyObject *comm_agree(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    sprax_comm *comm = NULL;
    const char *complaint = NULL;
    if (!PyArg_ParseTuple(arguments, "O&z", as_comm, &comm, &complaint)) return NULL;
    library_call call;
    call_begin(&call);
    const sprax_status status = sprax_comm_agree(
        comm, complaint ? sprax_fail(SPRAX_ERROR_CALLBACK, "%s", complaint) : SPRAX_OK);
    if (!call_end(&call, status == SPRAX_ERROR_CALLBACK ? SPRAX_OK : status)) return NULL;
    return status == SPRAX_OK ? Py_NewRef(Py_None) : decode_text(sprax_last_error());
}

/* comm_reduce(comm, how, doubles), in place. */
static PyObject *comm_reduce(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    sprax_comm *comm = NULL;
    int how = 0;
    Py_buffer values;
    if (!PyArg_ParseTuple(arguments, "O&iw*", as_comm, &comm, &how, &values)) return NULL;
    library_call call;
    call_begin(&call);
    PyObject *none = call_end_with_none(
        &call, sprax_comm_reduce(comm, (sprax_reduction)how,
                                 (int)(values.len / (Py_ssize_t)sizeof(double)), values.buf));
    PyBuffer_Release(&values);
    return none;
}

static void destroy_distribution(PyObject *capsule)
{
    sprax_distribution *d = PyCapsule_GetPointer(capsule, DISTRIBUTION);
    sprax_distribution_destroy(&d);
}

/* The capsule, its communicator's address, its size, this rank's count, and its kind. */
static PyObject *wrap_distribution(sprax_distribution *d)
{
    PyObject *capsule = PyCapsule_New(d, DISTRIBUTION, destroy_distribution);
    if (!capsule) sprax_distribution_destroy(&d);
    return !capsule
               ? NULL
               : Py_BuildValue("NNLLs", capsule,
                               PyLong_FromVoidPtr((void *)sprax_distribution_comm(d)),
                               (long long)sprax_distribution_size(d),
                               (long long)sprax_distribution_owned(d), sprax_distribution_kind(d));
}

PyObject *call_end_with_distribution(library_call *call, sprax_status status,
                                     sprax_distribution **d)
{
    if (call_end(call, status)) return wrap_distribution(*d);
    sprax_distribution_destroy(d);
    return NULL;
}

/* distribution_create(comm, rule, n, chunk, indices), where the rule is its name's first letter. */
static PyObject *distribution_create(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    sprax_comm *comm = NULL;
    int rule = 0;
    long long n = 0, chunk = 0;
    Py_buffer indices;
    if (!PyArg_ParseTuple(arguments, "O&CLLy*", as_comm, &comm, &rule, &n, &chunk, &indices))
        return NULL;
    sprax_distribution *d = NULL;
    library_call call;
    call_begin(&call);
    const sprax_status status = rule == 'b'   ? sprax_distribution_block(comm, n, &d)
                                : rule == 'c' ? sprax_distribution_cyclic(comm, n, chunk, &d)
                                : rule == 's' ? sprax_distribution_sized(comm, n, &d)
                                : rule == 'i' ? sprax_distribution_indexed(comm, n, indices.buf, &d)
                                              : sprax_distribution_replicated(comm, n, &d);
    PyObject *made = call_end_with_distribution(&call, status, &d);
    PyBuffer_Release(&indices);
    return made;
}

static PyObject *distribution_by_owner(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    sprax_distribution *from = NULL, *d = NULL;
    Py_buffer owners;
    if (!PyArg_ParseTuple(arguments, "O&y*", as_distribution, &from, &owners)) return NULL;
    library_call call;
    call_begin(&call);
    PyObject *made =
        call_end_with_distribution(&call, sprax_distribution_by_owner(from, owners.buf, &d), &d);
    PyBuffer_Release(&owners);
    return made;
}

static PyObject *distribution_indices(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    sprax_distribution *d = NULL;
    Py_buffer indices;
    if (!PyArg_ParseTuple(arguments, "O&w*", as_distribution, &d, &indices)) return NULL;
    for (int64_t i = 0; i < sprax_distribution_owned(d); i++)
        ((int64_t *)indices.buf)[i] = sprax_distribution_to_global(d, i);
    PyBuffer_Release(&indices);
    Py_RETURN_NONE;
}

static PyObject *distribution_owners(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    sprax_distribution *d = NULL;
    Py_buffer indices, owners;
    if (!PyArg_ParseTuple(arguments, "O&y*w*", as_distribution, &d, &indices, &owners)) return NULL;
    const int64_t count = indices.len / (Py_ssize_t)sizeof(int64_t);
    library_call call;
    call_begin(&call);
    PyObject *none =
        call_end_with_none(&call, sprax_distribution_owners(d, count, indices.buf, owners.buf));
    PyBuffer_Release(&indices);
    PyBuffer_Release(&owners);
    return none;
}

static PyObject *matrix_distributions(PyObject *Py_UNUSED(module), PyObject *capsule)
{
    sprax_matrix *a = NULL;
    if (!as_matrix(capsule, &a)) return NULL;
    if (!sprax_matrix_row_distribution(a)) Py_RETURN_NONE;
    return Py_BuildValue(
        "NN", wrap_distribution(sprax_distribution_retain(sprax_matrix_row_distribution(a))),
        wrap_distribution(sprax_distribution_retain(sprax_matrix_col_distribution(a))));
}

/* The vector borrows the array, which has this rank's rows and must outlive it. */
static PyObject *vector_from_local(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    sprax_distribution *d = NULL;
    PyObject *array = NULL;
    array_view view = {0};
    sprax_vector *x = NULL;
    bool ok = PyArg_ParseTuple(arguments, "O&O", as_distribution, &d, &array) &&
              view_open(array, SPRAX_READ, &view);
    if (ok) {
        library_call call;
        call_begin(&call);
        ok = call_end(&call, sprax_vector_from_local(view.type, d, view.columns, view.buffer.buf,
                                                     SPRAX_BORROW, &x));
    }
    view_close(&view);
    if (!ok) sprax_vector_destroy(&x);
    return ok ? wrap_vector(x) : NULL;
}

typedef struct {
    const sprax_matrix *a;
    sprax_transpose op;
    const sprax_distribution *from, *to;
    array_view x, y;
    bool fits; /* the arrays need no converting: first on this rank, then on all */
} shared_product;

/* A new reference to the array for the result, or NULL where the arrays do not fit as they are. */
static PyObject *open_arrays(PyObject *input, PyObject *out, shared_product *p)
{
    const array_view *x = &p->x, *y = &p->y;
    const int64_t rows = sprax_distribution_owned(p->to);
    if (!view_open(input, SPRAX_READ, &p->x) || !x->buffer.obj ||
        x->type != sprax_matrix_type(p->a) || x->rows != sprax_distribution_owned(p->from))
        return NULL;
    const int64_t columns = x->buffer.ndim == 1 ? ONE_DIMENSION : x->columns;
    PyObject *output =
        out == Py_None ? new_array(x->type, rows, columns, SPRAX_COLUMN_MAJOR) : Py_NewRef(out);
    p->fits = output && view_open(output, SPRAX_WRITE_ONLY, &p->y) && y->rows == rows &&
              views_can_be_a_product(x, y);
    return output;
}

static sprax_status multiply_if_all_fit(shared_product *p)
{
    const double op = p->op, columns = (double)p->x.columns;
    const double entries = (double)sprax_matrix_entries(p->a);
    double most[] = {!p->fits, op, -op, columns, -columns, entries, -entries};
    sprax_status status = sprax_comm_reduce(sprax_distribution_comm(p->to), SPRAX_MAX,
                                            sizeof most / sizeof *most, most);
    p->fits = most[0] == 0 && most[1] == -most[2] && most[3] == -most[4] && most[5] == -most[6];
    if (status != SPRAX_OK || !p->fits) return status;
    sprax_vector *x = NULL, *y = NULL;
    status = sprax_vector_from_local(p->x.type, p->from, p->x.columns, p->x.buffer.buf,
                                     SPRAX_BORROW, &x);
    if (status == SPRAX_OK)
        status = sprax_vector_from_local(p->y.type, p->to, p->y.columns, p->y.buffer.buf,
                                         SPRAX_BORROW, &y);
    if (status == SPRAX_OK) status = sprax_matrix_apply(p->a, p->op, 1, x, 0, y);
    sprax_vector_destroy(&x);
    sprax_vector_destroy(&y);
    return status;
}

/* op(A) x from this rank's rows; or on all ranks None, unless all give arrays that fit as they are
 * and ask for the same product. Python's own checks would cost more than a small product. */
static PyObject *shared_multiply(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    shared_product p = {0};
    PyObject *input = NULL, *out = NULL;
    int op = 0;
    if (!PyArg_ParseTuple(arguments, "O&iOO", as_matrix, &p.a, &op, &input, &out)) return NULL;
    const sprax_distribution *sides[] = {sprax_matrix_row_distribution(p.a),
                                         sprax_matrix_col_distribution(p.a)};
    p.op = (sprax_transpose)op;
    p.to = sides[op != SPRAX_NO_TRANSPOSE];
    p.from = sides[op == SPRAX_NO_TRANSPOSE];
    PyObject *output = open_arrays(input, out, &p);
    PyErr_Clear();
    library_call call;
    call_begin(&call);
    const bool ok = call_end(&call, multiply_if_all_fit(&p));
    view_close(&p.y);
    view_close(&p.x);
    if (ok && p.fits) return output;
    Py_XDECREF(output);
    return ok ? Py_NewRef(Py_None) : NULL;
}

static PyObject *vector_redistribute(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    sprax_vector *x = NULL, *y = NULL;
    sprax_distribution *d = NULL;
    if (!PyArg_ParseTuple(arguments, "O&O&", as_vector, &x, as_distribution, &d)) return NULL;
    library_call call;
    call_begin(&call);
    return call_end_with_array(&call, sprax_vector_redistribute(x, d, &y), &y);
}

static PyObject *vector_add_entries(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    sprax_vector *x = NULL;
    Py_buffer rows, values;
    if (!PyArg_ParseTuple(arguments, "O&y*y*", as_vector, &x, &rows, &values)) return NULL;
    const int64_t count = rows.len / (Py_ssize_t)sizeof(int64_t);
    library_call call;
    call_begin(&call);
    PyObject *none =
        call_end_with_none(&call, sprax_vector_add_entries(count, rows.buf, values.buf, 0, x));
    PyBuffer_Release(&rows);
    PyBuffer_Release(&values);
    return none;
}

static PyObject *matrix_redistribute(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    sprax_matrix *a = NULL, *b = NULL;
    sprax_distribution *rows = NULL, *cols = NULL;
    if (!PyArg_ParseTuple(arguments, "O&O&O&", as_matrix, &a, as_distribution, &rows,
                          as_distribution, &cols))
        return NULL;
    library_call call;
    call_begin(&call);
    return call_end_with_matrix(&call, sprax_matrix_redistribute(a, rows, cols, &b), &b);
}

/* Values, columns and offsets, as matrix_arrays gives them but with 64-bit columns. */
static PyObject *matrix_local_rows(PyObject *Py_UNUSED(module), PyObject *capsule)
{
    sprax_matrix *a = NULL;
    if (!as_matrix(capsule, &a)) return NULL;
    const Py_ssize_t entries = sprax_matrix_local_entries(a), wide = sizeof(int64_t);
    PyObject *arrays = Py_BuildValue(
        "NNN",
        PyByteArray_FromStringAndSize(NULL,
                                      entries * (Py_ssize_t)sprax_type_size(sprax_matrix_type(a))),
        PyByteArray_FromStringAndSize(NULL, entries * wide),
        PyByteArray_FromStringAndSize(
            NULL, (sprax_distribution_owned(sprax_matrix_row_distribution(a)) + 1) * wide));
    void *room[3] = {NULL}; /* the library tells the other ranks where these are missing */
    for (int i = 0; i < 3 && arrays; i++)
        room[i] = PyByteArray_AsString(PyTuple_GetItem(arrays, i));
    library_call call;
    call_begin(&call);
    if (!call_end(&call, sprax_matrix_local_rows(a, room[2], room[1], room[0]))) Py_CLEAR(arrays);
    return arrays;
}

PyMethodDef rank_functions[] = {
    {"comm_from_handle", comm_from_handle, METH_VARARGS, NULL},
    {"comm_destroy", comm_destroy, METH_O, NULL},
    {"comm_agree", comm_agree, METH_VARARGS, NULL},
    {"comm_reduce", comm_reduce, METH_VARARGS, NULL},
    {"distribution_create", distribution_create, METH_VARARGS, NULL},
    {"distribution_by_owner", distribution_by_owner, METH_VARARGS, NULL},
    {"distribution_indices", distribution_indices, METH_VARARGS, NULL},
    {"distribution_owners", distribution_owners, METH_VARARGS, NULL},
    {"vector_from_local", vector_from_local, METH_VARARGS, NULL},
    {"shared_multiply", shared_multiply, METH_VARARGS, NULL},
    {"vector_redistribute", vector_redistribute, METH_VARARGS, NULL},
    {"vector_add_entries", vector_add_entries, METH_VARARGS, NULL},
    {"matrix_distributions", matrix_distributions, METH_O, NULL},
    {"matrix_redistribute", matrix_redistribute, METH_VARARGS, NULL},
    {"matrix_local_rows", matrix_local_rows, METH_O, NULL},
    {0},
};

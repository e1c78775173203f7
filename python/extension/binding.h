/* What the parts of the extension module share. It moves arrays and handles between Python and the
 * library; conversions and defaults are in the Python package. */
#ifndef SPRAX_PYTHON_BINDING_H
#define SPRAX_PYTHON_BINDING_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <sprax/sprax.h>

/* call.c: a call into the library. It runs without the GIL, however short it is, because it may
 * wait for a handle whose holder needs the GIL for a callback. */
typedef struct library_call {
    PyThreadState *thread;
    struct library_call *outer; /* the call whose callback made this one */
    double next_check;          /* when to look for signals again; 0 before the first poll */
    bool interrupted;
} library_call;

void call_begin(library_call *call);

/* False, with an exception set, if the call failed or a callback or signal handler raised. */
bool call_end(library_call *call, sprax_status status);

/* The same for a status got while holding the GIL. */
bool succeeded(sprax_status status);

bool import_exceptions(void);
PyObject *decode_text(const char *text);

/* Ends a call that makes nothing. */
PyObject *call_end_with_none(library_call *call, sprax_status status);

/* Ends a call that made `*text`, and frees that. */
PyObject *call_end_with_text(library_call *call, sprax_status status, char **text);

/* handles.c: handles travel in capsules, which destroy them. A wrap_ function takes the handle over
 * even on failure; an as_ function is a converter for PyArg_ParseTuple's "O&". */
PyObject *wrap_matrix(sprax_matrix *a);
PyObject *wrap_solver(sprax_solver *solver);
PyObject *wrap_vector(sprax_vector *x);
int as_vector(PyObject *capsule, void *x);
int as_matrix(PyObject *capsule, void *a);
int as_solver(PyObject *capsule, void *solver);
int as_options(PyObject *capsule, void *options); /* None gives NULL */

/* Ends a call that made `*a`, and wraps that. */
PyObject *call_end_with_matrix(library_call *call, sprax_status status, sprax_matrix **a);

/* ranks.c: None gives NULL. */
int as_comm(PyObject *capsule, void *comm);
int as_distribution(PyObject *capsule, void *d);
PyObject *call_end_with_distribution(library_call *call, sprax_status status,
                                     sprax_distribution **d);

/* arrays.c: a Python array seen as a vector. Start from {0}. */
typedef struct {
    Py_buffer buffer;
    sprax_vector *vector;
    sprax_type type;
    int64_t rows, columns;
    sprax_order order;
} array_view;

/* False, with an exception set, unless the array has one or two dimensions, a sprax type, and
 * aligned columns one after the other, or is a vector's capsule. Close the view either way. */
bool view_open(PyObject *array, sprax_access how, array_view *view);
/* The same with no vector, for an array in either order. */
bool view_open_plain(PyObject *array, sprax_access how, array_view *view);
void view_close(array_view *view);

/* Whether two arrays lie apart, and differ in nothing but their rows. */
bool views_can_be_a_product(const array_view *x, const array_view *y);

/* An unset NumPy array: of one dimension for ONE_DIMENSION, else in that order. */
enum { ONE_DIMENSION = -1 };
PyObject *new_array(sprax_type type, int64_t rows, int64_t columns, sprax_order order);

/* A copy of this rank's rows. */
PyObject *array_from_vector(const sprax_vector *x);

/* Ends a call that made `*x`, and gives that as an array. */
PyObject *call_end_with_array(library_call *call, sprax_status status, sprax_vector **x);

/* Copies this rank's rows between a vector and an array of the same type and shape. */
bool copy_rows(const sprax_vector *x, sprax_access how, const array_view *array);
bool import_numpy(void);

/* What each file adds to the module. */
extern PyMethodDef options_functions[], matrix_functions[], operator_functions[],
    solver_functions[], pagerank_functions[], file_functions[], fit_functions[], device_functions[],
    dlpack_functions[], partition_functions[], rank_functions[], lu_functions[];
bool add_product_type(PyObject *module);

#endif

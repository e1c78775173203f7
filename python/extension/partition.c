/* Partitions. Parts travel as the bytes of C ints, and weights as those of doubles. */
#include "binding.h"

/* A converter for the tuple (method, parts, weights, node_size, by_columns), which must outlive it.
 */
static int as_request(PyObject *tuple, void *request)
{
    sprax_partition_request *r = request;
    const char *weights = NULL;
    Py_ssize_t bytes = 0;
    int by_columns = 0;
    if (!PyArg_ParseTuple(tuple, "ziz#ip", &r->method, &r->parts, &weights, &bytes, &r->node_size,
                          &by_columns))
        return 0;
    r->by_columns = by_columns;
    r->weights = (const double *)(const void *)weights;
    if (!weights || (r->parts > 0 && bytes == r->parts * (Py_ssize_t)sizeof(double))) return 1;
    PyErr_SetString(PyExc_ValueError, "there must be one weight for each part");
    return 0;
}

static PyObject *partition(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    sprax_matrix *a = NULL;
    sprax_partition_request r = {0};
    if (!PyArg_ParseTuple(arguments, "O&O&", as_matrix, &a, as_request, &r)) return NULL;
    const sprax_distribution *d =
        r.by_columns ? sprax_matrix_col_distribution(a) : sprax_matrix_row_distribution(a);
    const int64_t count = d              ? sprax_distribution_owned(d)
                          : r.by_columns ? sprax_matrix_cols(a)
                                         : sprax_matrix_rows(a);
    PyObject *parts = PyByteArray_FromStringAndSize(NULL, count * (Py_ssize_t)sizeof(int));
    if (!parts) return NULL;
    void *part = PyByteArray_AsString(parts);
    library_call call;
    call_begin(&call);
    if (!call_end(&call, sprax_partition(a, &r, part))) Py_CLEAR(parts);
    return parts;
}

static PyObject *partition_compare(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    sprax_matrix *a = NULL;
    sprax_partition_request r = {0};
    sprax_options *options = NULL;
    long long products = 0;
    double seconds = 0;
    const char *plot = NULL;
    if (!PyArg_ParseTuple(arguments, "O&O&LdO&y", as_matrix, &a, as_request, &r, &products,
                          &seconds, as_options, &options, &plot))
        return NULL;
    const sprax_distribution *d = sprax_matrix_row_distribution(a);
    const sprax_comm *comm = d ? sprax_distribution_comm(d) : sprax_comm_self();
    sprax_partition_study *study = NULL;
    char *text = NULL, *json = NULL;
    library_call call;
    call_begin(&call);
    sprax_status status = sprax_partition_compare(a, &r, products, seconds, options, &study);
    if (status == SPRAX_OK) {
        status = sprax_partition_study_report(study, SPRAX_AS_TEXT, &text);
        if (status == SPRAX_OK) status = sprax_partition_study_report(study, SPRAX_AS_JSON, &json);
        if (status == SPRAX_OK && *plot && sprax_comm_rank(comm) == 0)
            status = sprax_partition_study_plot(study, NULL, plot);
        status = sprax_comm_agree(comm, status);
    }
    PyObject *result = NULL;
    if (call_end(&call, status)) {
        const sprax_partition_choice c = sprax_partition_study_choice(study);
        result = Py_BuildValue(
            "NNN", decode_text(text), decode_text(json),
            PyByteArray_FromStringAndSize((const char *)c.part, c.count * (Py_ssize_t)sizeof(int)));
    }
    sprax_text_destroy(&text);
    sprax_text_destroy(&json);
    sprax_partition_study_destroy(&study);
    return result;
}

/* rebalance(a, rank_seconds or None to time it, products, node_size) */
static PyObject *rebalance(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const double timing_seconds = 0.05;
    sprax_matrix *a = NULL;
    PyObject *given = NULL;
    long long products = 0;
    int node_size = 0;
    if (!PyArg_ParseTuple(arguments, "O&OLi", as_matrix, &a, &given, &products, &node_size))
        return NULL;
    double seconds = given == Py_None ? 0 : PyFloat_AsDouble(given);
    if (PyErr_Occurred()) return NULL;
    sprax_distribution *d = NULL;
    library_call call;
    call_begin(&call);
    sprax_status status =
        given == Py_None ? sprax_matrix_time_rank(a, timing_seconds, &seconds) : SPRAX_OK;
    if (status == SPRAX_OK)
        status = sprax_matrix_rebalance(a, seconds, products, node_size, &d, NULL);
    return d ? call_end_with_distribution(&call, status, &d) : call_end_with_none(&call, status);
}

PyMethodDef partition_functions[] = {
    {"rebalance", rebalance, METH_VARARGS, NULL},
    {"partition", partition, METH_VARARGS, NULL},
    {"partition_compare", partition_compare, METH_VARARGS, NULL},
    {0},
};

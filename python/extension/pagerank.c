/* PageRank. */
#include "binding.h"

static PyObject *pagerank(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    sprax_matrix *graph = NULL;
    sprax_options *options = NULL;
    PyObject *given = NULL, *answer = NULL;
    array_view personalisation = {0};
    if (PyArg_ParseTuple(arguments, "O&OO&", as_matrix, &graph, &given, as_options, &options) &&
        (given == Py_None || view_open(given, SPRAX_READ, &personalisation))) {
        sprax_vector *scores = NULL;
        sprax_ranking r;
        library_call call;
        call_begin(&call);
        if (call_end(&call, sprax_pagerank(graph, personalisation.vector, options, &scores, &r)))
            answer = Py_BuildValue("NNLdLdsi", array_from_vector(scores),
                                   PyBool_FromLong(r.converged), (long long)r.iterations, r.change,
                                   (long long)r.sinks, r.seconds, r.format, r.ranks);
        sprax_vector_destroy(&scores);
    }
    view_close(&personalisation);
    return answer;
}

PyMethodDef pagerank_functions[] = {{"pagerank", pagerank, METH_VARARGS, NULL}, {0}};

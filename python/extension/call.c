/* Calls into the library: the GIL, Ctrl-C, and statuses as exceptions. */
#include "binding.h"

#include <string.h>
#include <time.h>

/* Taking the GIL from a busy thread costs Python's switch interval of 5 ms. This keeps that to a
 * twentieth of the time, and Ctrl-C still feels immediate. */
static const double SECONDS_BETWEEN_CHECKS = 0.1;

static _Thread_local library_call *current;
static PyObject *linalg_error;

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static bool poll_signals(void *data)
{
    library_call *call = data;
    if (call->interrupted) return true;
    const double now = seconds_now();
    if (now < call->next_check) return false;
    if (call->next_check > 0) {
        PyEval_RestoreThread(call->thread);
        call->interrupted = PyErr_Occurred() || PyErr_CheckSignals() < 0;
        PyEval_SaveThread();
    }
    call->next_check = now + SECONDS_BETWEEN_CHECKS;
    return call->interrupted;
}

void call_begin(library_call *call)
{
    *call = (library_call){.thread = PyEval_SaveThread(), .outer = current};
    current = call;
    sprax_set_interrupt(poll_signals, call);
}

bool call_end(library_call *call, sprax_status status)
{
    current = call->outer;
    sprax_set_interrupt(current ? poll_signals : NULL, current);
    PyEval_RestoreThread(call->thread);
    return !PyErr_Occurred() && succeeded(status);
}

static PyObject *exception_for(sprax_status status)
{
    switch (status) {
    case SPRAX_ERROR_INPUT:
    case SPRAX_ERROR_UNSUPPORTED:
        return PyExc_ValueError;
    case SPRAX_ERROR_MEMORY:
        return PyExc_MemoryError;
    case SPRAX_ERROR_SYSTEM:
        return PyExc_OSError;
    case SPRAX_ERROR_NUMERIC:
        return linalg_error;
    default:
        return PyExc_RuntimeError;
    }
}

bool succeeded(sprax_status status)
{
    if (status == SPRAX_OK) return true;
    PyErr_Format(exception_for(status), "%s", sprax_last_error());
    return false;
}

bool import_exceptions(void)
{
    PyObject *linalg = PyImport_ImportModule("numpy.linalg");
    if (!linalg) return false;
    linalg_error = PyObject_GetAttrString(linalg, "LinAlgError");
    Py_DECREF(linalg);
    return linalg_error != NULL;
}

PyObject *decode_text(const char *text)
{
    return PyUnicode_DecodeUTF8(text, (Py_ssize_t)strlen(text), "replace");
}

PyObject *call_end_with_none(library_call *call, sprax_status status)
{
    return call_end(call, status) ? Py_NewRef(Py_None) : NULL;
}

PyObject *call_end_with_text(library_call *call, sprax_status status, char **text)
{
    PyObject *string = call_end(call, status) ? decode_text(*text) : NULL;
    sprax_text_destroy(text);
    return string;
}

/* The model of dense LU's time. A layout travels as the tuple of its fields. */
#include "binding.h"

#include <string.h>

static const char MODEL[] = "sprax_lu_model";

static void destroy_model(PyObject *capsule)
{
    sprax_lu_model *model = PyCapsule_GetPointer(capsule, MODEL);
    sprax_lu_model_destroy(&model);
}

static int as_model(PyObject *capsule, void *model)
{
    return (*(sprax_lu_model **)model = PyCapsule_GetPointer(capsule, MODEL)) != NULL;
}

static PyObject *call_end_with_model(library_call *call, sprax_status status,
                                     sprax_lu_model **model)
{
    PyObject *capsule = call_end(call, status) ? PyCapsule_New(*model, MODEL, destroy_model) : NULL;
    if (!capsule) sprax_lu_model_destroy(model);
    return capsule;
}

static PyObject *lu_load(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    sprax_options *options = NULL;
    sprax_lu_model *model = NULL;
    if (!PyArg_ParseTuple(arguments, "O&", as_options, &options)) return NULL;
    library_call call;
    call_begin(&call);
    return call_end_with_model(&call, sprax_lu_model_load(options, &model), &model);
}

static PyObject *fit_timings(library_call *call, sprax_status status, sprax_lu_timings **timings)
{
    sprax_lu_model *model = NULL;
    if (status == SPRAX_OK) status = sprax_lu_model_fit(*timings, &model);
    sprax_lu_timings_destroy(timings);
    return call_end_with_model(call, status, &model);
}

static PyObject *lu_calibrate(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const sprax_comm *comm = NULL;
    long long order = 0;
    sprax_options *options = NULL;
    sprax_lu_timings *timings = NULL;
    sprax_lu_layout runs[SPRAX_LU_CALIBRATION_RUNS];
    if (!PyArg_ParseTuple(arguments, "O&LO&", as_comm, &comm, &order, as_options, &options))
        return NULL;
    if (!comm) comm = sprax_comm_self();
    library_call call;
    call_begin(&call);
    sprax_status status = sprax_lu_plan_calibration(sprax_comm_size(comm), order, options, runs);
    if (status == SPRAX_OK) status = sprax_lu_timings_create(&timings);
    status = sprax_comm_agree(comm, status);
    for (int r = 0; r < SPRAX_LU_CALIBRATION_RUNS && status == SPRAX_OK; r++)
        status = sprax_lu_time(comm, &runs[r], true, options, timings);
    return fit_timings(&call, status, &timings);
}

/* Each of the paths ends in a NUL. */
static PyObject *lu_from_timings(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const char *paths = NULL;
    Py_ssize_t length = 0;
    sprax_lu_timings *timings = NULL;
    if (!PyArg_ParseTuple(arguments, "y#", &paths, &length)) return NULL;
    library_call call;
    call_begin(&call);
    sprax_status status = sprax_lu_timings_create(&timings);
    for (const char *p = paths; p < paths + length && status == SPRAX_OK; p += strlen(p) + 1)
        status = sprax_lu_timings_read(timings, p);
    return fit_timings(&call, status, &timings);
}

static PyObject *lu_save(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    sprax_lu_model *model = NULL;
    sprax_options *options = NULL;
    if (!PyArg_ParseTuple(arguments, "O&O&", as_model, &model, as_options, &options)) return NULL;
    library_call call;
    call_begin(&call);
    return call_end_with_none(&call, sprax_lu_model_save(model, options));
}

static PyObject *lu_choose(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    sprax_lu_model *model = NULL;
    long long order = 0;
    int ranks = 0;
    sprax_options *options = NULL;
    sprax_lu_layout l;
    if (!PyArg_ParseTuple(arguments, "O&LiO&", as_model, &model, &order, &ranks, as_options,
                          &options))
        return NULL;
    library_call call;
    call_begin(&call);
    if (!call_end(&call, sprax_lu_choose(model, order, ranks, options, &l, NULL))) return NULL;
    return Py_BuildValue("iiiii", l.block, l.p, l.q, l.per_node, (int)l.placement);
}

static PyObject *lu_predict(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    sprax_lu_model *model = NULL;
    long long order = 0;
    int placement = 0;
    sprax_options *options = NULL;
    sprax_lu_layout l;
    sprax_lu_prediction p;
    if (!PyArg_ParseTuple(arguments, "O&(Liiiii)O&", as_model, &model, &order, &l.block, &l.p, &l.q,
                          &l.per_node, &placement, as_options, &options))
        return NULL;
    l.order = order;
    l.placement = (sprax_placement)placement;
    library_call call;
    call_begin(&call);
    if (!call_end(&call, sprax_lu_predict(model, &l, options, &p))) return NULL;
    return Py_BuildValue("dddddddd", p.seconds, p.low, p.high, p.at_least, p.step[0], p.step[1],
                         p.step[2], p.step[3]);
}

static PyObject *lu_report(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    sprax_lu_model *model = NULL;
    long long order = 0;
    int ranks = 0;
    sprax_options *options = NULL;
    char *text = NULL;
    if (!PyArg_ParseTuple(arguments, "O&LiO&", as_model, &model, &order, &ranks, as_options,
                          &options))
        return NULL;
    const sprax_lu_question question = {order == 0, order, ranks, .alternatives = order != 0};
    library_call call;
    call_begin(&call);
    return call_end_with_text(
        &call, sprax_lu_report(model, &question, options, SPRAX_AS_TEXT, &text), &text);
}

PyMethodDef lu_functions[] = {
    {"lu_load", lu_load, METH_VARARGS, NULL},
    {"lu_calibrate", lu_calibrate, METH_VARARGS, NULL},
    {"lu_from_timings", lu_from_timings, METH_VARARGS, NULL},
    {"lu_save", lu_save, METH_VARARGS, NULL},
    {"lu_choose", lu_choose, METH_VARARGS, NULL},
    {"lu_predict", lu_predict, METH_VARARGS, NULL},
    {"lu_report", lu_report, METH_VARARGS, NULL},
    {0},
};

/* DLPack capsules, both the versioned and the older kind. The structures follow the ABI of DLPack
 * 1.0; what their fields mean is left to _device.py. */
#include "binding.h"

#include <stdlib.h>

typedef struct {
    void *data;
    int32_t device_type, device_id, ndim;
    uint8_t code, bits;
    uint16_t lanes;
    int64_t *shape, *strides;
    uint64_t byte_offset;
} tensor;

typedef struct plain_tensor {
    tensor tensor;
    void *manager;
    void (*deleter)(struct plain_tensor *self);
} plain_tensor;

typedef struct versioned_tensor {
    uint32_t major, minor;
    void *manager;
    void (*deleter)(struct versioned_tensor *self);
    uint64_t flags;
    tensor tensor;
} versioned_tensor;

enum { READ_ONLY = 1 };
static const char PLAIN[] = "dltensor", VERSIONED[] = "dltensor_versioned";

/* For a capsule that still has its first name, and so has found no consumer. */
static void delete_unused(PyObject *capsule)
{
    PyObject *type = NULL, *value = NULL, *traceback = NULL;
    PyErr_Fetch(&type, &value, &traceback); /* a deleter may run Python code */
    if (PyCapsule_IsValid(capsule, PLAIN)) {
        plain_tensor *managed = PyCapsule_GetPointer(capsule, PLAIN);
        if (managed->deleter) managed->deleter(managed);
    } else if (PyCapsule_IsValid(capsule, VERSIONED)) {
        versioned_tensor *managed = PyCapsule_GetPointer(capsule, VERSIONED);
        if (managed->deleter) managed->deleter(managed);
    }
    PyErr_Restore(type, value, traceback);
}

static PyObject *integers(const int64_t *values, int count)
{
    if (!values && count > 0) Py_RETURN_NONE;
    PyObject *tuple = PyTuple_New(count);
    for (int i = 0; tuple && i < count; i++) {
        PyObject *value = PyLong_FromLongLong(values[i]);
        if (!value || PyTuple_SetItem(tuple, i, value) < 0) Py_CLEAR(tuple);
    }
    return tuple;
}

/* Consumes the capsule. Returns an owner, and the tensor's fields. */
static PyObject *dlpack_take(PyObject *Py_UNUSED(module), PyObject *capsule)
{
    const bool versioned = PyCapsule_IsValid(capsule, VERSIONED);
    const char *name = versioned ? VERSIONED : PLAIN;
    void *managed = PyCapsule_GetPointer(capsule, name);
    if (!managed) return NULL;
    const versioned_tensor *header = versioned ? managed : NULL;
    if (header && header->major != 1)
        return PyErr_Format(PyExc_BufferError, "DLPack %u is not known", header->major);
    const tensor *t = header ? &header->tensor : managed;
    PyObject *owner = PyCapsule_New(managed, name, delete_unused);
    if (!owner) return NULL;
    PyCapsule_SetName(capsule, versioned ? "used_dltensor_versioned" : "used_dltensor");
    return Py_BuildValue(
        "NK(ii)(iii)NNN", owner, (unsigned long long)(uintptr_t)t->data + t->byte_offset,
        t->device_type, t->device_id, t->code, t->bits, t->lanes, integers(t->shape, t->ndim),
        integers(t->strides, t->ndim), PyBool_FromLong(header && (header->flags & READ_ONLY)));
}

typedef struct {
    plain_tensor plain;
    versioned_tensor versioned;
    int64_t shape[2], strides[2];
    PyObject *owner;
} export;

/* A consumer may call this from any thread, or after Python has ended. */
static void end_export(export *own)
{
    if (Py_IsInitialized()) {
        const PyGILState_STATE gil = PyGILState_Ensure();
        Py_DECREF(own->owner);
        PyGILState_Release(gil);
    }
    free(own);
}

static void delete_plain(plain_tensor *self)
{
    end_export(self->manager);
}

static void delete_versioned(versioned_tensor *self)
{
    end_export(self->manager);
}

/* A capsule for one or two dimensions in Fortran order, which keeps `owner` alive. */
static PyObject *dlpack_make(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    PyObject *owner = NULL, *address = NULL;
    tensor t = {.lanes = 1};
    long long rows = 0, columns = 0;
    int versioned = 0, read_only = 0;
    if (!PyArg_ParseTuple(arguments, "OO(ii)(bb)i(LL)pp", &owner, &address, &t.device_type,
                          &t.device_id, &t.code, &t.bits, &t.ndim, &rows, &columns, &versioned,
                          &read_only))
        return NULL;
    t.data = PyLong_AsVoidPtr(address);
    if (PyErr_Occurred()) return NULL;
    export *own = malloc(sizeof *own);
    if (!own) return PyErr_NoMemory();
    t.shape = own->shape;
    t.strides = own->strides;
    *own = (export){{t, own, delete_plain},
                    {1, 0, own, delete_versioned, read_only ? READ_ONLY : 0, t},
                    {rows, columns},
                    {1, rows},
                    Py_NewRef(owner)};
    PyObject *capsule = versioned ? PyCapsule_New(&own->versioned, VERSIONED, delete_unused)
                                  : PyCapsule_New(&own->plain, PLAIN, delete_unused);
    if (!capsule) end_export(own);
    return capsule;
}

PyMethodDef dlpack_functions[] = {
    {"dlpack_take", dlpack_take, METH_O, NULL},
    {"dlpack_make", dlpack_make, METH_VARARGS, NULL},
    {0},
};

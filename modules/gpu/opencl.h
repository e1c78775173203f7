/* What the parts of the OpenCL module share. */
#ifndef SPX_GPU_OPENCL_H
#define SPX_GPU_OPENCL_H

#define CL_TARGET_OPENCL_VERSION 200
#include "module.h"

#include <CL/cl.h>

typedef struct {
    sprax_failure *fail;
    cl_device_id device;
    cl_context context;
} spx_opencl_state;

extern spx_opencl_state spx_opencl;

/* The kernels' text, which the build embeds. */
extern const unsigned char spx_opencl_source[];

sprax_status spx_opencl_check(cl_int error, const char *action);

/* Chooses the device and makes its context. */
sprax_status spx_opencl_find_device(int node_rank, sprax_device_facts *facts);

sprax_status spx_opencl_launch(void *stream, const sprax_launch *launch);

#endif

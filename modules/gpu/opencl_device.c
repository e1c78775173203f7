/* Finding an OpenCL device, and building and launching the kernels on it. */
#include "opencl.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_PLATFORMS = 16, MOST_DEVICES = 64, TYPES = SPRAX_COMPLEX_DOUBLE + 1 };

spx_opencl_state spx_opencl;

sprax_status spx_opencl_check(cl_int error, const char *action)
{
    if (error == CL_SUCCESS) return SPRAX_OK;
    if (error == CL_MEM_OBJECT_ALLOCATION_FAILURE || error == CL_OUT_OF_HOST_MEMORY)
        return spx_opencl.fail(SPRAX_ERROR_MEMORY, "OpenCL could not %s: out of memory", action);
    return spx_opencl.fail(SPRAX_ERROR_DEVICE, "OpenCL could not %s: error %d", action, error);
}

/* PoCL and its compiler take over a dozen signals as they start, and swallow SIGUSR1, so we give
 * the program its handlers back. SIGSEGV stays, as some drivers move pages by it. They also replace
 * the thread's signal stack, which its owner may want to free. */
typedef struct {
    struct sigaction of[SIGSYS + 1];
    stack_t stack;
} handlers;

static handlers current_handlers(void)
{
    handlers now = {0};
    for (int s = 1; s <= SIGSYS; s++) sigaction(s, NULL, &now.of[s]);
    sigaltstack(NULL, &now.stack);
    return now;
}

static void restore_handlers(const handlers *before)
{
    const handlers now = current_handlers();
    for (int s = 1; s <= SIGSYS; s++)
        if (s != SIGSEGV && now.of[s].sa_handler != before->of[s].sa_handler)
            sigaction(s, &before->of[s], NULL);
    if (now.stack.ss_sp != before->stack.ss_sp) sigaltstack(&before->stack, NULL);
}

/* Stays 0 where the device does not know the question. */
#define ASK(device, question, answer)                                                              \
    clGetDeviceInfo(device, question, sizeof(answer), &(answer), NULL)

/* 0 for a device that cannot run the kernels, and the most for a GPU. */
static int merit(cl_device_id device)
{
    cl_device_svm_capabilities sharing = 0;
    cl_device_fp_config doubles = 0;
    cl_device_type type = 0;
    cl_bool available = 0, compiles = 0;
    size_t threads = 0;
    ASK(device, CL_DEVICE_SVM_CAPABILITIES, sharing);
    ASK(device, CL_DEVICE_DOUBLE_FP_CONFIG, doubles);
    ASK(device, CL_DEVICE_TYPE, type);
    ASK(device, CL_DEVICE_AVAILABLE, available);
    ASK(device, CL_DEVICE_COMPILER_AVAILABLE, compiles);
    ASK(device, CL_DEVICE_MAX_WORK_GROUP_SIZE, threads);
    if (!(sharing & CL_DEVICE_SVM_COARSE_GRAIN_BUFFER) || !doubles || !available || !compiles ||
        threads < SPX_GROUP)
        return 0;
    return type & CL_DEVICE_TYPE_GPU ? 2 : 1;
}

static void describe(cl_device_id device, sprax_device_facts *facts)
{
    char name[1024] = "";
    cl_ulong memory = 0;
    cl_uint units = 0;
    ASK(device, CL_DEVICE_NAME, name);
    ASK(device, CL_DEVICE_GLOBAL_MEM_SIZE, memory);
    ASK(device, CL_DEVICE_MAX_COMPUTE_UNITS, units);
    snprintf(facts->name, sizeof facts->name, "%.*s", (int)sizeof facts->name - 1, name);
    facts->memory = (int64_t)memory;
    facts->units = units;
}

typedef struct {
    cl_platform_id platform;
    cl_device_id device;
    int ordinal;
} candidate;

/* The ranks of a machine take the devices of the highest merit in turn. */
static sprax_status find_device(int node_rank, sprax_device_facts *facts)
{
    cl_platform_id platforms[MOST_PLATFORMS];
    candidate equals[MOST_DEVICES];
    cl_uint platform_count = 0;
    if (clGetPlatformIDs(MOST_PLATFORMS, platforms, &platform_count) != CL_SUCCESS ||
        !platform_count)
        return spx_opencl.fail(SPRAX_ERROR_DEVICE,
                               "no OpenCL driver is installed (pocl-opencl-icd is one for CPUs)");
    int best = 1, found = 0, seen = 0;
    for (cl_uint p = 0; p < platform_count && p < MOST_PLATFORMS; p++) {
        cl_device_id devices[MOST_DEVICES];
        cl_uint count = 0;
        if (clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, MOST_DEVICES, devices, &count))
            continue;
        for (cl_uint d = 0; d < count && d < MOST_DEVICES; d++, seen++) {
            const int worth = merit(devices[d]);
            if (worth > best) best = worth, found = 0;
            if (worth == best && found < MOST_DEVICES)
                equals[found++] = (candidate){platforms[p], devices[d], seen};
        }
    }
    if (found == 0)
        return spx_opencl.fail(SPRAX_ERROR_DEVICE,
                               "none of the %d OpenCL devices has double precision, shared virtual "
                               "memory and work-groups of %d",
                               seen, SPX_GROUP);
    const candidate chosen = equals[node_rank % found];
    spx_opencl.device = chosen.device;
    facts->ordinal = chosen.ordinal;
    describe(spx_opencl.device, facts);
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                                (cl_context_properties)chosen.platform, 0};
    cl_int error;
    spx_opencl.context = clCreateContext(properties, 1, &spx_opencl.device, NULL, NULL, &error);
    return spx_opencl_check(error, "create a context");
}

sprax_status spx_opencl_find_device(int node_rank, sprax_device_facts *facts)
{
    const handlers before = current_handlers();
    const sprax_status status = find_device(node_rank, facts);
    restore_handlers(&before);
    return status;
}

/* A kernel object holds its arguments, so threads take turns to set them and launch. */
static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
static cl_program programs[TYPES];
static cl_kernel kernels[TYPES][SPX_KERNEL_COUNT];

static sprax_status fail_with_log(cl_program program)
{
    size_t size = 0;
    clGetProgramBuildInfo(program, spx_opencl.device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = calloc(size + 1, 1);
    if (log)
        clGetProgramBuildInfo(program, spx_opencl.device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    spx_opencl.fail(SPRAX_ERROR_DEVICE, "OpenCL could not compile the kernels: %s", log ? log : "");
    free(log);
    return SPRAX_ERROR_DEVICE;
}

static sprax_status build_program(sprax_type type)
{
    const char *source = (const char *)spx_opencl_source;
    char options[64];
    snprintf(options, sizeof options, "-w -DSPX_SINGLE=%d -DSPX_COMPLEX=%d",
             type == SPRAX_FLOAT || type == SPRAX_COMPLEX_FLOAT, type >= SPRAX_COMPLEX_FLOAT);
    cl_int error;
    const handlers before = current_handlers();
    cl_program program = clCreateProgramWithSource(spx_opencl.context, 1, &source, NULL, &error);
    if (error == CL_SUCCESS)
        error = clBuildProgram(program, 1, &spx_opencl.device, options, NULL, NULL);
    restore_handlers(&before);
    const sprax_status status = error == CL_BUILD_PROGRAM_FAILURE
                                    ? fail_with_log(program)
                                    : spx_opencl_check(error, "compile the kernels");
    if (status == SPRAX_OK)
        programs[type] = program;
    else if (program)
        clReleaseProgram(program);
    return status;
}

static cl_int enqueue(cl_command_queue queue, cl_kernel kernel, const sprax_launch *launch)
{
#define ADDRESS(name) launch->arguments.name,
    const void *const addresses[] = {SPX_DEVICE_ADDRESSES(ADDRESS)};
    cl_int error = clSetKernelArg(kernel, 0, sizeof launch->arguments.is, &launch->arguments.is);
    for (cl_uint k = 0; k < sizeof addresses / sizeof *addresses && error == CL_SUCCESS; k++)
        error = addresses[k] ? clSetKernelArgSVMPointer(kernel, k + 1, addresses[k])
                             : clSetKernelArg(kernel, k + 1, sizeof(cl_mem), NULL);
    if (error != CL_SUCCESS) return error;
    const size_t group = SPX_GROUP, threads = group * (size_t)launch->groups;
    return clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &threads, &group, 0, NULL, NULL);
}

sprax_status spx_opencl_launch(void *stream, const sprax_launch *launch)
{
#define KERNEL_NAME(NAME, name) #name,
    static const char *const names[] = {SPX_DEVICE_KERNELS(KERNEL_NAME)};
    pthread_mutex_lock(&turn);
    sprax_status status = programs[launch->type] ? SPRAX_OK : build_program(launch->type);
    if (status == SPRAX_OK) {
        cl_kernel *kernel = &kernels[launch->type][launch->kernel];
        cl_int error = CL_SUCCESS;
        if (!*kernel)
            *kernel = clCreateKernel(programs[launch->type], names[launch->kernel], &error);
        if (error == CL_SUCCESS) error = enqueue(stream, *kernel, launch);
        status = spx_opencl_check(error, "launch a kernel");
    }
    pthread_mutex_unlock(&turn);
    return status;
}

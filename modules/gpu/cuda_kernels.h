#ifndef SPX_GPU_CUDA_KERNELS_H
#define SPX_GPU_CUDA_KERNELS_H

#include "runtime/launch.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The launch's kernel, as cudaLaunchKernel takes it. */
void *spx_cuda_kernel(const sprax_launch *launch);

#ifdef __cplusplus
}
#endif

#endif

/* The spellings in which CUDA and OpenCL C differ. A kernel is written
 *
 *     KERNEL(name) { const spx_arguments a = ARGUMENTS; ... }
 *
 * OpenCL takes the addresses one by one, so that its driver sees which memory is in use. */
#ifdef __OPENCL_VERSION__

#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef long int64_t;
typedef int int32_t;
typedef short int16_t;
typedef ushort uint16_t;
typedef uchar uint8_t;

#define ADDRESS_PARAMETER(name) , GLOBAL void *given_##name
#define ADDRESS_GIVEN(name) , given_##name
#define KERNEL(name)                                                                               \
    __kernel __attribute__((reqd_work_group_size(SPX_GROUP, 1, 1))) void name(                     \
        const spx_numbers given SPX_DEVICE_ADDRESSES(ADDRESS_PARAMETER))
#define ARGUMENTS                                                                                  \
    {                                                                                              \
        given SPX_DEVICE_ADDRESSES(ADDRESS_GIVEN)                                                  \
    }
#define FUNCTION static inline __attribute__((always_inline))
#define SHARED __local
#define LOCAL __local
#define THREAD ((int)get_local_id(0))
#define GROUP ((int64_t)get_group_id(0))
#define GROUPS ((int64_t)get_num_groups(0))
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
#define STREAMED(address) (*(address))
#define UNROLL_4
#define NO_UNROLL
#define SINGLE_BITS(x) as_int(x)
#define DOUBLE_BITS(x) as_long(x)

#else

#define KERNEL(name) __global__ void __launch_bounds__(SPX_GROUP) name(const spx_arguments given)
#define ARGUMENTS given
#define FUNCTION static __device__ __forceinline__
#define SHARED __shared__
#define LOCAL
#define THREAD ((int)threadIdx.x)
#define GROUP ((int64_t)blockIdx.x)
#define GROUPS ((int64_t)gridDim.x)
#define BARRIER() __syncthreads()
#define STREAMED(address) __ldcs(address) /* read once, so it should leave the cache to x */
#define UNROLL_4 _Pragma("unroll 4")
#define NO_UNROLL _Pragma("unroll 1")
#define SINGLE_BITS(x) __float_as_int(x)
#define DOUBLE_BITS(x) __double_as_longlong(x)

#endif

/* The threads of a launch take the items below n in turn. Unrolling would cost each a division. */
#define FOR_MY_ITEMS(i, n)                                                                         \
    NO_UNROLL for (int64_t i = GROUP * SPX_GROUP + THREAD; i < (n); i += GROUPS * SPX_GROUP)

#define ARRAY(type, address) ((GLOBAL type *)(address))

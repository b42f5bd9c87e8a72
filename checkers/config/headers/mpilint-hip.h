// Comes before a HIP file. ROCm's headers are read as any host compiler reads
// them, and what they leave to hipcc is declared here.
#pragma clang system_header

#undef __CUDA__
#if __has_include(<hip/hip_runtime.h>)
#ifndef __HIP_PLATFORM_AMD__
#define __HIP_PLATFORM_AMD__
#endif
#include <hip/hip_runtime.h>

#include "mpilint-device.h"

// Clang makes a call of this from <<<...>>>.
extern "C" int cudaConfigureCall(dim3, dim3, size_t = 0, hipStream_t = 0);

#undef HIP_KERNEL_NAME
#undef HIP_SYMBOL
#undef hipLaunchKernelGGL
#define HIP_KERNEL_NAME(...) __VA_ARGS__
#define HIP_SYMBOL(Name) Name
#define hipLaunchKernelGGL(Kernel, Blocks, Threads, Memory, Stream, ...)       \
  (Kernel)<<<(Blocks), (Threads), (Memory), (Stream)>>>(__VA_ARGS__)

// Kernels are skipped, but lambdas are not.
extern const dim3 threadIdx, blockIdx, blockDim, gridDim;
extern const int warpSize;
void __syncthreads();
template <typename T, typename V> T atomicAdd(T *, V);
template <typename T, typename V> T atomicSub(T *, V);
template <typename T, typename V> T atomicMin(T *, V);
template <typename T, typename V> T atomicMax(T *, V);
template <typename T, typename V> T atomicExch(T *, V);
template <typename T, typename U, typename V> T atomicCAS(T *, U, V);
#endif

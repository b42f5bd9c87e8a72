// Comes before a CUDA file, and shows it what nvcc's pass for the host does.
#pragma clang system_header

#undef __CUDA__
#define __CUDACC__ 1
#ifndef __NVCC__
#define __NVCC__ 1
#endif
#define __NV_NO_HOST_COMPILER_CHECK 1
#define __CUDA_ARCH_LIST__ 800
#define __CUDACC_VER_MAJOR__ (CUDART_VERSION / 1000)
#define __CUDACC_VER_MINOR__ (CUDART_VERSION % 1000 / 10)
#define __CUDACC_VER_BUILD__ 0
#define __CUDACC_EXTENDED_LAMBDA__ 1
#define __CUDACC_RELAXED_CONSTEXPR__ 1
#define __nv_is_extended_device_lambda_closure_type(...) false
#define __nv_is_extended_host_device_lambda_closure_type(...) false
#define __nv_is_extended_device_lambda_with_preserved_return_type(...) false

#define __CUDA_INCLUDE_COMPILER_INTERNAL_HEADERS__
#include <crt/host_defines.h>
#undef __CUDA_INCLUDE_COMPILER_INTERNAL_HEADERS__
#undef __location__
#define __location__(...)
#include "mpilint-device.h"

#define __MATH_FUNCTIONS_H__
#include <cuda_runtime.h>
#include <device_launch_parameters.h>

// Clang makes a call of this from <<<...>>>.
extern "C" int cudaConfigureCall(dim3, dim3, size_t = 0, cudaStream_t = 0);

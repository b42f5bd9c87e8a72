// Where a function runs is only noted, as it is by nvcc: Clang would take it
// for part of the function's type, and refuse the toolkit's own declarations.
#undef __host__
#undef __device__
#undef __global__
#undef __shared__
#undef __constant__
#undef __managed__
#undef __launch_bounds__
#undef __grid_constant__
#define __host__ __attribute__((annotate("mpilint-host")))
#define __device__ __attribute__((annotate("mpilint-device")))
#define __global__ __attribute__((global))
#define __shared__
#define __constant__
#define __managed__
#define __launch_bounds__(...)
#define __grid_constant__

// The toolkits' mathematics declares the standard library's functions anew,
// which only their own compilers allow. These are its common additions.
#include <math.h>
#include <stdlib.h>
#include <type_traits>

#define MPILINT_REAL(Name)                                                     \
  double Name(double);                                                         \
  float Name##f(float)
MPILINT_REAL(rsqrt);
MPILINT_REAL(rcbrt);
MPILINT_REAL(erfinv);
MPILINT_REAL(erfcinv);
MPILINT_REAL(erfcx);
MPILINT_REAL(normcdf);
MPILINT_REAL(normcdfinv);
#if !defined(__GLIBC__) || __GLIBC_MINOR__ < 41
MPILINT_REAL(sinpi);
MPILINT_REAL(cospi);
#endif
#undef MPILINT_REAL

// A program's own functions of these names are preferred.
template <typename A, typename B, typename... None>
typename std::enable_if<std::is_arithmetic<A>::value,
                        decltype(A() + B())>::type(min)(A, B, None...);
template <typename A, typename B, typename... None>
typename std::enable_if<std::is_arithmetic<A>::value,
                        decltype(A() + B())>::type(max)(A, B, None...);

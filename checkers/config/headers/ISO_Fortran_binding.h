// Clang's packages may lack this header, so GCC's stands in.
#define __malloc__(...) __malloc__ // Clang's attribute takes no arguments.
#include_next <include/ISO_Fortran_binding.h>
#undef __malloc__

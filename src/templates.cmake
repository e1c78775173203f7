# The kernel templates, one line each: see kernel/group.h and ../cmake/templates.cmake.
sprax_template(kernel/vector_kernels.inc SIMD)
sprax_template(kernel/entries_kernels.inc)
sprax_template(kernel/csr_kernels.inc SIMD)
sprax_template(kernel/sell_kernels.inc SIMD TYPES s d c z)
sprax_template(kernel/block_kernels.inc SIMD TYPES s d c z)
sprax_template(solve/direct/dense_kernels.inc TYPES s d c z)
sprax_template(kernel/classic_kernels.inc)
sprax_template(kernel/dictionary_kernels.inc SIMD TYPES s d c z)

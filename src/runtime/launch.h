/* What the library and the device kernels share: the kernels' names, their one argument, and the
 * layouts that it points to. This file is compiled as C, CUDA and OpenCL C. */
#ifndef SPX_RUNTIME_LAUNCH_H
#define SPX_RUNTIME_LAUNCH_H

#ifdef __OPENCL_VERSION__
#define GLOBAL __global
#else
#include <sprax/device.h>
#define GLOBAL
#endif

/* clang-format off */
#define SPX_DEVICE_KERNELS(f)                                                                      \
    f(COMBINE, combine) f(MAP, map) f(REDUCE, reduce) f(TOTAL, total) f(NUMBER, number)            \
    f(TILES, tiles) f(PIECES, pieces) f(SLICES, slices) f(BLOCKS, blocks) f(JAGGED, jagged)        \
    f(DIAGONALS, diagonals) f(DENSE, dense) f(DICTIONARY, dictionary)

/* Vectors, then slots, then the arrays of a matrix. */
#define SPX_DEVICE_ADDRESSES(f)                                                                    \
    f(x) f(y) f(z) f(with) f(d) f(b) f(alpha) f(beta) f(halt) f(partial)                           \
    f(value) f(index) f(head) f(row) f(end) f(carry)
/* clang-format on */

#define SPX_KERNEL_CONSTANT(NAME, name) SPX_KERNEL_##NAME,
enum { SPX_DEVICE_KERNELS(SPX_KERNEL_CONSTANT) SPX_KERNEL_COUNT };

enum {
    SPX_GROUP = 256,     /* the threads of every work-group */
    SPX_WARP = 32,       /* neighbouring threads, whose loads should be adjacent */
    SPX_TILE = 1024,     /* the entries whose products a group holds at once */
    SPX_WIDEST_BLOCK = 6 /* in columns */
};

typedef enum {
    SPX_OP_FILL,
    SPX_OP_ASSIGN,
    SPX_OP_MULTIPLY,
    SPX_OP_CONJUGATE,
    SPX_OP_GATHER,
    SPX_OP_ADD_AT,
    SPX_OP_DOT,
    SPX_OP_BILINEAR,
    SPX_OP_SQUARES,
    SPX_OP_MAGNITUDES,
    SPX_OP_LARGEST,
    SPX_OP_RATIO,
    SPX_OP_TIMES,
    SPX_OP_UNIT
} spx_device_op;

typedef struct {
    int64_t n, cols;
    int64_t count, mirrored;                       /* of diagonals */
    double alpha_re, alpha_im, beta_re, beta_im;   /* factors; in a smoother, step and momentum */
    int32_t op;                                    /* an spx_device_op */
    int32_t height, width;                         /* of a block */
    int32_t kind_bytes;                            /* of a row's place in a dictionary */
    int32_t is_single, is_complex, is_conjugating; /* x's type in an assignment; a mirror's kind */
    int32_t unused; /* leaves no padding, so that launches compare by their bytes */
} spx_numbers;

#define SPX_ADDRESS_FIELD(name) GLOBAL void *name;
typedef struct {
    spx_numbers is;
    SPX_DEVICE_ADDRESSES(SPX_ADDRESS_FIELD)
} spx_arguments;

/* Where some columns are in `index`, counted in 16 bits. They are 16-bit offsets from `base`, or
 * where that is negative, 32-bit columns. */
typedef struct {
    int64_t at;
    int32_t base;
    int32_t count; /* entries of a tile, or steps of a slice */
} spx_columns;

/* Consecutive rows with at most SPX_TILE entries; or one longer row; or a piece of a row. */
typedef struct {
    spx_columns columns;
    int64_t first; /* in `value`; for a row in pieces, in `carry` */
    int32_t row;
    int16_t rows, in_pieces;
} spx_device_tile;

/* The rows of one warp, side by side. */
typedef struct {
    spx_columns columns;
    int64_t first; /* in `value` */
} spx_device_slice;

#ifndef __OPENCL_VERSION__
struct sprax_launch {
    int kernel;
    sprax_type type;
    int64_t groups; /* at least 1 */
    spx_arguments arguments;
};
#endif

#endif

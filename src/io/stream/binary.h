/* Numbers as binary files hold them: at any address, of any width, in either byte order. */
#ifndef SPX_IO_STREAM_BINARY_H
#define SPX_IO_STREAM_BINARY_H

#include "io/stream/output.h"

#include <sprax/matrix.h>

#define SPX_HOST_IS_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

typedef struct {
    char kind; /* 'i' or 'u' for integers with or without a sign, 'f' for floating point */
    int size;  /* in bytes */
    bool big_endian;
} spx_encoding;

/* How this machine holds a real type, or the parts of a complex one. */
spx_encoding spx_encoding_of(sprax_type type);
spx_encoding spx_integer_encoding(int size);

bool spx_encoding_is_known(spx_encoding encoding);

/* Element k of an array of integers. */
int64_t spx_decode_integer(spx_encoding encoding, const void *array, int64_t k);

/* These turn an array, which may move, into this machine's 32 or 64-bit integers or into `real`. */
sprax_status spx_convert_integers(spx_encoding encoding, int64_t count, void **array,
                                  sprax_index_type *type);
sprax_status spx_convert_reals(spx_encoding encoding, int64_t count, sprax_type real, void **array);

/* Rounds `count` numbers to the type `real`, and stores them `stride` elements apart. */
void spx_decode_reals(spx_encoding encoding, const void *array, int64_t count, sprax_type real,
                      void *to, int stride);

/* Sends `count` numbers that this machine holds as `held`. `encoding` has the same kind, at least
 * four bytes and, for floating point, the same size or that of a double. */
sprax_status spx_put_encoded(const spx_sink *sink, spx_encoding held, const void *array,
                             int64_t count, spx_encoding encoding);

#endif

/* The formats by name. To add one, define its table and add a line to formats.def. */
#ifndef SPX_FORMAT_FORMATS_H
#define SPX_FORMAT_FORMATS_H

#include "format/csr.h"

#define FORMAT(id) extern const sprax_format spx_format_##id;
#include "format/formats.def"
#undef FORMAT

#define SPX_REORDER "+reorder"

enum { SPX_FORMAT_NAME_ROOM = 64 };

/* The table of `name` less any "+reorder" at its end, and whether there was one. */
sprax_status spx_format_find(const char *name, const sprax_format **format, bool *reorder);

/* Refuses long double values on behalf of a format that has no kernels for them. */
sprax_status spx_format_refuse_long(const sprax_csr *a, const char *format);

#endif

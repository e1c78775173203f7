/* What every part of sprax shares: statuses, scalar types and conventions.
 *
 * A handle is opaque. Its constructor stores NULL on failure; its _destroy accepts a pointer to
 * NULL and clears the pointer. Indices count from 0. A NULL `options` stands for the defaults.
 * The library never prints, exits or installs a signal handler. */
#ifndef SPRAX_CORE_H
#define SPRAX_CORE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define SPRAX_VERSION "0.1.0"

#if !defined(_WIN32)
#define SPRAX_EXPORT __attribute__((visibility("default")))
#elif defined(SPX_BUILDING)
#define SPRAX_EXPORT __declspec(dllexport)
#else
#define SPRAX_EXPORT
#endif

#ifdef __cplusplus
#define SPRAX_API extern "C" SPRAX_EXPORT
#else
#define SPRAX_API extern SPRAX_EXPORT
#endif

typedef enum {
    SPRAX_OK,
    SPRAX_ERROR_INPUT,       /* a bad argument, option or file, or a file that cannot be opened */
    SPRAX_ERROR_UNSUPPORTED, /* past a stated limit, or needs a part that is not built in */
    SPRAX_ERROR_MEMORY,
    SPRAX_ERROR_SYSTEM, /* a read or write failed: a full disk, say */
    SPRAX_ERROR_DEVICE,
    SPRAX_ERROR_NUMERIC,  /* a factorisation or preconditioner does not exist for this matrix */
    SPRAX_ERROR_CONFLICT, /* an array is being written while another access is open */
    SPRAX_ERROR_CALLBACK, /* one of the caller's own functions failed */
    SPRAX_ERROR_INTERRUPTED,
    SPRAX_ERROR_RANKS /* MPI is missing, or failed */
} sprax_status;

/* Why this thread's last failed call failed. Valid until the thread's next call into sprax. */
SPRAX_API const char *sprax_last_error(void);

/* Sets that message and returns `status`: how callbacks and plug-ins report a failure. */
SPRAX_API sprax_status sprax_fail(sprax_status status, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* A complex value is its real part followed by its imaginary part, as in C, C++ and NumPy. */
typedef enum {
    SPRAX_FLOAT,
    SPRAX_DOUBLE,
    SPRAX_LONG_DOUBLE,
    SPRAX_COMPLEX_FLOAT,
    SPRAX_COMPLEX_DOUBLE,
    SPRAX_COMPLEX_LONG_DOUBLE
} sprax_type;

SPRAX_API size_t sprax_type_size(sprax_type type);
SPRAX_API const char *sprax_type_name(sprax_type type);
SPRAX_API bool sprax_type_is_complex(sprax_type type);
/* The type of the same precision that is complex, or real. */
SPRAX_API sprax_type sprax_type_complex(sprax_type type);
SPRAX_API sprax_type sprax_type_real(sprax_type type);

/* Holds one value of any type exactly. Any C number converts to it. */
__extension__ typedef long double _Complex sprax_scalar;

/* The most rows or columns that one process holds. Entries are limited by memory alone. */
#define SPRAX_MAX_DIMENSION INT64_C(2147483000)

typedef enum { SPRAX_NO_TRANSPOSE, SPRAX_TRANSPOSE, SPRAX_ADJOINT } sprax_transpose;

/* Borrowed arrays must outlive the handle. sprax never frees them. */
typedef enum { SPRAX_COPY, SPRAX_BORROW } sprax_ownership;

/* How an explanation is written: for people, or as one JSON value. */
typedef enum { SPRAX_AS_TEXT, SPRAX_AS_JSON } sprax_rendering;

/* Frees text that sprax returned through a `char **`. */
SPRAX_API void sprax_text_destroy(char **text);

/* The version of the library that is loaded. */
SPRAX_API const char *sprax_version(void);

/* The optional parts that are built in, and the instruction sets that this machine runs. */
SPRAX_API const char *sprax_built_with(void);
SPRAX_API const char *sprax_instruction_set(int index); /* best first; NULL past the last */

/* Runs the code of a plug-in (see plugin.h), which then stays for the life of the process. A path
 * with no slash is searched for as shared libraries are. Loading it again does nothing. */
SPRAX_API sprax_status sprax_plugin_load(const char *path);

/* Long work on this thread calls `poll` now and then, on this thread, and ends with
 * SPRAX_ERROR_INTERRUPTED when it returns true. Handles stay usable. NULL removes it. */
SPRAX_API void sprax_set_interrupt(bool (*poll)(void *data), void *data);

#endif

/* Failure messages. sprax_fail, in the public header, sets one. */
#ifndef SPX_BASE_STATUS_H
#define SPX_BASE_STATUS_H

#include <sprax/core.h>

#ifdef __clang_analyzer__ /* it cannot see that the status comes back */
#define sprax_fail(status, ...) ((sprax_fail)(status, __VA_ARGS__), (sprax_status)(status))
#endif

/* Puts "context: " before the current message, and returns `status`. */
sprax_status spx_fail_within(sprax_status status, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Refuses a NULL argument by name. */
static inline sprax_status spx_fail_null(const char *argument)
{
    return sprax_fail(SPRAX_ERROR_INPUT, "the argument '%s' is NULL", argument);
}

/* Returns a failed status at once. Only for functions that hold nothing yet, or whose caller
 * releases what they built. */
#define SPX_TRY(call)                                                                              \
    do {                                                                                           \
        const sprax_status tried = (call);                                                         \
        if (tried != SPRAX_OK) return tried;                                                       \
    } while (0)

#endif

/* Failure messages. sprax_fail, in the public header, sets one. */
#ifndef SPX_BASE_STATUS_H
#define SPX_BASE_STATUS_H

#include <sprax/core.h>

/* Puts "context: " before the current message, and returns `status`. */
sprax_status spx_fail_within(sprax_status status, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Refuses a NULL argument by name. */
sprax_status spx_fail_null(const char *argument);

/* Returns a failed status at once. Only for functions that hold nothing yet, or whose caller
 * releases what they built. */
#define SPX_TRY(call)                                                                              \
    do {                                                                                           \
        const sprax_status tried = (call);                                                         \
        if (tried != SPRAX_OK) return tried;                                                       \
    } while (0)

#endif

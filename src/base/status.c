#include "base/status.h"
#include "base/text.h"

#include <string.h>

enum { MESSAGE_SIZE = 2048 };

static _Thread_local char message[MESSAGE_SIZE];

const char *sprax_last_error(void)
{
    return message;
}

sprax_status(sprax_fail)(sprax_status status, const char *format, ...)
{
    char next[MESSAGE_SIZE]; /* an argument may be the current message */
    va_list arguments;
    va_start(arguments, format);
    spx_format_list(next, sizeof next, format, arguments);
    va_end(arguments);
    memcpy(message, next, strlen(next) + 1);
    return status;
}

sprax_status spx_fail_within(sprax_status status, const char *format, ...)
{
    char context[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    spx_format_list(context, sizeof context, format, arguments);
    va_end(arguments);
    return sprax_fail(status, "%s: %s", context, message);
}

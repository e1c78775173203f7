/* Tasks: work that goes on while the caller does something else. A task's token holds its accesses
 * until it is waited for, so a conflicting use of its vectors fails with SPRAX_ERROR_CONFLICT. */
#ifndef SPRAX_TASK_H
#define SPRAX_TASK_H

#include <sprax/vector.h>

typedef struct sprax_token sprax_token;

typedef struct {
    const sprax_vector *vector; /* may be destroyed before the task ends */
    sprax_access how;
} sprax_operand;

enum { SPRAX_MAX_OPERANDS = 8 };

/* `values` are those of the operands, in their order. Report a failure with sprax_fail. */
typedef sprax_status (*sprax_task)(void *data, void *const *values, void *stream);

/* Opens the operands on `context` (NULL for the host) and starts the task. On the host it runs on
 * a thread of its own, and `stream` is NULL. On a device it is called at once, to queue its work on
 * `stream`, which is the task's own. */
SPRAX_API sprax_status sprax_task_start(const sprax_context *context, const sprax_operand *operands,
                                        int count, sprax_task task, void *data,
                                        sprax_token **token);

/* Starts to copy x to `context`, beside the device's other work. The token holds a read access. */
SPRAX_API sprax_status sprax_vector_prefetch(const sprax_vector *x, const sprax_context *context,
                                             sprax_token **token);

/* Whether the work is over, so that waiting would not block. */
SPRAX_API bool sprax_token_is_done(const sprax_token *token);

/* Waits, releases the accesses, destroys the token and returns the task's status. Every token needs
 * this call. It accepts a pointer to NULL. */
SPRAX_API sprax_status sprax_token_wait(sprax_token **token);

#endif

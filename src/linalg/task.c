/* Tasks and their tokens (Brandes, Schricker and Soddemann 2017, section 2.3). A host task gets a
 * new thread rather than one from a pool: the threads that compute are OpenMP's. */
#include "base/memory.h"
#include "base/status.h"
#include "base/text.h"
#include "linalg/vector.h"
#include "runtime/transfer.h"

#include <pthread.h>
#include <stdatomic.h>

struct sprax_token {
    int count; /* of the open accesses */
    sprax_vector held[SPRAX_MAX_OPERANDS];
    sprax_access how[SPRAX_MAX_OPERANDS];
    void *values[SPRAX_MAX_OPERANDS];
    bool prefetches; /* held[0] */

    spx_stream *stream; /* of a device task, which ends at `queued` */
    spx_event queued;

    sprax_task task; /* of a host task, once `thread` has started */
    void *data;
    pthread_t thread;
    atomic_bool finished;
    sprax_status status;
    char message[256]; /* messages belong to threads */
};

static void hold(sprax_token *token, sprax_operand operand)
{
    token->held[token->count] = *operand.vector;
    token->how[token->count++] = operand.how;
    spx_array_retain(operand.vector->array);
}

static sprax_status await_work(sprax_token *token)
{
    if (token->prefetches) return spx_array_arrive(token->held[0].array);
    if (token->stream) return spx_stream_wait(token->stream);
    if (!token->task) return SPRAX_OK;
    pthread_join(token->thread, NULL);
    return token->status == SPRAX_OK ? SPRAX_OK : sprax_fail(token->status, "%s", token->message);
}

sprax_status sprax_token_wait(sprax_token **handle)
{
    if (!handle || !*handle) return SPRAX_OK;
    sprax_token *token = *handle;
    *handle = NULL;
    sprax_status status = await_work(token);
    spx_event_destroy(&token->queued);
    spx_stream_destroy(&token->stream);
    for (int i = 0; i < token->count; i++) {
        const sprax_status released = sprax_vector_release(&token->held[i], token->how[i]);
        if (status == SPRAX_OK) status = released;
        spx_array_destroy(&token->held[i].array);
    }
    spx_free(token);
    return status;
}

bool sprax_token_is_done(const sprax_token *token)
{
    bool happened = false;
    if (!token) return true;
    if (token->prefetches) return spx_array_has_arrived(token->held[0].array);
    if (token->stream) return spx_event_test(token->queued, &happened) != SPRAX_OK || happened;
    return token->finished;
}

static void *run_task(void *data)
{
    sprax_token *token = data;
    token->status = token->task(token->data, token->values, NULL);
    spx_format(token->message, sizeof token->message, "%s", sprax_last_error());
    token->finished = true;
    return NULL;
}

static sprax_status launch(const sprax_context *context, sprax_task task, void *data,
                           sprax_token *token)
{
    if (context && context->device) {
        SPX_TRY(spx_context_fork(context, &token->stream));
        SPX_TRY(task(data, token->values, spx_stream_native(token->stream)));
        return spx_event_record(token->stream, &token->queued);
    }
    token->task = task;
    token->data = data;
    if (pthread_create(&token->thread, NULL, run_task, token) == 0) return SPRAX_OK;
    token->task = NULL;
    return sprax_fail(SPRAX_ERROR_MEMORY, "no thread could be started for the task");
}

sprax_status sprax_task_start(const sprax_context *context, const sprax_operand *operands,
                              int count, sprax_task task, void *data, sprax_token **token)
{
    if (token) *token = NULL;
    if (!token || !task) return spx_fail_null(token ? "task" : "token");
    if (count < 0 || count > SPRAX_MAX_OPERANDS)
        return sprax_fail(SPRAX_ERROR_INPUT, "a task has 0 to %d operands", SPRAX_MAX_OPERANDS);
    if (count > 0 && !operands) return spx_fail_null("operands");
    *token = spx_alloc_zeroed(1, sizeof **token);
    if (!*token) return SPRAX_ERROR_MEMORY;
    sprax_status status = SPRAX_OK;
    for (int i = 0; i < count && status == SPRAX_OK; i++) {
        status =
            sprax_vector_access(operands[i].vector, context, operands[i].how, &(*token)->values[i]);
        if (status == SPRAX_OK) hold(*token, operands[i]);
    }
    if (status == SPRAX_OK) status = launch(context, task, data, *token);
    if (status != SPRAX_OK) (void)sprax_token_wait(token);
    return status;
}

sprax_status sprax_vector_prefetch(const sprax_vector *x, const sprax_context *context,
                                   sprax_token **token)
{
    if (token) *token = NULL;
    if (!x || !token) return spx_fail_null(x ? "token" : "x");
    *token = spx_alloc_zeroed(1, sizeof **token);
    if (!*token) return SPRAX_ERROR_MEMORY;
    const sprax_status status = spx_vector_prefetch(x, context);
    (*token)->prefetches = status == SPRAX_OK;
    if (status == SPRAX_OK)
        hold(*token, (sprax_operand){x, SPRAX_READ});
    else
        (void)sprax_token_wait(token);
    return status;
}

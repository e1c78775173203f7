/* A border on a device. What leaves is packed there, and only that and what arrives are copied, by
 * way of pinned memory; a transport that reaches the device takes them where they are. The local
 * product is queued before the host waits for anything, so the exchange runs beside it. */
#include "base/memory.h"
#include "base/status.h"
#include "linalg/ranks/border.h"
#include "runtime/pool.h"

#include <string.h>

typedef struct {
    sprax_memory_kind kind;
    size_t bytes;
    void *memory;
} block;

enum { SENT, ROW, STAGED_OUT, STAGED_IN, BLOCKS };

struct spx_device_link {
    const sprax_context *device;
    bool direct;
    sprax_vector *outgoing, *incoming, *terms;
    block block[BLOCKS];
    spx_event packed;
};

typedef struct spx_device_link device_link;

void spx_device_link_destroy(device_link **handle)
{
    device_link *l = *handle;
    if (!l) return;
    (void)sprax_context_wait(l->device); /* an upload may still read the pinned memory */
    spx_event_destroy(&l->packed);
    sprax_vector_destroy(&l->outgoing);
    sprax_vector_destroy(&l->incoming);
    sprax_vector_destroy(&l->terms);
    for (const block *b = l->block; b < l->block + BLOCKS; b++)
        spx_pool_give(l->device, b->kind, b->bytes, b->memory);
    spx_free(l);
    *handle = NULL;
}

static sprax_status take(device_link *l, int which, sprax_memory_kind kind, size_t bytes)
{
    l->block[which] = (block){kind, bytes, NULL};
    return bytes ? spx_pool_take(l->device, kind, bytes, &l->block[which].memory) : SPRAX_OK;
}

static sprax_status upload(device_link *l, int which, int64_t count, const int32_t *indices)
{
    const size_t bytes = (size_t)count * sizeof *indices;
    SPX_TRY(take(l, which, SPRAX_DEVICE_MEMORY, bytes));
    return l->device->upload(l->device, indices, bytes, l->block[which].memory);
}

/* A vector's memory on a device stays where it is for as long as the vector lasts. */
static sprax_status make_buffer(device_link *l, sprax_type type, int64_t n, int staged,
                                sprax_vector **x, void **memory)
{
    SPX_TRY(sprax_vector_create_on(l->device, type, n, 1, x));
    if (!l->direct) {
        SPX_TRY(take(l, staged, SPRAX_PINNED_MEMORY, (size_t)n * sprax_type_size(type)));
        *memory = l->block[staged].memory;
        return SPRAX_OK;
    }
    spx_accesses open = {.context = l->device};
    *memory = spx_open(&open, *x, SPRAX_READ);
    return spx_close(&open);
}

sprax_status spx_border_link(const sprax_matrix *a, spx_border *b)
{
    spx_exchange *plan = b->exchange;
    const bool forward = b->way == SPX_FORWARD;
    void *outgoing = NULL, *incoming = NULL;
    device_link *l = b->link = spx_alloc_zeroed(1, sizeof *l);
    if (!l) return SPRAX_ERROR_MEMORY;
    l->device = a->device;
    l->direct =
        spx_matrix_comm(a)->transport.reaches_device && strcmp(a->device->name, "cuda") == 0;
    SPX_TRY(upload(l, SENT, forward ? plan->sends : 0, plan->sent));
    SPX_TRY(upload(l, ROW, b->count, b->row));
    SPX_TRY(sprax_vector_create_on(l->device, a->type, b->count, 1, &l->terms));
    SPX_TRY(make_buffer(l, a->type, forward ? plan->sends : plan->ghosts, STAGED_OUT, &l->outgoing,
                        &outgoing));
    SPX_TRY(make_buffer(l, a->type, forward ? plan->ghosts : plan->sends, STAGED_IN, &l->incoming,
                        &incoming));
    return spx_exchange_use_buffers(plan, b->way, sprax_type_size(a->type), outgoing, incoming,
                                    l->direct);
}

static sprax_status multiply(const device_link *l, const sprax_matrix *part, spx_coefficient alpha,
                             const sprax_vector *x, sprax_vector *y)
{
    return spx_update_on(l->device, part, SPRAX_NO_TRANSPOSE, x,
                         &(spx_vector_update){{.alpha = alpha}, .z = y});
}

static sprax_status pack(const spx_border *b, const sprax_vector *x)
{
    const device_link *l = b->link;
    spx_stream *stream = spx_context_stream(l->device);
    const block *staged = &l->block[STAGED_OUT];
    spx_accesses open = {.context = l->device};
    if (b->sender) SPX_TRY(multiply(l, b->sender, (spx_coefficient){1, NULL}, x, l->outgoing));
    void *outgoing = spx_open(&open, l->outgoing, b->sender ? SPRAX_READ : SPRAX_WRITE_ONLY);
    const void *from = b->sender ? NULL : spx_open(&open, x, SPRAX_READ);
    if (open.status == SPRAX_OK && from)
        open.status = spx_device_gather(stream, x->type, l->outgoing->rows.local,
                                        l->block[SENT].memory, from, outgoing);
    if (open.status == SPRAX_OK && !l->direct)
        open.status =
            spx_stream_copy(stream, SPRAX_DOWNLOAD, outgoing, staged->bytes, staged->memory);
    return spx_close(&open);
}

/* The event also tells the host that the last product has read what arrived for it. */
static sprax_status begin(const spx_border *b, const sprax_vector *x)
{
    device_link *l = b->link;
    if (l->outgoing->rows.local > 0) SPX_TRY(pack(b, x));
    spx_event_destroy(&l->packed);
    return spx_event_record(spx_context_stream(l->device), &l->packed);
}

static sprax_status exchange(spx_border *b, size_t size)
{
    SPX_TRY(spx_stream_submit(spx_context_stream(b->link->device)));
    SPX_TRY(spx_event_wait(b->link->packed));
    if (b->alone) return SPRAX_OK;
    SPX_TRY(spx_exchange_start(b->exchange, b->way, size, NULL));
    return spx_exchange_finish(b->exchange, b->way, size, &b->arrived);
}

static sprax_status find_terms(const spx_border *b, spx_coefficient alpha)
{
    const device_link *l = b->link;
    const block *staged = &l->block[STAGED_IN];
    spx_accesses open = {.context = l->device};
    void *incoming = spx_open(&open, l->incoming, SPRAX_WRITE_ONLY);
    if (open.status == SPRAX_OK && !l->direct)
        open.status = spx_stream_copy(spx_context_stream(l->device), SPRAX_UPLOAD, staged->memory,
                                      staged->bytes, incoming);
    SPX_TRY(spx_close(&open));
    return multiply(l, b->receiver, alpha, l->incoming, l->terms);
}

/* z += alpha d terms on the boundary rows, with no d where it is NULL. */
static sprax_status finish(spx_border *b, spx_coefficient alpha, const void *d, void *z)
{
    const device_link *l = b->link;
    SPX_TRY(exchange(b, sprax_type_size(l->terms->type)));
    if (b->count == 0) return SPRAX_OK;
    SPX_TRY(find_terms(b, alpha));
    spx_accesses open = {.context = l->device};
    const void *terms = spx_open(&open, l->terms, SPRAX_READ);
    if (open.status == SPRAX_OK)
        open.status = spx_device_add_at(spx_context_stream(l->device), l->terms->type, b->count,
                                        l->block[ROW].memory, d, terms, z);
    return spx_close(&open);
}

sprax_status spx_border_update(const sprax_matrix *a, sprax_transpose op, spx_border *b,
                               const sprax_vector *x, const spx_vector_update *update)
{
    const spx_update *numbers = &update->numbers;
    const spx_vector_update local = {
        {.alpha = numbers->alpha, .beta = numbers->beta}, .y = update->y, .z = update->z};
    SPX_TRY(begin(b, x));
    SPX_TRY(spx_update_on(a->device, a->shared->local, op, x, &local));
    spx_accesses open = {.context = a->device};
    void *z = spx_open(&open, update->z, SPRAX_WRITE);
    const void *with = numbers->sum ? spx_open(&open, update->with, SPRAX_READ) : NULL;
    if (open.status == SPRAX_OK) open.status = finish(b, numbers->alpha, NULL, z);
    if (open.status == SPRAX_OK && numbers->sum)
        open.status = spx_device_dot(spx_context_stream(a->device), a->type, update->z->rows.local,
                                     with, z, !numbers->bilinear, numbers->sum);
    return spx_close(&open);
}

sprax_status spx_matrix_smooth_on(const sprax_matrix *a, sprax_transpose op,
                                  const spx_device_storage *local, const sprax_vector *x,
                                  const void *values, const spx_smoothing *smoothing)
{
    spx_border *b = NULL;
    if (a->shared) SPX_TRY(spx_matrix_border(a, op, &b));
    if (b) SPX_TRY(begin(b, x));
    SPX_TRY(spx_device_smooth(spx_context_stream(a->device), local, values, smoothing));
    if (!b) return SPRAX_OK;
    return finish(b, (spx_coefficient){-smoothing->step, NULL}, smoothing->d, smoothing->next);
}

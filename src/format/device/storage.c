#include "base/memory.h"
#include "base/status.h"
#include "format/device/format.h"

#include <string.h>

static const spx_device_format *const formats[] = {
    &spx_device_csr,        &spx_device_coo,    &spx_device_sell, &spx_device_ell,
    &spx_device_jds,        &spx_device_blocks, &spx_device_dia,  &spx_device_dia_triangle,
    &spx_device_dictionary, &spx_device_dense};

enum { FORMAT_COUNT = sizeof formats / sizeof *formats };

const char *spx_device_format_name(int index)
{
    return index >= 0 && index < FORMAT_COUNT ? formats[index]->name : NULL;
}

spx_device_size spx_device_format_size(int index, const sprax_csr *a)
{
    return formats[index]->size(a);
}

void *spx_device_keep(spx_device_storage *s, const void *host, int64_t count, size_t size)
{
    const size_t bytes = (size_t)count * size;
    void *memory = NULL;
    if (s->status == SPRAX_OK)
        s->status = s->context->allocate(s->context, bytes ? bytes : 1, &memory);
    if (s->status != SPRAX_OK) return NULL;
    s->arrays[s->array_count++] = memory;
    if (!host) return memory;
    s->status = s->context->upload(s->context, host, bytes, memory);
    s->bytes += (int64_t)bytes;
    return memory;
}

static sprax_status find_format(const char *name, const spx_device_format **format)
{
    for (int f = 0; f < FORMAT_COUNT; f++)
        if (strcmp((*format = formats[f])->name, name) == 0) return SPRAX_OK;
    return sprax_fail(SPRAX_ERROR_UNSUPPORTED,
                      "devices have no format '%s': they have csr, coo, sell, ell, jds, blocks, "
                      "dia, diagonals+triangle, dictionary and dense",
                      name);
}

sprax_status spx_device_storage_create(const sprax_context *context, const sprax_csr *a,
                                       const char *format, spx_device_storage **storage)
{
    const spx_device_format *table;
    *storage = NULL;
    if (!spx_device_has_type(a->type))
        return sprax_fail(SPRAX_ERROR_UNSUPPORTED, "devices have no long double");
    SPX_TRY(find_format(format, &table));
    spx_device_storage *s = spx_alloc(1, sizeof *s);
    if (!s) return SPRAX_ERROR_MEMORY;
    *s = (spx_device_storage){.context = context,
                              .format = table->name,
                              .product = {.type = a->type,
                                          .groups = spx_groups_for(a->rows),
                                          .arguments.is = {.n = a->rows, .cols = a->cols}}};
    sprax_status status = table->build(a, s);
    if (status == SPRAX_OK && s->product.groups > SPX_MOST_GROUPS)
        s->product.arguments.partial =
            spx_device_keep(s, NULL, s->product.groups, sizeof(spx_slot));
    if (status == SPRAX_OK) status = s->status;
    if (status != SPRAX_OK) spx_device_storage_destroy(&s);
    *storage = s;
    return status;
}

void spx_device_storage_destroy(spx_device_storage **storage)
{
    spx_device_storage *s = *storage;
    if (!s) return;
    for (int k = 0; k < s->array_count; k++) s->context->free(s->context, s->arrays[k]);
    spx_free(s);
    *storage = NULL;
}

const char *spx_device_storage_format(const spx_device_storage *storage)
{
    return storage->format;
}

int64_t spx_device_storage_bytes(const spx_device_storage *storage)
{
    return storage->bytes;
}

static sprax_status run(spx_stream *stream, const spx_device_storage *storage,
                        const sprax_launch *product, spx_slot *sum)
{
    sprax_launch prelude = storage->prelude;
    prelude.arguments.x = product->arguments.x;
    if (prelude.groups > 0) SPX_TRY(spx_stream_launch(stream, prelude, NULL));
    return spx_stream_launch(stream, *product, sum);
}

sprax_status spx_device_product(spx_stream *stream, const spx_device_storage *storage,
                                const void *x, const spx_update *update)
{
    sprax_launch product = storage->product;
    spx_set_update(x, update, &product.arguments);
    return run(stream, storage, &product, update->sum);
}

sprax_status spx_device_smooth(spx_stream *stream, const spx_device_storage *storage, const void *x,
                               const spx_smoothing *smoothing)
{
    sprax_launch product = storage->product;
    spx_set_smoothing(x, smoothing, &product.arguments);
    return run(stream, storage, &product, NULL);
}

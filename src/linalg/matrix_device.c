/* Matrices on a device: putting them there, and their products. */
#include "base/memory.h"
#include "base/options.h"
#include "base/status.h"
#include "linalg/device.h"
#include "linalg/ranks/border.h"

void spx_resident_destroy(spx_resident **resident)
{
    if (!*resident) return;
    spx_device_storage_destroy(&(*resident)->storage);
    spx_free(*resident);
    *resident = NULL;
}

sprax_status spx_matrix_lend_device(const sprax_matrix *a, sprax_options *options)
{
    if (!spx_option_is_set(a->options, SPX_OPTION_DEVICE) ||
        spx_option_is_set(options, SPX_OPTION_DEVICE))
        return SPRAX_OK;
    return sprax_options_set(options, "device", spx_option_text(a->options, SPX_OPTION_DEVICE));
}

static sprax_status upload(const sprax_matrix *a, const sprax_csr *csr, spx_resident *resident)
{
    const char *pinned = spx_matrix_pinned_format(a);
    const sprax_status status =
        spx_device_plan_storage(a->device, csr, pinned, &resident->plan, &resident->storage);
    if (status != SPRAX_ERROR_MEMORY) return status;
    sprax_context_trim(a->device);
    return spx_device_plan_storage(a->device, csr, pinned, &resident->plan, &resident->storage);
}

static sprax_status make_resident(const sprax_matrix *a, sprax_transpose op, spx_resident *resident)
{
    const sprax_csr *csr = NULL;
    sprax_csr transposed = {0};
    SPX_TRY(spx_matrix_need_csr(a, "this product", &csr));
    if (op != SPRAX_NO_TRANSPOSE) SPX_TRY(spx_csr_transpose(csr, op == SPRAX_ADJOINT, &transposed));
    const sprax_status status = upload(a, op == SPRAX_NO_TRANSPOSE ? csr : &transposed, resident);
    spx_csr_free(&transposed);
    if (status != SPRAX_ERROR_UNSUPPORTED) return status;
    spx_format(resident->refusal, sizeof resident->refusal, "%s", sprax_last_error());
    return SPRAX_OK;
}

sprax_status spx_matrix_resident(const sprax_matrix *a, sprax_transpose op,
                                 const spx_device_storage **storage)
{
    *storage = NULL;
    if (!a->device || a->free_form.apply || a->shared || a->rows.local == 0 || a->cols.local == 0)
        return SPRAX_OK;
    spx_resident **resident = &spx_matrix_multiplier(a, op)->resident;
    if (!*resident) {
        *resident = spx_alloc_zeroed(1, sizeof **resident);
        const sprax_status status =
            *resident ? make_resident(a, op, *resident) : SPRAX_ERROR_MEMORY;
        if (status != SPRAX_OK) spx_resident_destroy(resident);
        if (status != SPRAX_OK) return status;
    }
    *storage = (*resident)->storage;
    return SPRAX_OK;
}

/* With t = x where `storage` is NULL. */
static sprax_status queue(const sprax_context *device, const spx_device_storage *storage,
                          const sprax_vector *x, const spx_vector_update *update)
{
    spx_stream *stream = spx_context_stream(device);
    spx_accesses open = {.context = device};
    spx_update raw = update->numbers;
    raw.z = spx_open(&open, update->z, spx_output_access(update->z, storage ? NULL : x, update->y));
    raw.y = update->y ? spx_open(&open, update->y, SPRAX_READ) : NULL;
    raw.with = update->with ? spx_open(&open, update->with, SPRAX_READ) : NULL;
    const void *from = spx_open(&open, x, SPRAX_READ);
    if (open.status == SPRAX_OK)
        open.status = storage ? spx_device_product(stream, storage, from, &raw)
                              : spx_device_combine(stream, x->type, x->rows.local, from, &raw);
    return spx_close(&open);
}

static sprax_status update_with_product(const sprax_context *device, const sprax_matrix *a,
                                        sprax_transpose op, const sprax_vector *x,
                                        const spx_vector_update *update)
{
    const spx_device_storage *storage = NULL;
    const sprax_vector *ax = NULL;
    spx_border *border = NULL;
    if (a->device == device && spx_matrix_has_border(a)) SPX_TRY(spx_matrix_border(a, op, &border));
    if (border && border->link) return spx_border_update(a, op, border, x, update);
    if (a->device == device) SPX_TRY(spx_matrix_resident(a, op, &storage));
    if (storage) return queue(device, storage, x, update);
    SPX_TRY(spx_matrix_work_product(a, op, x, &ax));
    return queue(device, NULL, ax, update);
}

sprax_status spx_update_on(const sprax_context *device, const sprax_matrix *a, sprax_transpose op,
                           const sprax_vector *x, const spx_vector_update *update)
{
    if (!a) return queue(device, NULL, x, update);
    const spx_scope outer = spx_matrix_enter(a);
    const sprax_status status = update_with_product(device, a, op, x, update);
    spx_matrix_leave(a, outer);
    return status;
}

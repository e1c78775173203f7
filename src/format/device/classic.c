/* Jagged diagonals, diagonals and dense rows. The host's layouts give neighbouring threads
 * neighbouring values already, so the host's formats build them. */
#include "base/parallel.h"
#include "format/device/format.h"
#include "format/estimates.h"
#include "format/formats.h"
#include "format/layouts.h"
#include "format/padding.h"
#include "format/schedule.h"
#include "format/storage.h"
#include "format/symmetry.h"

#include <math.h>

typedef void uploader(const sprax_csr *a, const void *host, spx_device_storage *storage);

static sprax_status build_through(const sprax_format *format, uploader *upload, const sprax_csr *a,
                                  spx_device_storage *storage)
{
    int64_t boundary[SPX_MAX_THREADS + 1];
    sprax_schedule schedule = spx_schedule_start(a, spx_product_parts(a), boundary);
    void *host = NULL;
    const sprax_status status = format->create(a, &schedule, &host);
    if (status == SPRAX_OK) upload(a, host, storage);
    if (host) format->destroy(host);
    return status;
}

static void upload_jds(const sprax_csr *a, const void *host, spx_device_storage *s)
{
    const spx_jds *m = spx_jds_arrays(host);
    spx_arguments *to = &s->product.arguments;
    s->product.kernel = SPX_KERNEL_JAGGED;
    to->is.count = m->width;
    to->head = spx_device_keep(s, m->start, m->width + 1, sizeof *m->start);
    to->row = spx_device_keep(s, m->row, a->rows, sizeof *m->row);
    to->index = spx_device_keep(s, m->col, spx_csr_entries(a), sizeof *m->col);
    to->value = spx_device_keep(s, m->value, spx_csr_entries(a), sprax_type_size(a->type));
}

static void upload_dia(const sprax_csr *a, const void *host, spx_device_storage *s)
{
    int64_t slots;
    const spx_diagonals *m = spx_dia_arrays(host, &slots);
    spx_arguments *to = &s->product.arguments;
    s->product.kernel = SPX_KERNEL_DIAGONALS;
    to->is.count = m->count;
    to->is.mirrored = m->mirrored;
    to->is.is_conjugating = m->conjugate;
    to->head = spx_device_keep(s, m->position, m->count, sizeof *m->position);
    to->index = spx_device_keep(s, m->offset, m->count, sizeof *m->offset);
    to->value = spx_device_keep(s, m->value, slots, sprax_type_size(a->type));
}

static void upload_dense(const sprax_csr *a, const void *host, spx_device_storage *s)
{
    s->product.kernel = SPX_KERNEL_DENSE;
    s->product.groups = spx_max((a->rows * SPX_WARP + SPX_GROUP - 1) / SPX_GROUP, 1);
    s->product.arguments.value =
        spx_device_keep(s, spx_dense_values(host), a->rows * a->cols, sprax_type_size(a->type));
}

static sprax_status build_jds(const sprax_csr *a, spx_device_storage *storage)
{
    return build_through(&spx_format_jds, upload_jds, a, storage);
}

static sprax_status build_dia(const sprax_csr *a, spx_device_storage *storage)
{
    return build_through(&spx_format_dia, upload_dia, a, storage);
}

static sprax_status build_triangle(const sprax_csr *a, spx_device_storage *storage)
{
    return build_through(&spx_format_diagonals_triangle, upload_dia, a, storage);
}

static sprax_status build_dense(const sprax_csr *a, spx_device_storage *storage)
{
    return build_through(&spx_format_dense, upload_dense, a, storage);
}

/* Its rows end in sorted order, so each write of y moves a whole sector of memory. */
static spx_device_size size_jds(const sprax_csr *a)
{
    enum { SECTOR = 32 };
    const double entries = (double)spx_csr_entries(a), size = (double)sprax_type_size(a->type);
    return (spx_device_size){.bytes = entries * (size + sizeof *a->col) +
                                      (double)a->rows * (sizeof(int32_t) + SECTOR - size),
                             .slots = entries,
                             .chain = (double)spx_longest_row(a)};
}

static spx_device_size size_dia(const sprax_csr *a)
{
    const double slots = spx_dia_estimate(a, SPX_DEVICE_SAMPLE, 2 * (double)spx_csr_entries(a));
    if (isinf(slots))
        return (spx_device_size){.obstacle = "its diagonals are more than half empty"};
    /* Every thread visits every diagonal, and one that crosses a corner is nearly all outside. */
    return (spx_device_size){
        .bytes = slots * (double)sprax_type_size(a->type),
        .slots = slots,
        .chain = fmax((double)spx_longest_row(a), slots / (double)spx_max(a->rows, 1))};
}

/* The second reading of a value is taken to hit the cache. */
static spx_device_size size_triangle(const sprax_csr *a)
{
    spx_device_size size = size_dia(a);
    spx_symmetry symmetry = SPX_UNSYMMETRIC;
    if (size.obstacle) return size;
    if (spx_csr_symmetry(a, &symmetry) != SPRAX_OK || symmetry == SPX_UNSYMMETRIC)
        return (spx_device_size){.obstacle = "it is not symmetric"};
    size.slots = (size.slots + (double)a->rows) / 2;
    size.bytes = size.slots * (double)sprax_type_size(a->type);
    return size;
}

static spx_device_size size_dense(const sprax_csr *a)
{
    const double slots = (double)a->rows * (double)a->cols;
    if (slots > 2 * (double)spx_csr_entries(a))
        return (spx_device_size){.obstacle = "it is more than half empty"};
    return (spx_device_size){.bytes = slots * (double)sprax_type_size(a->type),
                             .slots = slots,
                             .chain = (double)a->cols / SPX_WARP};
}

const spx_device_format spx_device_jds = {"jds", build_jds, size_jds};
const spx_device_format spx_device_dia = {"dia", build_dia, size_dia};
const spx_device_format spx_device_dia_triangle = {"diagonals+triangle", build_triangle,
                                                   size_triangle};
const spx_device_format spx_device_dense = {"dense", build_dense, size_dense};

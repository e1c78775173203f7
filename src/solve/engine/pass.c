/* Passes on the host: every step runs on one chunk before the next chunk is loaded. */
#include "solve/engine/pass.h"

#include "kernel/vector_kernels.h"
#include "runtime/kernels.h"

#include <string.h>

/* Of each vector: small enough that a chunk stays in cache from one step to the next. */
enum { CHUNK_BYTES = 4096 };

typedef struct {
    char *x, *y, *z;
    sprax_scalar alpha, beta; /* room for one value of the vectors' type */
} raw_step;

typedef struct {
    const sprax_vector *vector;
    sprax_access how;
    void *values;
} operand;

typedef struct {
    spx_pass *pass;
    const spx_vector_kernels *kernels;
    int64_t size;      /* of an element */
    char *destination; /* of a product that is neither scaled nor added to, or NULL */
    int sums, operand_count;
    raw_step raw[SPX_PASS_ROOM];
    operand operand[3 * SPX_PASS_ROOM];
    bool began[SPX_MAX_THREADS]; /* which parts have partial sums */
} host_pass;

static operand *find_operand(host_pass *host, const sprax_vector *x)
{
    for (int i = 0; i < host->operand_count; i++)
        if (host->operand[i].vector == x) return &host->operand[i];
    return NULL;
}

static void note_use(host_pass *host, const sprax_vector *x, sprax_access how)
{
    if (!x) return;
    operand *known = find_operand(host, x);
    if (!known)
        host->operand[host->operand_count++] = (operand){x, how, NULL};
    else if (known->how == SPRAX_READ && how != SPRAX_READ)
        known->how = SPRAX_WRITE;
}

/* On failure, operand_count is cut to those that are open. */
static sprax_status open_operands(host_pass *host)
{
    for (int s = 0; s < host->pass->count; s++) {
        const spx_step *step = &host->pass->step[s];
        if (step->kind != SPX_STEP_PRODUCT) note_use(host, step->x, SPRAX_READ);
        note_use(host, step->y, SPRAX_READ);
        note_use(host, step->z, SPRAX_WRITE_ONLY);
    }
    for (int i = 0; i < host->operand_count; i++) {
        operand *use = &host->operand[i];
        const sprax_status status = sprax_vector_access(use->vector, NULL, use->how, &use->values);
        if (status != SPRAX_OK) {
            host->operand_count = i;
            return status;
        }
    }
    return SPRAX_OK;
}

static char *values_of(host_pass *host, const sprax_vector *x)
{
    const operand *use = find_operand(host, x);
    return use ? use->values : NULL;
}

static void bind_steps(host_pass *host, sprax_type type)
{
    for (int s = 0; s < host->pass->count; s++) {
        const spx_step *step = &host->pass->step[s];
        raw_step *raw = &host->raw[s];
        raw->x = values_of(host, step->x);
        raw->y = values_of(host, step->y);
        raw->z = values_of(host, step->z);
        spx_scalar_store(type, step->alpha, &raw->alpha, 0);
        spx_scalar_store(type, step->beta, &raw->beta, 0);
    }
}

static void run_chunk(const host_pass *host, int64_t begin, int64_t n, const void *ax,
                      sprax_scalar *sum)
{
    const int64_t offset = begin * host->size;
    for (int s = 0; s < host->pass->count; s++) {
        const spx_step_kind kind = host->pass->step[s].kind;
        const raw_step *raw = &host->raw[s];
        const void *x = kind == SPX_STEP_PRODUCT ? ax : raw->x + offset;
        const void *y = raw->y ? raw->y + offset : NULL;
        if (s == 0 && ax && host->destination && ax == host->destination + offset) continue;
        if (raw->z)
            host->kernels->combine(n, &raw->alpha, x, &raw->beta, y, raw->z + offset);
        else
            *sum++ += host->kernels->dot(n, x, y, kind == SPX_STEP_DOT);
    }
}

static void run_rows(void *data, int part, int64_t begin, int64_t end, const void *ax)
{
    host_pass *host = data;
    sprax_scalar *sum = host->pass->partial[part];
    if (!host->began[part]) {
        memset(sum, 0, (size_t)host->sums * sizeof *sum);
        host->began[part] = true;
    }
    const int64_t chunk = CHUNK_BYTES / host->size;
    for (int64_t i = begin; i < end; i += chunk)
        run_chunk(host, i, spx_min(chunk, end - i),
                  ax ? (const char *)ax + (i - begin) * host->size : NULL, sum);
}

static void run_part(void *data, spx_part part)
{
    run_rows(data, part.index, part.begin, part.end, NULL);
}

static sprax_status gather_sums(const host_pass *host, const sprax_comm *comm)
{
    spx_pass *pass = host->pass;
    memset(pass->sum, 0, (size_t)host->sums * sizeof *pass->sum);
    for (int part = 0; part < SPX_MAX_THREADS; part++)
        for (int s = 0; host->began[part] && s < host->sums; s++)
            pass->sum[s] += pass->partial[part][s];
    return pass->keeps_sums ? SPRAX_OK : spx_comm_sum(comm, host->sums, pass->sum);
}

sprax_status spx_pass_run(spx_pass *pass)
{
    const spx_step *first = &pass->step[0];
    const sprax_vector *model = spx_step_extent(first);
    const int64_t n = model->rows.local;
    host_pass host; /* large, so only what needs it is cleared */
    host.pass = pass;
    host.kernels = spx_find_kernels(&spx_vector_group, model->type, NULL);
    host.size = (int64_t)sprax_type_size(model->type);
    host.sums = host.operand_count = 0;
    memset(host.began, 0, sizeof host.began);

    for (int s = 0; s < pass->count; s++) host.sums += !pass->step[s].z;

    host.began[0] = pass->device != NULL;
    sprax_status status = pass->device ? spx_pass_sum_on_device(pass, host.sums, pass->partial[0])
                                       : open_operands(&host);
    if (status == SPRAX_OK && !pass->device) {
        bind_steps(&host, model->type);
        host.destination = first->alpha == 1 && !first->y ? values_of(&host, first->z) : NULL;
        if (first->kind == SPX_STEP_PRODUCT)
            status =
                spx_matrix_stream(pass->a, pass->op, first->x, host.destination, run_rows, &host);
        else
            spx_parallel_for(spx_parts_for(n * pass->count), n, run_part, &host);
    }
    for (int i = 0; i < host.operand_count; i++)
        sprax_vector_release(host.operand[i].vector, host.operand[i].how);
    return status == SPRAX_OK && host.sums > 0 ? gather_sums(&host, model->rows.comm) : status;
}

/* A format for real double matrices: CSR with each value beside its column, in one stream. */
#include "example.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    double value;
    int64_t col;
} pair;

typedef struct {
    int64_t *start;
    pair entry[];
} pairs;

static sprax_status create(const sprax_csr *a, sprax_schedule *schedule, void **self)
{
    if (a->type != SPRAX_DOUBLE)
        return sprax_fail(SPRAX_ERROR_UNSUPPORTED, "pairs holds real doubles alone");
    const size_t entries = (size_t)a->start[a->rows];
    const size_t start_bytes = ((size_t)a->rows + 1) * sizeof *a->start;
    pairs *p = *self = malloc(sizeof *p + entries * sizeof(pair));
    if (p) p->start = malloc(start_bytes);
    if (!p || !p->start) return sprax_fail(SPRAX_ERROR_MEMORY, "pairs: out of memory");

    memcpy(p->start, a->start, start_bytes);
    for (size_t k = 0; k < entries; k++) p->entry[k] = (pair){((double *)a->value)[k], a->col[k]};
    schedule->bytes = (int64_t)(start_bytes + entries * sizeof(pair));
    return SPRAX_OK;
}

static void rows(const void *self, int64_t begin, int64_t end, const void *x, void *y)
{
    const pairs *p = self;
    for (int64_t i = begin; i < end; i++) {
        double sum = 0;
        for (int64_t k = p->start[i]; k < p->start[i + 1]; k++)
            sum += p->entry[k].value * ((const double *)x)[p->entry[k].col];
        ((double *)y)[i - begin] = sum;
    }
}

static void destroy(void *self)
{
    free(((pairs *)self)->start);
    free(self);
}

const sprax_format example_pairs = {
    .name = "pairs", .create = create, .rows = rows, .destroy = destroy};

/* The modifier "+reorder": a format holds P A P^T, and each product permutes x and y. */
#ifndef SPX_FORMAT_REORDER_H
#define SPX_FORMAT_REORDER_H

#include "format/storage.h"

/* Its `create` is the function below, which also takes the format that holds the entries. */
extern const sprax_format spx_format_reordered;

sprax_status spx_reordered_create(const sprax_csr *a, const sprax_format *inner,
                                  sprax_schedule *schedule, void **self);

/* The storage of P A P^T, and the order: new index to old. */
spx_storage *spx_reordered_inner(const void *self, const int32_t **order);

#endif

#include "solve/driver/weighted.h"
#include "base/memory.h"
#include "base/status.h"

typedef struct {
    sprax_matrix *a;
    sprax_transpose op;
    bool on_right;
    sprax_vector *diagonal, *between;
} weighted_product;

static sprax_status apply(void *data, sprax_transpose op, const sprax_vector *x, sprax_vector *y)
{
    const weighted_product *own = data;
    (void)op;
    if (own->on_right) {
        SPX_TRY(sprax_vector_multiply(own->diagonal, x, own->between));
        return sprax_matrix_apply(own->a, own->op, 1, own->between, 0, y);
    }
    SPX_TRY(sprax_matrix_apply(own->a, own->op, 1, x, 0, y));
    return sprax_vector_multiply(own->diagonal, y, y);
}

static void destroy(void *data)
{
    weighted_product *own = data;
    sprax_matrix_destroy(&own->a);
    sprax_vector_destroy(&own->diagonal);
    sprax_vector_destroy(&own->between);
    spx_free(own);
}

sprax_status spx_weighted_operator(const sprax_matrix *a, sprax_transpose op,
                                   const sprax_vector *weights, bool on_right,
                                   sprax_matrix **weighted)
{
    weighted_product *own = spx_alloc(1, sizeof *own);
    if (!own) return SPRAX_ERROR_MEMORY;
    *own = (weighted_product){spx_matrix_retain(a), op, on_right, NULL, NULL};
    const sprax_operator product = {a->type, .apply = apply, .destroy = destroy, .data = own};
    sprax_status status = sprax_vector_clone(weights, &own->diagonal);
    if (status == SPRAX_OK) status = spx_vector_like(weights, &own->between);
    if (status == SPRAX_OK && on_right) status = spx_vector_invert(own->diagonal);
    if (status == SPRAX_OK)
        status = spx_matrix_from_operator(&product, a->rows, a->cols, a->options, weighted);
    if (status != SPRAX_OK) destroy(own);
    return status;
}

#include "io/handles.h"

#include "base/status.h"
#include "linalg/ranks/rows.h"

typedef struct {
    sprax_distribution *blocks, *wanted;
} layouts;

/* `wanted` stays NULL where it is the blocks. */
static sprax_status lay_out(const sprax_comm *comm, const sprax_options *options, int64_t rows,
                            layouts *l)
{
    SPX_TRY(spx_comm_reduce_integers(comm, SPRAX_SUM, 1, &rows));
    SPX_TRY(sprax_distribution_block(comm, rows, &l->blocks));
    SPX_TRY(spx_distribution_by_option(comm, rows, options, &l->wanted));
    if (l->wanted->signature == l->blocks->signature) sprax_distribution_destroy(&l->wanted);
    return SPRAX_OK;
}

static void free_layouts(layouts *l)
{
    sprax_distribution_destroy(&l->blocks);
    sprax_distribution_destroy(&l->wanted);
}

sprax_status spx_hand_over_sparse(const sprax_comm *comm, const sprax_options *options,
                                  sprax_csr *sparse, sprax_matrix **a)
{
    if (!sparse->start) return SPRAX_OK;
    if (!comm) return spx_matrix_adopt(sparse, options, a);
    layouts l = {0};
    sprax_distribution *cols = NULL;
    spx_split_rows split = {0};
    sprax_status status = lay_out(comm, options, sparse->rows, &l);
    if (status == SPRAX_OK) status = spx_columns_choose(l.blocks, NULL, sparse->cols, &cols);
    if (status == SPRAX_OK) status = spx_csr_split(sparse, cols, &split);
    if (status == SPRAX_OK) status = spx_matrix_adopt_split(&split, l.blocks, cols, options, a);
    spx_csr_free(sparse);
    sprax_distribution_destroy(&cols);
    if (status == SPRAX_OK && l.wanted) {
        sprax_matrix *in_blocks = *a;
        status = sprax_matrix_redistribute(in_blocks, l.wanted, NULL, a);
        sprax_matrix_destroy(&in_blocks);
    }
    free_layouts(&l);
    return status;
}

sprax_status spx_hand_over_dense(const sprax_comm *comm, const sprax_options *options,
                                 spx_dense *dense, sprax_vector **x)
{
    const spx_dense given = *dense;
    if (!given.value) return SPRAX_OK;
    *dense = (spx_dense){0};
    SPX_TRY(spx_vector_adopt(given.type, given.rows, given.columns, given.value, x));
    if (!comm) return SPRAX_OK;
    layouts l = {0};
    sprax_status status = lay_out(comm, options, given.rows, &l);
    if (status == SPRAX_OK) (*x)->rows = spx_extent_of(sprax_distribution_retain(l.blocks));
    if (status == SPRAX_OK && l.wanted) {
        sprax_vector *in_blocks = *x;
        status = sprax_vector_redistribute(in_blocks, l.wanted, x);
        sprax_vector_destroy(&in_blocks);
    }
    free_layouts(&l);
    return status;
}

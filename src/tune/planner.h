/* The planner: inspect once, choose from a model, execute many times, and be able to say why. */
#ifndef SPX_TUNE_PLANNER_H
#define SPX_TUNE_PLANNER_H

#include "base/text.h"
#include "format/storage.h"

typedef struct {
    int64_t expected_products;
    double trial_seconds; /* 0: the model alone decides */
    const char *pinned;   /* a format that must be used, or NULL */
    bool keep_order;      /* the caller has reordered already: try no ordering */
    const sprax_options *options;
} spx_plan_request;

/* The survey, the candidates with their predicted costs, and the choice. */
typedef struct spx_plan spx_plan;

/* Chooses a format and converts to it. `storage` may be NULL where only the choice is wanted. */
sprax_status spx_plan_create(const sprax_csr *a, const spx_plan_request *request, spx_plan **plan,
                             spx_storage **storage);
void spx_plan_destroy(spx_plan **plan);

/* Whether a saved plan or a selector's rules name the format, however few the products are. */
bool spx_plan_is_prescribed(const sprax_options *options);

/* For solvers, which permute once and stay in the better order: an order for rows and columns
 * (new index to old) that repays its cost over this many products, or NULL. It keeps the unknowns
 * of a node together. Free it with spx_free. */
sprax_status spx_plan_order(const sprax_csr *a, int64_t expected_products,
                            const sprax_options *options, int32_t **order);

/* With the exact features of `a`, which take a pass over it. As text, or as the members "features"
 * and "plan" of an open JSON object. */
sprax_status spx_plan_render(const spx_plan *plan, const sprax_csr *a, sprax_rendering how,
                             spx_text *text);

#endif

#include "tune/planner.h"

#include "base/json.h"
#include "base/memory.h"

struct spx_plan {
    char format[64];
};

sprax_status spx_plan_create(const sprax_csr *a, const spx_plan_request *request, spx_plan **plan,
                             spx_storage **storage)
{
    const char *format = request->pinned ? request->pinned : "csr";
    *plan = spx_alloc_zeroed(1, sizeof **plan);
    if (!*plan) return SPRAX_ERROR_MEMORY;
    spx_format((*plan)->format, sizeof(*plan)->format, "%s", format);

    const sprax_status status = storage ? spx_storage_create(a, format, storage) : SPRAX_OK;
    if (status != SPRAX_OK) spx_plan_destroy(plan);
    return status;
}

void spx_plan_destroy(spx_plan **plan)
{
    spx_free(*plan);
    *plan = NULL;
}

sprax_status spx_plan_order(const sprax_csr *a, int64_t expected_products,
                            const sprax_options *options, int32_t **order)
{
    (void)a, (void)expected_products, (void)options;
    *order = NULL;
    return SPRAX_OK;
}

void spx_plan_render(const spx_plan *plan, sprax_rendering how, spx_text *text)
{
    if (how == SPRAX_AS_TEXT) {
        spx_text_add(text, "Format: %s\n", plan->format);
        return;
    }
    spx_json_open(text, "plan", '{');
    spx_json_string(text, "format", plan->format);
    spx_json_close(text, '}');
}

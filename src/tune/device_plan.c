/* A product on a GPU is bound by the bytes that it moves, or else by its longest chain of dependent
 * loads. The constants here are assumptions: none has been fitted to timings on a GPU. */
#include "tune/device_plan.h"

#include "base/json.h"
#include "base/scope.h"
#include "base/status.h"

#include <math.h>
#include <string.h>

/* While one thread takes an entry, with four loads in flight and about 600 ns for each, a
 * multiprocessor could have moved this many bytes. */
static const double bytes_a_link = 2500;

/* What passing the terms through shared memory and two barriers adds. */
static const double staging = 1.15;

static spx_device_candidate predict(int index, const sprax_csr *a, int64_t units)
{
    spx_device_candidate c = {.format = spx_device_format_name(index)};
    const spx_device_size size = spx_device_format_size(index, a);
    if (size.obstacle) {
        spx_format(c.reason, sizeof c.reason, "%s", size.obstacle);
        return c;
    }
    const double entries = fmax((double)spx_csr_entries(a), 1);
    const double vectors = (double)(a->rows + a->cols) * (double)sprax_type_size(a->type);
    const double moved = (size.bytes * (size.is_staged ? staging : 1)) + vectors;
    const double waited = size.chain * bytes_a_link * (double)units;
    c.bytes = fmax(hypot(moved, waited), 1); /* near the larger, but the smaller breaks ties */
    char chain[64] = "";
    if (waited > moved)
        spx_format(chain, sizeof chain, "; bound by a thread with %.0f entries", ceil(size.chain));
    spx_format(c.reason, sizeof c.reason, "%.2f bytes and %.2f values an entry%s%s",
               size.bytes / entries, size.slots / entries,
               size.narrow > 0.5 ? ", 16-bit columns" : "", chain);
    return c;
}

/* The device's format of that name or, failing that, of the name less its modifiers. */
static const char *nearest_format(const char *pinned)
{
    const char *nearest = pinned, *name;
    const size_t base = strcspn(pinned, "+");
    for (int f = 0; (name = spx_device_format_name(f)); f++) {
        if (strcmp(name, pinned) == 0) return name;
        if (strlen(name) == base && strncmp(name, pinned, base) == 0) nearest = name;
    }
    return strncmp(pinned, "diagonals", strlen("diagonals")) == 0 ? "dia" : nearest;
}

static spx_device_candidate *cheapest(spx_device_plan *plan)
{
    spx_device_candidate *best = plan->candidate; /* "csr", which holds anything */
    for (spx_device_candidate *c = best; c < plan->candidate + plan->count; c++)
        if (c->bytes > 0 && c->bytes < best->bytes) best = c;
    return best;
}

sprax_status spx_device_predict(const sprax_csr *a, int64_t units, spx_device_plan *plan)
{
    for (plan->count = 0;
         plan->count < SPX_DEVICE_CANDIDATES && spx_device_format_name(plan->count);
         plan->count++) {
        SPX_TRY(spx_poll_interrupt());
        plan->candidate[plan->count] = predict(plan->count, a, units);
    }
    plan->format = cheapest(plan)->format;
    return SPRAX_OK;
}

static sprax_status build_cheapest(const sprax_context *context, const sprax_csr *a,
                                   spx_device_plan *plan, spx_device_storage **storage)
{
    SPX_TRY(spx_device_predict(a, context->device->facts.units, plan));
    for (;;) { /* a sample can mislead, and then the format refuses */
        spx_device_candidate *best = cheapest(plan);
        const sprax_status status = spx_device_storage_create(context, a, best->format, storage);
        if (status != SPRAX_ERROR_UNSUPPORTED || best == plan->candidate) return status;
        best->bytes = 0;
        spx_format(best->reason, sizeof best->reason, "%s", sprax_last_error());
    }
}

sprax_status spx_device_plan_storage(const sprax_context *context, const sprax_csr *a,
                                     const char *pinned, spx_device_plan *plan,
                                     spx_device_storage **storage)
{
    spx_device_plan unwanted;
    if (!plan) plan = &unwanted;
    *plan = (spx_device_plan){.device = context->name, .format = "", .pinned = pinned != NULL};
    *storage = NULL;
    if (pinned || !spx_device_has_type(a->type))
        SPX_TRY(spx_device_storage_create(context, a, pinned ? nearest_format(pinned) : "csr",
                                          storage));
    else
        SPX_TRY(build_cheapest(context, a, plan, storage));
    plan->format = spx_device_storage_format(*storage);
    return SPRAX_OK;
}

static void explain_as_json(const spx_device_plan *plan, spx_text *json)
{
    spx_json_open(json, "device_plan", '{');
    spx_json_string(json, "device", plan->device);
    spx_json_string(json, "format", plan->format);
    spx_json_string(json, "basis", plan->pinned ? "pinned" : "predicted");
    spx_json_open(json, "candidates", '[');
    for (const spx_device_candidate *c = plan->candidate; c < plan->candidate + plan->count; c++) {
        spx_json_open(json, NULL, '{');
        spx_json_string(json, "format", c->format);
        spx_json_number(json, "predicted_bytes", c->bytes > 0 ? round(c->bytes) : NAN);
        spx_json_string(json, "reason", c->reason);
        spx_json_close(json, '}');
    }
    spx_json_close(json, ']');
    spx_json_close(json, '}');
}

void spx_device_plan_explain(const spx_device_plan *plan, sprax_rendering rendering, spx_text *text)
{
    if (rendering == SPRAX_AS_JSON) {
        explain_as_json(plan, text);
        return;
    }
    spx_text_add(text, "Format on %s: %s, %s\n", plan->device, plan->format,
                 plan->pinned ? "as asked" : "predicted to move the fewest bytes (not timed)");
    for (const spx_device_candidate *c = plan->candidate; c < plan->candidate + plan->count; c++)
        if (c->bytes > 0)
            spx_text_add(text, "  %-18s %9.3f MB  %s\n", c->format, c->bytes / 1e6, c->reason);
        else
            spx_text_add(text, "  %-18s    ruled out  %s\n", c->format, c->reason);
}

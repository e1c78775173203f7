/* A matrix's account of itself. */
#include "base/json.h"
#include "base/memory.h"
#include "base/options.h"
#include "base/status.h"
#include "linalg/ranks/shared.h"

#include <inttypes.h>
#include <string.h>

/* A matrix with no plan yet shows the one that a long run of products would get. */
enum { LONG_RUN = 1000 };

static void render_shape(const sprax_matrix *a, sprax_rendering how, spx_text *text)
{
    if (how == SPRAX_AS_TEXT) {
        spx_text_add(text, "%" PRId64 " x %" PRId64 ", %s, ", a->rows.global, a->cols.global,
                     sprax_type_name(a->type));
        if (spx_matrix_csr(a) || a->shared)
            spx_text_add(text, "%" PRId64 " entries, now held as %s\n", a->entry_count,
                         sprax_matrix_format(a));
        else
            spx_text_add(text, "an operator known only by its products\n");
        return;
    }
    spx_json_integer(text, "rows", a->rows.global);
    spx_json_integer(text, "cols", a->cols.global);
    spx_json_integer(text, "nnz", a->entry_count);
    spx_json_string(text, "type", sprax_type_name(a->type));
    spx_json_string(text, "format", sprax_matrix_format(a));
}

static sprax_status render_plan(const sprax_matrix *a, sprax_rendering how, spx_text *text)
{
    const spx_plan *plan = a->multiplier[SPRAX_NO_TRANSPOSE].plan;
    spx_plan *proposed = NULL;
    if (!spx_matrix_csr(a)) return SPRAX_OK;
    if (!plan) {
        const spx_plan_request request = {.expected_products = LONG_RUN,
                                          .pinned = spx_matrix_pinned_format(a),
                                          .options = a->options};
        SPX_TRY(spx_plan_create(spx_matrix_csr(a), &request, &proposed, NULL));
    }
    const sprax_status status =
        spx_plan_render(plan ? plan : proposed, spx_matrix_csr(a), how, text);
    spx_plan_destroy(&proposed);
    return status;
}

/* Puts the matrix on its device, if it is not there yet, since that is what plans it. */
static sprax_status render_device(const sprax_matrix *whole, sprax_rendering how, spx_text *text)
{
    const sprax_matrix *a = spx_matrix_local(whole);
    const spx_device_storage *storage = NULL;
    SPX_TRY(spx_matrix_resident(a, SPRAX_NO_TRANSPOSE, &storage));
    if (!whole->shared) render_shape(a, how, text);
    const spx_resident *resident = a->multiplier[SPRAX_NO_TRANSPOSE].resident;
    const char *asked = spx_option_text(a->options, SPX_OPTION_DEVICE);
    if (how == SPRAX_AS_JSON) {
        spx_json_string(text, "device", sprax_context_name(sprax_matrix_context(a)));
    } else if (!storage && (resident || !spx_device_has_type(a->type)) &&
               strcmp(asked, "host") != 0) {
        spx_text_add(text, "It multiplies on the host, not on %s: %s.\n", asked,
                     resident ? resident->refusal : "devices have no long double");
    }
    if (storage && resident) spx_device_plan_explain(&resident->plan, how, text);
    if (storage && how == SPRAX_AS_TEXT)
        spx_text_add(text, "On the host it would be planned so:\n");
    return SPRAX_OK;
}

static sprax_status render(const sprax_matrix *a, sprax_rendering how, spx_text *text, int *author)
{
    if (how == SPRAX_AS_JSON) spx_json_open(text, NULL, '{');
    if (a->shared) {
        const spx_device_storage *storage = NULL;
        SPX_TRY(spx_matrix_resident(a->shared->local, SPRAX_NO_TRANSPOSE, &storage));
        render_shape(a, how, text);
        SPX_TRY(spx_shared_render(a, how, text, author));
        if (*author != spx_matrix_comm(a)->rank) return SPRAX_OK;
    }
    SPX_TRY(render_device(a, how, text));
    SPX_TRY(render_plan(spx_matrix_local(a), how, text));
    if (how == SPRAX_AS_JSON) spx_json_close(text, '}');
    return SPRAX_OK;
}

/* The fullest rank writes for all. */
static sprax_status explain(const sprax_matrix *a, sprax_rendering how, spx_text *account,
                            char **text)
{
    const sprax_comm *comm = spx_matrix_comm(a);
    int author = 0;
    SPX_TRY(render(a, how, account, &author));
    SPX_TRY(spx_text_finish(account, text));
    if (!a->shared) return SPRAX_OK;
    spx_parcels written;
    const int64_t length = comm->rank == author ? (int64_t)strlen(*text) + 1 : 0;
    SPX_TRY(spx_comm_gather(comm, SPX_EVERY_RANK, 1, length, *text, &written));
    spx_free(*text);
    spx_free(written.start);
    *text = written.items;
    return SPRAX_OK;
}

sprax_status sprax_matrix_explain(const sprax_matrix *a, sprax_rendering how, char **text)
{
    if (text) *text = NULL;
    if (!a) return spx_fail_null("a");
    spx_text account = {0};
    const spx_scope outer = spx_matrix_begin(a);
    const sprax_status status =
        spx_matrix_end(a, outer, text ? explain(a, how, &account, text) : spx_fail_null("text"));
    spx_text_discard(&account);
    if (status != SPRAX_OK) sprax_text_destroy(text);
    return status;
}

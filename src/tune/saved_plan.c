#include "tune/saved_plan.h"

#include "base/hash.h"
#include "base/json.h"
#include "base/status.h"
#include "format/storage.h"
#include "tune/document.h"

#include <inttypes.h>
#include <string.h>

static const char KIND[] = "sprax_plan";
enum { VERSION = 1, DIGEST_ROOM = 17 };

static void digest_pattern(const sprax_csr *a, char digest[DIGEST_ROOM])
{
    uint64_t hash = 1;
    for (int64_t i = 0; i < a->rows; i++) hash = spx_hash_add(hash, (uint64_t)a->start[i]);
    for (int64_t k = 0; k < spx_csr_entries(a); k++) hash = spx_hash_add(hash, (uint64_t)a->col[k]);
    spx_format(digest, DIGEST_ROOM, "%016" PRIx64, hash);
}

void spx_saved_plan_render(const sprax_csr *a, const char *format, spx_text *json)
{
    char digest[DIGEST_ROOM];
    digest_pattern(a, digest);
    spx_json_open(json, NULL, '{');
    spx_json_integer(json, KIND, VERSION);
    spx_json_string(json, "format", format);
    spx_json_integer(json, "rows", a->rows);
    spx_json_integer(json, "cols", a->cols);
    spx_json_integer(json, "nnz", spx_csr_entries(a));
    spx_json_string(json, "pattern", digest);
    spx_json_close(json, '}');
    spx_text_add(json, "\n");
}

static bool fits(const sprax_csr *a, const spx_node *plan)
{
    if (spx_node_number(plan, "rows") != (double)a->rows ||
        spx_node_number(plan, "cols") != (double)a->cols ||
        spx_node_number(plan, "nnz") != (double)spx_csr_entries(a))
        return false;
    char digest[DIGEST_ROOM];
    digest_pattern(a, digest);
    return strcmp(spx_node_text(plan, "pattern"), digest) == 0;
}

sprax_status spx_saved_plan_read(const sprax_csr *a, const char *path,
                                 char format[SPX_FORMAT_NAME_ROOM])
{
    spx_node *plan = NULL;
    SPX_TRY(spx_document_read(path, KIND, VERSION, &plan));
    const char *name = spx_node_text(plan, "format");
    const sprax_status status = fits(a, plan)
                                    ? spx_format_check(name)
                                    : sprax_fail(SPRAX_ERROR_INPUT, "was made for another pattern");
    spx_format(format, SPX_FORMAT_NAME_ROOM, "%s", name);
    spx_document_destroy(&plan);
    return status == SPRAX_OK ? status : spx_fail_within(status, "%s", path);
}

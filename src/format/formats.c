#include "format/formats.h"

#include "base/registry.h"
#include "base/scalar.h"
#include "base/status.h"
#include "base/text.h"
#include "format/storage.h"

#include <string.h>

static const void *const built_in[] = {
#define FORMAT(id) &spx_format_##id,
#include "format/formats.def"
#undef FORMAT
    NULL};

static spx_registry registry = {.noun = "format", .built_in = built_in};

static const char *const reordered_names[] = {"sell" SPX_REORDER, "sell+triangle" SPX_REORDER,
                                              "blocks" SPX_REORDER, "blocks+triangle" SPX_REORDER};

sprax_status sprax_register_format(const sprax_format *format)
{
    if (!format) return spx_fail_null("format");
    if (!format->name || !format->create || !format->destroy || !format->rows == !format->multiply)
        return sprax_fail(SPRAX_ERROR_INPUT,
                          "a format needs a name, create, destroy, and one of rows and multiply");
    if (strlen(format->name) + sizeof SPX_REORDER > SPX_FORMAT_NAME_ROOM || !format->name[0] ||
        strstr(format->name, SPX_REORDER) || strcmp(format->name, "auto") == 0)
        return sprax_fail(SPRAX_ERROR_INPUT,
                          "a format's name has 1 to %d characters, is not 'auto', and does not "
                          "contain '" SPX_REORDER "'",
                          (int)(SPX_FORMAT_NAME_ROOM - sizeof SPX_REORDER));
    return spx_registry_add(&registry, format);
}

sprax_status spx_format_find(const char *name, const sprax_format **format, bool *reorder)
{
    char base[SPX_FORMAT_NAME_ROOM] = "";
    const char *suffix = strstr(name, SPX_REORDER);
    *reorder = suffix && strcmp(suffix, SPX_REORDER) == 0;
    if (strlen(name) < sizeof base) {
        spx_format(base, sizeof base, "%s", name);
        if (*reorder) base[suffix - name] = '\0';
    }
    *format = spx_registry_find(&registry, base);
    return *format ? SPRAX_OK : spx_registry_fail(&registry, name);
}

sprax_status spx_format_refuse_long(const sprax_csr *a, const char *format)
{
    if (!spx_type_is_long(a->type)) return SPRAX_OK;
    return sprax_fail(SPRAX_ERROR_UNSUPPORTED, "the format '%s' cannot hold %s values: use 'csr'",
                      format, sprax_type_name(a->type));
}

sprax_status spx_format_check(const char *name)
{
    const sprax_format *format;
    bool reorder;
    return spx_format_find(name, &format, &reorder);
}

const char *spx_format_name(int index)
{
    int count = 0;
    while (spx_registry_at(&registry, count)) count++;
    if (index < 0 || index >= count + (int)(sizeof reordered_names / sizeof *reordered_names))
        return NULL;
    if (index >= count) return reordered_names[index - count];
    const sprax_format *format = spx_registry_at(&registry, index);
    return format->name;
}

#include "tune/document.h"

#include "base/memory.h"
#include "base/status.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

/* Many times the largest profile. */
enum { SMALL_FILE_BYTES = 1 << 20 };

static sprax_status read_stream(FILE *file, int64_t limit, char **text)
{
    size_t length = 0;
    for (size_t room = 16 << 10; !*text || !feof(file); room *= 2) {
        char *grown = spx_resize(*text, (int64_t)room + 1, 1);
        if (!grown) return SPRAX_ERROR_MEMORY;
        *text = grown;
        length += fread(grown + length, 1, room - length, file);
        grown[length] = '\0';
        if (ferror(file)) return sprax_fail(SPRAX_ERROR_INPUT, "%s", strerror(errno));
        if (strncmp(grown, "\xFF\xFE", 2) == 0 || strncmp(grown, "\xFE\xFF", 2) == 0)
            return sprax_fail(SPRAX_ERROR_INPUT, "is UTF-16 text: save it as UTF-8 or ASCII");
        if (strlen(grown) < length) return sprax_fail(SPRAX_ERROR_INPUT, "not a text file");
        if ((int64_t)length > limit)
            return sprax_fail(SPRAX_ERROR_INPUT, "larger than the limit of %d MiB",
                              (int)(limit >> 20));
    }
    if (strncmp(*text, "\xEF\xBB\xBF", 3) == 0) memmove(*text, *text + 3, length - 2);
    return SPRAX_OK;
}

sprax_status spx_read_text(const char *path, int64_t limit, char **text)
{
    *text = NULL;
    FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "re");
    if (!file) return sprax_fail(SPRAX_ERROR_INPUT, "%s: %s", path, strerror(errno));
    const sprax_status status = read_stream(file, limit, text);
    if (file != stdin) fclose(file);
    if (status == SPRAX_OK) return status;
    sprax_text_destroy(text);
    return spx_fail_within(status, "%s", path);
}

sprax_status spx_document_read(const char *path, const char *kind, int version, spx_node **document)
{
    char *text = NULL;
    *document = NULL;
    sprax_status status = spx_read_text(path, SMALL_FILE_BYTES, &text);
    if (text) status = spx_document_parse(text, path, document);
    spx_free(text);
    const double found = spx_node_number(*document, kind);
    if (status != SPRAX_OK || found == version) return status;
    spx_document_destroy(document);
    if (isnan(found)) return sprax_fail(SPRAX_ERROR_INPUT, "%s: has no member \"%s\"", path, kind);
    return sprax_fail(SPRAX_ERROR_INPUT, "%s: is of version %g, and this sprax reads version %d",
                      path, found, version);
}

#ifdef SPX_HAVE_CJSON

#include <cjson/cJSON.h>

sprax_status spx_document_parse(const char *text, const char *path, spx_node **document)
{
    const char *end = text;
    *document = cJSON_ParseWithOpts(text, &end, true);
    if (*document) return SPRAX_OK;
    long long line = 1;
    for (; text < end; text++) line += *text == '\n';
    return sprax_fail(SPRAX_ERROR_INPUT, "%s:%lld: not valid JSON", path, line);
}

void spx_document_destroy(spx_node **document)
{
    cJSON_Delete(*document);
    *document = NULL;
}

const spx_node *spx_node_member(const spx_node *object, const char *key)
{
    return cJSON_IsObject(object) ? cJSON_GetObjectItemCaseSensitive(object, key) : NULL;
}

const spx_node *spx_node_first(const spx_node *list)
{
    return list ? list->child : NULL;
}

const spx_node *spx_node_next(const spx_node *item)
{
    return item ? item->next : NULL;
}

bool spx_node_is_null(const spx_node *node)
{
    return cJSON_IsNull(node);
}

double spx_node_number(const spx_node *object, const char *key)
{
    const spx_node *member = spx_node_member(object, key);
    return cJSON_IsNumber(member) ? member->valuedouble : NAN;
}

const char *spx_node_text(const spx_node *object, const char *key)
{
    const spx_node *member = spx_node_member(object, key);
    return cJSON_IsString(member) ? member->valuestring : "";
}

#else

/* No document can exist, so every node is missing. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

sprax_status spx_document_parse(const char *text, const char *path, spx_node **document)
{
    *document = NULL;
    return sprax_fail(SPRAX_ERROR_UNSUPPORTED,
                      "%s: reading JSON needs cJSON; install libcjson-dev and rebuild", path);
}

/* clang-format off */
void spx_document_destroy(spx_node **document) {}
const spx_node *spx_node_member(const spx_node *object, const char *key) { return NULL; }
const spx_node *spx_node_first(const spx_node *list) { return NULL; }
const spx_node *spx_node_next(const spx_node *item) { return NULL; }
bool spx_node_is_null(const spx_node *node) { return false; }
double spx_node_number(const spx_node *object, const char *key) { return NAN; }
const char *spx_node_text(const spx_node *object, const char *key) { return ""; }
/* clang-format on */

#endif

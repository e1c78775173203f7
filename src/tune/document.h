/* Reading the JSON files that sprax writes: profiles, plans and timings. */
#ifndef SPX_TUNE_DOCUMENT_H
#define SPX_TUNE_DOCUMENT_H

#include <sprax/core.h>

/* A JSON value. Every function here takes NULL for one that is missing. */
typedef struct cJSON spx_node;

/* A whole text file of at most `limit` bytes, without its byte-order mark, for spx_free. The path
 * "-" is standard input. Messages name the file. */
sprax_status spx_read_text(const char *path, int64_t limit, char **text);

/* `path` is for messages. */
sprax_status spx_document_parse(const char *text, const char *path, spx_node **document);

/* Reads a small file whose member `kind` holds this version number. */
sprax_status spx_document_read(const char *path, const char *kind, int version,
                               spx_node **document);
void spx_document_destroy(spx_node **document);

const spx_node *spx_node_member(const spx_node *object, const char *key);
const spx_node *spx_node_first(const spx_node *list);
const spx_node *spx_node_next(const spx_node *item);
bool spx_node_is_null(const spx_node *node);

/* A member's value: NaN or "" where it is missing or of another kind. */
double spx_node_number(const spx_node *object, const char *key);
const char *spx_node_text(const spx_node *object, const char *key);

#endif

/* Memory, lists and text. A compilation is short, so memory lasts until the process ends, and
 * running out of it ends the process. */
#ifndef SPRAX_CC_SUPPORT_H
#define SPRAX_CC_SUPPORT_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

_Noreturn void die(int status, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* From now on the process exits with this status past a budget of memory and of searches in lists.
 * Both are counted, not timed, so that a file is treated alike on every machine. */
void limit_work(int status);
_Noreturn void give_up(void); /* with that status */

void *allocate(size_t bytes); /* zeroed */
#define NEW(T) ((T *)allocate(sizeof(T)))

typedef struct {
    int count, capacity;
    void **at;
} list;

void push(list *l, const void *item);
void push_all(list *l, list more);
bool has(list l, const void *item);

#define FOR_EACH(T, item, l)                                                                       \
    for (int item##_k = 0, item##_once = 1; item##_once; item##_once = 0)                          \
        for (T *item = NULL; item##_k < (l).count && (item = (l).at[item##_k], true); item##_k++)

/* Always terminated, once anything has been added. */
typedef struct {
    char *chars;
    int length, capacity;
} text;

void add_chars(text *t, const char *chars, int length);
void add(text *t, const char *format, ...) __attribute__((format(printf, 2, 3)));
char *format_text(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* NULL where it cannot be read. */
char *read_file(const char *path);
/* To standard output for a NULL path. */
void write_file(const char *path, text t);

static inline bool equal(const char *a, const char *b)
{
    return strcmp(a, b) == 0;
}

static inline bool starts(const char *string, const char *prefix)
{
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

/* Whether a word is among these, which spaces separate. */
bool among(const char *word, const char *words);

#endif

#include "support.h"

#include <errno.h>
#include <limits.h>
#include <stdalign.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void die(int status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("sprax-cc: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(status);
}

static struct {
    int status;
    long long bytes, comparisons;
} spent;

void limit_work(int status)
{
    spent.status = status;
    spent.bytes = spent.comparisons = 0;
}

void give_up(void)
{
    _Exit(spent.status);
}

static void spend(size_t bytes, int comparisons)
{
    spent.bytes += (long long)bytes;
    spent.comparisons += comparisons;
    if (spent.status && (spent.bytes > 1LL << 30 || spent.comparisons > 1LL << 32)) give_up();
}

typedef struct slab {
    struct slab *previous;
    size_t used, size;
    alignas(max_align_t) char bytes[];
} slab;

void *allocate(size_t bytes)
{
    enum { SLAB_BYTES = 1 << 20 };
    static slab *latest;
    bytes += alignof(max_align_t) - bytes % alignof(max_align_t);
    if (!latest || latest->used + bytes > latest->size) {
        const size_t size = bytes > SLAB_BYTES ? bytes : SLAB_BYTES;
        spend(size, 0);
        slab *fresh = calloc(1, sizeof *fresh + size);
        if (!fresh) die(3, "out of memory");
        *fresh = (slab){latest, 0, size};
        latest = fresh;
    }
    latest->used += bytes;
    return latest->bytes + latest->used - bytes;
}

static void *grown(const void *old, int used, int more, size_t size, int *capacity)
{
    if (more > INT_MAX / 2 - used) die(3, "a source of more than 1 GB is too large");
    *capacity = 2 * (used + more);
    void *fresh = allocate((size_t)*capacity * size);
    return old ? memcpy(fresh, old, (size_t)used * size) : fresh;
}

void push(list *l, const void *item)
{
    if (l->count == l->capacity) l->at = grown(l->at, l->count, 1, sizeof *l->at, &l->capacity);
    l->at[l->count++] = (void *)item;
}

void push_all(list *l, list more)
{
    for (int k = 0; k < more.count; k++) push(l, more.at[k]);
}

bool has(list l, const void *item)
{
    spend(0, l.count);
    for (int k = 0; k < l.count; k++)
        if (l.at[k] == item) return true;
    return false;
}

static char *extend(text *t, int length)
{
    if (!t->chars || t->length + length >= t->capacity)
        t->chars = grown(t->chars, t->length, length + 1, 1, &t->capacity);
    t->length += length;
    t->chars[t->length] = '\0';
    return t->chars + t->length - length;
}

void add_chars(text *t, const char *chars, int length)
{
    memcpy(extend(t, length), chars, (size_t)length);
}

static void add_formatted(text *t, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    const int length = vsnprintf(NULL, 0, format, arguments);
    vsnprintf(extend(t, length), (size_t)length + 1, format, again);
    va_end(again);
}

void add(text *t, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_formatted(t, format, arguments);
    va_end(arguments);
}

char *format_text(const char *format, ...)
{
    text t = {0};
    va_list arguments;
    va_start(arguments, format);
    add_formatted(&t, format, arguments);
    va_end(arguments);
    return t.chars;
}

char *read_file(const char *path)
{
    FILE *file = fopen(path, "rb");
    if (!file) return NULL;
    text t = {0};
    char block[BUFSIZ];
    do add_chars(&t, block, (int)fread(block, 1, sizeof block, file));
    while (!feof(file) && !ferror(file));
    const bool failed = ferror(file);
    fclose(file);
    return failed ? NULL : t.chars;
}

void write_file(const char *path, text t)
{
    FILE *file = path ? fopen(path, "wb") : stdout;
    const bool written = file && fwrite(t.chars, 1, (size_t)t.length, file) == (size_t)t.length;
    if (!file || (path ? fclose(file) : fflush(file)) != 0 || !written)
        die(3, "cannot write %s: %s", path ? path : "the output", strerror(errno));
}

bool among(const char *word, const char *words)
{
    const size_t length = strlen(word);
    for (const char *at = words; length > 0 && (at = strstr(at, word)); at++)
        if ((at == words || at[-1] == ' ') && (at[length] == ' ' || !at[length])) return true;
    return false;
}

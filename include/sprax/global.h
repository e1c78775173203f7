/* Global arrays: elements of any type, shared among ranks by a distribution and named by their
 * global index. Any C compiler builds such a program, which then reads remote elements one at a
 * time; sprax-cc builds a fast one that computes the same. docs/compiler.md has the whole story.
 *
 *     SPRAX_GLOBAL(double) x, y;
 *     SPRAX_CREATE(&x, d);
 *     SPRAX_CREATE(&y, d);
 *     SPRAX_FORALL (i, d)
 *         SPRAX_AT(y, i) = SPRAX_GET(x, neighbour(i));
 *
 * notation.h states what each form means. A rank's arrays belong to the thread that made them. */
#ifndef SPRAX_GLOBAL_H
#define SPRAX_GLOBAL_H

#include <sprax/ranks.h>

#include <stdio.h>
#include <stdlib.h>

/* An array of zeros. `handle` is the address of a SPRAX_GLOBAL(T). All three calls are collective,
 * and none may be made inside a parallel loop. */
SPRAX_API sprax_status sprax_global_create(const sprax_distribution *d, size_t element_size,
                                           const sprax_options *options, void *handle);
SPRAX_API void sprax_global_destroy(void *handle);

/* Moves the elements to another distribution of the same size. Each keeps its index. */
SPRAX_API sprax_status sprax_global_redistribute(void *array, const sprax_distribution *to);

/* It lasts until the array is redistributed or destroyed. */
SPRAX_API const sprax_distribution *sprax_global_distribution(const void *array);

/* What this rank's loops have done so far. */
typedef struct {
    int64_t remote_reads;                           /* made one at a time */
    int64_t plain_loops, local_loops;               /* as written; optimised, with no messages */
    int64_t replicating_loops, prefetching_loops;   /* optimised, with messages */
    int64_t inspections, batches;                   /* for replicas; for prefetching */
    int64_t overlapped_iterations;                  /* run while an exchange was under way */
    int64_t replica_bytes, slot_bytes, cache_bytes; /* the most held at once */
    double inspector_seconds;
} sprax_global_counts;

SPRAX_API void sprax_global_count(sprax_global_counts *counts);

/* The notation cannot return a status. So, like assert, it ends the program from the program's own
 * code, and the launcher then ends the other ranks. */
static inline void sprax_check(sprax_status status, const char *file, int line)
{
    if (status == SPRAX_OK) return;
    fprintf(stderr, "sprax: %s:%d: %s\n", file, line, sprax_last_error());
    fflush(NULL);
    _Exit(status == SPRAX_ERROR_INPUT ? 2 : 3);
}

#define SPRAX_CHECK(call) sprax_check(call, __FILE__, __LINE__)
#define SPRAX_CREATE(handle, d)                                                                    \
    SPRAX_CHECK(sprax_global_create(d, sizeof ***(handle), NULL, handle))

/* The sum, greatest or least of one value from each rank of a distribution. Collective. */
static inline double sprax_global_reduce(const sprax_distribution *d, sprax_reduction how,
                                         double value)
{
    SPRAX_CHECK(sprax_comm_reduce(sprax_distribution_comm(d), how, 1, &value));
    return value;
}

/* The rest serves the notation. */

/* The global index of each of a rank's own elements. */
typedef struct {
    int64_t count, first;
    int64_t chunk, period; /* cyclic: after `chunk` indices, the next are `period` further on */
    const int64_t *list;
} sprax_owned;

static inline int64_t sprax_owned_index(sprax_owned owned, int64_t local)
{
    if (owned.list) return owned.list[local];
    if (!owned.chunk) return owned.first + local;
    return owned.first + local / owned.chunk * owned.period + local % owned.chunk;
}

/* How an array begins. Its first `count` elements have the indices from `first` on. */
typedef struct {
    char *elements;
    int64_t first, count;
} sprax_global_head;

typedef enum {
    SPRAX_ACCESS_AT,
    SPRAX_ACCESS_GET,
    SPRAX_ACCESS_PUT,
    SPRAX_ACCESS_ADD,
    SPRAX_ACCESS_MIN,
    SPRAX_ACCESS_MAX
} sprax_access_kind;

/* With the size of an element, these tell its type. */
typedef enum {
    SPRAX_NUMBER_NONE,
    SPRAX_NUMBER_SIGNED,
    SPRAX_NUMBER_UNSIGNED,
    SPRAX_NUMBER_REAL,
    SPRAX_NUMBER_COMPLEX
} sprax_number_kind;

SPRAX_API sprax_status sprax_loop_begin(const sprax_distribution *d, sprax_owned *owned);
SPRAX_API sprax_status sprax_loop_end(void);

/* Points at an element: where it is owned, at the element itself, and else at its copy in `room`.
 * With no room it must be owned. */
SPRAX_API sprax_status sprax_global_find(const void *array, int64_t index, void *room,
                                         void **element);
SPRAX_API sprax_status sprax_global_update(void *array, int64_t index, sprax_access_kind kind,
                                           sprax_number_kind number, const void *value);

static inline void *sprax_global_element(const void *array, int64_t index, size_t size, void *room,
                                         const char *file, int line)
{
    const sprax_global_head *head = (const sprax_global_head *)array;
    if (head && (uint64_t)index - (uint64_t)head->first < (uint64_t)head->count)
        return head->elements + (size_t)(index - head->first) * size;
    void *element = NULL;
    sprax_check(sprax_global_find(array, index, room, &element), file, line);
    return element;
}

typedef struct {
    sprax_owned owned;
    int64_t next;
    bool open;
} sprax_loop;

static inline sprax_loop sprax_loop_open(const sprax_distribution *d, const char *file, int line)
{
    sprax_owned owned;
    sprax_check(sprax_loop_begin(d, &owned), file, line);
    const sprax_loop loop = {owned, 0, true};
    return loop;
}

static inline bool sprax_loop_next(sprax_loop *loop, int64_t *index)
{
    if (loop->next == loop->owned.count) return false;
    *index = sprax_owned_index(loop->owned, loop->next++);
    return true;
}

#ifndef SPRAX_CC_PREPROCESSING
/* The type of a handle. It cannot be dereferenced; copying it copies no elements. */
#define SPRAX_GLOBAL(T) __typeof__(__typeof__(T)(*)[])
#include <sprax/notation.h>
#else
/* sprax-cc expands every other macro first, and finds these spelt just so. */
#define SPRAX_GLOBAL(T) __typeof__(__typeof__(T)(*)[1])
/* clang-format off */
#define SPRAX_FORALL(i, d) SPRAX_FORALL(i, d)
#define SPRAX_EACH_RANK(d) SPRAX_EACH_RANK(d)
/* clang-format on */
#define SPRAX_AT(a, i) SPRAX_AT(a, i)
#define SPRAX_GET(a, i) SPRAX_GET(a, i)
#define SPRAX_PUT(a, i, ...) SPRAX_PUT(a, i, __VA_ARGS__)
#define SPRAX_ADD(a, i, v) SPRAX_ADD(a, i, v)
#define SPRAX_KEEP_MIN(a, i, v) SPRAX_KEEP_MIN(a, i, v)
#define SPRAX_KEEP_MAX(a, i, v) SPRAX_KEEP_MAX(a, i, v)
#if defined __FAST_MATH__ || defined __ASSOCIATIVE_MATH__ || defined __RECIPROCAL_MATH__ ||        \
    defined __FP_FAST_FMA || __FLT_EVAL_METHOD__ % 16 != 0
enum { SPRAX_CC_LOOSE_REALS }; /* two copies of one expression may round differently */
#endif
#endif

#include <sprax/executor.h>

#endif

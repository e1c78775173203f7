/* What the code that sprax-cc writes calls. Programs need only global.h.
 *
 * An optimised loop is a *run*. The library hands out stretches of iterations, each for one pass:
 * an inspector, which notes the index of each access, or the executor, in which the n-th execution
 * of an access finds its element at items[slots[n]]. */
#ifndef SPRAX_EXECUTOR_H
#define SPRAX_EXECUTOR_H

#include <sprax/global.h>

enum { SPRAX_MOST_USES = 32, SPRAX_MOST_ACCESSES = 64, SPRAX_EXECUTOR = -1 };

typedef enum {
    SPRAX_KEEP_ORIGINAL,
    SPRAX_RUN_LOCALLY, /* every access is to the iteration's own element */
    SPRAX_PREFETCH,
    SPRAX_REPLICATE,
    SPRAX_REPLICATE_AND_AGREE /* some ranks may find their site stale, and others not */
} sprax_strategy;

/* Where a loop keeps what it has inspected. The program sets `stale`. */
typedef struct {
    struct spx_schedule *schedule;
    bool stale;
} sprax_site;

typedef struct {
    size_t in_element, in_item, size;
} sprax_field;

/* One way in which a loop uses one array. SPRAX_ACCESS_AT stands for the iteration's own element.
 */
typedef struct {
    void *array;
    sprax_access_kind kind;
    sprax_number_kind number;
    int pass; /* the inspector that notes its indices, which may depend on earlier passes' items */
    /* The fields, a bit each, that must not change during the loop, and those that it changes. */
    uint64_t needs, changes;
    bool movable; /* own elements that are only read: if they lie elsewhere, a copy will do */
    /* An item is a whole element, unless fields are listed. */
    size_t item_size;
    int fields;
    const sprax_field *field;
} sprax_use;

typedef struct {
    int uses, accesses, passes;
    const sprax_use *use;
    const int *use_of; /* each access but those to own elements */
    bool any_order;    /* no iteration depends on an earlier one */
} sprax_loop_form;

typedef struct {
    int64_t *next, *end, *begin;
} sprax_notes;

typedef struct {
    int pass;
    int64_t begin, end;
    sprax_owned owned;
    void *items[SPRAX_MOST_USES];
    const int32_t *slots[SPRAX_MOST_ACCESSES];
    sprax_notes *notes;  /* of each access */
    bool outgrows_cache; /* the items do, so it pays to fetch them ahead */

    /* The library's own. */
    const sprax_loop_form *form;
    const sprax_distribution *d;
    sprax_site *site;
    struct spx_schedule *schedule;
    uint32_t copies; /* the uses whose items are such a copy */
    int stage;
    bool holds_memory, accepted;
} sprax_run;

/* Collective. Unless run->accepted, the arrays are not as the optimised loop needs them, and the
 * original must run. */
SPRAX_API sprax_status sprax_run_begin(const sprax_distribution *d, const sprax_loop_form *form,
                                       sprax_strategy strategy, sprax_site *site, sprax_run *run);

/* Sets the next pass and stretch, or else *done. */
SPRAX_API sprax_status sprax_run_advance(sprax_run *run, bool *done);
SPRAX_API sprax_status sprax_notes_grow(sprax_notes *notes);

static inline bool sprax_run_next(sprax_run *run, const char *file, int line)
{
    bool done = false;
    sprax_check(sprax_run_advance(run, &done), file, line);
    return !done;
}

static inline void sprax_note(sprax_notes *notes, int64_t index)
{
    if (notes->next == notes->end) sprax_check(sprax_notes_grow(notes), __FILE__, __LINE__);
    *notes->next++ = index;
}

/* The slots tell which items come next, so the executor can ask for them this far ahead. */
enum { SPRAX_SLOTS_AHEAD = 48 };

/* A constant `item_size` of 0 fetches nothing. */
static inline int32_t sprax_take_slot(const int32_t **slots, const void *items, size_t item_size)
{
    if (item_size)
        __builtin_prefetch((const char *)items + (size_t)(*slots)[SPRAX_SLOTS_AHEAD] * item_size);
    return *(*slots)++;
}

#endif

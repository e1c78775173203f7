#include "runtime/array.h"
#include "base/memory.h"
#include "base/status.h"

#include <pthread.h>
#include <stdatomic.h>

enum { MOST_CONTEXTS = 4, MOST_RANGES = 16, HOST = 0 };

typedef struct {
    const sprax_context *context;
    void *memory;
    bool valid;
} incarnation;

/* The open accesses of one kind to one range. */
typedef struct {
    size_t offset, bytes;
    bool writes;
    int count;
} open_range;

struct spx_array {
    size_t bytes;
    bool borrowed;
    atomic_int references;
    pthread_mutex_t guard;
    incarnation place[MOST_CONTEXTS];
    int writer; /* the place of the open writes */
    int ranges;
    open_range open[MOST_RANGES];
};

sprax_status spx_array_create(size_t bytes, spx_array **array)
{
    *array = spx_alloc(1, sizeof **array);
    if (!*array) return SPRAX_ERROR_MEMORY;
    **array = (spx_array){.bytes = bytes, .references = 1, .place = {{sprax_context_host(), 0, 0}}};
    pthread_mutex_init(&(*array)->guard, NULL);
    return SPRAX_OK;
}

sprax_status spx_array_borrow(size_t bytes, void *host, spx_array **array)
{
    SPX_TRY(spx_array_create(bytes, array));
    (*array)->place[HOST].memory = host;
    (*array)->place[HOST].valid = (*array)->borrowed = host != NULL;
    return SPRAX_OK;
}

sprax_status spx_array_adopt(size_t bytes, void *host, spx_array **array)
{
    const sprax_status status = spx_array_borrow(bytes, host, array);
    if (status == SPRAX_OK)
        (*array)->borrowed = false;
    else
        spx_free(host);
    return status;
}

spx_array *spx_array_retain(spx_array *array)
{
    array->references++;
    return array;
}

static sprax_status give_memory(const spx_array *array, incarnation *place)
{
    return place->memory ? SPRAX_OK
                         : place->context->allocate(place->context, array->bytes, &place->memory);
}

static sprax_status refresh_host(spx_array *array)
{
    incarnation *host = &array->place[HOST];
    SPX_TRY(give_memory(array, host));
    for (const incarnation *from = host + 1; !host->valid && from < host + MOST_CONTEXTS; from++) {
        if (!from->valid) continue;
        SPX_TRY(from->context->download(from->context, from->memory, array->bytes, host->memory));
        host->valid = true;
    }
    return SPRAX_OK;
}

/* Brings one incarnation up to date, by way of the host. An array never written needs no copy. */
static sprax_status refresh(spx_array *array, incarnation *place)
{
    const incarnation *host = &array->place[HOST];
    bool written = false;
    for (int i = 0; i < MOST_CONTEXTS; i++) written |= array->place[i].valid;
    if (place->valid || !written) return SPRAX_OK;
    SPX_TRY(refresh_host(array));
    if (place == host) return SPRAX_OK;
    return place->context->upload(place->context, host->memory, array->bytes, place->memory);
}

void spx_array_destroy(spx_array **handle)
{
    spx_array *array = *handle;
    *handle = NULL;
    if (!array || --array->references > 0) return;
    if (array->borrowed) (void)refresh_host(array);
    for (int i = array->borrowed; i < MOST_CONTEXTS; i++) {
        const incarnation *place = &array->place[i];
        if (place->memory) place->context->free(place->context, place->memory);
    }
    pthread_mutex_destroy(&array->guard);
    spx_free(array);
}

static int place_of(spx_array *array, const sprax_context *context)
{
    for (int i = 0; i < MOST_CONTEXTS; i++) {
        if (!array->place[i].context) array->place[i].context = context;
        if (array->place[i].context == context) return i;
    }
    return -1;
}

static open_range *find_range(spx_array *array, open_range wanted)
{
    for (open_range *range = array->open; range < array->open + array->ranges; range++)
        if (range->offset == wanted.offset && range->bytes == wanted.bytes &&
            range->writes == wanted.writes)
            return range;
    return NULL;
}

static sprax_status check_conflicts(const spx_array *array, int place, open_range wanted)
{
    for (const open_range *range = array->open; range < array->open + array->ranges; range++) {
        const bool overlap = wanted.offset < range->offset + range->bytes &&
                             range->offset < wanted.offset + wanted.bytes;
        if (range->writes && (overlap || place != array->writer))
            return sprax_fail(SPRAX_ERROR_CONFLICT, "the values are open for writing on %s",
                              array->place[array->writer].context->name);
        if (wanted.writes && overlap)
            return sprax_fail(SPRAX_ERROR_CONFLICT,
                              "the values cannot be written while they are open for reading");
    }
    return SPRAX_OK;
}

static sprax_status open_access(spx_array *array, const sprax_context *context, sprax_access how,
                                open_range wanted, void **memory)
{
    const int index = place_of(array, context);
    open_range *range = find_range(array, wanted);
    if (index < 0 || (!range && array->ranges == MOST_RANGES))
        return sprax_fail(SPRAX_ERROR_UNSUPPORTED,
                          "an array has at most %d contexts and %d different views open",
                          MOST_CONTEXTS, MOST_RANGES);
    SPX_TRY(check_conflicts(array, index, wanted));

    incarnation *place = &array->place[index];
    SPX_TRY(give_memory(array, place));
    if (how != SPRAX_WRITE_ONLY || wanted.bytes < array->bytes) SPX_TRY(refresh(array, place));
    place->valid = true;
    if (wanted.writes) {
        for (int i = 0; i < MOST_CONTEXTS; i++) array->place[i].valid = i == index;
        array->writer = index;
    }
    if (range)
        range->count++;
    else
        array->open[array->ranges++] = wanted;
    *memory = (char *)place->memory + wanted.offset;
    return SPRAX_OK;
}

sprax_status spx_array_access(spx_array *array, const sprax_context *context, sprax_access how,
                              size_t offset, size_t bytes, void **memory)
{
    *memory = NULL;
    pthread_mutex_lock(&array->guard);
    const sprax_status status =
        open_access(array, context ? context : sprax_context_host(), how,
                    (open_range){offset, bytes, how != SPRAX_READ, 1}, memory);
    pthread_mutex_unlock(&array->guard);
    return status;
}

void spx_array_release(spx_array *array, sprax_access how, size_t offset, size_t bytes)
{
    pthread_mutex_lock(&array->guard);
    open_range *range = find_range(array, (open_range){offset, bytes, how != SPRAX_READ, 1});
    if (range && --range->count == 0) *range = array->open[--array->ranges];
    pthread_mutex_unlock(&array->guard);
}

const void *spx_array_host_address(const spx_array *array)
{
    return array->place[HOST].memory;
}

#include "runtime/array.h"
#include "base/memory.h"
#include "base/status.h"
#include "runtime/module.h"
#include "runtime/pool.h"
#include "runtime/transfer.h"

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
    incarnation *lent; /* the borrowed one, which is always valid; or NULL */
    void *lenders_stream;
    const sprax_context *preferred;
    const sprax_context *_Atomic only_on; /* the device with the one valid incarnation, or NULL */
    incarnation *arriving;                /* where `transfer` goes, or NULL */
    spx_transfer transfer;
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
    (*array)->place[HOST].valid = host != NULL;
    if (host) (*array)->lent = &(*array)->place[HOST];
    return SPRAX_OK;
}

sprax_status spx_array_borrow_device(const sprax_context *context, size_t bytes, void *memory,
                                     void *stream, spx_array **array)
{
    SPX_TRY(spx_device_usable());
    if (bytes > 0) SPX_TRY(context->device->check_address(memory));
    SPX_TRY(spx_array_create(bytes, array));
    (*array)->preferred = context;
    if (bytes == 0) return SPRAX_OK;
    (*array)->lent = &(*array)->place[HOST + 1];
    *(*array)->lent = (incarnation){context, memory, true};
    if (stream) SPX_TRY(context->device->stream_adopt(stream));
    (*array)->lenders_stream = stream;
    return SPRAX_OK;
}

sprax_status spx_array_adopt(size_t bytes, void *host, spx_array **array)
{
    const sprax_status status = spx_array_borrow(bytes, host, array);
    if (status == SPRAX_OK)
        (*array)->lent = NULL;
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
    if (place->memory) return SPRAX_OK;
    return spx_pool_take(place->context, SPRAX_DEVICE_MEMORY, array->bytes, &place->memory);
}

/* Copies a range between two incarnations, by way of the host's. */
static sprax_status copy(spx_array *array, const incarnation *from, const incarnation *to,
                         size_t offset, size_t bytes)
{
    incarnation *host = &array->place[HOST];
    if (from == to || bytes == 0) return SPRAX_OK;
    SPX_TRY(give_memory(array, host));
    char *between = (char *)host->memory + offset;
    if (from != host)
        SPX_TRY(
            from->context->download(from->context, (char *)from->memory + offset, bytes, between));
    if (to == host) return SPRAX_OK;
    return to->context->upload(to->context, between, bytes, (char *)to->memory + offset);
}

/* The host's where that is valid. NULL for an array never written. */
static const incarnation *first_valid(const spx_array *array)
{
    for (int i = 0; i < MOST_CONTEXTS; i++)
        if (array->place[i].valid) return &array->place[i];
    return NULL;
}

static void validate(spx_array *array, incarnation *place)
{
    place->valid = true;
    if (array->place[HOST].valid && array->only_on) array->only_on = NULL;
}

static sprax_status refresh(spx_array *array, incarnation *place)
{
    const incarnation *from = first_valid(array);
    if (place->valid || !from) return SPRAX_OK;
    SPX_TRY(copy(array, from, place, 0, array->bytes));
    validate(array, &array->place[HOST]);
    return SPRAX_OK;
}

static sprax_status arrive(spx_array *array)
{
    incarnation *place = array->arriving;
    if (!place) return SPRAX_OK;
    array->arriving = NULL;
    SPX_TRY(spx_transfer_finish(&array->transfer));
    validate(array, place);
    return SPRAX_OK;
}

void spx_array_destroy(spx_array **handle)
{
    spx_array *array = *handle;
    *handle = NULL;
    if (!array || --array->references > 0) return;
    (void)arrive(array);
    if (array->lenders_stream && spx_device_usable() == SPRAX_OK)
        array->lent->context->device->stream_destroy(array->lenders_stream, true);
    for (const incarnation *place = array->place; place < array->place + MOST_CONTEXTS; place++)
        if (place != array->lent && place->memory)
            spx_pool_give(place->context, SPRAX_DEVICE_MEMORY, array->bytes, place->memory);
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

/* Finds the incarnation for an access that is allowed, and gives it memory. */
static sprax_status admit(spx_array *array, const sprax_context *context, open_range wanted,
                          incarnation **place)
{
    const int index = place_of(array, context ? context : sprax_context_host());
    if (index < 0 || (array->ranges == MOST_RANGES && !find_range(array, wanted))) {
        (void)sprax_fail(SPRAX_ERROR_UNSUPPORTED,
                         "an array has at most %d contexts and %d different views open",
                         MOST_CONTEXTS, MOST_RANGES);
        return SPRAX_ERROR_UNSUPPORTED;
    }
    *place = &array->place[index];
    SPX_TRY(check_conflicts(array, index, wanted));
    SPX_TRY(arrive(array));
    return give_memory(array, *place);
}

static inline void note_open(spx_array *array, open_range wanted)
{
    open_range *range = find_range(array, wanted);
    if (range)
        range->count++;
    else
        array->open[array->ranges++] = wanted;
}

static sprax_status open_owned(spx_array *array, incarnation *place, sprax_access how,
                               open_range wanted)
{
    if (how != SPRAX_WRITE_ONLY || wanted.bytes < array->bytes) SPX_TRY(refresh(array, place));
    validate(array, place);
    if (!wanted.writes) return SPRAX_OK;
    for (int i = 0; i < MOST_CONTEXTS; i++) array->place[i].valid = &array->place[i] == place;
    if (place->context->device || array->only_on)
        array->only_on = place->context->device ? place->context : NULL;
    return SPRAX_OK;
}

static sprax_status open_borrowed(spx_array *array, const incarnation *place, sprax_access how,
                                  open_range wanted)
{
    if (array->lenders_stream)
        SPX_TRY(spx_context_follow(array->lent->context, array->lenders_stream));
    if (how == SPRAX_WRITE_ONLY) return SPRAX_OK;
    return copy(array, array->lent, place, wanted.offset, wanted.bytes);
}

static sprax_status close_borrowed(spx_array *array, open_range range)
{
    const sprax_context *context = array->lent->context;
    if (range.writes)
        SPX_TRY(copy(array, &array->place[array->writer], array->lent, range.offset, range.bytes));
    if (!context->device) return SPRAX_OK;
    return array->lenders_stream ? sprax_context_precede(context, array->lenders_stream)
                                 : sprax_context_wait(context);
}

static inline sprax_status open_access(spx_array *array, const sprax_context *context,
                                       sprax_access how, open_range wanted, void **memory)
{
    incarnation *place = &array->place[HOST];
    /* The usual case, an idle array that has never left the host, has nothing to check or move. */
    if (context || array->ranges > 0 || !place->valid || place[1].context) {
        SPX_TRY(admit(array, context, wanted, &place));
        SPX_TRY(array->lent ? open_borrowed(array, place, how, wanted)
                            : open_owned(array, place, how, wanted));
    }
    if (wanted.writes) array->writer = (int)(place - array->place);
    note_open(array, wanted);
    *memory = (char *)place->memory + wanted.offset;
    return SPRAX_OK;
}

sprax_status spx_array_access(spx_array *array, const sprax_context *context, sprax_access how,
                              size_t offset, size_t bytes, void **memory)
{
    *memory = NULL;
    pthread_mutex_lock(&array->guard);
    const sprax_status status =
        open_access(array, context, how, (open_range){offset, bytes, how != SPRAX_READ, 1}, memory);
    pthread_mutex_unlock(&array->guard);
    return status;
}

sprax_status spx_array_release(spx_array *array, sprax_access how, size_t offset, size_t bytes)
{
    pthread_mutex_lock(&array->guard);
    open_range *range = find_range(array, (open_range){offset, bytes, how != SPRAX_READ, 1});
    const bool travels = array->lent && array->place[HOST + 1].context;
    const sprax_status status = range && travels ? close_borrowed(array, *range) : SPRAX_OK;
    if (range && --range->count == 0) *range = array->open[--array->ranges];
    pthread_mutex_unlock(&array->guard);
    return status;
}

/* Only a copy between the host and a device can be left to run; any other is made at once. */
static sprax_status prefetch(spx_array *array, const sprax_context *context, open_range wanted)
{
    incarnation *place = NULL;
    SPX_TRY(admit(array, array->lent ? array->lent->context : context, wanted, &place));
    const incarnation *host = &array->place[HOST], *from = first_valid(array);
    const bool down = place == host;
    void *memory = NULL;
    if (place->valid || !from || array->bytes == 0 || (!down && from != host) ||
        !(down ? from : place)->context->device)
        return open_access(array, place->context, SPRAX_READ, wanted, &memory);
    SPX_TRY(spx_transfer_start((down ? from : place)->context, down ? SPRAX_DOWNLOAD : SPRAX_UPLOAD,
                               from->memory, array->bytes, place->memory, &array->transfer));
    array->arriving = place;
    note_open(array, wanted);
    return SPRAX_OK;
}

sprax_status spx_array_prefetch(spx_array *array, const sprax_context *context, size_t offset,
                                size_t bytes)
{
    pthread_mutex_lock(&array->guard);
    const sprax_status status = prefetch(array, context, (open_range){offset, bytes, false, 1});
    pthread_mutex_unlock(&array->guard);
    return status;
}

sprax_status spx_array_arrive(spx_array *array)
{
    pthread_mutex_lock(&array->guard);
    const sprax_status status = arrive(array);
    pthread_mutex_unlock(&array->guard);
    return status;
}

bool spx_array_has_arrived(spx_array *array)
{
    bool happened = true;
    pthread_mutex_lock(&array->guard);
    const bool failed =
        array->arriving && spx_event_test(array->transfer.done, &happened) != SPRAX_OK;
    pthread_mutex_unlock(&array->guard);
    return happened || failed;
}

void spx_array_prefer(spx_array *array, const sprax_context *device)
{
    array->preferred = device;
}

const sprax_context *spx_array_preferred(const spx_array *array)
{
    return array->preferred;
}

const sprax_context *spx_array_device(const spx_array *array)
{
    return array->preferred ? array->preferred : array->only_on;
}

const void *spx_array_address(const spx_array *array)
{
    return (array->lent ? array->lent : &array->place[HOST])->memory;
}

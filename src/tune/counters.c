#include "tune/counters.h"

#include <math.h>

const char *const spx_index_names[] = {"l1_index", "l2_index", "l3_index", "branch_index"};

#ifdef SPX_HAVE_PAPI

#include "base/options.h"
#include "base/scope.h"
#include "base/status.h"

#include <papi.h>
#include <pthread.h>

enum { L1, L2, L3, MISPREDICTED, PREDICTED, EVENT_COUNT, COUNTED_ENTRIES = 1 << 22 };
static const int EVENTS[] = {PAPI_L1_DCM, PAPI_L2_DCM, PAPI_L3_TCM, PAPI_BR_MSP, PAPI_BR_PRC};

static const char *missing = "PAPI can count nothing on this machine";

static unsigned long thread_id(void)
{
    return (unsigned long)pthread_self();
}

/* One event at a time, since a processor may be unable to count them together. */
static bool start_counting(int event, int *set)
{
    return PAPI_create_eventset(set) == PAPI_OK && PAPI_add_event(*set, event) == PAPI_OK &&
           PAPI_start(*set) == PAPI_OK;
}

static void end_counting(int *set)
{
    PAPI_cleanup_eventset(*set);
    PAPI_destroy_eventset(set);
}

static void start_papi(void)
{
    if (PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT) return;
    if (PAPI_thread_init(thread_id) != PAPI_OK) return;
    /* A virtual machine may list events that it cannot count. */
    for (int e = 0; e < EVENT_COUNT; e++) {
        int set = PAPI_NULL;
        long long count = 0;
        if (start_counting(EVENTS[e], &set) && PAPI_stop(set, &count) == PAPI_OK) missing = NULL;
        end_counting(&set);
    }
}

const char *spx_counters_missing(void)
{
    static pthread_once_t started = PTHREAD_ONCE_INIT;
    pthread_once(&started, start_papi);
    return missing;
}

static sprax_status count_event(const spx_stopwatch *watch, spx_storage *storage, int event,
                                int64_t products, double *each)
{
    int set = PAPI_NULL;
    long long count = 0;
    sprax_status status = SPRAX_OK;
    *each = NAN;
    if (start_counting(event, &set)) {
        for (int64_t k = 0; k < products && status == SPRAX_OK; k++)
            status = spx_storage_multiply(storage, 1, watch->x, watch->y);
        if (PAPI_stop(set, &count) == PAPI_OK) *each = (double)count / (double)products;
    }
    end_counting(&set);
    return status;
}

sprax_status spx_count_indices(const spx_stopwatch *watch, spx_storage *storage, int64_t entries,
                               double indices[SPX_INDEX_COUNT])
{
    double count[EVENT_COUNT] = {NAN, NAN, NAN, NAN, NAN};
    sprax_options *alone = NULL;
    SPX_TRY(sprax_options_create(spx_options_default(), &alone));
    sprax_status status = sprax_options_set(alone, "threads", "1");
    const spx_scope outer = spx_scope_enter(alone);
    const int64_t products = 1 + COUNTED_ENTRIES / (entries + 1024);
    for (int e = 0; e < EVENT_COUNT && status == SPRAX_OK && !spx_counters_missing(); e++)
        status = count_event(watch, storage, EVENTS[e], products, &count[e]);
    spx_scope_leave(outer);
    sprax_options_destroy(&alone);

    for (int level = L1; level <= L3; level++)
        indices[level] = 100 * count[level] / (double)entries;
    indices[MISPREDICTED] = 100 * count[MISPREDICTED] / (count[MISPREDICTED] + count[PREDICTED]);
    return status;
}

#else

const char *spx_counters_missing(void)
{
    return "sprax was built without PAPI (libpapi-dev)";
}

sprax_status spx_count_indices(const spx_stopwatch *watch, spx_storage *storage, int64_t entries,
                               double indices[SPX_INDEX_COUNT])
{
    (void)watch, (void)storage, (void)entries;
    for (int k = 0; k < SPX_INDEX_COUNT; k++) indices[k] = NAN;
    return SPRAX_OK;
}

#endif

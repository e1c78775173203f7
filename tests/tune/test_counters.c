/* Virtual machines have no counters, so this program stands in for PAPI. */
#include "tune/counters.h"
#include "tune/matrices.h"

#ifdef SPX_HAVE_PAPI

#include <papi.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"

static int counted, open_sets;

/* clang-format off */
int PAPI_library_init(int version) { return version; }
int PAPI_thread_init(unsigned long (*id_fn)(void)) { return PAPI_OK; }
int PAPI_create_eventset(int *EventSet) { *EventSet = open_sets++; return PAPI_OK; }
int PAPI_add_event(int EventSet, int Event) { counted = Event; return PAPI_OK; }
int PAPI_start(int EventSet) { return counted == PAPI_L3_TCM ? PAPI_ENOEVNT : PAPI_OK; }
int PAPI_cleanup_eventset(int EventSet) { return PAPI_OK; }
int PAPI_destroy_eventset(int *EventSet) { *EventSet = --open_sets; return PAPI_OK; }
/* clang-format on */

int PAPI_stop(int EventSet, long long *values)
{
    *values = counted == PAPI_L1_DCM || counted == PAPI_BR_PRC ? 3000000 : 1000000;
    return PAPI_OK;
}

#endif

TEST(indices_follow_sandhus_formulas)
{
    sprax_matrix *a = generated("diagonal:10", "");
    spx_stopwatch watch;
    spx_storage *storage = NULL;
    double indices[SPX_INDEX_COUNT];
    assert_ok(spx_stopwatch_create(spx_matrix_csr(a), false, &watch));
    assert_ok(spx_storage_create(spx_matrix_csr(a), "csr", &storage));
    /* So many entries are counted in a single product. */
    assert_ok(spx_count_indices(&watch, storage, 10000000, indices));
    assert_true(isnan(indices[2]));
#ifdef SPX_HAVE_PAPI
    assert_null(spx_counters_missing());
    assert_true(indices[0] == 30 && indices[1] == 10 && indices[3] == 25 && open_sets == 0);
#endif
    spx_storage_destroy(&storage);
    spx_stopwatch_free(&watch);
    sprax_matrix_destroy(&a);
}

RUN_TESTS(cmocka_unit_test(indices_follow_sandhus_formulas))

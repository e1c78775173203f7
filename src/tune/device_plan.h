/* The choice of a format for a device, from a model of the bytes that a product moves. */
#ifndef SPX_TUNE_DEVICE_PLAN_H
#define SPX_TUNE_DEVICE_PLAN_H

#include "base/text.h"
#include "format/device/storage.h"

enum { SPX_DEVICE_CANDIDATES = 12 };

typedef struct {
    const char *format;
    double bytes;     /* predicted for one product, vectors included; 0 where it is ruled out */
    char reason[120]; /* what the prediction rests on, or why there is none */
} spx_device_candidate;

/* Plain data: it needs no release. */
typedef struct {
    const char *device, *format;
    bool pinned;
    int count;
    spx_device_candidate candidate[SPX_DEVICE_CANDIDATES];
} spx_device_plan;

/* Sets the candidates and the format, for a device with this many multiprocessors. */
sprax_status spx_device_predict(const sprax_csr *a, int64_t units, spx_device_plan *plan);

/* Chooses a format, or takes `pinned` unless that is NULL, and builds the storage. A pinned host
 * variant ("sell+triangle") gets its base format. `plan` may be NULL. */
sprax_status spx_device_plan_storage(const sprax_context *context, const sprax_csr *a,
                                     const char *pinned, spx_device_plan *plan,
                                     spx_device_storage **storage);

/* Appends the choice and its reasons: whole lines, or the member "device_plan" of an open JSON
 * object. */
void spx_device_plan_explain(const spx_device_plan *plan, sprax_rendering rendering,
                             spx_text *text);

#endif

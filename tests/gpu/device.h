/* What the tests of a device share. They run on OpenCL, or on the device that SPRAX_TEST_DEVICE
 * names. */
#ifndef TESTS_GPU_DEVICE_H
#define TESTS_GPU_DEVICE_H

#include "base/scalar.h"
#include "runtime/device_vector.h"
#include "support/support.h"

#include <stdlib.h>

static const sprax_type device_types[] = {SPRAX_DOUBLE, SPRAX_FLOAT, SPRAX_COMPLEX_DOUBLE,
                                          SPRAX_COMPLEX_FLOAT};

static inline const sprax_context *device(void)
{
    const char *name = getenv("SPRAX_TEST_DEVICE");
    const sprax_context *context = NULL;
    assert_ok(sprax_context_find(name ? name : "opencl", &context));
    return context;
}

static inline spx_stream *stream(void)
{
    return spx_context_stream(device());
}

/* Values on the device, and a copy of them on the host. */
typedef struct {
    sprax_type type;
    int64_t n;
    void *host, *there;
} twin;

static inline size_t bytes_of(twin v)
{
    return (size_t)v.n * sprax_type_size(v.type);
}

static inline sprax_scalar at(twin v, int64_t i)
{
    return spx_scalar_load(v.type, v.host, i);
}

static inline void send(twin v)
{
    assert_ok(device()->upload(device(), v.host, bytes_of(v), v.there));
}

static inline twin fetched(twin v)
{
    assert_ok(device()->download(device(), v.there, bytes_of(v), v.host));
    return v;
}

static inline void set(twin v, int64_t i, sprax_scalar value)
{
    spx_scalar_store(v.type, value, fetched(v).host, i);
    send(v);
}

static inline twin random_twin(sprax_type type, int64_t n, uint64_t seed)
{
    twin v = {type, n, calloc((size_t)n + 1, sprax_type_size(type)), NULL};
    for (int64_t i = 0; i < n; i++) {
        const double re = random_uniform(&seed);
        spx_scalar_store(type, CMPLXL(re, random_uniform(&seed)), v.host, i);
    }
    assert_ok(device()->allocate(device(), bytes_of(v), &v.there));
    send(v);
    return v;
}

static inline spx_slot *slot(twin slots, int index)
{
    return (spx_slot *)slots.there + index;
}

static inline void release_twins(const twin *twins, int count)
{
    for (int k = 0; k < count; k++) {
        device()->free(device(), twins[k].there);
        free(twins[k].host);
    }
}

#define RELEASE(...) release_twins((twin[]){__VA_ARGS__}, COUNT(((twin[]){__VA_ARGS__})))

#endif

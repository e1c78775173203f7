/* libFuzzer's entry point. tests/fuzz/run builds it. */
#include "read_bytes.h"

/* NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming) */
bool __wrap_spx_memory_fits(double bytes);
int LLVMFuzzerTestOneInput(const char *bytes, size_t count);

/* A small memory, so that a short header cannot ask for a long time. */
bool __wrap_spx_memory_fits(double bytes)
{
    return bytes < 1 << 21;
}

int LLVMFuzzerTestOneInput(const char *bytes, size_t count)
{
    if (!survives(bytes, count)) abort();
    return 0;
}
/* NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming) */

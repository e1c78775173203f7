/* libFuzzer's entry point. tests/fuzz/run builds it. */
#include "read_bytes.h"

#include <archive.h>

/* NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming) */
bool __wrap_spx_memory_fits(double bytes);
int __real_archive_read_support_format_zip_streamable(struct archive *archive);
int __wrap_archive_read_support_format_zip_streamable(struct archive *archive);
int LLVMFuzzerTestOneInput(const char *bytes, size_t count);

/* With checksums, no changed .npz would reach our code. */
int __wrap_archive_read_support_format_zip_streamable(struct archive *archive)
{
    __real_archive_read_support_format_zip_streamable(archive);
    return archive_read_set_format_option(archive, "zip", "ignorecrc32", "1");
}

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

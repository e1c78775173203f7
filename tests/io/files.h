/* What the tests of files share: a scratch folder that goes when the program ends. */
#ifndef TESTS_IO_FILES_H
#define TESTS_IO_FILES_H

#include "base/scalar.h"
#include "support/support.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char scratch[] = P_tmpdir "/sprax-test-XXXXXX";

/* Returns how many files there were. */
static inline int empty_scratch(void)
{
    int count = 0;
    DIR *folder = opendir(scratch);
    if (!folder) return 0;
    for (const struct dirent *entry; (entry = readdir(folder));)
        count += unlinkat(dirfd(folder), entry->d_name, 0) == 0;
    closedir(folder);
    return count;
}

__attribute__((constructor)) static void enter_scratch(void)
{
    if (!mkdtemp(scratch) || chdir(scratch) != 0) abort();
}

__attribute__((destructor)) static void leave_scratch(void)
{
    empty_scratch();
    rmdir(scratch);
}

static inline const char *save_bytes(const char *name, const void *bytes, size_t count)
{
    unlink(name); /* overwriting makes some file systems wait for the disk */
    FILE *file = fopen(name, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, count, file), count);
    assert_int_equal(fclose(file), 0);
    return name;
}

static inline const char *save_text(const char *name, const char *text)
{
    return save_bytes(name, text, strlen(text));
}

/* The bytes, with a NUL after them. They last until the next call. */
static inline char *load_bytes(const char *name, size_t *count)
{
    static char bytes[1 << 16];
    FILE *file = fopen(name, "rb");
    assert_non_null(file);
    *count = fread(bytes, 1, sizeof bytes - 1, file);
    fclose(file);
    bytes[*count] = '\0';
    return bytes;
}

static inline void assert_same_matrix(const sprax_matrix *a, const sprax_matrix *b)
{
    sprax_arrays x, y;
    assert_ok(sprax_matrix_arrays(a, &x));
    assert_ok(sprax_matrix_arrays(b, &y));
    assert_true(x.type == y.type && x.rows == y.rows && x.cols == y.cols && x.entries == y.entries);
    assert_memory_equal(x.row, y.row, (size_t)(x.rows + 1) * sizeof(int64_t));
    assert_memory_equal(x.col, y.col, (size_t)x.entries * sizeof(int32_t));
    for (int64_t k = 0; k < x.entries; k++)
        assert_true(spx_scalar_load(x.type, x.value, k) == spx_scalar_load(y.type, y.value, k));
}

#endif

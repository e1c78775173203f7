/* Files by UTF-8 names, through Windows's wide calls. */
#include "posix.h"

#include <stdarg.h>
#include <windows.h>

enum { PATH_ROOM = 4096 };

typedef struct {
    wchar_t text[PATH_ROOM];
} wide_path;

/* A name that is too long becomes the empty one, which every call refuses. */
static const wchar_t *widen(const char *path, wide_path *wide)
{
    if (!MultiByteToWideChar(CP_UTF8, 0, path, -1, wide->text, PATH_ROOM)) wide->text[0] = L'\0';
    return wide->text;
}

#define WIDE(path) widen(path, &(wide_path){{0}})

int spx_posix_open(const char *path, int flags, ...)
{
    return _wopen(WIDE(path), flags | _O_BINARY, _S_IREAD | _S_IWRITE);
}

FILE *spx_posix_fopen(const char *path, const char *mode)
{
    return _wfopen(WIDE(path), mode[0] == 'r' ? L"rbN" : L"wbN");
}

int spx_posix_stat(const char *path, struct stat *facts)
{
    return _wstat64(WIDE(path), facts);
}

int spx_posix_access(const char *path, int mode)
{
    return _waccess(WIDE(path), mode);
}

int spx_posix_mkdir(const char *path)
{
    return _wmkdir(WIDE(path));
}

int spx_posix_unlink(const char *path)
{
    return _wunlink(WIDE(path));
}

int spx_posix_rename(const char *from, const char *to)
{
    if (MoveFileExW(WIDE(from), WIDE(to), MOVEFILE_REPLACE_EXISTING)) return 0;
    errno = EACCES;
    return -1;
}

int spx_posix_duplicate(int descriptor)
{
    const int copy = _dup(descriptor);
    if (copy >= 0) _setmode(copy, _O_BINARY);
    return copy;
}

static ssize_t transfer(int descriptor, void *buffer, size_t bytes, int64_t offset, BOOL writes)
{
    const HANDLE file = (HANDLE)_get_osfhandle(descriptor);
    const DWORD most = bytes < INT32_MAX ? (DWORD)bytes : INT32_MAX;
    OVERLAPPED at = {.Offset = (DWORD)offset, .OffsetHigh = (DWORD)(offset >> 32)};
    DWORD done = 0;
    if (writes ? WriteFile(file, buffer, most, &done, &at)
               : ReadFile(file, buffer, most, &done, &at))
        return done;
    if (GetLastError() == ERROR_HANDLE_EOF) return 0;
    errno = GetLastError() == ERROR_DISK_FULL ? ENOSPC : EIO;
    return -1;
}

ssize_t pread(int descriptor, void *to, size_t bytes, int64_t offset)
{
    return transfer(descriptor, to, bytes, offset, FALSE);
}

ssize_t pwrite(int descriptor, const void *from, size_t bytes, int64_t offset)
{
    return transfer(descriptor, (void *)from, bytes, offset, TRUE);
}

int alphasort(const struct dirent **a, const struct dirent **b)
{
    return strcmp((*a)->d_name, (*b)->d_name);
}

int scandir(const char *folder, struct dirent ***entries, void *unused,
            int (*order)(const struct dirent **, const struct dirent **))
{
    (void)unused;
    DIR *listing = opendir(folder);
    if (!listing) return -1;
    int count = 0, room = 0;
    while (readdir(listing)) room++;
    rewinddir(listing);
    struct dirent **list = *entries = calloc((size_t)room + 1, sizeof *list);
    for (const struct dirent *entry; list && count < room && (entry = readdir(listing)); count++) {
        list[count] = malloc(sizeof *entry);
        if (!list[count]) break;
        *list[count] = *entry;
    }
    closedir(listing);
    if (list && count == room) {
        qsort(list, (size_t)count, sizeof *list, (int (*)(const void *, const void *))order);
        return count;
    }
    while (count > 0) free(list[--count]);
    free(list);
    errno = ENOMEM;
    return -1;
}

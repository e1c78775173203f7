/* Libraries, the machine, locales and a few functions of the C library. */
#include "posix.h"

#include <windows.h>

enum { PATH_ROOM = 4096, PAGE = 4096 };

void *dlopen(const char *path, int flags)
{
    wchar_t wide[PATH_ROOM];
    HMODULE library = NULL;
    if (path && !MultiByteToWideChar(CP_UTF8, 0, path, -1, wide, PATH_ROOM)) return NULL;
    if (path && !(flags & RTLD_NOLOAD)) return LoadLibraryW(wide);
    return GetModuleHandleExW(0, path ? wide : NULL, &library) ? library : NULL;
}

void *dlsym(void *library, const char *name)
{
    return (void *)GetProcAddress(library, name);
}

int dlclose(void *library)
{
    return !FreeLibrary(library);
}

int dladdr(const void *address, Dl_info *info)
{
    static _Thread_local char path[PATH_ROOM];
    const DWORD by_address =
        GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT;
    wchar_t wide[PATH_ROOM];
    HMODULE library = NULL;
    if (!GetModuleHandleExW(by_address, address, &library) ||
        !GetModuleFileNameW(library, wide, PATH_ROOM) ||
        !WideCharToMultiByte(CP_UTF8, 0, wide, -1, path, PATH_ROOM, NULL, NULL))
        return 0;
    for (char *slash = strchr(path, '\\'); slash; slash = strchr(slash, '\\')) *slash = '/';
    info->dli_fname = path;
    return 1;
}

const char *dlerror(void)
{
    static _Thread_local char message[512];
    FormatMessageA(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS, NULL, GetLastError(),
                   0, message, sizeof message, NULL);
    return message;
}

int64_t sysconf(int name)
{
    MEMORYSTATUSEX memory = {.dwLength = sizeof memory};
    if (name == _SC_NPROCESSORS_ONLN) return GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
    if (name == _SC_PAGESIZE) return PAGE;
    return GlobalMemoryStatusEx(&memory) ? (int64_t)(memory.ullTotalPhys / PAGE) : INT32_MAX;
}

/* Only the decimal point matters to sprax, so most locales need no switch. */
locale_t uselocale(locale_t locale)
{
    static _Thread_local char callers[LOCALE_NAME_MAX_LENGTH * 2];
    static _Thread_local int callers_mode;
    if (locale) {
        setlocale(LC_NUMERIC, locale);
        _configthreadlocale(callers_mode);
        return NULL;
    }
    if (strcmp(localeconv()->decimal_point, ".") == 0) return NULL;
    callers_mode = _configthreadlocale(_ENABLE_PER_THREAD_LOCALE);
    snprintf(callers, sizeof callers, "%s", setlocale(LC_NUMERIC, NULL));
    setlocale(LC_NUMERIC, "C");
    return callers;
}

void *memmem(const void *text, size_t length, const void *word, size_t word_length)
{
    for (size_t at = 0; at + word_length <= length; at++)
        if (memcmp((const char *)text + at, word, word_length) == 0) return (char *)text + at;
    return NULL;
}

char *strndup(const char *text, size_t most)
{
    const size_t length = strnlen(text, most);
    char *copy = calloc(length + 1, 1);
    return copy ? memcpy(copy, text, length) : NULL;
}

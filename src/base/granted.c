/* The memory and CPU time that the system grants this process, as Linux reports them. Where a
 * file is missing, it sets no limit. */
#include "base/granted.h"
#include "base/cpu.h"
#include "base/memory.h"
#include "base/pages.h"
#include "base/text.h"

#include <limits.h>
#include <math.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#ifdef __EMSCRIPTEN__
#include <malloc.h>
#endif

enum { LINE_SIZE = 4096 };

/* Number `field`, from 0, of the file's first line that begins with `key`; else NaN. */
static double number_in(const char *folder, const char *name, const char *key, int field)
{
    char line[LINE_SIZE];
    double number = NAN;
    spx_format(line, sizeof line, "%s/%s", folder, name);
    FILE *file = fopen(line, "re");
    if (!file) return number;
    while (fgets(line, sizeof line, file)) {
        if (strncmp(line, key, strlen(key)) != 0) continue;
        char *at = line + strlen(key), *end = NULL;
        for (int i = 0; i <= field; i++, at = end) {
            number = spx_parse_double(at, &end);
            if (end == at) number = NAN;
        }
        break;
    }
    (void)fclose(file);
    return number;
}

/* The least of `limit` over this process's control groups and their ancestors, in the unified
 * hierarchy and in the older one of `controller`. */
static double least_over_groups(const char *controller, double (*limit)(const char *folder))
{
    static const char root[] = "/sys/fs/cgroup";
    char line[LINE_SIZE], folder[LINE_SIZE];
    double least = INFINITY;
    FILE *groups = fopen("/proc/self/cgroup", "re");
    if (!groups) return least;
    while (fgets(line, sizeof line, groups)) { /* "id:controllers:path" */
        char *controllers = strchr(line, ':'), *path = controllers ? strchr(++controllers, ':') : 0;
        if (!path) continue;
        *path++ = '\0';
        path[strcspn(path, "\n")] = '\0';
        if (*controllers && !strstr(controllers, controller)) continue;
        spx_format(folder, sizeof folder, "%s/%s%s", root, controllers, path);
        for (; strlen(folder) >= strlen(root); *strrchr(folder, '/') = '\0')
            least = fmin(least, limit(folder));
    }
    (void)fclose(groups);
    return least;
}

static double group_cpus(const char *folder)
{
    const double unified =
        number_in(folder, "cpu.max", "", 0) / number_in(folder, "cpu.max", "", 1);
    const double older = number_in(folder, "cpu.cfs_quota_us", "", 0) /
                         number_in(folder, "cpu.cfs_period_us", "", 0);
    return older > 0 ? older : unified;
}

int spx_cpu_quota(void)
{
    return (int)fmax(1, fmin(INT_MAX, ceil(least_over_groups("cpu", group_cpus))));
}

static double room_in_group(const char *folder, const char *limit_name, const char *private_key,
                            const char *shared_key)
{
    const double limit = number_in(folder, limit_name, "", 0);
    if (isnan(limit)) return limit;
    return limit - number_in(folder, "memory.stat", private_key, 0) -
           fmax(0, number_in(folder, "memory.stat", shared_key, 0));
}

/* Cached files do not count as used: the system drops them before it refuses memory. It cannot drop
 * shared memory, such as MPI's and the files of a tmpfs. */
static double group_bytes(const char *folder)
{
    const double unified = room_in_group(folder, "memory.max", "anon ", "shmem ");
    const double older =
        room_in_group(folder, "memory.limit_in_bytes", "total_rss ", "total_shmem ");
    return fmin(unified, older);
}

/* Asking reads a dozen files, so one answer serves until half of the room has been taken. */
bool spx_groups_grant(size_t bytes)
{
    static _Atomic int64_t unasked = 32 << 20;
    if (atomic_fetch_sub(&unasked, (int64_t)bytes) >= (int64_t)bytes) return true;
    const double room = fmin(0x1p60, least_over_groups("memory", group_bytes)) - (double)bytes;
    unasked = (int64_t)fmax(0, room / 2);
    return room >= 0;
}

static double limit_on(int resource)
{
    struct rlimit limit;
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return INFINITY;
    return (double)limit.rlim_cur;
}

static double room_under(int resource, const char *used_key)
{
    const double limit = limit_on(resource);
    if (isinf(limit)) return limit;
    return limit - fmax(0, 1024 * number_in("/proc/self", "status", used_key, 0));
}

static double machine_bytes(void)
{
    return (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
}

/* Much that is mapped is never touched, hence the factor. */
bool spx_address_space_is_capped(void)
{
    const double limit = fmin(limit_on(RLIMIT_AS), limit_on(RLIMIT_DATA));
    return isfinite(limit) && limit < 2 * machine_bytes();
}

double spx_memory_available(void)
{
    double bytes = machine_bytes();
#ifdef __EMSCRIPTEN__ /* the machine is the module's heap */
    bytes -= (unsigned)mallinfo().uordblks;
#endif
    bytes = fmin(bytes, 1024 * number_in("/proc", "meminfo", "MemAvailable:", 0));
    bytes = fmin(bytes, least_over_groups("memory", group_bytes));
    bytes = fmin(bytes, fmin(room_under(RLIMIT_AS, "VmSize:"), room_under(RLIMIT_DATA, "VmData:")));
    return fmax(0, bytes) + (double)spx_pages_kept();
}

bool spx_memory_fits(double bytes)
{
    enum { NOT_WORTH_ASKING = 32 << 20 }; /* asking reads a dozen files */
    return bytes < NOT_WORTH_ASKING || bytes <= spx_memory_available();
}

#include "comm/alike.h"

#include "base/hash.h"
#include "base/options.h"
#include "base/status.h"
#include "base/text.h"

#include <string.h>

static sprax_status compare(const sprax_comm *comm, uint64_t hash, bool *alike)
{
    const long double own = (long double)(hash >> 11); /* exact where long double is a double */
    long double most[] = {own, -own};
    SPX_TRY(spx_comm_reduce(comm, SPRAX_MAX, 2, most));
    *alike = most[0] == -most[1];
    return SPRAX_OK;
}

static sprax_status check_hash(const sprax_comm *comm, uint64_t hash, const char *what)
{
    bool alike = false;
    SPX_TRY(compare(comm, hash, &alike));
    return alike ? SPRAX_OK : sprax_fail(SPRAX_ERROR_INPUT, "the ranks disagree on %s", what);
}

static uint64_t hash_bytes(size_t count, const void *bytes)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < count; i++)
        hash = spx_scramble(hash ^ ((const unsigned char *)bytes)[i]);
    return hash;
}

sprax_status spx_ranks_check_bytes(const sprax_comm *comm, size_t count, const void *bytes,
                                   const char *what)
{
    return comm->size == 1 ? SPRAX_OK : check_hash(comm, hash_bytes(count, bytes), what);
}

sprax_status spx_ranks_check_alike(const sprax_comm *comm, int64_t value, const char *what)
{
    return spx_ranks_check_bytes(comm, sizeof value, &value, what);
}

sprax_status spx_ranks_check_text(const sprax_comm *comm, const char *text, const char *what)
{
    return spx_ranks_check_bytes(comm, strlen(text), text, what);
}

static bool may_differ(spx_option id)
{
    static const spx_option own[] = {
        SPX_OPTION_THREADS,    SPX_OPTION_DEVICE,        SPX_OPTION_ISA,
        SPX_OPTION_PLUGINS,    SPX_OPTION_MPI,           SPX_OPTION_TRANSPORT,
        SPX_OPTION_FORMAT,     SPX_OPTION_SELECTOR,      SPX_OPTION_PROFILE,
        SPX_OPTION_LU_PROFILE, SPX_OPTION_REPLICA_LIMIT, SPX_OPTION_PREFETCH_CACHE};
    for (size_t k = 0; k < sizeof own / sizeof *own; k++)
        if (own[k] == id) return true;
    return false;
}

/* A number counts by its value, however it was written. */
static uint64_t hash_option(const sprax_options *options, spx_option id)
{
    const char *kind = sprax_option_at((int)id)->kind, *text = spx_option_text(options, id);
    const double number = spx_option_number(options, id);
    const bool is_number = strcmp(kind, "number") == 0 || strcmp(kind, "integer") == 0;
    if (may_differ(id)) return 0;
    return is_number && strcmp(text, "auto") != 0 ? hash_bytes(sizeof number, &number)
                                                  : hash_bytes(strlen(text), text);
}

sprax_status spx_ranks_check_options(const sprax_comm *comm, const sprax_options *options)
{
    if (comm->size == 1) return SPRAX_OK;
    uint64_t hash = 0;
    bool alike = false;
    for (spx_option id = 0; id < SPX_OPTION_COUNT; id++)
        hash = spx_scramble(hash ^ hash_option(options, id));
    SPX_TRY(compare(comm, hash, &alike));
    for (spx_option id = 0; id < SPX_OPTION_COUNT && !alike; id++) {
        char what[64];
        spx_format(what, sizeof what, "the option '%s'", sprax_option_at((int)id)->name);
        SPX_TRY(check_hash(comm, hash_option(options, id), what));
    }
    return SPRAX_OK;
}

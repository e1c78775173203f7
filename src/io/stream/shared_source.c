/* One source for several ranks. Each opens a file that all of them can see. Anything else, such as
 * standard input or a file on rank 0's machine alone, rank 0 reads and relays piece by piece. */
#include "base/scalar.h"
#include "base/status.h"
#include "base/text.h"
#include "comm/distribution.h"
#include "io/stream/source.h"

#include <string.h>
#include <sys/stat.h>

spx_share spx_share_of(const sprax_comm *comm, int64_t n)
{
    const int64_t block = spx_block_length(n, comm->size), first = spx_min(comm->rank * block, n);
    return (spx_share){first, spx_min(block, n - first)};
}

/* All ranks read alike, so they come here together and with the same room. */
static sprax_status pull_relayed(void *origin, char *to, size_t room, size_t *got)
{
    const spx_source *source = origin;
    *got = 0;
    for (size_t more = source->comm->rank == 0; more > 0 && *got < room; *got += more)
        SPX_TRY(spx_pull_descriptor(origin, to + *got, room - *got, &more));
    SPX_TRY(spx_comm_broadcast(source->comm, 0, sizeof *got, got));
    if (*got > room)
        return sprax_fail(SPRAX_ERROR_RANKS, "%s: the ranks do not read it alike", source->name);
    return spx_comm_broadcast(source->comm, 0, (int64_t)*got, to);
}

/* Equal sizes and times of change are taken for the same file. */
static sprax_status open_everywhere(const char *path, const sprax_comm *comm, spx_source *source,
                                    bool *is_seen)
{
    struct stat facts = {0};
    const bool is_file = stat(path, &facts) == 0 && S_ISREG(facts.st_mode);
    int64_t first[] = {source->can_seek ? source->limit : -1, facts.st_mtime};
    SPX_TRY(spx_comm_broadcast(comm, 0, sizeof first, first));
    *is_seen = is_file && first[0] == facts.st_size && first[1] == facts.st_mtime &&
               (comm->rank == 0 || spx_source_open(path, source) == SPRAX_OK);
    return spx_comm_all(comm, is_seen);
}

sprax_status spx_source_open_shared(const char *path, const sprax_comm *comm, spx_source *source)
{
    *source = spx_source_from(spx_source_name(path), NULL, NULL, -1);
    if (comm->rank == 0) SPX_TRY(spx_source_open(path, source));
    if (comm->size == 1) return SPRAX_OK;
    bool is_seen = false;
    SPX_TRY(open_everywhere(path, comm, source, &is_seen));
    source->comm = comm;
    if (is_seen) return SPRAX_OK;
    source->path = NULL;
    source->can_seek = false;
    source->pull = pull_relayed;
    return spx_comm_broadcast(comm, 0, sizeof source->unread, &source->unread);
}

sprax_status spx_end_file_call(const sprax_comm *comm, sprax_status status)
{
    status = spx_collective_end(comm, status);
    if (status != SPRAX_ERROR_INPUT && status != SPRAX_ERROR_UNSUPPORTED) return status;
    char message[1024];
    spx_format(message, sizeof message, "%s", sprax_last_error());
    char *finder = strstr(message, " (on rank ");
    if (finder) *finder = '\0';
    return sprax_fail(status, "%s", message);
}

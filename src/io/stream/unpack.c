/* Reads compressed streams and archives through libarchive. */
#include "io/stream/packing.h"

#include "base/text.h"

#ifdef SPX_HAVE_LIBARCHIVE

#include "base/memory.h"
#include "base/status.h"
#include "io/text/words.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>

typedef struct {
    spx_source *packed;
    bool is_archive; /* or a single compressed stream */
    struct archive *archive;
    sprax_status status; /* the first failure, which sticks */
    char message[1024];
} unpacker;

static sprax_status stick(unpacker *u, sprax_status status)
{
    spx_format(u->message, sizeof u->message, "%s", sprax_last_error());
    return u->status = status;
}

static sprax_status failure(unpacker *u)
{
    if (u->status != SPRAX_OK) return sprax_fail(u->status, "%s", u->message);
    if (archive_errno(u->archive) == ENOMEM) return stick(u, spx_fail_memory());
    const char *cause = archive_error_string(u->archive);
    return stick(u, spx_refuse(u->packed, 0, "the %s truncated or corrupt (%s)",
                               u->is_archive ? "archive is" : "compressed data are",
                               spx_quote(spx_span_of(cause ? cause : "no detail")).text));
}

static la_ssize_t feed(struct archive *archive, void *data, const void **bytes)
{
    (void)archive;
    unpacker *u = data;
    const sprax_status status = spx_source_fill(u->packed, 1);
    if (status != SPRAX_OK) {
        stick(u, status);
        return ARCHIVE_FATAL;
    }
    const int64_t count = spx_source_at_hand(u->packed);
    *bytes = u->packed->at;
    u->packed->at = u->packed->end;
    return count;
}

static sprax_status pull_member(void *origin, char *to, size_t room, size_t *got)
{
    unpacker *u = origin;
    const la_ssize_t count = archive_read_data(u->archive, to, room);
    if (count < 0 || u->status != SPRAX_OK) return failure(u);
    *got = (size_t)count;
    return SPRAX_OK;
}

static sprax_status open_unpacker(unpacker *u)
{
    struct archive *archive = u->archive = archive_read_new();
    if (!archive) return spx_fail_memory();
    if (u->is_archive) {
        archive_read_support_format_tar(archive);
        archive_read_support_format_zip_streamable(archive);
    } else {
        archive_read_support_filter_bzip2(archive);
        archive_read_support_filter_xz(archive);
        archive_read_support_filter_zstd(archive);
        archive_read_support_format_raw(archive);
        archive_read_support_format_empty(archive);
    }
    if (archive_read_open(archive, u, NULL, feed, NULL) != ARCHIVE_OK) return failure(u);
    if (!u->is_archive && archive_filter_count(archive) < 2) return failure(u);
    return SPRAX_OK;
}

static sprax_status visit(unpacker *u, struct archive_entry *entry, spx_consumer consume,
                          void *data)
{
    const char *path = archive_entry_pathname(entry);
    const int64_t size = archive_entry_size_is_set(entry) ? archive_entry_size(entry) : -1;
    spx_source member = spx_source_from(u->packed->name, pull_member, u, size > 0 ? size : -1);
    if (u->is_archive)
        return spx_visit_member(u->packed, spx_span_of(path ? path : "?"), member, consume, data);
    member.comm = u->packed->comm;
    const sprax_status status = consume(&member, data);
    spx_source_close(&member);
    return status;
}

static sprax_status visit_all(unpacker *u, spx_consumer consume, void *data)
{
    for (int seen = 0;; seen = 1) {
        struct archive_entry *entry = NULL;
        const int result = archive_read_next_header(u->archive, &entry);
        /* A warning is a name that the locale cannot spell. */
        if (u->status != SPRAX_OK || (result < ARCHIVE_OK && result != ARCHIVE_WARN))
            return failure(u);
        if (result == ARCHIVE_EOF)
            return seen ? SPRAX_OK : spx_refuse(u->packed, 0, "the file is empty");
        if (archive_entry_filetype(entry) == AE_IFREG) SPX_TRY(visit(u, entry, consume, data));
        if (u->status != SPRAX_OK) return failure(u);
    }
}

static sprax_status unpack(spx_source *source, bool is_archive, spx_consumer consume, void *data)
{
    unpacker u = {.packed = source, .is_archive = is_archive};
    sprax_status status = open_unpacker(&u);
    if (status == SPRAX_OK) status = visit_all(&u, consume, data);
    archive_read_free(u.archive);
    return status;
}

#else

static sprax_status unpack(spx_source *source, bool is_archive, spx_consumer consume, void *data)
{
    if (is_archive && !spx_source_starts_with(source, "PK\3\4", 4))
        return spx_each_tar_member(source, consume, data);
    return spx_fail_missing(source->name, "libarchive", "libarchive-dev");
}

#endif

sprax_status spx_decompress(spx_source *source, spx_consumer consume, void *data)
{
    return unpack(source, false, consume, data);
}

sprax_status spx_visit_member(const spx_source *archive, spx_span path, spx_source member,
                              spx_consumer consume, void *data)
{
    char name[1024];
    spx_format(name, sizeof name, "%s/%.*s", archive->name, (int)(path.end - path.begin),
               path.begin);
    for (char *at = name; *at; at++)
        if ((unsigned char)*at < ' ') *at = '?';
    member.name = name;
    member.comm = archive->comm;
    const sprax_status status = consume(&member, data);
    spx_source_close(&member);
    return status;
}

sprax_status spx_each_member(spx_source *source, spx_consumer consume, void *data)
{
    return unpack(source, true, consume, data);
}

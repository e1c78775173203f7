/* Writes compressed streams and zip archives through libarchive. They hold no time stamp, so the
 * same matrix gives the same bytes. */
#include "io/stream/packing.h"

#ifdef SPX_HAVE_LIBARCHIVE

#include "base/memory.h"
#include "base/status.h"
#include "io/text/words.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>

typedef struct {
    const spx_sink *sink;
    struct archive *archive;
    sprax_status status;
} packer;

static sprax_status check(packer *p, bool succeeded)
{
    if (p->status != SPRAX_OK || succeeded) return p->status;
    if (archive_errno(p->archive) == ENOMEM) return spx_fail_memory();
    const char *cause = archive_error_string(p->archive);
    return sprax_fail(SPRAX_ERROR_SYSTEM, "%s: cannot be written: %s", p->sink->name,
                      cause ? cause : "libarchive failed");
}

/* After a failure the bytes are dropped: only an archive that closes normally frees everything. */
static la_ssize_t drain(struct archive *archive, void *data, const void *bytes, size_t count)
{
    (void)archive;
    packer *p = data;
    if (p->status == SPRAX_OK) p->status = spx_put(p->sink, bytes, count);
    return (la_ssize_t)count;
}

static sprax_status push_member(void *target, const void *bytes, size_t count)
{
    packer *p = target;
    enum { RUN = 1 << 18 }; /* so that a zip's checksum leaves the bytes in cache */
    for (size_t done = 0; done < count; done += RUN) {
        const size_t length = count - done < RUN ? count - done : RUN;
        SPX_TRY(check(p, archive_write_data(p->archive, (const char *)bytes + done, length) >= 0));
    }
    return SPRAX_OK;
}

static bool choose_zip(struct archive *archive)
{
    return archive_write_set_format_zip(archive) == ARCHIVE_OK &&
           archive_write_zip_set_compression_store(archive) == ARCHIVE_OK;
}

static bool choose_compressor(struct archive *archive, spx_span extension)
{
    if (archive_write_set_format_raw(archive) != ARCHIVE_OK) return false;
    if (spx_word_is(extension, "bz2")) return archive_write_add_filter_bzip2(archive) == ARCHIVE_OK;
    if (spx_word_is(extension, "xz")) return archive_write_add_filter_xz(archive) == ARCHIVE_OK;
    return archive_write_add_filter_zstd(archive) == ARCHIVE_OK;
}

static sprax_status add_member(packer *p, const spx_member *member)
{
    struct archive_entry *entry = archive_entry_new();
    if (!entry) return spx_fail_memory();
    archive_entry_set_pathname(entry, member->name);
    archive_entry_set_mode(entry, AE_IFREG | 0644);
    if (member->bytes >= 0) archive_entry_set_size(entry, member->bytes);
    const sprax_status status = check(p, archive_write_header(p->archive, entry) == ARCHIVE_OK);
    archive_entry_free(entry);
    if (status != SPRAX_OK) return status;
    return member->produce(&(spx_sink){p->sink->name, push_member, p}, member->data);
}

/* A NULL `extension` asks for a zip archive. */
static sprax_status pack(const spx_sink *sink, const spx_span *extension, const spx_member *members,
                         int count)
{
    packer p = {sink, archive_write_new(), SPRAX_OK};
    if (!p.archive) return spx_fail_memory();
    const bool opened =
        (extension ? choose_compressor(p.archive, *extension) : choose_zip(p.archive)) &&
        archive_write_set_bytes_per_block(p.archive, 0) == ARCHIVE_OK &&
        archive_write_open(p.archive, &p, NULL, drain, NULL) == ARCHIVE_OK;
    p.status = check(&p, opened);
    for (int i = 0; i < count && p.status == SPRAX_OK; i++) p.status = add_member(&p, &members[i]);
    p.status = check(&p, archive_write_close(p.archive) == ARCHIVE_OK);
    archive_write_free(p.archive);
    return p.status;
}

#else

static sprax_status pack(const spx_sink *sink, const spx_span *extension, const spx_member *members,
                         int count)
{
    (void)extension, (void)members, (void)count;
    return spx_fail_missing(sink->name, "libarchive", "libarchive-dev");
}

#endif

sprax_status spx_write_stream(const spx_sink *sink, spx_span extension, spx_producer produce,
                              const void *data)
{
    return pack(sink, &extension, &(spx_member){"data", -1, produce, data}, 1);
}

sprax_status spx_write_zip(const spx_sink *sink, const spx_member *members, int count)
{
    return pack(sink, NULL, members, count);
}

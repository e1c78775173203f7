#include "io/stream/zip.h"

#include "base/memory.h"
#include "base/status.h"

static spx_source source_of(const spx_zip *zip, const spx_zip_member *m)
{
    return m->deflated ? spx_source_unpacked(zip->source, m->deflated->plain, m->bytes)
                       : spx_source_slice(zip->source, m->offset, m->offset + m->bytes);
}

sprax_status spx_zip_each(const spx_zip *zip, spx_consumer consume, void *data)
{
    for (const spx_zip_member *m = zip->members; m < zip->members + zip->count; m++)
        if (m->name.end[-1] != '/')
            SPX_TRY(spx_visit_member(zip->source, m->name, source_of(zip, m), consume, data));
    return SPRAX_OK;
}

void spx_zip_close(spx_zip *zip)
{
    for (int k = 0; k < zip->deflated_count; k++) spx_free(zip->deflated[k].plain);
    spx_free(zip->directory);
}

#ifdef SPX_HAVE_LIBDEFLATE

#include "base/parallel.h"
#include "base/scalar.h"
#include "io/stream/binary.h"

#include <libdeflate.h>
#include <string.h>
#include <zlib.h>

enum {
    END_BYTES = 22,
    LOCATOR_BYTES = 20,
    WIDE_END_BYTES = 56,
    ENTRY_BYTES = 46,
    HEADER_BYTES = 30
};
enum { STORED = 0, DEFLATED = 8, ENCRYPTED = 1, WIDE_FIELDS = 1, MOST_DIRECTORY = 1 << 16 };

static int64_t field(const char *record, int offset, int size)
{
    return spx_decode_integer((spx_encoding){'u', size, false}, record + offset, 0);
}

/* The functions that say whether they succeed leave the cause to libarchive. */
static bool read_at(spx_zip *zip, int64_t offset, int64_t bytes, void *to)
{
    const spx_source *source = zip->source;
    if (offset < 0 || offset > spx_source_left(source) - bytes) return false;
    zip->status = spx_source_read_at(source, spx_source_offset(source) + offset, bytes, to);
    return zip->status == SPRAX_OK;
}

/* The file ends with where its directory lies, in 64 bits too if a locator says so. */
static bool read_directory(spx_zip *zip, spx_span *directory)
{
    char tail[WIDE_END_BYTES + LOCATOR_BYTES + END_BYTES];
    const char *locator = tail + WIDE_END_BYTES, *end = locator + LOCATOR_BYTES;
    const int64_t tail_at = spx_source_left(zip->source) - (int64_t)sizeof tail;
    if (!read_at(zip, tail_at, sizeof tail, tail) || memcmp(end, "PK\5\6", 4) != 0) return false;
    const bool is_wide = memcmp(locator, "PK\6\7", 4) == 0;
    const int64_t bytes = is_wide ? field(tail, 40, 8) : field(end, 12, 4);
    const int64_t offset = is_wide ? field(tail, 48, 8) : field(end, 16, 4);
    if (bytes > MOST_DIRECTORY || offset != tail_at + (is_wide ? 0 : end - tail) - bytes)
        return false;
    zip->directory = spx_alloc(bytes, 1);
    if (!zip->directory) return false;
    *directory = (spx_span){zip->directory, zip->directory + bytes};
    return read_at(zip, offset, bytes, zip->directory);
}

/* Numbers that 32 bits cannot hold follow, in the same order, in one of the extra fields. */
static void widen(spx_span extra, int64_t numbers[3])
{
    for (int64_t length = 0; extra.end - extra.begin >= 4; extra.begin += 4 + length) {
        length = spx_min(field(extra.begin, 2, 2), extra.end - extra.begin - 4);
        for (int k = 0, at = 0; k < 3 && field(extra.begin, 0, 2) == WIDE_FIELDS; k++)
            if (numbers[k] == UINT32_MAX && at + 8 <= length)
                numbers[k] = field(extra.begin, 4 + at, 8), at += 8;
    }
}

static bool take_entry(spx_zip *zip, spx_span *rest)
{
    const char *entry = rest->begin;
    const int64_t left = rest->end - entry - ENTRY_BYTES;
    if (left < 0 || memcmp(entry, "PK\1\2", 4) != 0 || zip->count == SPX_ZIP_MOST_MEMBERS)
        return false;
    const int64_t name_bytes = field(entry, 28, 2), extra_bytes = field(entry, 30, 2);
    const int64_t following = name_bytes + extra_bytes + field(entry, 32, 2);
    if (name_bytes == 0 || following > left || (field(entry, 8, 2) & ENCRYPTED)) return false;
    rest->begin += ENTRY_BYTES + following;

    enum { BYTES, PACKED, HEADER_AT };
    const spx_span name = {entry + ENTRY_BYTES, entry + ENTRY_BYTES + name_bytes};
    int64_t numbers[] = {field(entry, 24, 4), field(entry, 20, 4), field(entry, 42, 4)};
    widen((spx_span){name.end, name.end + extra_bytes}, numbers);
    char header[HEADER_BYTES + UINT8_MAX];
    if (name_bytes > UINT8_MAX ||
        !read_at(zip, numbers[HEADER_AT], HEADER_BYTES + name_bytes, header) ||
        memcmp(header, "PK\3\4", 4) != 0 ||
        memcmp(header + HEADER_BYTES, name.begin, (size_t)name_bytes) != 0)
        return false;
    const int64_t offset = spx_source_offset(zip->source) + numbers[HEADER_AT] + HEADER_BYTES +
                           name_bytes + field(header, 28, 2);
    if (numbers[PACKED] > zip->source->limit - offset) return false;

    spx_zip_member *m = &zip->members[zip->count++];
    *m = (spx_zip_member){name, (uint32_t)field(entry, 16, 4), offset, numbers[BYTES], NULL};
    if (field(entry, 10, 2) != DEFLATED)
        return field(entry, 10, 2) == STORED && numbers[PACKED] == m->bytes;
    m->deflated = &zip->deflated[zip->deflated_count++];
    *m->deflated = (spx_deflated){SPX_RAW_DEFLATE, offset, numbers[PACKED], .bytes = m->bytes};
    return true;
}

static bool list_members(spx_zip *zip)
{
    spx_span rest;
    if (!read_directory(zip, &rest)) return false;
    while (rest.begin < rest.end)
        if (!take_entry(zip, &rest)) return false;
    return zip->count > 0;
}

/* The checksum of the whole is the exclusive or of its pieces', each moved past what follows it. */
typedef struct {
    spx_source member;
    int64_t first; /* of this rank's share */
    uint32_t _Atomic sum;
    sprax_status _Atomic status;
} summing;

static void sum_part(void *data, spx_part part)
{
    enum { RUN = 1 << 17 };
    summing *job = data;
    char *run = job->member.memory ? NULL : spx_alloc(spx_min(RUN, part.end - part.begin), 1);
    sprax_status status = run || job->member.memory ? SPRAX_OK : SPRAX_ERROR_MEMORY;
    const int64_t end = job->first + part.end;
    uint32_t sum = 0;
    for (int64_t at = job->first + part.begin; at < end && status == SPRAX_OK; at += RUN) {
        const int64_t bytes = spx_min(RUN, end - at);
        if (run) status = spx_source_read_at(&job->member, at, bytes, run);
        if (status == SPRAX_OK)
            sum = libdeflate_crc32(sum, run ? run : job->member.memory + at, (size_t)bytes);
    }
    spx_free(run);
    job->sum ^= (uint32_t)crc32_combine(sum, 0, (z_off_t)(job->member.limit - end));
    if (status != SPRAX_OK) job->status = status;
}

static sprax_status check_member(const spx_zip *zip, const spx_zip_member *m, bool *is_sound)
{
    enum { BYTES_A_STEP = 64 };
    const sprax_comm *comm = zip->source->comm;
    const spx_share own = spx_share_of(comm, m->bytes);
    summing job = {.member = source_of(zip, m)};
    job.first = job.member.position + own.first;
    spx_parallel_for(spx_parts_for(own.count / BYTES_A_STEP), own.count, sum_part, &job);
    if (job.status == SPRAX_ERROR_MEMORY) return spx_fail_memory();
    if (job.status == SPRAX_ERROR_INTERRUPTED) return job.status;
    spx_parcels all;
    SPX_TRY(spx_comm_gather(comm, SPX_EVERY_RANK, sizeof(uint32_t), 1, &(uint32_t){job.sum}, &all));
    uint32_t sum = 0;
    for (int64_t k = 0; k < all.count; k++) sum ^= ((const uint32_t *)all.items)[k];
    spx_parcels_free(&all);
    *is_sound = sum == m->checksum;
    return SPRAX_OK;
}

sprax_status spx_zip_open(const spx_source *source, spx_zip *zip, bool *is_taken)
{
    *zip = (spx_zip){.source = source};
    *is_taken = source->can_seek && spx_source_starts_with(source, "PK\3\4", 4);
    if (!*is_taken) return SPRAX_OK;
    *is_taken = list_members(zip);
    SPX_TRY(zip->status);
    SPX_TRY(spx_comm_all(source->comm, is_taken));
    if (*is_taken) SPX_TRY(spx_inflate_whole(source, zip->deflated_count, zip->deflated, is_taken));
    for (int k = 0; k < zip->count && *is_taken; k++)
        SPX_TRY(check_member(zip, &zip->members[k], is_taken));
    return SPRAX_OK;
}

#else

sprax_status spx_zip_open(const spx_source *source, spx_zip *zip, bool *is_taken)
{
    *zip = (spx_zip){.source = source};
    *is_taken = false;
    return SPRAX_OK;
}

#endif

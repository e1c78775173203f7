#include "io/stream/source.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "base/scalar.h"
#include "base/scope.h"
#include "base/status.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The least worth a system call, and the most between two polls for an interrupt. */
enum { LEAST_FILL = 1 << 16, MOST_PULL = 1 << 23 };

sprax_status spx_pull_descriptor(void *origin, char *to, size_t room, size_t *got)
{
    const spx_source *source = origin;
    ssize_t count = 0;
    while ((count = read(source->descriptor, to, room)) < 0) {
        if (errno != EINTR)
            return sprax_fail(SPRAX_ERROR_SYSTEM, "%s: %s", source->name, strerror(errno));
        SPX_TRY(spx_poll_interrupt());
    }
    *got = (size_t)count;
    return SPRAX_OK;
}

typedef struct {
    const spx_source *source;
    char *to;
    bool _Atomic fell_short;
} shared_read;

static void read_part(void *data, spx_part part)
{
    shared_read *job = data;
    const ssize_t count =
        pread(job->source->descriptor, job->to + part.begin, (size_t)(part.end - part.begin),
              job->source->position + part.begin);
    if (count != part.end - part.begin) job->fell_short = true;
}

/* Copying from the page cache is a good share of the time, so threads share it. Whatever goes
 * wrong there, a plain read repeats and reports. */
static sprax_status pull_regular_file(void *origin, char *to, size_t room, size_t *got)
{
    enum { BYTES_A_STEP = 64 };
    spx_source *source = origin;
    const int64_t bytes = spx_min((int64_t)room, source->unread);
    const int parts = spx_parts_for(bytes / BYTES_A_STEP);
    shared_read job = {source, to, false};
    if (bytes > 0) spx_parallel_for(parts, bytes, read_part, &job);
    *got = (size_t)bytes;
    if (job.fell_short) {
        lseek(source->descriptor, source->position, SEEK_SET);
        SPX_TRY(spx_pull_descriptor(origin, to, (size_t)bytes, got));
    }
    source->position += (int64_t)*got;
    return SPRAX_OK;
}

static sprax_status pull_memory(void *origin, char *to, size_t room, size_t *got)
{
    spx_source *source = origin;
    *got = (size_t)spx_min((int64_t)room, source->unread);
    spx_parallel_copy(to, source->memory + source->position, *got);
    source->position += (int64_t)*got;
    return SPRAX_OK;
}

spx_source spx_source_from(const char *name, spx_pull pull, void *origin, int64_t size)
{
    return (spx_source){.name = name,
                        .pull = pull,
                        .origin = origin,
                        .unread = size,
                        .comm = sprax_comm_self(),
                        .descriptor = -1};
}

spx_source spx_source_unpacked(const spx_source *packed, const char *bytes, int64_t count)
{
    spx_source source = spx_source_from(packed->name, pull_memory, NULL, count);
    source.comm = packed->comm;
    source.can_seek = true;
    source.memory = bytes;
    source.limit = count;
    return source;
}

const char *spx_source_name(const char *path)
{
    return strcmp(path, "-") == 0 ? "standard input" : path;
}

sprax_status spx_source_open(const char *path, spx_source *source)
{
    const bool standard = strcmp(path, "-") == 0;
    *source = spx_source_from(spx_source_name(path), spx_pull_descriptor, NULL, -1);
    source->descriptor =
        standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);
    source->owns_descriptor = source->descriptor >= 0;
    struct stat facts;
    if (source->descriptor < 0 || fstat(source->descriptor, &facts) != 0)
        return spx_refuse(source, 0, "cannot be opened: %s", strerror(errno));
    if (S_ISDIR(facts.st_mode)) return spx_refuse(source, 0, "is a directory, not a file");
    if (S_ISREG(facts.st_mode) && facts.st_size > 0 && !standard) {
        source->unread = source->limit = facts.st_size;
        source->can_seek = true;
        source->path = path;
        source->pull = pull_regular_file;
    }
    return SPRAX_OK;
}

int64_t spx_source_offset(const spx_source *source)
{
    return source->position - spx_source_at_hand(source);
}

void spx_source_narrow(spx_source *source, int64_t begin, int64_t end)
{
    source->at = source->end;
    source->position = begin;
    source->unread = end - begin;
    source->ended = false;
}

spx_source spx_source_slice(const spx_source *source, int64_t begin, int64_t end)
{
    spx_source slice = spx_source_unpacked(source, source->memory, end);
    slice.pull = source->pull;
    slice.descriptor = source->descriptor;
    slice.lines_end_in_return = source->lines_end_in_return;
    spx_source_narrow(&slice, begin, end);
    return slice;
}

sprax_status spx_source_read_at(const spx_source *source, int64_t offset, int64_t bytes, void *to)
{
    if (offset < 0 || bytes > source->limit - offset) return spx_refuse_early_end(source);
    spx_source slice = spx_source_slice(source, offset, offset + bytes);
    return spx_source_read(&slice, to, (size_t)bytes);
}

spx_source spx_source_preview(const spx_source *source)
{
    spx_source preview = spx_source_from(source->name, NULL, NULL, 0);
    preview.at = source->at;
    preview.end = source->end;
    preview.line = source->line;
    preview.ended = true;
    return preview;
}

void spx_source_close(spx_source *source)
{
    if (source->owns_descriptor) close(source->descriptor);
    spx_free(source->buffer);
    spx_free(source->ahead_buffer);
    *source = spx_source_from(source->name, NULL, NULL, 0);
}

static void returns_to_line_feeds(char *at, const char *end)
{
    for (; at < end; at++)
        if (*at == '\r') *at = '\n';
}

static sprax_status pull_origin(spx_source *source, char *to, size_t room, size_t *got)
{
    SPX_TRY(spx_poll_interrupt());
    return source->pull(source->origin ? source->origin : source, to,
                        room < MOST_PULL ? room : MOST_PULL, got);
}

sprax_status spx_source_read_ahead(spx_source *source, size_t bytes)
{
    spx_span *ahead = &source->ahead;
    if (source->ended) return SPRAX_OK;
    if (!source->ahead_buffer) source->ahead_buffer = spx_alloc(MOST_PULL, 1);
    char *buffer = source->ahead_buffer;
    if (!buffer) return SPRAX_ERROR_MEMORY;
    size_t held = ahead->begin ? (size_t)(ahead->end - ahead->begin) : 0;
    if (held > 0) memmove(buffer, ahead->begin, held);
    *ahead = (spx_span){0};
    bytes = bytes < MOST_PULL ? bytes : MOST_PULL;
    for (size_t got = 1; got > 0 && held < bytes; held += got)
        SPX_TRY(pull_origin(source, buffer + held, bytes - held, &got));
    *ahead = (spx_span){buffer, buffer + held};
    return SPRAX_OK;
}

static sprax_status pull(spx_source *source, char *to, size_t room, size_t *got)
{
    if (source->ahead.begin == source->ahead.end) {
        SPX_TRY(pull_origin(source, to, room, got));
    } else {
        *got = (size_t)spx_min((int64_t)room, source->ahead.end - source->ahead.begin);
        spx_parallel_copy(to, source->ahead.begin, *got);
        source->ahead.begin += *got;
    }
    if (source->lines_end_in_return) returns_to_line_feeds(to, to + *got);
    if (source->unread >= 0) source->unread = spx_max(source->unread - (int64_t)*got, -1);
    source->ended = *got == 0;
    return SPRAX_OK;
}

/* Moves the window to the front of a buffer of `room` bytes, and one for a last line's end. */
static sprax_status make_room(spx_source *source, size_t room)
{
    const size_t held = (size_t)spx_source_at_hand(source);
    char *buffer = source->buffer;
    if (room > source->room) {
        SPX_TRY(spx_check_memory(source->name, (double)room));
        buffer = spx_alloc((int64_t)room + 1, 1);
        if (!buffer) return SPRAX_ERROR_MEMORY;
        source->room = room;
    }
    if (held > 0) memmove(buffer, source->at, held);
    if (buffer != source->buffer) spx_free(source->buffer);
    source->buffer = source->at = buffer;
    source->end = buffer + held;
    return SPRAX_OK;
}

sprax_status spx_source_fill(spx_source *source, size_t bytes)
{
    if (bytes < LEAST_FILL && (size_t)spx_source_at_hand(source) < bytes) bytes = LEAST_FILL;
    while (!source->ended && (size_t)spx_source_at_hand(source) < bytes) {
        /* One byte more than is left lets the end be seen. */
        const size_t left = (size_t)spx_source_left(source);
        const size_t wanted = left < bytes ? left + 1 : bytes;
        if (source->at != source->buffer || source->room < wanted)
            SPX_TRY(make_room(source, wanted));
        size_t got = 0;
        SPX_TRY(pull(source, source->end, wanted - (size_t)spx_source_at_hand(source), &got));
        source->end += got;
    }
    return SPRAX_OK;
}

static sprax_status double_window(spx_source *source)
{
    return spx_source_fill(source, 2 * (size_t)spx_source_at_hand(source) + 1);
}

sprax_status spx_source_fill_all(spx_source *source)
{
    if (source->can_seek) SPX_TRY(spx_source_fill(source, (size_t)spx_source_left(source) + 1));
    while (!source->ended) SPX_TRY(double_window(source));
    return SPRAX_OK;
}

int64_t spx_source_left(const spx_source *source)
{
    const int64_t held = spx_source_at_hand(source);
    if (source->ended) return held;
    return source->unread < 0 || source->unread > INT64_MAX - held ? INT64_MAX
                                                                   : held + source->unread;
}

bool spx_source_starts_with(const spx_source *source, const void *magic, size_t length)
{
    return (size_t)spx_source_at_hand(source) >= length && memcmp(source->at, magic, length) == 0;
}

sprax_status spx_refuse_early_end(const spx_source *source)
{
    return spx_refuse(source, 0, "ends too early: it may be truncated");
}

sprax_status spx_source_read(spx_source *source, void *to, size_t bytes)
{
    size_t done = (size_t)spx_source_at_hand(source);
    if (done > bytes) done = bytes;
    if (done > 0) {
        memcpy(to, source->at, done);
        source->at += done;
    }
    for (size_t got = 0; done < bytes; done += got) {
        if (source->ended) return spx_refuse_early_end(source);
        SPX_TRY(pull(source, (char *)to + done, bytes - done, &got));
    }
    return SPRAX_OK;
}

sprax_status spx_source_drain(spx_source *source)
{
    if (source->can_seek) return SPRAX_OK;
    for (source->at = source->end; !source->ended; source->at = source->end)
        SPX_TRY(spx_source_fill(source, 1));
    return SPRAX_OK;
}

void spx_source_begin_text(spx_source *source)
{
    if (spx_source_starts_with(source, "\xEF\xBB\xBF", 3)) source->at += 3;
    const size_t held = (size_t)spx_source_at_hand(source);
    if (held < 2 || memchr(source->at, '\n', held) || !memchr(source->at, '\r', held - 1)) return;
    source->lines_end_in_return = true;
    returns_to_line_feeds(source->at, source->end);
}

sprax_status spx_source_line(spx_source *source, spx_span *line)
{
    char *stop = NULL;
    for (;;) {
        const size_t held = (size_t)spx_source_at_hand(source);
        stop = held > 0 ? memchr(source->at, '\n', held) : NULL;
        if (stop || source->ended) break;
        SPX_TRY(double_window(source));
    }
    *line = (spx_span){NULL, NULL};
    if (source->at == source->end) return SPRAX_OK;
    *line = (spx_span){source->at, stop ? stop : source->end};
    while (line->end > line->begin && line->end[-1] == '\r') line->end--;
    source->at = stop ? stop + 1 : source->end;
    source->line++;
    return SPRAX_OK;
}

sprax_status spx_source_lines(spx_source *source, size_t bytes, spx_span *lines)
{
    SPX_TRY(spx_source_fill(source, bytes));
    char *stop = source->end;
    while (!source->ended) {
        while (stop > source->at && stop[-1] != '\n') stop--;
        if (stop > source->at) break;
        SPX_TRY(double_window(source));
        stop = source->end;
    }
    if (source->ended && source->at != source->end && source->end[-1] != '\n') {
        *source->end++ = '\n';
        stop = source->end;
    }
    *lines = (spx_span){source->at, stop};
    source->at = stop;
    return SPRAX_OK;
}

sprax_status spx_check_memory(const char *name, double bytes)
{
    if (spx_memory_fits(bytes)) return SPRAX_OK;
    return sprax_fail(SPRAX_ERROR_MEMORY, "%s: needs %.3g GB of memory, and %.3g GB is available",
                      name, bytes / 1e9, spx_memory_available() / 1e9);
}

sprax_status spx_refuse(const spx_source *source, int64_t line, const char *format, ...)
{
    char cause[512];
    va_list arguments;
    va_start(arguments, format);
    spx_format_list(cause, sizeof cause, format, arguments);
    va_end(arguments);
    if (line == 0) return sprax_fail(SPRAX_ERROR_INPUT, "%s: %s", source->name, cause);
    return sprax_fail(SPRAX_ERROR_INPUT, "%s:%" PRId64 ": %s", source->name, line, cause);
}

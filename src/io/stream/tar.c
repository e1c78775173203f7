/* Reads tar archives (POSIX ustar) where libarchive is missing, as it is in a browser: the
 * SuiteSparse Collection's matrices come in them. Extended headers are passed over, so a member's
 * name may be cut at 100 characters. */
#include "base/scalar.h"
#include "base/status.h"
#include "base/text.h"
#include "io/stream/packing.h"
#include "io/text/words.h"

#include <string.h>

enum { BLOCK = 512 };

typedef struct {
    char name[100], owner[24], size[12], time[12], checksum[8], kind, link[100];
    char magic[6], unused[82], folder[155], padding[12];
} header;

_Static_assert(sizeof(header) == BLOCK, "a header fills one block");

typedef struct {
    spx_source *archive;
    int64_t left;
} member_data;

/* -1 if there is no number. */
static int64_t octal(const char *field, size_t length)
{
    const char *end = field + length;
    int64_t value = -1;
    while (field < end && *field == ' ') field++;
    for (; field < end && *field >= '0' && *field <= '7'; field++)
        value = 8 * spx_max(value, 0) + (*field - '0');
    return value;
}

/* The checksum takes its own field for spaces. */
static bool is_intact(header h)
{
    const int64_t stated = octal(h.checksum, sizeof h.checksum);
    memset(h.checksum, ' ', sizeof h.checksum);
    int64_t sum = 0;
    for (int i = 0; i < BLOCK; i++) sum += ((const unsigned char *)&h)[i];
    return sum == stated;
}

static sprax_status pull_member(void *origin, char *to, size_t room, size_t *got)
{
    member_data *m = origin;
    *got = (size_t)spx_min((int64_t)room, m->left);
    m->left -= (int64_t)*got;
    return spx_source_read(m->archive, to, *got);
}

static sprax_status visit(spx_source *archive, const header *h, int64_t size, spx_consumer consume,
                          void *data)
{
    const bool has_folder = h->folder[0] && !h->magic[5]; /* GNU's magic ends in a space */
    char path[BLOCK], padding[BLOCK];
    spx_format(path, sizeof path, "%.*s%s%.*s", has_folder ? (int)sizeof h->folder : 0, h->folder,
               has_folder ? "/" : "", (int)sizeof h->name, h->name);
    member_data m = {archive, size};
    spx_source member = spx_source_from(archive->name, pull_member, &m, -1);
    if (h->kind == '0' || !h->kind)
        SPX_TRY(spx_visit_member(archive, spx_span_of(path), member, consume, data));
    const sprax_status status = spx_source_drain(&member);
    spx_source_close(&member);
    SPX_TRY(status);
    return spx_source_read(archive, padding, (size_t)(-size & (BLOCK - 1)));
}

sprax_status spx_each_tar_member(spx_source *source, spx_consumer consume, void *data)
{
    for (;;) {
        header h;
        SPX_TRY(spx_source_read(source, &h, sizeof h));
        if (!h.name[0]) return SPRAX_OK;
        const int64_t size = octal(h.size, sizeof h.size);
        if (size < 0 || !is_intact(h)) return spx_refuse(source, 0, "the archive is damaged");
        SPX_TRY(visit(source, &h, size, consume, data));
    }
}

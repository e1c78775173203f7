/* Reads tar and zip archives: a SuiteSparse Collection bundle (NAME/NAME.mtx or .rb, with
 * NAME_b.mtx), an .npz, or any other with one matrix in it.
 *
 * The members may stream past only once, so the best so far is read in case it stays the best, and
 * a fault in it counts only if it does. */
#include "base/memory.h"
#include "base/options.h"
#include "base/status.h"
#include "base/text.h"
#include "io/formats/choice.h"
#include "io/formats/npy.h"
#include "io/stream/zip.h"
#include "io/text/words.h"

#include <inttypes.h>
#include <string.h>

typedef struct {
    const spx_source *source;
    spx_reading *reading;
    const char *selected;
    spx_npz npz;
    spx_dense rhs;
    spx_choice choice;
    sprax_status status; /* of reading the chosen member */
    char message[1024];
} bundle;

bool spx_is_archive(const spx_source *source)
{
    enum { TAR_MAGIC_AT = 257, TAR_BLOCK = 512 };
    return spx_source_starts_with(source, "PK\3\4", 4) ||
           (spx_source_at_hand(source) >= TAR_BLOCK && memchr(source->at, '\0', TAR_MAGIC_AT) &&
            memcmp(source->at + TAR_MAGIC_AT, "ustar", 5) == 0);
}

typedef struct {
    spx_span path, folder, stem, extension; /* "a/b/c.mtx.gz", "b", "c", "mtx" */
} member_name;

static spx_span last_component(spx_span path)
{
    const char *at = path.end;
    while (at > path.begin && at[-1] != '/') at--;
    return (spx_span){at, path.end};
}

static member_name name_of(const bundle *b, const spx_source *member)
{
    const char *path = member->name + strnlen(member->name, strlen(b->source->name) + 1);
    member_name name = {.path = spx_span_of(path),
                        .stem = last_component(spx_uncompressed_name(path))};
    name.folder = last_component((spx_span){path, name.stem.begin - (name.stem.begin > path)});
    name.extension = spx_extension(name.stem);
    if (!spx_is_empty(name.extension)) name.stem.end = name.extension.begin - 1;
    return name;
}

static bool is_hidden(const member_name *name)
{
    return spx_is_empty(name->stem) || *name->stem.begin == '.';
}

static bool is_rhs(const member_name *name)
{
    const spx_span stem = name->stem;
    const ptrdiff_t length = stem.end - stem.begin;
    return !is_hidden(name) && stem.end[-1] == 'b' && (length == 1 || stem.end[-2] == '_');
}

static int rank_of(const bundle *b, const member_name *name)
{
    if (*b->selected)
        return spx_word_is(name->stem, b->selected) || spx_word_is(name->path, b->selected) ||
               spx_word_is(last_component(name->path), b->selected);
    if (is_hidden(name) || is_rhs(name) ||
        spx_word_among(name->stem, "readme license licence _is_array"))
        return 0;
    if (!spx_word_among(name->extension, "mtx mm rb hb rua rsa rra cua csa pua psa npy npz mat "
                                         "petsc graph edges"))
        return 1;
    return spx_same_word(name->stem, name->folder) || spx_word_is(name->stem, "A") ? 3 : 2;
}

static sprax_status read_rhs(bundle *b, spx_source *member)
{
    spx_reading part = {.options = b->reading->options,
                        .real = b->reading->real,
                        .wanted = SPX_WANT_VECTOR,
                        .depth = b->reading->depth};
    if (b->rhs.value) return spx_refuse(b->source, 0, "holds several right-hand sides");
    sprax_status status = spx_read_nested(member, &part);
    if (status == SPRAX_OK) status = spx_reading_convert(member, &part);
    if (status == SPRAX_OK) {
        b->rhs = part.dense;
        part.dense = (spx_dense){0};
    }
    spx_reading_clear(&part);
    return status;
}

static sprax_status take_member(spx_source *member, void *data)
{
    bundle *b = data;
    const member_name name = name_of(b, member);
    spx_npy *part = *b->selected ? NULL : spx_npz_place(&b->npz, name.path);
    if (part) {
        spx_npy_free(part);
        return spx_npy_read(member, part);
    }
    if (!*b->selected && is_rhs(&name) &&
        (b->reading->wants_rhs || spx_word_is(name.extension, "npy")))
        return read_rhs(b, member);
    if (!spx_choice_offer(&b->choice, name.path, rank_of(b, &name))) return SPRAX_OK;

    spx_reading_clear(b->reading);
    SPX_TRY(spx_comm_check(member->comm));
    b->status = spx_comm_agree(member->comm, spx_read_nested(member, b->reading));
    spx_format(b->message, sizeof b->message, "%s", sprax_last_error());
    return b->status == SPRAX_ERROR_INTERRUPTED ? b->status : SPRAX_OK;
}

static sprax_status settle(bundle *b)
{
    spx_reading *reading = b->reading;
    if (!spx_npz_is_empty(&b->npz)) {
        spx_reading_clear(reading);
        SPX_TRY(spx_npz_assemble(b->source, &b->npz, reading));
    } else if (b->choice.ties == 0 && b->rhs.value) {
        reading->dense = b->rhs;
        b->rhs = (spx_dense){0};
    } else {
        SPX_TRY(spx_choice_check(&b->choice, b->source, b->selected));
        if (b->status != SPRAX_OK) return sprax_fail(b->status, "%s", b->message);
    }
    if (!b->rhs.value || !reading->wants_rhs) return SPRAX_OK;
    spx_dense_free(&reading->rhs);
    reading->rhs = b->rhs;
    b->rhs = (spx_dense){0};
    return SPRAX_OK;
}

sprax_status spx_read_archive(spx_source *source, spx_reading *reading)
{
    bundle b = {.source = source,
                .reading = reading,
                .selected = spx_option_text(reading->options, SPX_OPTION_SELECT)};
    spx_zip zip;
    bool by_directory = false;
    sprax_status status = spx_zip_open(source, &zip, &by_directory);
    if (status == SPRAX_OK)
        status = by_directory ? spx_zip_each(&zip, take_member, &b)
                              : spx_each_member(source, take_member, &b);
    if (status == SPRAX_OK) status = settle(&b);
    spx_zip_close(&zip);
    spx_npz_free(&b.npz);
    spx_dense_free(&b.rhs);
    return status;
}

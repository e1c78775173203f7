/* A zip file by its directory (PKWARE's APPNOTE, sections 4.3 and 4.5.3). libarchive can only
 * stream a member; this way threads and ranks read the parts that they need, and share the
 * checksums.
 *
 * It takes sound files whose members are stored or deflated, as those of an .npz are. All others
 * are left to libarchive, which knows more methods and names what is wrong. */
#ifndef SPX_IO_STREAM_ZIP_H
#define SPX_IO_STREAM_ZIP_H

#include "io/stream/inflate.h"
#include "io/stream/packing.h"

enum { SPX_ZIP_MOST_MEMBERS = 32 };

typedef struct {
    spx_span name;
    uint32_t checksum;
    int64_t offset, bytes;
    spx_deflated *deflated; /* NULL where it is stored */
} spx_zip_member;

typedef struct {
    const spx_source *source;
    char *directory;
    sprax_status status; /* of the last read */
    int count, deflated_count;
    spx_zip_member members[SPX_ZIP_MOST_MEMBERS];
    spx_deflated deflated[SPX_ZIP_MOST_MEMBERS];
} spx_zip;

/* Consumes nothing. Collective. Close it even after a failure; the members' bytes last until then.
 */
sprax_status spx_zip_open(const spx_source *source, spx_zip *zip, bool *is_taken);
void spx_zip_close(spx_zip *zip);

/* As spx_each_member. */
sprax_status spx_zip_each(const spx_zip *zip, spx_consumer consume, void *data);

#endif

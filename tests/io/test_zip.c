#include "files.h"

#include "io/stream/zip.h"

#if defined SPX_HAVE_LIBARCHIVE && defined SPX_HAVE_LIBDEFLATE

static bool is_taken(const char *bytes, size_t count)
{
    const spx_source model = spx_source_from("a.npz", NULL, NULL, 0);
    spx_source source = spx_source_unpacked(&model, bytes, (int64_t)count);
    spx_zip zip;
    bool taken = false;
    assert_ok(spx_source_fill(&source, 1));
    assert_ok(spx_zip_open(&source, &zip, &taken));
    spx_zip_close(&zip);
    spx_source_close(&source);
    return taken;
}

TEST(no_changed_byte_is_misread)
{
    sprax_matrix *a = NULL, *back = NULL;
    size_t count = 0, declined = 0;
    assert_ok(sprax_gallery("random:3:4", NULL, &a));
    assert_ok(sprax_matrix_write(a, "a.npz", NULL));
    char *bytes = load_bytes("a.npz", &count);
    assert_true(is_taken(bytes, count));
    for (size_t at = 0; at < count; at++) {
        bytes[at] ^= 0x24;
        declined += !is_taken(bytes, count);
        if (sprax_matrix_read(save_bytes("b.npz", bytes, count), NULL, &back, NULL) == SPRAX_OK)
            assert_same_matrix(a, back);
        sprax_matrix_destroy(&back);
        bytes[at] ^= 0x24;
    }
    assert_true(declined > count / 2);
    sprax_matrix_destroy(&a);
}

/* One member, "a", that holds "x". All of its numbers are in zip64's fields. */
TEST(wide_fields_are_followed)
{
#define WIDE(low) low "\0\0\0\0\0\0\0"
#define FULL "\xFF\xFF\xFF\xFF"
#define FACTS "\x2D\0\0\0\0\0\0\0\0\0\x83\x16\xDC\x8C" FULL FULL "\1\0"
    /* clang-format off */
    static const char file[] =
        "PK\3\4" FACTS "\x14\0" "a" "\1\0\x10\0" WIDE("\1") WIDE("\1") "x"
        "PK\1\2\x2D\3" FACTS "\x1C\0\0\0\0\0\0\0\0\0\0\0" FULL
            "a" "\1\0\x18\0" WIDE("\1") WIDE("\1") WIDE("\0")
        "PK\6\6" WIDE("\x2C") "\x2D\0\x2D\0" WIDE("\0") WIDE("\1") WIDE("\1") WIDE("\x4B") WIDE("\x34")
        "PK\6\7\0\0\0\0" WIDE("\x7F") "\1\0\0\0"
        "PK\5\6\0\0\0\0" FULL FULL FULL "\0\0";
    /* clang-format on */
    assert_true(is_taken(file, sizeof file - 1));
}

RUN_TESTS(cmocka_unit_test(no_changed_byte_is_misread), cmocka_unit_test(wide_fields_are_followed))

#else

int main(void)
{
    return 0;
}

#endif

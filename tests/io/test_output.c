#include "files.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>

static void assert_holds(const char *name, const char *text)
{
    size_t count = 0;
    assert_string_equal(load_bytes(name, &count), text);
}

/* A limit on the size of files stands in for a disk that fills up. */
static sprax_status write_past_limit(const char *name)
{
    sprax_matrix *a = grid_matrix(SPRAX_DOUBLE, 30, 0, 0);
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){1000, usual.rlim_max});
    const sprax_status status = sprax_matrix_write(a, name, NULL);
    setrlimit(RLIMIT_FSIZE, &usual);
    sprax_matrix_destroy(&a);
    return status;
}

TEST(a_full_disk_leaves_the_old_file)
{
    const char *names[] = {"a.mtx",    "a.petsc",
                           "a.npy",
#ifdef SPX_HAVE_LIBARCHIVE
                           "a.npz",    "a.mtx.gz",
                           "a.mtx.zst"
#endif
    };
    for (int i = 0; i < COUNT(names); i++) {
        assert_fails(write_past_limit(save_text(names[i], "old")), SPRAX_ERROR_SYSTEM, names[i]);
        assert_holds(names[i], "old");
        assert_int_equal(empty_scratch(), 1);
    }
}

TEST(an_open_descriptor_is_appended_to_and_cut_back)
{
    char path[32];
    const int descriptor = open(save_text("log", "one "), O_WRONLY | O_APPEND);
    snprintf(path, sizeof path, "/dev/fd/%d", descriptor);
    assert_ok(sprax_text_write("two", path));
    assert_fails(write_past_limit(path), SPRAX_ERROR_SYSTEM, path);
    close(descriptor);
    assert_holds("log", "one two");
    assert_int_equal(empty_scratch(), 1);
}

TEST(links_are_followed_and_permissions_kept)
{
    struct stat facts;
    assert_int_equal(symlink("target", "link"), 0);
    assert_ok(sprax_text_write("first", "link"));
    assert_int_equal(chmod("target", 0640), 0);
    assert_ok(sprax_text_write("second", "link"));
    assert_holds("target", "second");
    assert_true(lstat("link", &facts) == 0 && S_ISLNK(facts.st_mode));
    assert_true(stat("target", &facts) == 0 && (facts.st_mode & 0777) == 0640);
    assert_int_equal(empty_scratch(), 2);

    assert_int_equal(symlink("loop", "loop"), 0);
    assert_fails(sprax_text_write("", "loop"), SPRAX_ERROR_INPUT, "loop");
    empty_scratch();
}

TEST(a_check_refuses_what_a_writer_would_and_leaves_nothing)
{
    assert_ok(sprax_output_check("x.npy", SPRAX_CONTENT_VECTOR, NULL));
    assert_ok(sprax_output_check("x.txt", SPRAX_CONTENT_VECTOR, NULL));
    assert_ok(sprax_output_check("plot.svg", SPRAX_CONTENT_TEXT, NULL));
    const char *bad[] = {"a.txt", "a.mat", "missing/a.mtx", ".", ""};
    for (int i = 0; i < COUNT(bad); i++)
        assert_fails(sprax_output_check(bad[i], SPRAX_CONTENT_MATRIX, NULL), SPRAX_ERROR_INPUT,
                     bad[i]);
    assert_int_equal(empty_scratch(), 0);
}

TEST(an_interrupt_stops_reading_and_writing)
{
    sprax_matrix *a = grid_matrix(SPRAX_DOUBLE, 200, 0, 0), *back = NULL;
    assert_ok(sprax_matrix_write(a, "whole.mtx", NULL));
    interrupt_after(2);
    assert_fails(sprax_matrix_write(a, "a.mtx", NULL), SPRAX_ERROR_INTERRUPTED, "");
    interrupt_after(2);
    assert_fails(sprax_matrix_read("whole.mtx", NULL, &back, NULL), SPRAX_ERROR_INTERRUPTED, "");
    interrupt_never();
    assert_null(back);
    assert_int_equal(empty_scratch(), 1);
    sprax_matrix_destroy(&a);
}

RUN_TESTS(cmocka_unit_test(a_full_disk_leaves_the_old_file),
          cmocka_unit_test(an_open_descriptor_is_appended_to_and_cut_back),
          cmocka_unit_test(links_are_followed_and_permissions_kept),
          cmocka_unit_test(a_check_refuses_what_a_writer_would_and_leaves_nothing),
          cmocka_unit_test(an_interrupt_stops_reading_and_writing))

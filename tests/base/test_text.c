#include "support/support.h"

#include "base/json.h"
#include "base/registry.h"

#include <string.h>

TEST(json_keeps_text_as_text_and_numbers_exact)
{
    spx_text json = {0};
    char *text = NULL;
    spx_json_open(&json, NULL, '{');
    spx_json_string(&json, "a\"b", "x\\\n{");
    spx_json_open(&json, "list", '[');
    spx_json_number(&json, NULL, 0.1);
    spx_json_number(&json, NULL, 0.1 + 0.2);
    spx_json_number(&json, NULL, NAN);
    spx_json_close(&json, ']');
    spx_json_bool(&json, "ok", true);
    spx_json_close(&json, '}');
    assert_ok(spx_text_finish(&json, &text));
    assert_string_equal(text, "{\"a\\u0022b\": \"x\\u005c\\u000a{\", "
                              "\"list\": [0.1, 0.30000000000000004, null], \"ok\": true}");
    sprax_text_destroy(&text);
}

static sprax_status write_long_text(void *data)
{
    spx_text text = {0};
    char *finished = NULL;
    (void)data;
    for (int i = 0; i < 1000; i++) spx_text_add(&text, "%03d", i);
    const sprax_status status = spx_text_finish(&text, &finished);
    if (status == SPRAX_OK) assert_string_equal(finished + 2994, "998999");
    sprax_text_destroy(&finished);
    return status;
}

TEST(text_grows_or_fails_whole)
{
    fail_each_allocation(write_long_text, NULL);
}

TEST(a_registry_finds_lists_and_refuses_namesakes)
{
    static const char *const one = "one", *const two = "two", *const other_two = "two";
    static const void *const built_in[] = {&one, NULL};
    static spx_registry registry = {.noun = "thing", .built_in = built_in};
    assert_ok(spx_registry_add(&registry, &two));
    assert_ok(spx_registry_add(&registry, &two));
    assert_fails(spx_registry_add(&registry, &other_two), SPRAX_ERROR_INPUT, "already");
    assert_ptr_equal(spx_registry_find(&registry, "two"), &two);
    assert_null(spx_registry_at(&registry, 2));
    assert_fails(spx_registry_fail(&registry, "six"), SPRAX_ERROR_INPUT,
                 "unknown thing 'six': choose from one, two");
}

RUN_TESTS(cmocka_unit_test(json_keeps_text_as_text_and_numbers_exact),
          cmocka_unit_test(text_grows_or_fails_whole),
          cmocka_unit_test(a_registry_finds_lists_and_refuses_namesakes))

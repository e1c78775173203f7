/* Every device format against the plain loop. */
#include "device.h"
#include "support/format_check.h"
#include "support/zoo.h"
#include "tune/device_plan.h"

static unsigned every_format(void)
{
    int count = 0;
    while (spx_device_format_name(count)) count++;
    return (1U << count) - 1;
}

TEST(every_format_multiplies_the_zoo_in_every_type)
{
    for (int type = 0; type < COUNT(device_types); type++) {
        unsigned held = 0;
        for (int n = 0; n < zoo_size; n++)
            held |= check_device_formats_on(device(), zoo[n].name,
                                            zoo_matrix(&zoo[n], device_types[type]));
        assert_int_equal(held, every_format());
    }
}

RUN_TESTS(cmocka_unit_test(every_format_multiplies_the_zoo_in_every_type))

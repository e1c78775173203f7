/* PoCL keeps a little memory for good when it compiles kernels. LeakSanitizer asks for this list.
 */
#include <sprax/core.h>

// NOLINTBEGIN(bugprone-reserved-identifier): the sanitizer's name
SPRAX_API const char *__lsan_default_suppressions(void);

const char *__lsan_default_suppressions(void)
{
    return "leak:libpocl\nleak:libLLVM\nleak:libclang-cpp\n";
}
// NOLINTEND(bugprone-reserved-identifier)

#include "tune/machine.h"

#include "base/text.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

#ifdef __wasm__
static char processor[SPX_PROCESSOR_ROOM] = "WebAssembly";
#else
static char processor[SPX_PROCESSOR_ROOM] = "unknown";
#endif

static void ask_processor(void)
{
    FILE *file = fopen("/proc/cpuinfo", "re");
    if (!file) return;
    char line[256];
    while (fgets(line, sizeof line, file)) {
        const char *value = strstr(line, ": ");
        if (!value || strncmp(line, "model name", strlen("model name")) != 0) continue;
        spx_format(processor, sizeof processor, "%.*s", (int)strcspn(value + 2, "\n"), value + 2);
        break;
    }
    fclose(file);
}

const char *spx_processor(void)
{
    static pthread_once_t asked = PTHREAD_ONCE_INIT;
    pthread_once(&asked, ask_processor);
    return processor;
}

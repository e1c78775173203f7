#include <sprax/core.h>

#ifdef SPX_HAVE_MATIO

#include "io/formats/matio_loader.h"

#include "base/text.h"

#include <dlfcn.h>
#include <pthread.h>

static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
static char first_error[128];

static void note_error(int level, char *message)
{
    if (level & (MATIO_LOG_LEVEL_ERROR | MATIO_LOG_LEVEL_CRITICAL) && message && !*first_error)
        spx_format(first_error, sizeof first_error, "%s", message);
}

static const char *complaint(void)
{
    return first_error;
}

static void forget_complaint(void)
{
    *first_error = '\0';
}

#define FIND(library, name) ((__typeof__(name) *)dlsym(library, #name))

static bool load(spx_matio *matio)
{
    void *library = dlopen(SPX_MATIO_LIBRARY, RTLD_LAZY | RTLD_LOCAL);
    if (!library) return false;
    const spx_matio found = {FIND(library, Mat_Open),
                             FIND(library, Mat_Close),
                             FIND(library, Mat_VarReadNextInfo),
                             FIND(library, Mat_VarRead),
                             FIND(library, Mat_VarGetStructFieldByName),
                             FIND(library, Mat_VarFree),
                             complaint,
                             forget_complaint};
    __typeof__(Mat_LogInitFunc) *log_to = FIND(library, Mat_LogInitFunc);
    if (!found.open || !found.close || !found.next || !found.read || !found.field || !found.free ||
        !log_to)
        return false;
    log_to("sprax", note_error);
    *matio = found;
    return true;
}

sprax_status spx_matio_acquire(const spx_matio **matio)
{
    static spx_matio loaded;
    *matio = &loaded;
    pthread_mutex_lock(&turn);
    if (loaded.open || load(&loaded)) return SPRAX_OK;
    pthread_mutex_unlock(&turn);
    return sprax_fail(SPRAX_ERROR_UNSUPPORTED, "needs matio, and " SPX_MATIO_LIBRARY
                                               " cannot be loaded: install libmatio-dev");
}

void spx_matio_release(void)
{
    pthread_mutex_unlock(&turn);
}

#endif

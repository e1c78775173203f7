/* Loading the modules that sit beside libsprax. */
#ifndef SPX_RUNTIME_LIBRARY_H
#define SPX_RUNTIME_LIBRARY_H

#include <sprax/core.h>

typedef struct {
    const char *name;     /* as in libsprax-NAME.so */
    const char *needs;    /* what building it takes, for the message where it is missing */
    sprax_status failure; /* the status to fail with */
    bool global;          /* its libraries' symbols must be visible to their own plug-ins */
    bool uses_blas;
} spx_library;

bool spx_library_exists(const char *name);

/* The module stays for the life of the process. */
sprax_status spx_library_symbol(const spx_library *library, const char *name, void **symbol);

/* Refuses a module from another version of sprax. */
sprax_status spx_library_check_version(const char *title, const char *version);

#endif

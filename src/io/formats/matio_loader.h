/* matio, loaded when it is first needed: it brings HDF5 and dozens of other libraries, which would
 * otherwise slow the start of every program. */
#ifndef SPX_IO_FORMATS_MATIO_LOADER_H
#define SPX_IO_FORMATS_MATIO_LOADER_H

#include <matio.h>
#include <sprax/core.h>

typedef struct {
    __typeof__(Mat_Open) *open;
    __typeof__(Mat_Close) *close;
    __typeof__(Mat_VarReadNextInfo) *next;
    __typeof__(Mat_VarRead) *read;
    __typeof__(Mat_VarGetStructFieldByName) *field;
    __typeof__(Mat_VarFree) *free;
    /* The first error that matio has logged, or "": it does not report all of them otherwise. */
    const char *(*complaint)(void);
    void (*forget_complaint)(void);
} spx_matio;

/* Neither matio nor HDF5 is thread-safe, so threads take turns. Release it only after success. */
sprax_status spx_matio_acquire(const spx_matio **matio);
void spx_matio_release(void);

#endif

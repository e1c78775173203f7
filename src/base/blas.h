/* The threads and buffers of BLAS. */
#ifndef SPX_BASE_BLAS_H
#define SPX_BASE_BLAS_H

#include <sprax/core.h>

/* Refuses to let a library that needs BLAS be loaded where a limit on address space would hang it.
 */
sprax_status spx_blas_check_room_to_load(const char *path);

/* Under such a limit, has BLAS take its buffer now, while a failure can be reported. Call it before
 * any work that uses BLAS, with the handle of the library that does, or NULL for the program. */
sprax_status spx_blas_reserve(void *library);

/* Between these two calls, OpenMP regions that this thread starts in BLAS get the scope's threads,
 * or one if the work is too small to share. Under such a limit, callers take turns at that one
 * buffer, on one thread. */
typedef struct {
    int threads, levels;
    bool took_turn;
} spx_blas_setting;

spx_blas_setting spx_blas_enter(double operations);
void spx_blas_leave(spx_blas_setting outer);

#endif

/* The arithmetic of updates. Plain and optimised loops share it, and so give the same bits. */
#ifndef SPX_COMM_GLOBAL_COMBINE_H
#define SPX_COMM_GLOBAL_COMBINE_H

#include <sprax/global.h>

typedef struct {
    sprax_access_kind kind;
    sprax_number_kind number;
    size_t size;
} spx_update;

/* Refuses what has no meaning, such as the least of complex numbers. */
sprax_status spx_update_check(spx_update update);

/* Sets items to the value that changes nothing. */
void spx_update_start(spx_update update, int64_t count, void *items);

/* Combines from[k] into into[index[k]], in order. */
void spx_update_apply(spx_update update, int64_t count, const void *from, const int32_t *index,
                      void *into);

#endif

/* A lock that its holder may take again, as callbacks into the library do. */
#ifndef SPX_BASE_LOCK_H
#define SPX_BASE_LOCK_H

#include <pthread.h>

typedef pthread_mutex_t spx_lock;

void spx_lock_init(spx_lock *lock);
void spx_lock_destroy(spx_lock *lock);

/* They take const, so that handles passed as const can be locked. */
void spx_lock_acquire(const spx_lock *lock);
void spx_lock_release(const spx_lock *lock);

#endif

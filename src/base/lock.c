#include "base/lock.h"

void spx_lock_init(spx_lock *lock)
{
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_RECURSIVE);
    pthread_mutex_init(lock, &attributes);
    pthread_mutexattr_destroy(&attributes);
}

void spx_lock_destroy(spx_lock *lock)
{
    pthread_mutex_destroy(lock);
}

void spx_lock_acquire(const spx_lock *lock)
{
    pthread_mutex_lock((spx_lock *)lock);
}

void spx_lock_release(const spx_lock *lock)
{
    pthread_mutex_unlock((spx_lock *)lock);
}

#include "base/parallel.h"
#include "base/clock.h"
#include "base/scalar.h"
#include "base/scope.h"
#include "base/team.h"

#include <math.h>
#include <pthread.h>
#include <string.h>

/* Starting and joining a team takes about as long as this many light steps. */
enum { LEAST_WORK_A_PART = 6000 };

static bool forked; /* threads do not survive a fork, and libgomp would wait for them */

static void note_fork(void)
{
    forked = true;
}

__attribute__((constructor)) static void watch_for_fork(void)
{
    pthread_atfork(NULL, NULL, note_fork);
}

bool spx_threads_usable(void)
{
    return !forked;
}

int spx_parts_for(int64_t work)
{
    const int64_t worthwhile = work / LEAST_WORK_A_PART;
    return worthwhile < 2 ? 1 : (int)spx_min(worthwhile, spx_threads());
}

/* floor(n index / parts), without overflow. */
static int64_t share(int64_t n, int index, int parts)
{
    return n / parts * index + n % parts * index / parts;
}

int64_t spx_even_boundary(int64_t n, int index, int parts)
{
    enum { LINE = 16, LARGE = 64 * LINE }; /* so that two threads do not write one cache line */
    const int64_t boundary = share(n, index, parts);
    return index < parts && n / parts >= LARGE ? boundary / LINE * LINE : boundary;
}

/* A row weighs as much as its entries and one more, so that empty rows are shared too. */
int64_t spx_row_boundary(int64_t rows, const int64_t *start, int index, int parts)
{
    if (index == 0 || index == parts) return index ? rows : 0;
    const int64_t wanted = start[0] + share(start[rows] - start[0] + rows, index, parts);
    int64_t low = 0, high = rows;
    while (low < high) {
        const int64_t middle = low + (high - low) / 2;
        if (start[middle] + middle < wanted)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static int64_t boundary(const spx_loop *job, int index)
{
    return job->start ? spx_row_boundary(job->n, job->start, index, job->parts)
                      : spx_even_boundary(job->n, index, job->parts);
}

static void run_part(const spx_loop *job, int index)
{
    job->body(job->data,
              (spx_part){index, job->parts, boundary(job, index), boundary(job, index + 1)});
}

/* On a busy machine a team waits for its descheduled members, and is far slower than one thread.
 * So each caller keeps account of the time that its teams save, and while they lose time it runs
 * the parts itself. That changes no result. */
static _Thread_local struct {
    double saved, alone_until;
    double pause;   /* doubles while teams keep losing */
    double stalled; /* the time lost in long stalls, beyond what `saved` counts */
    bool inside;
} account;

/* In seconds. */
static const double most_saved = 0.05, most_lost = 0.02, least_pause = 0.01, most_pause = 3;

void spx_parallel_retry_threads(void)
{
    account.saved = most_saved;
    account.alone_until = 0;
}

/* One long stall is an accident; a busy machine shows in several. The pause is then long enough
 * that they cost a twentieth of it, and after it one more stall will do. */
static void settle(double gain, double now)
{
    const double counted = fmax(gain, -most_lost / 4);
    account.saved = fmin(most_saved, account.saved + counted);
    account.stalled += counted - gain;
    if (account.saved >= most_saved) account.pause = account.stalled = 0;
    if (account.saved >= -most_lost) return;
    account.pause = fmax(2 * account.pause, 20 * account.stalled);
    account.pause = fmin(most_pause, fmax(least_pause, account.pause));
    account.alone_until = now + account.pause;
    account.saved = account.stalled > most_lost ? -0.8 * most_lost : 0;
    account.stalled = 0;
}

void spx_loop_run_share(const spx_loop *loop, int member, int members)
{
    account.inside = true;
    for (int index = member; index < loop->parts; index += members) run_part(loop, index);
    account.inside = false;
}

static bool run_on_team(const spx_loop *job)
{
    if (account.inside || forked) return false;
    const int threads = (int)spx_min(job->parts, spx_threads());
    const double begun = spx_seconds();
    if (threads == 1 || begun < account.alone_until) return false;

    const double worked = spx_team_run(threads, job);
    const double ended = spx_seconds();
    settle(worked - (ended - begun), ended);
    return true;
}

static void run(const spx_loop *job)
{
    if (job->parts == 1)
        job->body(job->data, (spx_part){0, 1, 0, job->n});
    else if (!run_on_team(job))
        for (int index = 0; index < job->parts; index++) run_part(job, index);
}

void spx_parallel_for(int parts, int64_t n, spx_loop_body body, void *data)
{
    run(&(spx_loop){parts, n, NULL, body, data});
}

void spx_parallel_rows(int parts, int64_t rows, const int64_t *start, spx_loop_body body,
                       void *data)
{
    run(&(spx_loop){parts, rows, start, body, data});
}

typedef struct {
    char *to;
    const char *from; /* NULL to clear */
} transfer;

static void transfer_part(void *data, spx_part part)
{
    const transfer *job = data;
    const size_t bytes = (size_t)(part.end - part.begin);
    if (job->from)
        memcpy(job->to + part.begin, job->from + part.begin, bytes);
    else
        memset(job->to + part.begin, 0, bytes);
}

static void transfer_bytes(transfer job, size_t bytes)
{
    enum { BYTES_A_STEP = 32 };
    const int64_t n = (int64_t)bytes;
    if (n > 0) spx_parallel_for(spx_parts_for(n / BYTES_A_STEP), n, transfer_part, &job);
}

void spx_parallel_copy(void *to, const void *from, size_t bytes)
{
    transfer_bytes((transfer){to, from}, bytes);
}

void spx_parallel_clear(void *to, size_t bytes)
{
    transfer_bytes((transfer){to, NULL}, bytes);
}

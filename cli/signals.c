/* Ctrl-C and its kin ask the library to stop, and the process then ends by the same signal. */
#include "cli.h"

#include <signal.h>
#include <stdatomic.h>
#include <sys/time.h>

static atomic_int caught;
static atomic_bool is_writing;

void cli_obey_signal(void)
{
    if (!caught) return;
    signal(caught, SIG_DFL);
    raise(caught);
}

static bool poll_interrupt(void *data)
{
    (void)data;
    cli_progress_draw();
    return caught != 0;
}

#ifdef _WIN32

/* The handler is used once, so a second Ctrl-C ends the process at once. */
static void note_signal(int number)
{
    caught = number;
}

void cli_catch_signals(void)
{
    signal(SIGINT, note_signal);
    sprax_set_interrupt(poll_interrupt, NULL);
}

#else

/* A factorisation in another library may not poll for a long time. It has nothing to clean up. */
static void lose_patience(int number)
{
    (void)number;
    if (!is_writing) cli_obey_signal();
}

static void note_signal(int number)
{
    static const struct itimerval patience = {{0, 400000}, {0, 400000}};
    caught = number;
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = lose_patience}, NULL);
    setitimer(ITIMER_REAL, &patience, NULL);
}

void cli_catch_signals(void)
{
    static const int endings[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++) {
        struct sigaction inherited; /* nohup's choice stands */
        if (sigaction(endings[i], NULL, &inherited) == 0 && inherited.sa_handler != SIG_IGN)
            sigaction(endings[i], &(struct sigaction){.sa_handler = note_signal}, NULL);
    }
    signal(SIGXFSZ, SIG_IGN); /* a file past its size limit is then a failed write */
    sprax_set_interrupt(poll_interrupt, NULL);
}

#endif

void cli_set_writing(bool writing)
{
    is_writing = writing;
}

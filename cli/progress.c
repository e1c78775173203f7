/* The progress line. The library's interrupt poll redraws it, so it moves during any long work. */
#include "cli.h"

#include <math.h>
#include <stdarg.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

static const double quiet_seconds = 0.3, redraw_seconds = 0.1;
static const char full_bar[] = "########################";

static struct {
    bool active, drawn;
    double started, due;
    double share; /* negative for no bar */
    char work[128], note[128];
} line;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

void cli_progress_draw(void)
{
    if (!line.active || now() < line.due) return;
    line.due = now() + redraw_seconds;

    char bar[sizeof full_bar + 4] = "", text[384];
    const int cells = (int)strlen(full_bar);
    if (line.share >= 0)
        snprintf(bar, sizeof bar, " [%-*.*s]", cells, (int)(line.share * cells), full_bar);
    snprintf(text, sizeof text, "%s%s %.1f s  %s", line.work, bar, now() - line.started, line.note);

    /* A line that wraps could not be overwritten. */
    struct winsize window = {0};
    const bool sized = ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 0;
    fprintf(stderr, "\r%.*s\033[K", (sized ? window.ws_col : 80) - 1, text);
    line.drawn = true;
}

void cli_progress_begin(const char *format, ...)
{
    cli_progress_end();
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line.work, sizeof line.work, format, arguments);
    va_end(arguments);
    line.active = isatty(fileno(cli_errors()));
    line.started = now();
    line.due = line.started + quiet_seconds;
    line.share = -1;
    line.note[0] = '\0';
}

void cli_progress_update(double share, const char *format, ...)
{
    if (!line.active) return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line.note, sizeof line.note, format, arguments);
    va_end(arguments);
    line.share = fmin(fmax(share, 0), 1);
    cli_progress_draw();
}

void cli_progress_end(void)
{
    if (line.drawn) fputs("\r\033[K", stderr);
    line.active = line.drawn = false;
}

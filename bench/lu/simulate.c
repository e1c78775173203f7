/* PDGETRF's messages on a cluster that SimGrid's SMPI simulates. It prints a line a panel,
 * with the columns n, nb, p, q, k, panel, swap, row and update.
 *
 *   smpirun ... simulate GFLOPS N,NB,P,Q
 *
 * It shares nothing with the model. Each rank sends what ScaLAPACK would, through the same trees
 * and rings, and is charged simulated time in place of its arithmetic; waiting, pipelining and
 * contention follow from that. Of a long series of like exchanges only three are sent, and the
 * second one's time stands for the rest. */
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { STEPS = 4, SENDS = 256, LARGEST_MESSAGE = 1 << 27 };

/* For wider blocks the PBLAS replace the broadcasts that PDGETRF chose by increasing rings. */
enum { NARROW = 32 };

typedef struct {
    int place, places, rank, stride; /* this rank's, along a row or a column of the grid */
} line;

typedef struct {
    int count;
    MPI_Request request[SENDS];
} outbox;

typedef struct {
    int n, nb;
    line down, across;
    double flop; /* seconds, at the peak */
    double *buffer;
    outbox *sends;
} machine;

/* The platform's hosts run one operation a nanosecond. */
static void work(double seconds)
{
    if (seconds > 0) smpi_execute_flops(seconds * 1e9);
}

static int peer(const line *l, int place)
{
    return l->rank + ((place % l->places + l->places) % l->places - l->place) * l->stride;
}

/* The BLACS return from a send without waiting for the receiver. */
static void send(const machine *m, const line *l, int place, int words)
{
    MPI_Request *oldest = &m->sends->request[m->sends->count++ % SENDS];
    MPI_Wait(oldest, MPI_STATUS_IGNORE);
    MPI_Isend(m->buffer, words, MPI_DOUBLE, peer(l, place), 0, MPI_COMM_WORLD, oldest);
}

static void receive(const machine *m, const line *l, int place, int words)
{
    MPI_Recv(m->buffer, words, MPI_DOUBLE, peer(l, place), 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static int distance(const line *l, int root)
{
    return (l->place - root + l->places) % l->places;
}

/* An increasing ring, or one that is split into two halves that run in opposite directions. */
static void ring(const machine *m, const line *l, int root, int words, int split)
{
    const int d = distance(l, root), forward = split ? l->places / 2 : l->places - 1;
    if (d > 0) receive(m, l, l->place + (d <= forward ? -1 : 1), words);
    if (d < forward) send(m, l, l->place + 1, words);
    if (d == 0 ? forward < l->places - 1 : d > forward + 1) send(m, l, l->place - 1, words);
}

static void tree_in(const machine *m, const line *l, int root, int words)
{
    const int d = distance(l, root);
    for (int bit = 1; bit < l->places; bit *= 2) {
        if (d & bit) return send(m, l, l->place - bit, words);
        if (d + bit < l->places) receive(m, l, l->place + bit, words);
    }
}

static void tree_out(const machine *m, const line *l, int root, int words)
{
    const int d = distance(l, root);
    for (int bit = 1; bit < l->places; bit *= 2) {
        if (d < bit && d + bit < l->places) send(m, l, l->place + bit, words);
        if (d >= bit && d < 2 * bit) receive(m, l, l->place - bit, words);
    }
}

/* How many of the indices [from, to) this rank holds along a line; `from` starts a block. */
static int held(const machine *m, const line *l, int from, int to)
{
    int count = 0;
    for (int i = from; i < to; i += m->nb)
        if (i / m->nb % l->places == l->place) count += to - i < m->nb ? to - i : m->nb;
    return count;
}

/* The row of the grid that holds a column's pivot. */
static int pivot_place(const machine *m, int column)
{
    const double draw = fmod(column * 0.6180339887498949, 1);
    return (column + (int)(draw * (m->n - column))) / m->nb % m->down.places;
}

static void swap(const machine *m, int one, int other, int words)
{
    const int me = m->down.place;
    if (one == other || words == 0 || (me != one && me != other)) return;
    send(m, &m->down, one + other - me, words);
    receive(m, &m->down, one + other - me, words);
}

static void factor_panel(const machine *m, int first, int width)
{
    const int top = first / m->nb % m->down.places, left = first / m->nb % m->across.places;
    const double rows = held(m, &m->down, first, m->n);
    for (int j = 0; m->across.place == left && j < 3; j++) {
        const double start = MPI_Wtime();
        tree_in(m, &m->down, 0, 2);
        tree_out(m, &m->down, 0, 2);
        swap(m, top, pivot_place(m, first + j), width);
        tree_out(m, &m->down, top, width / 2);
        work(rows * (5.5 * width + 20) * m->flop);
        if (j == 1) work((MPI_Wtime() - start) * (width - 3));
    }
    ring(m, &m->across, left, width / 2, 1);
}

static void swap_rows(const machine *m, int first, int width)
{
    const int top = first / m->nb % m->down.places;
    const int parts[] = {held(m, &m->across, 0, first), held(m, &m->across, first + width, m->n)};
    for (int side = 0; side < 2; side++) {
        int remote = 0, partner = top;
        for (int j = first; j < first + width; j++)
            if (pivot_place(m, j) != top) remote++, partner = pivot_place(m, j);
        for (int j = 0; j < remote && j < 3; j++) {
            const double start = MPI_Wtime();
            swap(m, top, partner, parts[side]);
            if (j == 1 && m->down.place == top) work((MPI_Wtime() - start) * (remote - 3));
        }
        if (m->down.place == top) work(120.0 * width * parts[side] * m->flop);
    }
}

/* BLAS nears its peak as blocks widen, by a curve that is not the model's. */
static double blas_seconds(const machine *m, double operations, int width, double half_width)
{
    return operations * m->flop / tanh(sqrt(width / half_width) * atanh(0.5));
}

static void solve_row(const machine *m, int first, int width)
{
    const int top = first / m->nb % m->down.places, left = first / m->nb % m->across.places;
    const int rest = m->n - first - width, own = held(m, &m->across, first + width, m->n);
    if (m->down.place != top) return;
    if (m->down.places > 1 || m->across.places == 1 || width * width <= 4 * rest) {
        ring(m, &m->across, left, width * width, width <= NARROW);
        return work(blas_seconds(m, (double)width * width * own, width, 60));
    }
    tree_in(m, &m->across, left, width * rest);
    if (m->across.place == left) work(blas_seconds(m, (double)width * width * rest, width, 60));
    ring(m, &m->across, left, width * rest, 0);
}

static void update(const machine *m, int first, int width)
{
    const int top = first / m->nb % m->down.places;
    const int rows = held(m, &m->down, first + width, m->n);
    const int cols = held(m, &m->across, first + width, m->n);
    if (rows) ring(m, &m->across, first / m->nb % m->across.places, rows * width, 1);
    if (cols && width > NARROW) ring(m, &m->down, top, cols * width, 0);
    if (cols && width <= NARROW) tree_out(m, &m->down, top, cols * width);
    work(blas_seconds(m, 2.0 * rows * cols * width, width, 6));
}

static void factorise(const machine *m, double (*ends)[STEPS])
{
    static void (*const steps[])(const machine *, int, int) = {factor_panel, swap_rows, solve_row,
                                                               update};
    const double start = MPI_Wtime();
    for (int first = 0; first < m->n; first += m->nb)
        for (int s = 0; s < STEPS; s++) {
            steps[s](m, first, m->n - first < m->nb ? m->n - first : m->nb);
            ends[first / m->nb][s] = MPI_Wtime() - start;
        }
}

static void simulate(const char *run, int rank, machine m)
{
    int p = 0, q = 0;
    if (sscanf(run, "%d,%d,%d,%d", &m.n, &m.nb, &p, &q) != 4) MPI_Abort(MPI_COMM_WORLD, 2);
    m.down = (line){rank / q, p, rank, q};
    m.across = (line){rank % q, q, rank, 1};
    const int panels = (m.n + m.nb - 1) / m.nb;
    double(*own)[STEPS] = calloc(2 * (size_t)panels, sizeof *own), (*ends)[STEPS] = own + panels;
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank < p * q) factorise(&m, own);
    MPI_Waitall(SENDS, m.sends->request, MPI_STATUSES_IGNORE);
    MPI_Barrier(MPI_COMM_WORLD); /* lest the maxima disturb ranks that are still at work */
    MPI_Reduce(own, ends, panels * STEPS, MPI_DOUBLE, MPI_MAX, 0, MPI_COMM_WORLD);
    double before = 0;
    for (int k = 0; rank == 0 && k < panels; k++) {
        printf("%s,%d", run, k + 1);
        for (int s = 0; s < STEPS; before = ends[k][s++]) printf(",%.9g", ends[k][s] - before);
        printf("\n");
    }
    free(own);
}

int main(int count, char **words)
{
    int rank = 0;
    MPI_Init(&count, &words);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    outbox sends = {0};
    for (int k = 0; k < SENDS; k++) sends.request[k] = MPI_REQUEST_NULL;
    const machine m = {.sends = &sends,
                       .flop = 1e-9 / atof(words[1]),
                       .buffer = SMPI_SHARED_MALLOC(LARGEST_MESSAGE)};
    simulate(words[2], rank, m);
    SMPI_SHARED_FREE(m.buffer);
    MPI_Finalize();
    return 0;
}

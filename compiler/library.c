#include "library.h"

#define ARGUMENT(k) (1u << (k))
#define FROM_ARGUMENT(k) (~0u << (k))

/* Each also with the suffixes f and l. */
static const behaviour mathematics = {
    "acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp2 expm1 "
    "fabs "
    "fdim floor fma fmax fmin fmod hypot ilogb ldexp llrint llround log log10 log1p log2 lrint "
    "lround "
    "nearbyint nextafter pow remainder rint round scalbn sin sinh sqrt tan tanh tgamma trunc cabs "
    "carg cexp cimag clog conj cpow creal csqrt huge_val inf nan clz clzl ctz ctzl popcount "
    "popcountl",
    0, 0};

static const behaviour behaviours[] = {
    {"abs labs llabs expect isfinite isinf isinf_sign isnan signbit complex memcmp strcmp strncmp "
     "strlen strchr strrchr strstr atof atoi atol atoll sprax_comm_rank sprax_comm_size "
     "sprax_comm_self sprax_distribution_comm sprax_distribution_size sprax_distribution_owned "
     "sprax_distribution_to_global sprax_distribution_to_local",
     0, 0},
    {"sprax_global_distribution", READS_LAYOUT, 0},
    {"sprax_global_redistribute", OUTSIDE | COLLECTIVE | CHANGES_LAYOUT, 0},
    {"printf fprintf puts fputs putchar putc fputc fwrite fflush fclose perror rand srand random "
     "srandom drand48 lrand48 srand48 clock omp_get_wtime MPI_Wtime prefetch sprax_last_error",
     OUTSIDE, 0},
    {"exit _Exit abort __assert_fail trap unreachable MPI_Abort sprax_check", OUTSIDE | EXITS, 0},
    {"malloc calloc aligned_alloc alloca strdup fopen", OUTSIDE | ALLOCATES, 0},
    {"realloc", OUTSIDE | ALLOCATES | COPIES, ARGUMENT(0)},
    {"memcpy memmove", COPIES, ARGUMENT(0)},
    {"memset strcpy strncpy strcat sprintf snprintf", 0, ARGUMENT(0)},
    {"free fread fgets time timespec_get gettimeofday sprax_global_count "
     "sprax_distribution_destroy",
     OUTSIDE, ARGUMENT(0)},
    {"strtod strtol strtoll strtoul strtoull frexp modf", 0, ARGUMENT(1)},
    {"clock_gettime MPI_Comm_rank MPI_Comm_size", OUTSIDE, ARGUMENT(1)},
    {"scanf", OUTSIDE, FROM_ARGUMENT(1)},
    {"fscanf sscanf", OUTSIDE, FROM_ARGUMENT(2)},
    {"posix_memalign", OUTSIDE | CONSTRUCTS, ARGUMENT(0)},
    {"MPI_Bcast MPI_Reduce MPI_Allreduce", OUTSIDE | COLLECTIVE, ARGUMENT(0) | ARGUMENT(1)},
    {"sprax_global_reduce sprax_comm_agree", OUTSIDE | COLLECTIVE, 0},
    {"sprax_comm_reduce sprax_distribution_owners", OUTSIDE | COLLECTIVE, ARGUMENT(3)},
    {"sprax_global_destroy sprax_comm_destroy", OUTSIDE | COLLECTIVE, ARGUMENT(0)},
    {"sprax_comm_world", OUTSIDE | COLLECTIVE | CONSTRUCTS, ARGUMENT(1)},
    {"sprax_distribution_block sprax_distribution_sized sprax_distribution_replicated "
     "sprax_distribution_by_owner",
     OUTSIDE | COLLECTIVE | CONSTRUCTS, ARGUMENT(2)},
    {"sprax_global_create sprax_distribution_cyclic sprax_distribution_indexed",
     OUTSIDE | COLLECTIVE | CONSTRUCTS, ARGUMENT(3)},
};

static const behaviour *look_up(const char *name)
{
    if (starts(name, "__builtin_")) name += strlen("__builtin_");
    if (starts(name, "__tg_")) name += strlen("__tg_"); /* Clang's tgmath.h */
    const int last = (int)strlen(name) - 1;
    if (among(name, mathematics.names) ||
        (last > 0 && strchr("fl", name[last]) &&
         among(format_text("%.*s", last, name), mathematics.names)))
        return &mathematics;
    for (size_t k = 0; k < sizeof behaviours / sizeof *behaviours; k++)
        if (among(name, behaviours[k].names)) return &behaviours[k];
    return NULL;
}

/* printf's %n stores through its argument. */
static bool counts_characters(const node *call)
{
    FOR_EACH (node, argument, call->children)
        if (argument->kind == LITERAL)
            for (const char *c = text_of(argument); (c = strchr(c, '%')) && c[1]; c += 2)
                if (c[1 + strspn(c + 1, "hljzt0123456789$")] == 'n') return true;
    return false;
}

const behaviour *behaviour_of(const node *call)
{
    const function *f = call->function;
    if (!f || !f->from_library || f->body) return NULL;
    return strstr(f->name, "printf") && counts_characters(call) ? NULL : look_up(f->name);
}

bool writes_through(const behaviour *b, int argument)
{
    return b->writes >> (argument < 31 ? argument : 31) & 1;
}

function *callee_of(const node *call)
{
    function *f = call->function;
    return f && f->body && !f->replaceable ? f : NULL;
}

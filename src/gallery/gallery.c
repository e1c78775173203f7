/* The table of generators, and the reading of a specification. */
#include "gallery/gallery.h"

#include "base/memory.h"
#include "base/status.h"
#include "base/text.h"
#include "gallery/generator.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

enum { MOST_ARGUMENTS = 5 };

/* What stands for an argument that is left out, where that is no number. */
enum { REQUIRED = -1, AS_PREVIOUS = -2 };

typedef struct {
    const char *name;
    int64_t least, most, otherwise;
    bool grows;          /* `most` is that of one rank */
    const char *letters; /* it is one of these, and stands for its position among them */
} parameter;

typedef struct {
    sprax_gallery_info info;
    spx_generator *generate;
    parameter parameters[MOST_ARGUMENTS];
} generator;

/* clang-format off */
#define RANGE(name, least, most, otherwise) {name, least, most, otherwise, false, NULL}
#define SIZE(name, otherwise) {name, 1, SPRAX_MAX_DIMENSION, otherwise, true, NULL}
#define LABELLED(name) RANGE(name, 1, SPRAX_MAX_DIMENSION, REQUIRED) /* labels have 32 bits */
#define AMOUNT(name, otherwise) RANGE(name, 0, SPRAX_MAX_DIMENSION, otherwise)
#define SEED RANGE("SEED", 0, UINT32_MAX, 1)
#define PLANE SIZE("NX", REQUIRED), SIZE("NY", AS_PREVIOUS)
#define BOX PLANE, SIZE("NZ", AS_PREVIOUS)

static const generator generators[] = {
    {{"poisson5", "NX[:NY]", "The 5-point Laplacian on a plane grid."},
     spx_generate_poisson5, {PLANE}},
    {{"poisson9", "NX[:NY]", "The 9-point Laplacian: 8 on the diagonal, -1 for each neighbour."},
     spx_generate_poisson9, {PLANE}},
    {{"poisson7", "NX[:NY:NZ]", "The 7-point Laplacian in a box."},
     spx_generate_poisson7, {BOX}},
    {{"poisson27", "NX[:NY:NZ]", "The 27-point Laplacian: 26 on the diagonal, -1 for each neighbour."},
     spx_generate_poisson27, {BOX}},
    {{"diffusion7", "NX[:NY:NZ[:SEED]]", "A symmetric 7-point stencil with random coefficients."},
     spx_generate_diffusion7, {BOX, SEED}},
    {{"diffusion27", "NX[:NY:NZ[:SEED]]", "A symmetric 27-point stencil with random coefficients."},
     spx_generate_diffusion27, {BOX, SEED}},
    {{"diagonal", "N", "A diagonal matrix."},
     spx_generate_diagonal, {SIZE("N", REQUIRED)}},
    {{"banded", "N[:LOWER[:UPPER]]", "A full band, by default with 2 diagonals on each side."},
     spx_generate_banded, {SIZE("N", REQUIRED), AMOUNT("LOWER", 2), AMOUNT("UPPER", AS_PREVIOUS)}},
    {{"triangular", "N", "A full lower triangle."},
     spx_generate_triangular, {SIZE("N", REQUIRED)}},
    {{"matrow", "N[:W]", "The diagonal, and the first W rows full (3 by default)."},
     spx_generate_matrow, {SIZE("N", REQUIRED), AMOUNT("W", 3)}},
    {{"matcol", "N[:W]", "The diagonal, and the first W columns full (3 by default)."},
     spx_generate_matcol, {SIZE("N", REQUIRED), AMOUNT("W", 3)}},
    {{"random", "ROWS[:COLS[:LENGTH[:SEED]]]",
      "Random columns and values, LENGTH a row on average (10 by default)."},
     spx_generate_random,
     {SIZE("ROWS", REQUIRED), SIZE("COLS", AS_PREVIOUS), SIZE("LENGTH", 10), SEED}},
    {{"power-law", "N[:DEGREE[:SEED]]",
      "The link matrix of a power-law graph with about DEGREE links a vertex (8 by default)."},
     spx_generate_power_law, {LABELLED("N"), SIZE("DEGREE", 8), SEED}},
    {{"mesh", "NODES[:UNKNOWNS[:SHUFFLE[:NEIGHBOURS[:SEED]]]]",
      "Positive definite, as from an unstructured mesh: UNKNOWNS a node (1), about NEIGHBOURS a "
      "node (14), and nodes shuffled in groups of SHUFFLE (0, for none)."},
     spx_generate_mesh,
     {LABELLED("NODES"), RANGE("UNKNOWNS", 1, 16, 1), AMOUNT("SHUFFLE", 0),
      RANGE("NEIGHBOURS", 1, 60, 14), SEED}},
    {{"nas-cg", "CLASS",
      "The matrix of the NAS CG benchmark, of class S, W or A to F. It is negative definite."},
     spx_generate_nas_cg, {{.name = "CLASS", .otherwise = REQUIRED, .letters = "SWABCDEF"}}},
};
/* clang-format on */

enum { GENERATOR_COUNT = sizeof generators / sizeof *generators };

const sprax_gallery_info *spx_gallery_at(int index)
{
    return index >= 0 && index < GENERATOR_COUNT ? &generators[index].info : NULL;
}

static const generator *find_generator(const char *name, size_t length)
{
    for (int g = 0; g < GENERATOR_COUNT; g++)
        if (strlen(generators[g].info.name) == length &&
            strncmp(generators[g].info.name, name, length) == 0)
            return &generators[g];
    return NULL;
}

static sprax_status refuse_name(void)
{
    spx_text text = {0};
    char *names = NULL;
    for (int g = 0; g < GENERATOR_COUNT; g++)
        spx_text_add(&text, "%s%s", g ? ", " : "", generators[g].info.name);
    SPX_TRY(spx_text_finish(&text, &names));
    sprax_fail(SPRAX_ERROR_INPUT, "no such generator; there are %s", names);
    spx_free(names);
    return SPRAX_ERROR_INPUT;
}

static sprax_status read_letter(const parameter *p, const char **text, int64_t *argument)
{
    const char *word = *text + 1;
    const char *found =
        strcspn(word, ":") == 1 ? strchr(p->letters, toupper((unsigned char)*word)) : NULL;
    if (!found)
        return sprax_fail(SPRAX_ERROR_INPUT, "%s must be one of the letters %s", p->name,
                          p->letters);
    *argument = found - p->letters;
    *text = word + 1;
    return SPRAX_OK;
}

/* Reads ":NUMBER" and moves past it. "1e6" is a whole number too. */
static sprax_status read_argument(const parameter *p, int ranks, const char **text,
                                  int64_t *argument)
{
    if (p->letters) return read_letter(p, text, argument);
    const int64_t most = p->grows ? p->most * ranks : p->most;
    const char *first = *text + 1;
    char *end = NULL;
    const double number = spx_parse_double(first, &end);
    const bool is_whole = end != first && (*end == ':' || *end == '\0') && number == floor(number);
    if (!is_whole || number < (double)p->least || number > (double)most)
        return sprax_fail(SPRAX_ERROR_INPUT, "%s must be a whole number from %lld to %lld", p->name,
                          (long long)p->least, (long long)most);
    *argument = (int64_t)number;
    *text = end;
    return SPRAX_OK;
}

static sprax_status refuse_count(const generator *g, const char *how)
{
    return sprax_fail(SPRAX_ERROR_INPUT, "too %s arguments; write %s:%s", how, g->info.name,
                      g->info.arguments);
}

static sprax_status read_arguments(const generator *g, int ranks, const char *text,
                                   int64_t *argument)
{
    bool was_copied = true;
    for (int k = 0; k < MOST_ARGUMENTS && g->parameters[k].name; k++) {
        const parameter *p = &g->parameters[k];
        const bool is_copied = !*text && p->otherwise == AS_PREVIOUS;
        /* Two sizes of three would leave the shape of the box to a guess. */
        const bool is_guessed =
            is_copied && !was_copied && g->parameters[k - 1].otherwise == AS_PREVIOUS;
        if (*text)
            SPX_TRY(read_argument(p, ranks, &text, &argument[k]));
        else if (p->otherwise == REQUIRED || is_guessed)
            return refuse_count(g, "few");
        else
            argument[k] = is_copied && k > 0 ? argument[k - 1] : p->otherwise;
        was_copied = is_copied;
    }
    return *text ? refuse_count(g, "many") : SPRAX_OK;
}

static sprax_status generate(const char *spec, sprax_type type, spx_generated *a)
{
    const size_t length = strcspn(spec, ":");
    const generator *g = find_generator(spec, length);
    if (!g) return refuse_name();
    int64_t argument[MOST_ARGUMENTS] = {0};
    SPX_TRY(read_arguments(g, a->comm ? a->comm->size : 1, spec + length, argument));
    SPX_TRY(g->generate(argument, a));
    if (type == SPRAX_DOUBLE) return SPRAX_OK;

    sprax_csr converted = a->csr;
    converted.type = type;
    converted.value = spx_alloc(spx_csr_entries(&converted), sprax_type_size(type));
    if (!converted.value) return SPRAX_ERROR_MEMORY;
    spx_csr_copy_values(&a->csr, 1, &converted);
    spx_free(a->csr.value);
    a->csr = converted;
    return SPRAX_OK;
}

sprax_status spx_gallery_generate_rows(const char *spec, sprax_type type, spx_generated *a)
{
    const sprax_status status = generate(spec, type, a);
    return status == SPRAX_OK ? status : spx_fail_within(status, "gallery:%.100s", spec);
}

sprax_status spx_gallery_generate(const char *spec, sprax_type type, sprax_csr *a)
{
    spx_generated made = {0};
    const sprax_status status = spx_gallery_generate_rows(spec, type, &made);
    if (status != SPRAX_OK) spx_generated_free(&made);
    *a = made.csr;
    return status;
}

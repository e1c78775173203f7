#include "notation.h"

static const struct {
    const char *name, *opening;
    const char *separators[2], *closing;
    node_kind kind;
    sprax_access_kind access;
} spellings[] = {
    {"SPRAX_FORALL(", "for(long ", {";;"}, ")", FORALL, 0},
    {"SPRAX_EACH_RANK(", "while(", {NULL}, ")", EACH_RANK, 0},
    {"SPRAX_AT(", "0[", {"]["}, "]", ACCESS, SPRAX_ACCESS_AT},
    {"SPRAX_GET(", "0[", {"]["}, "]", ACCESS, SPRAX_ACCESS_GET},
    {"SPRAX_PUT(", "(0[", {"][", "]="}, ")", ACCESS, SPRAX_ACCESS_PUT},
    {"SPRAX_ADD(", "(0[", {"][", "]="}, ")", ACCESS, SPRAX_ACCESS_ADD},
    {"SPRAX_KEEP_MIN(", "(0[", {"][", "]="}, ")", ACCESS, SPRAX_ACCESS_MIN},
    {"SPRAX_KEEP_MAX(", "(0[", {"][", "]="}, ")", ACCESS, SPRAX_ACCESS_MAX},
};

/* What is not spelt as global.h spells it stays, and the parser then refuses it. */
static form *overwrite(const char *chars, int begin, size_t which, char *disguised)
{
    const char *const *separators = spellings[which].separators;
    const size_t length = strlen(spellings[which].name);
    int at = begin + (int)length, commas[2] = {0}, count = 0;
    for (; count < 2 && separators[count]; count++) {
        at = commas[count] = find_outside_brackets(chars, at, ",");
        if (at < 0 || !chars[++at] || !strchr(" \n", chars[at])) return NULL;
    }
    at = find_outside_brackets(chars, at, ",)");
    if (at < 0 || chars[at] != ')') return NULL;
    memset(disguised + begin, ' ', length);
    memmove(disguised + begin, spellings[which].opening, strlen(spellings[which].opening));
    for (int k = 0; k < count; k++) memcpy(disguised + commas[k], separators[k], 2);
    disguised[at] = *spellings[which].closing;
    form *f = NEW(form);
    *f = (form){spellings[which].kind, spellings[which].access, begin, at + 1};
    return f;
}

char *disguise(const source *s, list *forms)
{
    const char *chars = s->text.chars;
    char *disguised = format_text("%s", chars);
    for (int at = 0; chars[at]; at = token_end(chars, at)) {
        if (chars[at] == '#') memset(disguised + at, ' ', (size_t)(token_end(chars, at) - at));
        for (size_t k = 0; chars[at] == 'S' && k < sizeof spellings / sizeof *spellings; k++) {
            const form *f =
                starts(chars + at, spellings[k].name) ? overwrite(chars, at, k, disguised) : NULL;
            if (f) push(forms, f);
        }
    }
    return disguised;
}

const form *form_at(list forms, int begin)
{
    for (int low = 0, high = forms.count; low < high;) {
        const int middle = (low + high) / 2;
        const form *f = forms.at[middle];
        if (f->begin == begin) return f;
        if (f->begin < begin)
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}

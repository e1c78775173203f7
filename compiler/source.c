#include "source.h"

#include <ctype.h>
#include <stdlib.h>

typedef struct {
    source s;
    source_line next; /* what the markers say of the next line */
    list enclosing;   /* the lines that include the current file */
    bool may_join;    /* a marker has come since the last line of code */
    const char *last_include;
} reader;

static bool is_sprax_header(const char *file)
{
    const char *name = strrchr(file, '/');
    return name && name - file >= 5 && starts(name - 5, "sprax/") &&
           among(name + 1, "context.h core.h executor.h gallery.h global.h io.h matrix.h mpi.h "
                           "options.h plot.h ranks.h solver.h sprax.h task.h tune.h vector.h");
}

/* # NUMBER "FILE" FLAGS, where 1 enters a file, 2 returns to one and 3 is a system header. */
static void read_marker(reader *r, const char *marker)
{
    char *rest = NULL;
    r->next.number = (int)strtol(marker + 2, &rest, 10);
    r->may_join = true;
    if (!starts(rest, " \"")) return;
    const int end = token_end(rest, 1);
    const char *file = format_text("%.*s", end - 3, rest + 2), *flags = rest + end;
    if (among("1", flags)) {
        source_line *outer = NEW(source_line);
        *outer = r->next;
        push(&r->enclosing, outer);
        r->next.library |= among("3", flags) || is_sprax_header(file);
        if (r->next.library && !outer->library) r->next.include = r->last_include;
        r->last_include = NULL;
    } else if (among("2", flags) && r->enclosing.count > 0) {
        r->next.library = ((source_line *)r->enclosing.at[--r->enclosing.count])->library;
    }
    r->next.file = file;
}

static void start_line(reader *r)
{
    source_line *l = NEW(source_line);
    *l = r->next;
    l->offset = r->s.text.length;
    r->next.include = NULL;
    push(&r->s.lines, l);
}

/* GCC breaks a line around each system macro in it. Such pieces are joined again. */
static void read_code(reader *r, const char *code)
{
    text *t = &r->s.text;
    const source_line *last = r->s.lines.count ? r->s.lines.at[r->s.lines.count - 1] : NULL;
    const bool same_file = last && last->library == r->next.library && !r->next.include &&
                           equal(last->file, r->next.file);
    if (same_file && r->may_join && last->number == r->next.number && code[0] != '#' &&
        t->chars[last->offset] != '#') {
        const bool empty =
            strspn(t->chars + last->offset, " \n") == (size_t)(t->length - last->offset);
        t->length = empty ? last->offset : t->length - 1;
        if (!empty && t->chars[t->length - 1] != ' ') add(t, " ");
        add(t, "%s\n", empty ? code : code + strspn(code, " "));
    } else {
        if (!same_file || last->number + 1 != r->next.number) {
            start_line(r);
            add(t, "#line %d \"%s\"\n", r->next.number > 0 ? r->next.number : 1, r->next.file);
        }
        start_line(r);
        add(t, "%s\n", code);
    }
    r->next.number++;
    r->may_join = false;
}

source source_from(const char *preprocessed, bool keep_reserved_macros)
{
    reader r = {.next = {.file = ""}};
    add(&r.s.text, "%s", "");
    for (const char *at = preprocessed; *at;) {
        const int length = (int)strcspn(at, "\n");
        const char *code = format_text("%.*s", length, at);
        at += length + (at[length] == '\n');
        if (starts(code, "# ") && isdigit((unsigned char)code[2])) {
            read_marker(&r, code);
            continue;
        }
        if (starts(code, "#include")) r.last_include = code;
        const bool selects_features = keep_reserved_macros && starts(code, "#define _") &&
                                      !r.next.library && !equal(r.next.file, "<built-in>");
        if (code[0] == '#' && !starts(code, "#pragma") && !selects_features)
            r.next.number++;
        else
            read_code(&r, code);
    }
    return r.s;
}

source source_revised(const source *old, text revised)
{
    reader r = {.s = {revised}, .next = {.file = ""}};
    int k = 0; /* the libraries' lines come in their old order */
    for (const char *at = revised.chars; *at; at += strcspn(at, "\n") + 1) {
        const int offset = (int)(at - revised.chars);
        while (k < old->lines.count && !((source_line *)old->lines.at[k])->library) k++;
        const source_line *expected = k < old->lines.count ? old->lines.at[k] : NULL;
        const bool directs = starts(at, "#line ");
        if (directs) {
            read_marker(&r, format_text("#%.*s", (int)strcspn(at, "\n") - 5, at + 5));
            r.next.library =
                expected && expected->number == r.next.number && equal(expected->file, r.next.file);
        }
        source_line *l = NEW(source_line);
        *l = r.next.library && expected ? *expected : r.next;
        l->offset = offset;
        push(&r.s.lines, l);
        k += r.next.library;
        r.next.number += !directs;
    }
    return r.s;
}

static int line_index(const source *s, int offset)
{
    int low = 0, high = s->lines.count;
    while (high - low > 1) {
        const int middle = (low + high) / 2;
        *(((source_line *)s->lines.at[middle])->offset <= offset ? &low : &high) = middle;
    }
    return low;
}

const source_line *line_at(const source *s, int offset)
{
    return s->lines.at[line_index(s, offset)];
}

const char *place_at(const source *s, int offset)
{
    const source_line *l = line_at(s, offset);
    text place = {0};
    for (const char *c = l->file; *c; c++) add_chars(&place, *c == '\\' && c[1] ? ++c : c, 1);
    add(&place, ":%d", l->number);
    return place.chars;
}

int pragmas_before(const source *s, int offset, bool *threaded)
{
    const char *chars = s->text.chars;
    int k = line_index(s, offset), begin = offset;
    const int start = ((source_line *)s->lines.at[k])->offset;
    if (start + (int)strspn(chars + start, " \t") < offset) return offset;
    while (--k >= 0) {
        const char *before = chars + ((source_line *)s->lines.at[k])->offset;
        if (starts(before, "#pragma")) begin = (int)(before - chars);
        *threaded |= starts(before, "#pragma omp") || starts(before, "#pragma acc");
        if (*before != '#' && before[strspn(before, " \t")] != '\n') break;
    }
    return begin;
}

static bool in_word(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '$' || c & 0x80;
}

int token_end(const char *chars, int offset)
{
    const char first = chars[offset++];
    if (first == '#') return offset + (int)strcspn(chars + offset, "\n");
    if (first == '"' || first == '\'') {
        while (chars[offset] && chars[offset] != first && chars[offset] != '\n')
            offset += chars[offset] == '\\' && chars[offset + 1] ? 2 : 1;
        return offset + (chars[offset] == first);
    }
    while (in_word(first) && in_word(chars[offset])) offset++;
    return offset;
}

int find_outside_brackets(const char *chars, int offset, const char *wanted)
{
    for (int depth = 0; chars[offset] && depth >= 0; offset = token_end(chars, offset)) {
        if (depth == 0 && strchr(wanted, chars[offset])) return offset;
        depth += !!strchr("([{", chars[offset]) - !!strchr(")]}", chars[offset]);
    }
    return -1;
}

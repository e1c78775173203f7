#include "parse.h"

#include "cursor.h"

/* GCC's view of the C library names types that Clang lacks. */
static const char *const parser_flags[] = {"-xc",
                                           "-undef",
                                           "-w",
                                           "-ferror-limit=0",
                                           "-std=gnu17",
                                           "-D_Float32=float",
                                           "-D_Float32x=double",
                                           "-D_Float64=double",
                                           "-D_Float64x=long double",
                                           "-D_Float128=long double"};

/* An error in a header of the system's is a difference of dialect, in code that we never read. */
static const char *first_error(CXTranslationUnit tu)
{
    const char *error = NULL;
    for (unsigned k = 0; k < clang_getNumDiagnostics(tu) && !error; k++) {
        CXDiagnostic d = clang_getDiagnostic(tu, k);
        const int offset = offset_of(clang_getDiagnosticLocation(d));
        const enum CXDiagnosticSeverity severity = clang_getDiagnosticSeverity(d);
        if (severity == CXDiagnostic_Fatal ||
            (severity == CXDiagnostic_Error && !line_at(&unit.source, offset)->library))
            error = format_text("%s: remark: no loop is optimised: libclang cannot read this: %s",
                                place_at(&unit.source, offset),
                                string_of(clang_getDiagnosticSpelling(d)));
        clang_disposeDiagnostic(d);
    }
    return error;
}

static void read_function(parser *p, CXCursor c)
{
    function *f = p->current = function_of(p, c);
    const list inner = children_of(c);
    for (int k = 0; k < clang_Cursor_getNumArguments(c); k++) {
        const CXCursor parameter = clang_Cursor_getArgument(c, (unsigned)k);
        variable *v = variable_of(p, parameter);
        v->begin = begin_of(parameter);
        v->end = end_of(parameter);
        v->parameter = k;
        v->assignments = 1;
        if (v->type.kind == ARRAY) v->type.kind = POINTER;
        push(&f->parameters, v);
    }
    FOR_EACH (CXCursor, each, inner)
        if (each->kind == CXCursor_CompoundStmt) f->body = convert_statement(p, *each);
    f->begin = begin_of(c);
    f->variadic = clang_Cursor_isVariadic(c);
    f->replaceable = has_attribute(c, "weak") || (f->exposed && clang_Cursor_isFunctionInlined(c));
    if (f->body) push(&unit.roots, f->body);
    p->current = NULL;
}

static void note_use(node *n)
{
    if (n->kind == CALL && n->function) push(&n->function->calls, n);
    if (n->kind == FUNCTION && !(n->parent->kind == CALL && child(n->parent, 0) == n))
        n->function->exposed = n->function->address_taken = true;
    if (n->kind == DECLARATION &&
        (n->value || n->parent == NULL || n->parent->parent->kind == FORALL)) {
        n->variable->assignments++;
        n->variable->last_value = n->value;
    }
    if (n->kind != VARIABLE) return;
    node *part = innermost(n), *user = part->parent;
    n->variable->address_taken |= is_pointed_at(part);
    if (user->kind == ADDRESS && user->parent->kind == CALL && user->parent->function)
        n->variable->holds_rank |= equal(user->parent->function->name, "MPI_Comm_rank");
    if (!is_assigned(part)) return;
    n->variable->assignments++;
    n->variable->last_value = part == n && user->kind == ASSIGN ? child(user, 1) : NULL;
}

/* The first line of the user's after the last function of global.h. */
static int find_preamble(int after)
{
    FOR_EACH (source_line, l, unit.source.lines)
        if (l->offset > after && !l->library) return l->offset;
    return unit.source.text.length;
}

static void read_unit(parser *p, CXTranslationUnit tu)
{
    const list declarations = children_of(clang_getTranslationUnitCursor(tu));
    FOR_EACH (CXCursor, c, declarations) {
        const bool defines_function =
            c->kind == CXCursor_FunctionDecl && clang_isCursorDefinition(*c);
        if (defines_function && equal(string_of(clang_getCursorSpelling(*c)), "sprax_note"))
            unit.preamble = find_preamble(end_of(*c));
        if (line_at(&unit.source, offset_of(clang_getCursorLocation(*c)))->library) continue;
        if (c->kind == CXCursor_FunctionDecl) function_of(p, *c);
        if (defines_function) read_function(p, *c);
        if (c->kind == CXCursor_VarDecl) push(&unit.roots, convert_declaration(p, *c));
    }
    FOR_EACH (node, root, unit.roots) {
        const list nodes = evaluated_nodes(root);
        FOR_EACH (node, n, nodes) note_use(n);
    }
    FOR_EACH (function, f, unit.functions) f->exposed |= p->hidden_calls;
}

const char *parse(const char *disguised, list forms, list dialect)
{
    struct CXUnsavedFile file = {"preprocessed.c", disguised, strlen(disguised)};
    list flags = {0};
    for (size_t k = 0; k < sizeof parser_flags / sizeof *parser_flags; k++) {
        /* Clang's view of the library declares these names itself. */
        const char *flag = parser_flags[k];
        if (!starts(flag, "-D") || !strstr(disguised, "typedef float _Float32;"))
            push(&flags, flag);
    }
    push_all(&flags, dialect);
    CXIndex index = clang_createIndex(false, false);
    CXTranslationUnit tu = clang_parseTranslationUnit(index, file.Filename, (const char **)flags.at,
                                                      flags.count, &file, 1, 0);
    const char *error =
        tu ? first_error(tu) : "sprax-cc: remark: no loop is optimised: libclang refuses the flags";
    parser p = {forms, .declared = allocate((file.Length + 1) * sizeof(void *))};
    if (!error) read_unit(&p, tu);
    clang_disposeTranslationUnit(tu);
    clang_disposeIndex(index);
    return error;
}

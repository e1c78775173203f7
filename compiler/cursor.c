#include "cursor.h"

static enum CXChildVisitResult collect(CXCursor c, CXCursor parent, CXClientData cursors)
{
    (void)parent;
    CXCursor *copy = NEW(CXCursor);
    *copy = c;
    push(cursors, copy);
    return CXChildVisit_Continue;
}

list children_of(CXCursor c)
{
    list cursors = {0};
    clang_visitChildren(c, collect, &cursors);
    return cursors;
}

int offset_of(CXSourceLocation location)
{
    unsigned offset = 0;
    clang_getExpansionLocation(location, NULL, NULL, NULL, &offset);
    return (int)offset;
}

int begin_of(CXCursor c)
{
    return offset_of(clang_getRangeStart(clang_getCursorExtent(c)));
}

int end_of(CXCursor c)
{
    return offset_of(clang_getRangeEnd(clang_getCursorExtent(c)));
}

const char *string_of(CXString string)
{
    const char *copy = format_text("%s", clang_getCString(string));
    clang_disposeString(string);
    return copy;
}

static bool is_array(CXType t)
{
    return clang_getArrayElementType(t).kind != CXType_Invalid;
}

static type_kind kind_of(CXType t)
{
    if ((t.kind >= CXType_Bool && t.kind <= CXType_Int128) || t.kind == CXType_Enum) return INTEGER;
    if (t.kind >= CXType_Float && t.kind <= CXType_LongDouble) return REAL;
    if (t.kind == CXType_Pointer || t.kind == CXType_FunctionProto) return POINTER;
    if (is_array(t)) return ARRAY;
    return t.kind == CXType_Record ? RECORD : ANY_TYPE;
}

type type_of(CXCursor c)
{
    CXType t = clang_getCanonicalType(clang_getCursorType(c));
    type result = {kind_of(t),
                   .is_volatile = clang_isVolatileQualifiedType(t) || t.kind == CXType_Atomic};
    if (result.kind == INTEGER || result.kind == REAL) result.size = (int)clang_Type_getSizeOf(t);
    if (t.kind == CXType_Pointer)
        result.pointee = clang_getUnqualifiedType(clang_getPointeeType(t)).data[0];
    const CXType whole = t;
    result.is_void = t.kind == CXType_Void;
    for (; is_array(t) || t.kind == CXType_Pointer;
         t = is_array(t) ? clang_getArrayElementType(t) : clang_getPointeeType(t)) {
        result.varies |= t.kind == CXType_VariableArray;
        result.stride_varies |= t.kind == CXType_VariableArray && !clang_equalTypes(t, whole);
    }
    return result;
}

bool has_attribute(CXCursor c, const char *names)
{
    if (!clang_Cursor_hasAttrs(c)) return false;
    const char *chars = unit.source.text.chars;
    const list cursors = children_of(c);
    FOR_EACH (CXCursor, attribute, cursors) {
        if (!clang_isAttribute(attribute->kind)) continue;
        const char *name = chars + begin_of(*attribute);
        name += starts(name, "gnu::") ? strlen("gnu::") : 0;
        name += strspn(name, "_");
        if (among(format_text("%.*s", (int)strspn(name, "abcdefghijklmnopqrstuvwxyz"), name),
                  names))
            return true;
    }
    return false;
}

static bool is_in_library(CXCursor c)
{
    return line_at(&unit.source, offset_of(clang_getCursorLocation(c)))->library;
}

variable *variable_of(parser *p, CXCursor declaration)
{
    const CXCursor first = clang_getCanonicalCursor(declaration);
    const int offset = offset_of(clang_getCursorLocation(first));
    if (p->declared[offset]) return p->declared[offset];
    variable *v = p->declared[offset] = NEW(variable);
    *v = (variable){string_of(clang_getCursorSpelling(first)), .type = type_of(first),
                    .parameter = -1, .offset = offset};
    if (clang_Cursor_hasVarDeclGlobalStorage(first) != 1) v->owner = p->current;
    v->object.exposed = !v->owner;
    v->object.escaped = clang_getCursorLinkage(first) == CXLinkage_External || is_in_library(first);
    v->object.constant =
        first.kind != CXCursor_ParmDecl &&
        clang_isConstQualifiedType(clang_getCanonicalType(clang_getCursorType(first)));
    push(&unit.variables, v);
    return v;
}

function *function_of(parser *p, CXCursor declaration)
{
    const CXCursor first = clang_getCanonicalCursor(declaration);
    const char *name = string_of(clang_getCursorSpelling(first));
    p->hidden_calls |= has_attribute(declaration, "alias constructor destructor ifunc");
    FOR_EACH (function, known, unit.functions)
        if (equal(known->name, name)) return known;
    function *f = NEW(function);
    f->name = name;
    f->from_library = starts(name, "__builtin_") || is_in_library(first);
    f->exposed = clang_getCursorLinkage(first) != CXLinkage_Internal;
    push(&unit.functions, f);
    return f;
}

const field *field_of(parser *p, CXCursor member, CXCursor base)
{
    const CXCursor declaration = clang_getCursorReferenced(member);
    const CXCursor record = clang_getCursorSemanticParent(declaration);
    const char *name = string_of(clang_getCursorSpelling(declaration));
    CXType whole = clang_getCanonicalType(clang_getCursorType(base));
    if (whole.kind != CXType_Record)
        whole = is_array(whole) ? clang_getArrayElementType(whole) : clang_getPointeeType(whole);
    if (!*name || strchr(name, '(') || clang_Cursor_isAnonymousRecordDecl(record) ||
        !clang_equalCursors(record, clang_getTypeDeclaration(whole)))
        return NULL;
    const int offset = offset_of(clang_getCursorLocation(declaration));
    if (p->declared[offset]) return p->declared[offset];
    field *f = p->declared[offset] = NEW(field);
    *f = (field){name, begin_of(record), .in_union = record.kind == CXCursor_UnionDecl,
                 .is_bits = clang_Cursor_isBitField(declaration)};
    const list members = children_of(record);
    FOR_EACH (CXCursor, sibling, members) {
        if (clang_equalCursors(*sibling, declaration)) f->index = f->siblings;
        f->siblings +=
            sibling->kind == CXCursor_FieldDecl || clang_Cursor_isAnonymousRecordDecl(*sibling);
    }
    return f;
}

/* libclang's cursors as nodes. Whatever is not recognised becomes OTHER or ASSEMBLY, of which the
 * analyses assume the worst. */
#include "cursor.h"

/* libclang walks down an expression to find where it begins, so depth costs its square. */
enum { DEEPEST_EXPRESSION = 1000 };

static node *convert_expression(parser *p, CXCursor c);

static node *new_node(const parser *p, node_kind kind, CXCursor c)
{
    node *n = NEW(node);
    *n = (node){kind, type_of(c), begin_of(c), end_of(c), .owner = p->current};
    n->lead = n->begin;
    return n;
}

static node *adopt(node *parent, node *n)
{
    n->parent = parent;
    push(&parent->children, n);
    return n;
}

/* The expressions inside a type or a sizeof. Only the length of an array is ever evaluated. */
static void adopt_unevaluated(parser *p, node *parent, CXCursor c)
{
    if (!clang_isExpression(c.kind)) {
        const list inner = children_of(c);
        FOR_EACH (CXCursor, each, inner) adopt_unevaluated(p, parent, *each);
        return;
    }
    node *n = convert_expression(p, c);
    node *wrapper = new_node(p, parent->type.varies || n->type.varies ? OTHER : UNEVALUATED, c);
    adopt(adopt(parent, wrapper), n);
}

static node_kind operator_kind(CXCursor c)
{
    if (c.kind == CXCursor_UnaryOperator) {
        const enum CXUnaryOperatorKind op = clang_getCursorUnaryOperatorKind(c);
        if (op == CXUnaryOperator_AddrOf) return ADDRESS;
        if (op == CXUnaryOperator_Deref) return DEREFERENCE;
        if (op >= CXUnaryOperator_PostInc && op <= CXUnaryOperator_PreDec) return MODIFY;
        return op >= CXUnaryOperator_Plus && op <= CXUnaryOperator_LNot ? ARITHMETIC : OTHER;
    }
    const enum CXBinaryOperatorKind op = clang_getCursorBinaryOperatorKind(c);
    if (op == CXBinaryOperator_LAnd) return AND;
    if (op == CXBinaryOperator_LOr) return OR;
    if (op == CXBinaryOperator_Comma) return COMMA;
    return op == CXBinaryOperator_Assign ? ASSIGN : ARITHMETIC;
}

static node_kind expression_kind(CXCursor c)
{
    static const struct {
        enum CXCursorKind from;
        node_kind to;
    } kinds[] = {{CXCursor_IntegerLiteral, CONSTANT},
                 {CXCursor_FloatingLiteral, CONSTANT},
                 {CXCursor_CharacterLiteral, CONSTANT},
                 {CXCursor_ImaginaryLiteral, ARITHMETIC},
                 {CXCursor_UnaryExpr, CONSTANT},
                 {CXCursor_DeclRefExpr, CONSTANT},
                 {CXCursor_MemberRefExpr, DOT},
                 {CXCursor_ArraySubscriptExpr, SUBSCRIPT},
                 {CXCursor_CStyleCastExpr, CAST},
                 {CXCursor_ConditionalOperator, CHOICE},
                 {CXCursor_CompoundAssignOperator, MODIFY},
                 {CXCursor_CallExpr, CALL},
                 {CXCursor_InitListExpr, BRACES},
                 {CXCursor_StringLiteral, LITERAL},
                 {CXCursor_CompoundLiteralExpr, LITERAL},
                 {CXCursor_StmtExpr, STATEMENT_EXPRESSION}};
    if (c.kind == CXCursor_UnaryOperator || c.kind == CXCursor_BinaryOperator)
        return operator_kind(c);
    const char first = unit.source.text.chars[begin_of(c)];
    if (c.kind == CXCursor_UnexposedExpr && (first == '.' || first == '[')) return BRACES;
    for (size_t k = 0; k < sizeof kinds / sizeof *kinds; k++)
        if (kinds[k].from == c.kind) return kinds[k].to;
    return OTHER;
}

static bool is_transparent(CXCursor c, list inner)
{
    if (inner.count != 1 || !clang_isExpression(cursor_at(inner, 0).kind)) return false;
    if (c.kind == CXCursor_UnaryOperator)
        return clang_getCursorUnaryOperatorKind(c) == CXUnaryOperator_Extension;
    return c.kind == CXCursor_ParenExpr ||
           (c.kind == CXCursor_UnexposedExpr && begin_of(c) == begin_of(cursor_at(inner, 0)) &&
            end_of(c) == end_of(cursor_at(inner, 0)));
}

static CXCursor first_operand(CXCursor c)
{
    CXCursor operand = cursor_at(children_of(c), 0);
    while (is_transparent(operand, children_of(operand)))
        operand = cursor_at(children_of(operand), 0);
    return operand;
}

/* 0[a][j], or (0[a][j]=v). */
static node *convert_access(parser *p, CXCursor c, const form *f)
{
    node *n = new_node(p, ACCESS, c);
    const bool updates = f->access > SPRAX_ACCESS_GET;
    const CXCursor element = updates ? first_operand(first_operand(c)) : c;
    n->access = f->access;
    adopt(n, convert_expression(p, cursor_at(children_of(first_operand(element)), 1)));
    adopt(n, convert_expression(p, cursor_at(children_of(element), 1)));
    if (updates) adopt(n, convert_expression(p, cursor_at(children_of(first_operand(c)), 1)));
    return n;
}

static void resolve_name(parser *p, node *n, CXCursor declaration)
{
    if (declaration.kind == CXCursor_FunctionDecl) {
        n->kind = FUNCTION;
        n->function = function_of(p, declaration);
    } else if (declaration.kind == CXCursor_VarDecl || declaration.kind == CXCursor_ParmDecl) {
        n->kind = VARIABLE;
        n->variable = variable_of(p, declaration);
        if (declaration.kind == CXCursor_ParmDecl && n->type.kind == ARRAY) n->type.kind = POINTER;
    }
}

static void complete(parser *p, node *n, CXCursor c, list inner)
{
    if (c.kind == CXCursor_DeclRefExpr) resolve_name(p, n, clang_getCursorReferenced(c));
    if (n->kind == DOT) {
        if (child(n, 0)->type.kind != RECORD) n->kind = ARROW;
        n->field = field_of(p, c, cursor_at(inner, 0));
    }
    if (n->kind == SUBSCRIPT && child(n, 0)->type.kind == INTEGER) n->kind = OTHER;  /* i[p] */
    if (n->kind == SUBSCRIPT && child(n, 0)->type.kind == ANY_TYPE) n->kind = OTHER; /* a vector */
    if (n->kind == CALL && child(n, 0)->kind == FUNCTION) n->function = child(n, 0)->function;
    if (n->kind == CALL || n->kind == LITERAL) n->made = NEW(object);
    if (n->kind == CHOICE || n->kind == AND || n->kind == OR) n->condition = child(n, 0);
    if ((n->kind == CAST || n->kind == LITERAL) && n->children.count > 0)
        n->value = child(n, n->children.count - 1);
}

static node *convert_expression(parser *p, CXCursor c)
{
    const list inner = children_of(c);
    const form *f = form_at(p->forms, begin_of(c));
    if (f && f->kind == ACCESS && f->end == end_of(c) && c.kind != CXCursor_UnexposedExpr)
        return convert_access(p, c, f);
    if (is_transparent(c, inner)) {
        node *n = convert_expression(p, cursor_at(inner, 0));
        /* libclang gives a parameter `int p[]` the type that it was written with. A true array is
         * one that a conversion turns into a pointer. */
        if (c.kind == CXCursor_UnexposedExpr && n->type.kind == ARRAY && n->kind != LITERAL &&
            type_of(c).kind == ARRAY)
            n->type.kind = POINTER;
        return n;
    }
    if (++p->depth > DEEPEST_EXPRESSION) give_up();
    node *n = new_node(p, expression_kind(c), c);
    if (n->type.kind == ARRAY && (n->kind > DEREFERENCE && n->kind < BRACES))
        n->type.kind = POINTER;
    FOR_EACH (CXCursor, each, inner) {
        const bool in_type = (n->kind == CAST || n->kind == LITERAL) && each_k + 1 < inner.count;
        if (clang_isStatement(each->kind))
            adopt(n, convert_statement(p, *each));
        else if (n->kind == CONSTANT || in_type || !clang_isExpression(each->kind))
            adopt_unevaluated(p, n, *each);
        else
            adopt(n, convert_expression(p, *each));
    }
    p->depth--;
    complete(p, n, c, inner);
    return n;
}

node *convert_declaration(parser *p, CXCursor c)
{
    node *n = new_node(p, c.kind == CXCursor_VarDecl ? DECLARATION : TYPE_DECLARATION, c);
    const CXCursor value = clang_Cursor_getVarDeclInitializer(c);
    const list inner = children_of(c);
    if (n->kind == DECLARATION) n->variable = variable_of(p, c);
    FOR_EACH (CXCursor, each, inner)
        if (clang_Cursor_isNull(value) || begin_of(*each) < begin_of(value))
            adopt_unevaluated(p, n, *each);
    if (!clang_Cursor_isNull(value)) n->value = adopt(n, convert_expression(p, value));
    if (n->variable && has_attribute(c, "cleanup")) {
        p->hidden_calls = n->variable->address_taken = n->variable->object.escaped = true;
        n->hides_call = true;
    }
    return n;
}

static node_kind statement_kind(const parser *p, CXCursor c)
{
    static const struct {
        enum CXCursorKind from;
        node_kind to;
    } kinds[] = {{CXCursor_CompoundStmt, BLOCK},    {CXCursor_NullStmt, BLOCK},
                 {CXCursor_DeclStmt, DECLARATIONS}, {CXCursor_IfStmt, IF},
                 {CXCursor_SwitchStmt, SWITCH},     {CXCursor_CaseStmt, CASE},
                 {CXCursor_DefaultStmt, CASE},      {CXCursor_ForStmt, FOR},
                 {CXCursor_WhileStmt, WHILE},       {CXCursor_DoStmt, DO},
                 {CXCursor_BreakStmt, BREAK},       {CXCursor_ContinueStmt, CONTINUE},
                 {CXCursor_ReturnStmt, RETURN},     {CXCursor_GotoStmt, GOTO},
                 {CXCursor_IndirectGotoStmt, GOTO}, {CXCursor_LabelStmt, LABEL},
                 {CXCursor_UnexposedStmt, BLOCK}}; /* a statement with an attribute */
    const form *f = form_at(p->forms, begin_of(c));
    if (clang_isExpression(c.kind)) return STATEMENT;
    if (f) return f->kind;
    for (size_t k = 0; k < sizeof kinds / sizeof *kinds; k++)
        if (kinds[k].from == c.kind) return kinds[k].to;
    return ASSEMBLY;
}

/* libclang lists only the parts of a `for` that are there. */
static void assign_roles(node *n)
{
    const char *chars = unit.source.text.chars;
    if (n->kind < IF || n->kind > EACH_RANK) return;
    n->body = child(n, n->kind == DO ? 0 : n->kind == IF ? 1 : n->children.count - 1);
    if (n->kind == FORALL) n->variable = child(child(n, 0), 0)->variable;
    if (n->kind >= FORALL) n->value = child(n, n->children.count - 2);
    if (n->kind < FORALL && n->kind != FOR && n->kind != CASE)
        n->condition = child(n, n->kind == DO);
    if (n->kind != FOR) return;
    const int first =
        find_outside_brackets(chars, find_outside_brackets(chars, n->begin, "(") + 1, ";");
    const int second = find_outside_brackets(chars, first + 1, ";");
    FOR_EACH (node, part, n->children)
        if (part != n->body)
            *(part->begin < first    ? &n->start
              : part->begin < second ? &n->condition
                                     : &n->step) = part;
}

static bool holds_statement(node_kind kind, int k, int count)
{
    if (kind == BLOCK) return true;
    if (kind == IF) return k > 0;
    if (kind == DO) return k == 0;
    return (kind == LABEL || (kind >= SWITCH && kind <= EACH_RANK)) && k == count - 1;
}

node *convert_statement(parser *p, CXCursor c)
{
    const char *chars = unit.source.text.chars;
    node *n = new_node(p, statement_kind(p, c), c);
    const list inner = n->kind == STATEMENT ? (list){0} : children_of(c);
    n->lead = pragmas_before(&unit.source, n->begin, &n->threaded);
    if (n->kind == STATEMENT) adopt(n, convert_expression(p, c));
    FOR_EACH (CXCursor, each, inner) {
        if (holds_statement(n->kind, each_k, inner.count) || clang_isStatement(each->kind))
            adopt(n, convert_statement(p, *each));
        else if (clang_isExpression(each->kind))
            adopt(n, convert_expression(p, *each));
        else if (clang_isDeclaration(each->kind))
            adopt(n, convert_declaration(p, *each));
    }
    assign_roles(n);
    const int count = n->children.count;
    const bool ends_with_last = n->kind == BLOCK || holds_statement(n->kind, count - 1, count);
    if (!ends_with_last && n->kind != DECLARATIONS)
        n->end = find_outside_brackets(chars, n->end, ";") + 1;
    else if (count > 0 && child(n, count - 1)->end > n->end)
        n->end = child(n, count - 1)->end;
    return n;
}

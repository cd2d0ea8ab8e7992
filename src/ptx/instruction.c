// Instructions and their operands.
#include "ptx/parser.h"
#include "ptx/special.h"

enum { AXES = -1 };

static const struct {
    const char *name;
    int parts;
} SPECIALS[] = {
#define X(id, name, parts) {name, parts},
    PTX_SPECIALS(X)
#undef X
};

static PtxOperand parse_operand(Parser *p, bool in_call);

static void push(Parser *p, PtxOperand operand) {
    ARRAY_PUSH(&p->scratch, p->operand_stack, operand);
}

// Makes the operands pushed since `first` the items of a new one.
static PtxOperand pop_items(Parser *p, PtxOperandKind kind, size_t first) {
    PtxOperand operand = {.kind = kind, .count = p->operand_stack.count - first};
    operand.items = ARENA_NEW_ARRAY(p->arena, PtxOperand, operand.count);
    for (unsigned i = 0; i < operand.count; i++)
        operand.items[i] = p->operand_stack.items[first + i];
    p->operand_stack.count = first;
    return operand;
}

// 0 for x or r, and so on; -1 if the suffix names no element.
static int element_named(Text suffix) {
    static const char NAMES[] = "xyzwrgba";
    const char *found = suffix.length == 1 ? strchr(NAMES, suffix.start[0]) : NULL;
    return found ? (int)(found - NAMES) % 4 : -1;
}

static int digit_at(Text text, size_t index) {
    char c = text.start[index];
    return c >= '0' && c <= '9' ? c - '0' : -1;
}

static bool find_special(Parser *p, Text name, Text suffix, PtxOperand *operand) {
    size_t length = name.length;
    if (length == strlen("%pm0_64") && !memcmp(name.start + 4, "_64", 3)) length = 4;
    size_t letters = length;
    int number = 0;
    for (int weight = 1; weight <= 10 && digit_at(name, letters - 1) >= 0; weight *= 10)
        number += weight * digit_at(name, --letters);
    for (unsigned i = 0; i < COUNT_OF(SPECIALS); i++) {
        int parts = SPECIALS[i].parts;
        if (parts > 0 ? letters == length || number >= parts ||
                            !text_is((Text){name.start, letters}, SPECIALS[i].name)
                      : !text_is(name, SPECIALS[i].name))
            continue;
        *operand = (PtxOperand){PTX_OPERAND_SPECIAL, .special = i, .value = parts > 0 ? number : 0};
        p->function->uses_reserved_shared |=
            i >= PTX_SPECIAL_RESERVED_SMEM_BEGIN && i <= PTX_SPECIAL_RESERVED_SMEM;
        if (parts != AXES) return !suffix.length;
        if (suffix.length) return (operand->value = element_named(suffix)) >= 0;
        size_t first = p->operand_stack.count;
        for (; operand->value < 4; operand->value++) push(p, *operand);
        *operand = pop_items(p, PTX_OPERAND_VECTOR, first);
        return true;
    }
    return false;
}

static PtxOperand use_register(Parser *p, const Token *name, Symbol *symbol, Text suffix) {
    if (!symbol->registers) {
        if (p->function->registers.count >= LIMIT_REGISTERS)
            parser_fail(p, name,
                        "this function uses more than %d registers, which is Heddle's limit",
                        LIMIT_REGISTERS);
        symbol->registers = ARENA_NEW_ARRAY(p->arena, PtxRegister, symbol->vector);
        const char *text = arena_strndup(p->arena, name->text.start, name->stem);
        for (unsigned i = 0; i < symbol->vector; i++) {
            symbol->registers[i] = (PtxRegister){text, symbol->type, p->function->registers.count};
            ARRAY_PUSH(p->arena, p->function->registers, &symbol->registers[i]);
        }
    }
    PtxOperand operand = {PTX_OPERAND_REGISTER, .reg = symbol->registers};
    if (symbol->vector == 1) {
        if (suffix.length >= sizeof operand.selector) parser_fail(p, name, "unknown selector");
        if (suffix.length) memcpy(operand.selector, suffix.start, suffix.length);
        return operand;
    }
    if (suffix.length) {
        int element = element_named(suffix);
        if (element < 0 || element >= (int)symbol->vector)
            parser_fail(p, name, "this vector has no such element");
        operand.reg += element;
        return operand;
    }
    size_t first = p->operand_stack.count;
    for (unsigned i = 0; i < symbol->vector; i++, operand.reg++) push(p, operand);
    return pop_items(p, PTX_OPERAND_VECTOR, first);
}

// True the first time that the function being read names `thing`.
static bool first_reference(Parser *p, const void *thing) {
    if (map_get_address(&p->referenced, thing) == p->function) return false;
    map_put_address(&p->scratch, &p->referenced, thing, p->function);
    return true;
}

void note_callee(Parser *p, PtxFunction *callee) {
    if (first_reference(p, callee)) ARRAY_PUSH(p->arena, p->function->callees, callee);
}

// variable: name ("[" register? constant? "]")? (("+" | "-") constant)?
static PtxOperand use_variable(Parser *p, PtxVariable *variable) {
    if (variable->space == PTX_SHARED && first_reference(p, variable))
        ARRAY_PUSH(p->arena, p->function->shared_variables, variable);
    uint64_t offset = 0;
    PtxRegister *index = NULL;
    if (parser_accept(p, '[')) {
        Symbol *symbol = p->token.kind == TOKEN_NAME ? scope_find(p, p->token.text) : NULL;
        if (symbol && symbol->kind == SYMBOL_REGISTER && symbol->vector == 1 &&
            variable->space != PTX_PARAM) {
            Token name = parser_next(p);
            index = use_register(p, &name, symbol, (Text){0}).reg;
        }
        if (!index || p->token.kind == '+' || p->token.kind == '-')
            offset = (uint64_t)parse_integer(p) * (ptx_bits(variable->type) / 8);
        parser_expect(p, ']', "']'");
    }
    if (p->token.kind == '+' || p->token.kind == '-') offset += parse_integer(p);
    return (PtxOperand){PTX_OPERAND_VARIABLE, .index = index, .variable = variable,
                        .value = (int64_t)offset};
}

// A name that is not declared yet can only be a label.
static PtxOperand parse_name(Parser *p, bool in_call) {
    Token token = parser_next(p);
    Text name = {token.text.start, token.stem}, suffix = {0};
    if (token.stem < token.text.length)
        suffix = (Text){name.start + token.stem + 1, token.text.length - token.stem - 1};
    if (text_is(token.text, "_")) return (PtxOperand){PTX_OPERAND_SINK};
    Symbol *symbol = scope_find(p, name);
    if (symbol && symbol->kind == SYMBOL_REGISTER) return use_register(p, &token, symbol, suffix);
    if (symbol && suffix.length) parser_fail(p, &token, "only a register takes a suffix");
    if (symbol && symbol->kind == SYMBOL_VARIABLE) return use_variable(p, symbol->variable);
    if (symbol) {
        if (in_call)
            note_callee(p, symbol->function);
        else
            symbol->function->address_taken = true;
        return (PtxOperand){PTX_OPERAND_FUNCTION, .function = symbol->function};
    }
    PtxOperand operand;
    if (name.start[0] == '%' && find_special(p, name, suffix, &operand)) return operand;
    if (text_is(token.text, "generic") && parser_accept(p, '(')) {
        if (p->token.kind != TOKEN_NAME) parser_expected(p, "a variable");
        parser_descend(p);
        operand = parse_name(p, false);
        p->depth--;
        parser_expect(p, ')', "')'");
        if (p->token.kind == '+')
            operand.value = (int64_t)(operand.value + (uint64_t)parse_integer(p));
        operand.generic = true;
        return operand;
    }
    return (PtxOperand){PTX_OPERAND_LABEL, .label = scope_use_label(p, &token)};
}

// items: operand,* close
static PtxOperand parse_items(Parser *p, PtxOperandKind kind, int close, const char *expected) {
    size_t first = p->operand_stack.count;
    int64_t offset = 0;
    parser_descend(p);
    if (p->token.kind != close || kind != PTX_OPERAND_LIST) {
        do push(p, parse_operand(p, false));
        while (parser_accept(p, ','));
    }
    if (kind == PTX_OPERAND_ADDRESS && (p->token.kind == '+' || p->token.kind == '-'))
        offset = parse_integer(p);
    parser_expect(p, close, expected);
    p->depth--;
    PtxOperand operand = pop_items(p, kind, first);
    operand.value = offset;
    return operand;
}

static bool at_name(const Parser *p) {
    return p->token.kind == TOKEN_NAME && !text_is(p->token.text, "WARP_SZ");
}

static bool is_predicate(const PtxOperand *operand) {
    if (operand->kind == PTX_OPERAND_SPECIAL)
        return operand->special == PTX_SPECIAL_IS_EXPLICIT_CLUSTER;
    return operand->kind == PTX_OPERAND_REGISTER && operand->reg->type == PTX_PRED;
}

// operand: ("!" | "-")? name | constant | "{" items "}" | "[" items offset? "]" | "(" items ")"
static PtxOperand parse_operand(Parser *p, bool in_call) {
    if (at_name(p)) return parse_name(p, in_call);
    if (parser_accept(p, '{')) return parse_items(p, PTX_OPERAND_VECTOR, '}', "',' or '}'");
    if (parser_accept(p, '[')) {
        PtxOperand address = parse_items(p, PTX_OPERAND_ADDRESS, ']', "']'");
        parser_accept_directive(p, "unified");
        return address;
    }
    if (in_call && parser_accept(p, '('))
        return parse_items(p, PTX_OPERAND_LIST, ')', "',' or ')'");
    if (p->token.kind == '!' || p->token.kind == '-') {
        Token sign = p->token;
        const char *cursor = p->cursor;
        unsigned line = p->line;
        parser_next(p);
        if (at_name(p)) {
            PtxOperand operand = parse_name(p, false);
            // A card takes the ! of a special register, but ignores it.
            if (operand.kind != PTX_OPERAND_REGISTER ||
                (sign.kind == '!') != is_predicate(&operand))
                parser_fail(p, &sign, "'%c' does not apply to this operand", sign.kind);
            operand.negated = true;
            return operand;
        }
        p->token = sign, p->cursor = cursor, p->line = line;
    }
    Constant constant = parse_constant(p);
    return (PtxOperand){constant.kind == TOKEN_FLOAT    ? PTX_OPERAND_FLOAT
                        : constant.kind == TOKEN_DOUBLE ? PTX_OPERAND_DOUBLE
                                                        : PTX_OPERAND_INTEGER,
                        .value = (int64_t)constant.bits};
}

// pair: operand ("|" operand)? | register "+" constant
static PtxOperand parse_pair(Parser *p, bool in_call) {
    PtxOperand operand = parse_operand(p, in_call);
    if (operand.kind == PTX_OPERAND_REGISTER && p->token.kind == '+') {
        if (is_predicate(&operand) || ptx_is_float(operand.reg->type))
            parser_fail(p, &p->token, "only an integer register takes an offset");
        operand.value = parse_integer(p);
    }
    if (!parser_accept(p, '|')) return operand;
    size_t first = p->operand_stack.count;
    push(p, operand);
    push(p, parse_operand(p, false));
    return pop_items(p, PTX_OPERAND_PAIR, first);
}

static PtxOperand *end_list(Parser *p, size_t first) {
    parser_expect(p, ';', "',' or ';'");
    PtxOperand *list = ARENA_NEW(p->arena, PtxOperand);
    *list = pop_items(p, PTX_OPERAND_LIST, first);
    return list;
}

// functions: name,+ ";"
PtxOperand *parse_function_list(Parser *p) {
    size_t first = p->operand_stack.count;
    do {
        Token start = p->token;
        PtxOperand target = parse_operand(p, true);
        if (target.kind != PTX_OPERAND_FUNCTION)
            parser_fail(p, &start, "this is not a declared function");
        push(p, target);
    } while (parser_accept(p, ','));
    return end_list(p, first);
}

// labels: name,+ ";"
PtxOperand *parse_label_list(Parser *p) {
    size_t first = p->operand_stack.count;
    do {
        Token name = parser_expect(p, TOKEN_NAME, "a label");
        if (!parser_accept(p, '<')) {
            push(p, (PtxOperand){PTX_OPERAND_LABEL, .label = scope_use_label(p, &name)});
            continue;
        }
        // L<3> stands for L0, L1, L2.
        unsigned count = parse_number(p, UINT16_MAX);
        parser_expect(p, '>', "'>'");
        for (unsigned i = 0; i < count; i++) {
            const char *text =
                arena_format(&p->scratch, "%.*s%u", (int)name.text.length, name.text.start, i);
            PtxLabel *label = scope_use_label(p, &name);
            p->label_uses.items[p->label_uses.count - 1].name = (Text){text, strlen(text)};
            push(p, (PtxOperand){PTX_OPERAND_LABEL, .label = label});
        }
    } while (parser_accept(p, ','));
    return end_list(p, first);
}

// A function's .param becomes a value, unless something but ld.param, st.param or call names it.
static void note_escaping_parameters(Parser *p, const PtxInstruction *instruction) {
    for (unsigned i = 0; i < instruction->operand_count; i++) {
        const PtxOperand *operand = &instruction->operands[i];
        if (operand->kind == PTX_OPERAND_ADDRESS && instruction->opcode->space != PTX_PARAM)
            operand = operand->items;
        if (operand->kind == PTX_OPERAND_VARIABLE && operand->variable->space == PTX_PARAM &&
            !operand->variable->of_kernel)
            place_in_frame(p, operand->variable);
    }
}

// instruction: ("@" "!"? name)? opcode pair,* ";"
void parse_instruction(Parser *p) {
    PtxInstruction instruction = {.location = p->location};
    if (parser_accept(p, '@')) {
        Token start = p->token;
        PtxOperand *guard = instruction.guard = ARENA_NEW(p->arena, PtxOperand);
        *guard = parse_operand(p, false);
        if (!is_predicate(guard))
            parser_fail(p, &start, "a guard must be a declared .pred register");
    }
    Token token = parser_expect(p, TOKEN_NAME, "an instruction");
    instruction.opcode = decode_opcode(p, &token);
    instruction.line = token.line;
    bool is_call = !strcmp(instruction.opcode->name, "call");
    size_t first = p->operand_stack.count;
    if (p->token.kind != ';') {
        do push(p, parse_pair(p, is_call));
        while (parser_accept(p, ','));
    }
    parser_expect(p, ';', "',' or ';'");
    PtxOperand all = pop_items(p, PTX_OPERAND_LIST, first);
    instruction.operands = all.items;
    instruction.operand_count = all.count;
    check_operands(p, &token, &instruction);
    note_escaping_parameters(p, &instruction);
    p->function->uses_alloca |= !strcmp(instruction.opcode->name, "alloca");
    ARRAY_PUSH(&p->scratch, p->body, instruction);
}

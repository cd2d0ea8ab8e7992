// Checks an instruction's operands against its row in the table, and gives them their types.
#include "ptx/forms.h"
#include "ptx/parser.h"

// One word of a row's operands.
typedef struct {
    char kind; // '#', '@', '*', 'l' for a label, or 0 for a value
    PtxType type;
    bool written, paired, wider, braces, any_count, parts, video, optional;
} Pattern;

typedef struct {
    Parser *p;
    const Token *at;
    const PtxOpcode *opcode;
    unsigned number; // of the operand, from 1
} Check;

static PtxType widened(PtxType type) {
    unsigned wide = PTX_B1;
    while (wide < PTX_F64 &&
           (PTX_TYPE_FACTS[wide].class != PTX_TYPE_FACTS[type].class ||
            ptx_bits(wide) != 2 * ptx_bits(type) || PTX_TYPE_FACTS[wide].packed > 1))
        wide++;
    return wide;
}

static Pattern next_pattern(const char **cursor, const PtxOpcode *opcode) {
    Pattern pattern = {0};
    const char *c = *cursor;
    while (*c == ' ') c++;
    c += pattern.written = *c == '=';
    c += pattern.braces = *c == '{';
    if (*c >= '0' && *c < '0' + PTX_MAX_TYPES) {
        pattern.type = opcode->types[*c++ - '0'];
        if (*c == 'w') pattern.type = widened(pattern.type);
    } else if (*c >= 'a' && *c <= 'z') {
        Text word = {c, strcspn(c, " +*/.}|?")};
        c += word.length;
        pattern.type = ptx_type_named(word);
        if (text_is(word, "label")) pattern.kind = 'l';
    } else {
        pattern.kind = *c++;
    }
    for (; *c && *c != ' '; c++) {
        pattern.wider |= *c == '+';
        pattern.any_count |= *c == '*';
        pattern.parts |= *c == '/';
        pattern.video |= *c == '.';
        pattern.paired |= *c == '|';
        pattern.optional |= *c == '?';
    }
    *cursor = c;
    return pattern;
}

static _Noreturn void reject(const Check *check, const char *wanted) {
    parser_fail(check->p, check->at, "operand %u of %s must be %s", check->number,
                check->opcode->text, wanted);
}

static void check_register(const Check *check, const Pattern *pattern, const PtxOperand *operand) {
    PtxType type = operand->reg->type;
    if (!pattern->video && (operand->selector[0] || (operand->negated && type != PTX_PRED)))
        reject(check, "a plain register");
    if (pattern->written && (operand->negated || operand->value)) reject(check, "a plain register");
    unsigned wanted = ptx_bits(pattern->type), bits = ptx_bits(type);
    if (!pattern->type || bits == wanted || (pattern->wider && bits > wanted)) return;
    reject(check, arena_format(&check->p->scratch, "of type .%s, but %s is .%s",
                               PTX_TYPE_FACTS[pattern->type].name, operand->reg->name,
                               PTX_TYPE_FACTS[type].name));
}

// The parser takes any name that it does not know for a label.
static void reject_unknown_name(const Check *check, const PtxOperand *operand) {
    if (operand->kind != PTX_OPERAND_LABEL) return;
    const LabelUse *use = check->p->label_uses.items + check->p->label_uses.count - 1;
    while (use->label != operand->label) use--;
    parser_fail(check->p, &use->token, "'%.*s' is not a declared register or variable",
                (int)use->name.length, use->name.start);
}

static void check_scalar(const Check *check, const Pattern *pattern, PtxOperand *operand) {
    reject_unknown_name(check, operand);
    operand->type = pattern->type;
    operand->written = pattern->written;
    if (operand->kind == PTX_OPERAND_REGISTER) {
        check_register(check, pattern, operand);
        if (!operand->type) operand->type = operand->reg->type;
    } else if (pattern->written) {
        if (operand->kind != PTX_OPERAND_SINK) reject(check, "a register");
    } else if (operand->kind > PTX_OPERAND_FUNCTION) {
        reject(check, "a register or a constant");
    } else if (!operand->type) {
        operand->type = operand->kind == PTX_OPERAND_FLOAT    ? PTX_F32
                        : operand->kind == PTX_OPERAND_DOUBLE ? PTX_F64
                                                              : PTX_B64;
    }
}

static void check_value(const Check *check, const Pattern *pattern, PtxOperand *operand) {
    if (operand->kind == PTX_OPERAND_PAIR && pattern->paired) {
        check_scalar(check, &(Pattern){.type = PTX_PRED, .written = true}, &operand->items[1]);
        operand->type = pattern->type;
        operand->written = true;
        operand = operand->items;
    }
    unsigned count = operand->kind == PTX_OPERAND_VECTOR ? operand->count : 1;
    if (pattern->braces && !pattern->any_count && count != check->opcode->vector)
        reject(check, arena_format(&check->p->scratch, "a vector of %u", check->opcode->vector));
    if (operand->kind != PTX_OPERAND_VECTOR || !pattern->braces) {
        check_scalar(check, pattern, operand);
        return;
    }
    operand->type = pattern->type;
    operand->written = pattern->written;
    Pattern item = *pattern;
    if (pattern->parts) {
        item.type = PTX_B8;
        while (item.type <= PTX_B128 && ptx_bits(item.type) * count != ptx_bits(pattern->type))
            item.type++;
        if (item.type > PTX_B128) reject(check, "a vector whose items make up its type");
    }
    for (unsigned i = 0; i < count; i++) check_scalar(check, &item, &operand->items[i]);
}

static void check_address(const Check *check, PtxOperand *operand) {
    if (operand->kind == PTX_OPERAND_VARIABLE) { // table[3]
        PtxOperand *base = ARENA_NEW(check->p->arena, PtxOperand);
        *base = *operand;
        *operand = (PtxOperand){PTX_OPERAND_ADDRESS, .count = 1, .items = base};
    }
    if (operand->kind != PTX_OPERAND_ADDRESS) reject(check, "an address in brackets");
    for (unsigned i = 0; i < operand->count; i++)
        check_value(check, &(Pattern){.braces = i > 0, .any_count = true}, &operand->items[i]);
    if (operand->items->kind == PTX_OPERAND_REGISTER && ptx_bits(operand->items->type) < 16)
        reject(check, "an address of 16, 32 or 64 bits");
}

// For an operand that its handler checks.
static void check_names(const Check *check, const PtxOperand *operand) {
    if (operand->kind < PTX_OPERAND_VECTOR) return;
    for (unsigned i = 0; i < operand->count; i++) {
        reject_unknown_name(check, &operand->items[i]);
        check_names(check, &operand->items[i]);
    }
}

void check_operands(Parser *p, const Token *at, PtxInstruction *instruction) {
    const PtxOpcode *opcode = instruction->opcode;
    if (opcode->form < 0 || PTX_FORMS[opcode->form].kind == PTX_FORM_UNSUPPORTED) return;
    const char *cursor = PTX_FORMS[opcode->form].operands;
    unsigned most = 0, optional = 0;
    for (const char *c = cursor; *c; c++) {
        most += *c != ' ' && (c == cursor || c[-1] == ' ');
        optional += *c == '?';
    }
    unsigned count = instruction->operand_count, least = most - optional;
    if (count < least || count > most)
        parser_fail(p, at, "%s takes %s%u operands, not %u", opcode->text,
                    !optional       ? ""
                    : count < least ? "at least "
                                    : "at most ",
                    count < least ? least : most, count);
    Check check = {p, at, opcode};
    for (unsigned spare = count - least; check.number < count;) {
        Pattern pattern = next_pattern(&cursor, opcode);
        if (pattern.optional && !spare) continue;
        spare -= pattern.optional;
        PtxOperand *operand = &instruction->operands[check.number++];
        switch (pattern.kind) {
        case '*': check_names(&check, operand); break;
        case '@': check_address(&check, operand); break;
        case '#':
            if (operand->kind != PTX_OPERAND_INTEGER) reject(&check, "an integer constant");
            operand->type = PTX_B32;
            break;
        case 'l':
            if (operand->kind != PTX_OPERAND_LABEL) reject(&check, "a label");
            break;
        default: check_value(&check, &pattern, operand);
        }
    }
}

// Constant expressions: C's operators on 64-bit integers and doubles.
#include "ptx/constant.h"
#include "ptx/parser.h"

typedef union {
    uint64_t bits;
    double real;
} DoubleBits;

typedef union {
    uint32_t bits;
    float real;
} FloatBits;

// A card never widens a 0f constant's value, and rounds a double only to 32 bits.
uint64_t ptx_constant_bits(PtxOperandKind kind, uint64_t bits, PtxType type) {
    if (kind == PTX_OPERAND_FLOAT) return (uint32_t)bits;
    if (kind == PTX_OPERAND_INTEGER && type != PTX_F32 && type != PTX_F64) return bits;
    if (kind == PTX_OPERAND_DOUBLE && ptx_bits(type) != 32) return bits;
    double real = kind == PTX_OPERAND_INTEGER ? (double)(int64_t)bits : (DoubleBits){bits}.real;
    return type == PTX_F64 ? (DoubleBits){.real = real}.bits
                           : (FloatBits){.real = (float)real}.bits;
}

static bool is_integer(Constant value) { return value.kind <= TOKEN_UNSIGNED; }
static Constant from_truth(bool truth) { return (Constant){TOKEN_INTEGER, truth}; }

static Constant from_real(double real) {
    return (Constant){TOKEN_DOUBLE, (DoubleBits){.real = real}.bits};
}

static Constant need_integer(Parser *p, const Token *at, Constant value) {
    if (!is_integer(value)) parser_fail(p, at, "an integer is needed here");
    return value;
}

// unary: ("+" | "-" | "!" | "~" | "(.s64)" | "(.u64)") unary | "(" constant ")" | number | WARP_SZ
static Constant parse_unary(Parser *p) {
    if (p->token.kind >= TOKEN_INTEGER && p->token.kind <= TOKEN_DOUBLE) {
        Token number = parser_next(p);
        return (Constant){number.kind, number.bits};
    }
    if (text_is(p->token.text, "WARP_SZ") && parser_accept(p, TOKEN_NAME))
        return (Constant){TOKEN_INTEGER, 32};
    Token token = p->token;
    Constant value;
    parser_descend(p);
    if (parser_accept(p, '+')) {
        value = parse_unary(p);
    } else if (parser_accept(p, '-')) {
        value = parse_unary(p);
        uint64_t sign = UINT64_C(1) << (value.kind == TOKEN_FLOAT ? 31 : 63);
        value.bits = is_integer(value) ? -value.bits : value.bits ^ sign;
    } else if (parser_accept(p, '!')) {
        value = from_truth(!need_integer(p, &token, parse_unary(p)).bits);
    } else if (parser_accept(p, '~')) {
        value = (Constant){TOKEN_UNSIGNED, ~need_integer(p, &token, parse_unary(p)).bits};
    } else {
        parser_expect(p, '(', "an operand");
        int cast = parser_accept_directive(p, "s64")   ? TOKEN_INTEGER
                   : parser_accept_directive(p, "u64") ? TOKEN_UNSIGNED
                                                       : 0;
        if (cast) parser_expect(p, ')', "')'");
        value = cast ? (Constant){cast, need_integer(p, &token, parse_unary(p)).bits}
                     : parse_constant(p);
        if (!cast) parser_expect(p, ')', "')'");
    }
    p->depth--;
    return value;
}

// 0 for a token that is no binary operator.
static int precedence(int kind) {
    switch (kind) {
    case '*':
    case '/':
    case '%': return 10;
    case '+':
    case '-': return 9;
    case TOKEN_SHIFT_LEFT:
    case TOKEN_SHIFT_RIGHT: return 8;
    case '<':
    case '>':
    case TOKEN_LESS_EQUAL:
    case TOKEN_GREATER_EQUAL: return 7;
    case TOKEN_EQUAL:
    case TOKEN_NOT_EQUAL: return 6;
    case '&': return 5;
    case '^': return 4;
    case '|': return 3;
    case TOKEN_AND: return 2;
    case TOKEN_OR: return 1;
    default: return 0;
    }
}

static Constant compare(Parser *p, const Token *token, bool less, bool equal, bool greater) {
    switch (token->kind) {
    case '<': return from_truth(less);
    case '>': return from_truth(greater);
    case TOKEN_LESS_EQUAL: return from_truth(less || equal);
    case TOKEN_GREATER_EQUAL: return from_truth(greater || equal);
    case TOKEN_EQUAL: return from_truth(equal);
    case TOKEN_NOT_EQUAL: return from_truth(!equal);
    default: parser_fail(p, token, "this operator needs integers");
    }
}

static Constant combine_reals(Parser *p, const Token *token, double a, double b) {
    switch (token->kind) {
    case '+': return from_real(a + b);
    case '-': return from_real(a - b);
    case '*': return from_real(a * b);
    case '/': return from_real(a / b);
    default: return compare(p, token, b > a, a == b, a > b);
    }
}

static Constant combine(Parser *p, const Token *token, Constant left, Constant right) {
    uint64_t a = left.bits, b = right.bits;
    if (left.kind == TOKEN_DOUBLE && right.kind == TOKEN_DOUBLE)
        return combine_reals(p, token, (DoubleBits){a}.real, (DoubleBits){b}.real);
    if (!is_integer(left) || !is_integer(right))
        parser_fail(p, token, "this operator needs two integers or two doubles");
    if (!b && (token->kind == '/' || token->kind == '%')) parser_fail(p, token, "division by zero");
    int kind = left.kind == right.kind ? left.kind : TOKEN_UNSIGNED;
    switch (token->kind) {
    case '+': return (Constant){kind, a + b};
    case '-': return (Constant){kind, a - b};
    case '*': return (Constant){kind, a * b};
    case '/':
        if (kind == TOKEN_UNSIGNED) return (Constant){kind, a / b};
        return (Constant){kind, b == UINT64_MAX ? -a : (uint64_t)((int64_t)a / (int64_t)b)};
    case '%': return (Constant){TOKEN_UNSIGNED, a % b};
    case '&': return (Constant){kind, a & b};
    case '^': return (Constant){kind, a ^ b};
    case '|': return (Constant){kind, a | b};
    case TOKEN_AND: return from_truth(a && b);
    case TOKEN_OR: return from_truth(a || b);
    case TOKEN_SHIFT_LEFT: return (Constant){left.kind, b < 64 ? a << b : 0};
    case TOKEN_SHIFT_RIGHT:
        if (left.kind == TOKEN_UNSIGNED) return (Constant){left.kind, b < 64 ? a >> b : 0};
        return (Constant){left.kind, (uint64_t)((int64_t)a >> (b < 64 ? b : 63))};
    default: {
        bool less = kind == TOKEN_UNSIGNED ? a < b : (int64_t)a < (int64_t)b;
        return compare(p, token, less, a == b, !less && a != b);
    }
    }
}

// binary: unary (operator unary)*
static Constant parse_binary(Parser *p, int weakest) {
    Constant value = parse_unary(p);
    for (int strength; (strength = precedence(p->token.kind)) >= weakest;) {
        Token token = parser_next(p);
        value = combine(p, &token, value, parse_binary(p, strength + 1));
    }
    return value;
}

// constant: binary ("?" constant ":" constant)?
Constant parse_constant(Parser *p) {
    Constant condition = parse_binary(p, 1);
    if (p->token.kind != '?') return condition;
    Token token = parser_next(p);
    parser_descend(p);
    Constant yes = parse_constant(p);
    parser_expect(p, ':', "':'");
    Constant no = parse_constant(p);
    p->depth--;
    Constant chosen = need_integer(p, &token, condition).bits ? yes : no;
    if (is_integer(yes) && is_integer(no) && yes.kind != no.kind) chosen.kind = TOKEN_UNSIGNED;
    return chosen;
}

int64_t parse_integer(Parser *p) {
    Token token = p->token;
    return (int64_t)need_integer(p, &token, parse_constant(p)).bits;
}

uint64_t parse_number(Parser *p, uint64_t most) {
    if (p->token.kind != TOKEN_INTEGER && p->token.kind != TOKEN_UNSIGNED)
        parser_expected(p, "a number");
    if (p->token.bits > most) parser_fail(p, &p->token, "this number is too large");
    return parser_next(p).bits;
}

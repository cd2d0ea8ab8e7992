// Facts about a function's registers that hold wherever they are read.
#include "base/bits.h"
#include "ptx/forms.h"
#include "ptx/machine.h"

// Alignment matters up to 16 bytes. UNSET is a register that no write has reached yet.
enum { KNOWN = 4, UNSET = 255 };

static void add_uses(const PtxOperand *operand, bool written, PtxUses *uses) {
    written |= operand->written;
    if (operand->kind == PTX_OPERAND_REGISTER) {
        unsigned *count = written ? &uses->written_count : &uses->read_count;
        if (*count < COUNT_OF(uses->read))
            (written ? uses->written : uses->read)[(*count)++] = operand->reg;
    } else if (operand->kind >= PTX_OPERAND_VECTOR) {
        for (unsigned i = 0; i < operand->count; i++) add_uses(&operand->items[i], written, uses);
    }
}

void ptx_uses(const PtxInstruction *instruction, PtxUses *uses) {
    uses->read_count = uses->written_count = 0;
    if (instruction->guard) add_uses(instruction->guard, false, uses);
    for (unsigned i = 0; i < instruction->operand_count; i++)
        add_uses(&instruction->operands[i], false, uses);
}

// ---- Low bits.

static PtxLowBits low(unsigned bits, uint64_t value) {
    bits = MIN(bits, KNOWN);
    return (PtxLowBits){bits, value & low_bits(bits)};
}

static unsigned zeros(PtxLowBits a) { return __builtin_ctz(a.value | 1u << a.bits); }

static PtxLowBits only_zeros(PtxLowBits a) { return a.bits == UNSET ? a : low(zeros(a), 0); }

static PtxLowBits sum(PtxLowBits a, PtxLowBits b) {
    return low(MIN(a.bits, b.bits), a.value + b.value);
}

static PtxLowBits product(PtxLowBits a, PtxLowBits b) {
    return low(MIN(a.bits + zeros(b), b.bits + zeros(a)), a.value * b.value);
}

static PtxLowBits either(PtxLowBits a, PtxLowBits b) {
    if (a.bits == UNSET || b.bits == UNSET) return a.bits == UNSET ? b : a;
    return low(__builtin_ctz((a.value ^ b.value) | 1u << MIN(a.bits, b.bits)), a.value);
}

// ptxas lays shared variables out in the order of their declarations.
static uint64_t offset_on_card(const PtxLayout *layout, const PtxVariable *variable) {
    uint64_t end = 0;
    for (unsigned line = 0; variable->defined;) {
        const PtxVariable *next = variable;
        ARRAY_EACH (function, layout->functions) {
            ARRAY_EACH (each, (*function)->shared_variables) {
                if ((*each)->defined && (*each)->line > line && (*each)->line < next->line)
                    next = *each;
            }
        }
        end = round_up(end, next->alignment);
        if (next == variable) break;
        end += next->size;
        line = next->line;
    }
    return end;
}

PtxLowBits ptx_low_bits(const PtxRegisterFacts *facts, const PtxOperand *operand) {
    if (operand->kind == PTX_OPERAND_REGISTER) return facts->low_bits[operand->reg->index];
    if (operand->kind == PTX_OPERAND_INTEGER) return low(KNOWN, operand->value);
    if (operand->kind == PTX_OPERAND_VARIABLE && operand->variable->space == PTX_SHARED)
        return sum(only_zeros(low(KNOWN, offset_on_card(facts->layout, operand->variable))),
                   low(KNOWN, operand->value));
    return low(0, 0);
}

static PtxLowBits result_bits(const PtxRegisterFacts *facts, const PtxInstruction *instruction) {
    const PtxOpcode *opcode = instruction->opcode;
    PtxLowBits in[3] = {0};
    if (instruction->operands->kind != PTX_OPERAND_REGISTER || ptx_is_float(opcode->types[0]) ||
        ptx_is_float(opcode->types[1]) || ptx_choose_modifier(opcode, "hi|sat") >= 0)
        return low(0, 0);
    for (unsigned i = 1; i < MIN(instruction->operand_count, 4); i++)
        if ((in[i - 1] = ptx_low_bits(facts, &instruction->operands[i])).bits == UNSET)
            return in[i - 1];
    PtxLowBits a = in[0], b = in[1];
    if (ptx_is_named(opcode, "mov|cvt|cvta")) return a;
    if (ptx_is_named(opcode, "add")) return sum(a, b);
    // ptxas follows only zeros through a subtraction.
    if (ptx_is_named(opcode, "sub")) return low(MIN(zeros(a), zeros(b)), 0);
    if (ptx_is_named(opcode, "neg")) return low(zeros(a), 0);
    if (ptx_is_named(opcode, "mul")) return product(a, b);
    if (ptx_is_named(opcode, "mad")) return sum(product(a, b), in[2]);
    if (ptx_is_named(opcode, "selp")) return either(a, b);
    if (ptx_is_named(opcode, "or")) return low(MIN(a.bits, b.bits), a.value | b.value);
    if (ptx_is_named(opcode, "xor")) return low(MIN(a.bits, b.bits), a.value ^ b.value);
    if (ptx_is_named(opcode, "and"))
        return low(MAX(MIN(a.bits, b.bits), MAX(zeros(a), zeros(b))), a.value & b.value);
    if (!ptx_is_named(opcode, "shl")) return low(0, 0);
    const PtxOperand *count = &instruction->operands[2];
    if (count->kind != PTX_OPERAND_INTEGER) return low(zeros(a), 0);
    return product(a, low(KNOWN, 1u << MIN((uint64_t)count->value, KNOWN)));
}

// True if it taught anything new. Where paths meet, ptxas keeps only the zeros.
static bool propagate(PtxRegisterFacts *facts, const PtxInstruction *instruction) {
    PtxUses uses;
    ptx_uses(instruction, &uses);
    if (!uses.written_count) return false;
    const PtxOpcode *opcode = instruction->opcode;
    bool changed = false, from_data = opcode->space != PTX_PARAM &&
                                      ptx_is_named(opcode, "ld|ldu|atom|tex|suld|ldmatrix");
    for (unsigned i = 0; i < uses.read_count; i++)
        from_data |= facts->from_data[uses.read[i]->index];
    PtxLowBits result = result_bits(facts, instruction);
    for (unsigned i = 0; i < uses.written_count; i++) {
        unsigned index = uses.written[i]->index;
        PtxLowBits merged = either(facts->low_bits[index],
                                   facts->links[index].writes > 1 ? only_zeros(result) : result);
        changed |=
            merged.bits != facts->low_bits[index].bits || from_data > facts->from_data[index];
        facts->low_bits[index] = merged;
        facts->from_data[index] |= from_data;
    }
    return changed;
}

// ---- Pressure.

typedef struct {
    size_t first, last; // positions, from 1
    bool is_constant;   // a parameter or a number, which instructions read in place
} Life;

static void extend_over_loop(const PtxFunction *function, Life *lives, size_t head, size_t end) {
    for (Life *life = lives; life < lives + function->registers.count; life++)
        if (life->first < head && life->last >= head) life->last = MAX(life->last, end);
}

static unsigned most_live(Arena *arena, const PtxFunction *function) {
    Life *lives = ARENA_NEW_ARRAY(arena, Life, function->registers.count);
    for (size_t at = 1; at <= function->body.count; at++) {
        const PtxInstruction *instruction = &function->body.items[at - 1];
        PtxUses uses;
        ptx_uses(instruction, &uses);
        bool constant = ptx_is_named(instruction->opcode, "mov|ld|cvta");
        for (unsigned i = 0; i < uses.read_count; i++) {
            lives[uses.read[i]->index].last = at;
            constant &=
                lives[uses.read[i]->index].is_constant && !ptx_is_named(instruction->opcode, "ld");
        }
        for (unsigned i = 0; i < uses.written_count; i++) {
            Life *life = &lives[uses.written[i]->index];
            *life = (Life){life->first ?: at, at, constant && !life->first};
        }
        if (ptx_is_named(instruction->opcode, "bra") && instruction->operands->label->position < at)
            extend_over_loop(function, lives, instruction->operands->label->position + 1, at);
    }
    int *change = ARENA_NEW_ARRAY(arena, int, function->body.count + 1), live = 0, most = 0;
    ARRAY_EACH (each, function->registers) {
        const Life *life = &lives[(*each)->index];
        if (life->is_constant || (*each)->type == PTX_PRED) continue;
        change[life->first] += (int)divide_up(ptx_bits((*each)->type), 32);
        change[life->last] -= (int)divide_up(ptx_bits((*each)->type), 32);
    }
    for (size_t at = 0; at <= function->body.count; at++) {
        live += change[at];
        most = MAX(most, live);
    }
    return most;
}

unsigned ptx_registers_for(const PtxFunction *kernel, unsigned most_live) {
    enum { SPARE = 8, FEWEST = 16, MOST = 255 };
    return MIN(MAX(most_live + SPARE, FEWEST), kernel->max_registers ?: MOST);
}

// The time grows with loops times registers, so a very long function is taken to need them all.
static unsigned guess_live(Arena *arena, const PtxFunction *function) {
    return function->body.count > 1 << 15 ? UINT16_MAX : most_live(arena, function);
}

unsigned ptx_guess_registers(Arena *arena, const PtxFunction *kernel) {
    unsigned most = guess_live(arena, kernel);
    ARRAY_EACH (callee, kernel->callees) {
        unsigned live = guess_live(arena, ptx_resolve(*callee));
        most = MAX(most, live);
    }
    return ptx_registers_for(kernel, most);
}

// ---- Writers and readers.

static PtxLinks *find_links(Arena *arena, const PtxFunction *function) {
    PtxLinks *all = ARENA_NEW_ARRAY(arena, PtxLinks, function->registers.count);
    ARRAY_EACH (instruction, function->body) {
        PtxUses uses;
        ptx_uses(instruction, &uses);
        for (unsigned i = 0; i < uses.read_count; i++) {
            all[uses.read[i]->index].reads++;
            all[uses.read[i]->index].reader = instruction;
        }
        for (unsigned i = 0; i < uses.written_count; i++) {
            all[uses.written[i]->index].writes++;
            all[uses.written[i]->index].writer = instruction;
        }
    }
    return all;
}

PtxLinks ptx_links(const PtxRegisterFacts *facts, const PtxOperand *operand) {
    return operand->kind == PTX_OPERAND_REGISTER ? facts->links[operand->reg->index]
                                                 : (PtxLinks){0};
}

PtxRegisterFacts ptx_register_facts(Arena *arena, const PtxLayout *layout,
                                    const PtxFunction *function) {
    size_t count = function->registers.count;
    PtxRegisterFacts facts = {layout, ARENA_NEW_ARRAY(arena, PtxLowBits, count),
                              ARENA_NEW_ARRAY(arena, bool, count), most_live(arena, function),
                              find_links(arena, function)};
    for (size_t i = 0; i < count; i++) facts.low_bits[i].bits = UNSET;
    for (bool changed = true; changed;) {
        changed = false;
        ARRAY_EACH (instruction, function->body) changed |= propagate(&facts, instruction);
    }
    for (size_t i = 0; i < count; i++)
        if (facts.low_bits[i].bits == UNSET) facts.low_bits[i] = low(0, 0);
    return facts;
}

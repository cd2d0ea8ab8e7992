// What a card's assembler is likely to make of PTX. The profiler counts by this.
#pragma once
#include "abi/counting.h"
#include "ptx/layout.h"

// ---- machine_registers.c

typedef struct {
    const PtxRegister *read[64], *written[64];
    unsigned read_count, written_count;
} PtxUses;

// The registers that an instruction names, its guard included.
void ptx_uses(const PtxInstruction *instruction, PtxUses *uses);

// The low `bits` bits of a number are those of `value`.
typedef struct {
    uint8_t bits, value;
} PtxLowBits;

// How many instructions write and read a register, and the last of each.
typedef struct {
    unsigned writes, reads;
    const PtxInstruction *writer, *reader;
} PtxLinks;

typedef struct {
    const PtxLayout *layout;
    PtxLowBits *low_bits; // of each register
    bool *from_data;      // of each register: whether it depends on what memory holds
    unsigned most_live;   // 32-bit registers
    PtxLinks *links;      // of each register
} PtxRegisterFacts;

PtxRegisterFacts ptx_register_facts(Arena *arena, const PtxLayout *layout,
                                    const PtxFunction *function);
// A guess at the registers that a kernel is given: from the most that it keeps alive, or its text.
unsigned ptx_registers_for(const PtxFunction *kernel, unsigned most_live);
unsigned ptx_guess_registers(Arena *arena, const PtxFunction *kernel);
PtxLowBits ptx_low_bits(const PtxRegisterFacts *facts, const PtxOperand *operand);
PtxLinks ptx_links(const PtxRegisterFacts *facts, const PtxOperand *operand); // none for a number

// ---- machine_cost.c

typedef struct {
    CountClass class;
    unsigned operations, slots; // as in CountedInstruction
    Fp32Mix fp32;
} PtxCost;

// Integer arithmetic is CLASS_INTEGER whatever it is for.
PtxCost ptx_cost(const PtxProgram *program, const PtxRegisterFacts *facts,
                 const PtxInstruction *instruction);

// The arithmetic that a selection makes conditional, or NULL; and the operand that it gives.
const PtxInstruction *ptx_selected(const PtxRegisterFacts *facts, const PtxInstruction *selection,
                                   unsigned *operand);

// The m, n and k of a matrix instruction; false if it names none.
bool ptx_matrix_shape(const PtxOpcode *opcode, unsigned shape[3]);

// ---- machine_accesses.c

typedef struct {
    uint8_t offset, bytes;
} PtxPart;

// An access as the card makes it.
typedef struct PtxAccess {
    CountedAccess form; // no bytes where the instruction makes none of its own
    unsigned operand;   // that holds the address
    int64_t shift;      // from that address to the access's
    bool absorbed;      // into a neighbour's wider access
    bool stalls;        // as in CountedInstruction
    PtxPart parts[4];   // the narrower loads that take its place, if any
    unsigned part_count;
    // An earlier access that always costs the same, and the distance from its addresses; or NULL.
    const struct PtxAccess *twin;
    int64_t displacement;
} PtxAccess;

// One for each of `count` instructions that run one after another, with no branch in or out.
PtxAccess *ptx_accesses(Arena *arena, const PtxRegisterFacts *facts,
                        const PtxInstruction *instructions, size_t count);

// Whether the opcode's name is one of `names`, as in "ld|st".
bool ptx_is_named(const PtxOpcode *opcode, const char *names);

// A call's result is in eax. This follows the instructions after the call until one reads that
// register or replaces it. It knows only those that compilers commonly put there.
#include "check/result_use.h"

#ifdef __x86_64__
#include "base/arena.h"
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum { MOST_INSTRUCTIONS = 64, TWO_BYTE = 0x100, REX_B = 1, REX_X = 2, REX_R = 4, REX_W = 8 };

typedef enum { OTHER, READS, WRITES } Role;

// Opcodes that have a ModRM byte: what they do with its two operands, and their immediate's bytes.
typedef struct {
    uint16_t first, last;
    Role reg, rm;
    uint8_t immediate;
} Form;

static const Form ARITHMETIC = {.reg = READS, READS},
                  FORMS[] = {
                      {0x63, 0x63, WRITES, READS},    {0x69, 0x69, WRITES, READS, 4},
                      {0x6B, 0x6B, WRITES, READS, 1}, {0x80, 0x80, OTHER, READS, 1},
                      {0x81, 0x81, OTHER, READS, 4},  {0x83, 0x83, OTHER, READS, 1},
                      {0x84, 0x87, READS, READS},     {0x88, 0x89, READS, WRITES},
                      {0x8A, 0x8D, WRITES, READS},    {0xC0, 0xC1, OTHER, READS, 1},
                      {0xC6, 0xC6, OTHER, WRITES, 1}, {0xC7, 0xC7, OTHER, WRITES, 4},
                      {0xFE, 0xFF, OTHER, READS},     {0x110, 0x117, OTHER, OTHER},
                      {0x11E, 0x11F, OTHER, OTHER},   {0x128, 0x129, OTHER, OTHER},
                      {0x140, 0x14F, OTHER, READS},   {0x157, 0x157, OTHER, OTHER},
                      {0x16E, 0x16E, OTHER, READS},   {0x16F, 0x16F, OTHER, OTHER},
                      {0x17F, 0x17F, OTHER, OTHER},   {0x190, 0x19F, OTHER, WRITES},
                      {0x1B6, 0x1B7, WRITES, READS},  {0x1BE, 0x1BF, WRITES, READS},
                      {0x1D6, 0x1D6, OTHER, OTHER},   {0x1EF, 0x1EF, OTHER, OTHER},
};

typedef struct {
    const uint8_t *next;
    unsigned opcode, rex;
    bool is_short; // its operands have 16 bits
} Instruction;

static Instruction read_opcode(const uint8_t *code) {
    Instruction in = {0};
    for (; *code == 0x66 || *code == 0x64 || *code == 0x2E || (*code | 1) == 0xF3; code++)
        in.is_short |= *code == 0x66;
    if (*code >> 4 == 4) in.rex = *code++;
    in.opcode = *code++;
    if (in.opcode == 0x0F) in.opcode = TWO_BYTE | *code++;
    in.next = code;
    return in;
}

static const Form *form_of(unsigned opcode) {
    if (opcode < 0x40 && opcode % 8 < 4) return &ARITHMETIC;
    for (const Form *form = FORMS; form < FORMS + COUNT_OF(FORMS); form++)
        if (opcode >= form->first && opcode <= form->last) return form;
    return NULL;
}

// Passes over the operands, and says what they do to eax.
static Role read_operands(Instruction *in, const Form *form) {
    unsigned modrm = *in->next++, mode = modrm >> 6, base = modrm & 7;
    bool is_index = false;
    if (mode != 3 && base == 4) {
        is_index = !(*in->next & 0x38) && !(in->rex & REX_X);
        base = *in->next++ & 7;
    }
    in->next += mode == 1 ? 1 : mode == 2 || (mode == 0 && base == 5) ? 4 : 0;
    in->next += form->immediate == 4 && in->is_short ? 2 : form->immediate;
    bool in_reg = !(modrm & 0x38) && !(in->rex & REX_R), in_rm = !base && !(in->rex & REX_B);
    bool is_padding = in->opcode == 0x11F, is_xor = (in->opcode | 2) == 0x33;
    if (mode != 3 && (in_rm || is_index)) return is_padding ? OTHER : READS;
    if (is_xor && in_reg && in_rm) return WRITES;
    Role reg = in_reg ? form->reg : OTHER, rm = in_rm ? form->rm : OTHER;
    return reg == READS || rm == READS ? READS : reg == WRITES ? reg : rm;
}

static const uint8_t *read_target(Instruction *in) {
    int32_t distance = (int8_t)*in->next;
    bool is_near = in->opcode == 0xE9 || in->opcode & TWO_BYTE;
    if (is_near) memcpy(&distance, in->next, sizeof distance);
    in->next += is_near ? sizeof distance : 1;
    return in->next + distance;
}

static ResultUse follow(const uint8_t *code, int *budget) {
    while (--*budget > 0) {
        Instruction in = read_opcode(code);
        unsigned opcode = in.opcode, extension = opcode == 0xFF ? *in.next >> 3 & 7 : 0;
        bool names_eax = opcode % 8 == 0 && !(in.rex & REX_B);
        const Form *form = form_of(opcode);
        if (opcode == 0xC3) return RESULT_RETURNED;
        if (opcode == 0xE8 || extension == 2 || (extension && *in.next == 0x25))
            return RESULT_DROPPED;              // a call, or a jump into another library
        if (extension == 4) return RESULT_READ; // as libffi jumps, to store a result of any type
        if (opcode == 0x98 || (opcode | 1) == 0xA9 || (opcode < 0x40 && (opcode % 8 | 1) == 5))
            return RESULT_READ; // eax is implied
        if (form) {
            Role role = read_operands(&in, form);
            if (role != OTHER) return role == READS ? RESULT_READ : RESULT_DROPPED;
        } else if (opcode == 0xE9 || opcode == 0xEB) {
            in.next = read_target(&in);
        } else if (opcode >> 4 == 0x7 || opcode >> 4 == 0x18) { // a branch
            const uint8_t *target = read_target(&in);
            ResultUse ahead = follow(in.next, budget), taken = follow(target, budget);
            return ahead > taken ? ahead : taken;
        } else if (opcode >> 4 == 0xB) { // a constant into a register
            if (names_eax) return RESULT_DROPPED;
            in.next += opcode < 0xB8 ? 1 : in.rex & REX_W ? 8 : in.is_short ? 2 : 4;
        } else if (opcode == 0x68 || opcode == 0x6A) { // push a constant
            in.next += opcode == 0x68 ? 4 : 1;
        } else if (opcode == 0x58 && names_eax) { // pop
            return RESULT_DROPPED;
        } else if (opcode >> 4 != 0x5 && opcode != 0x90 &&
                   opcode != 0xC9) { // push, pop, nop, leave
            break;
        }
        code = in.next;
    }
    return RESULT_UNKNOWN;
}

ResultUse result_use(const void *return_address) {
    return follow(return_address, &(int){MOST_INSTRUCTIONS});
}
#else
ResultUse result_use(const void *return_address) {
    (void)return_address;
    return RESULT_UNKNOWN;
}
#endif

// Every value that outlives its block becomes a variable. One that a single part needs stays an
// alloca there, for SROA to take back into registers, and the others move to the frame.
#include "base/bits.h"
#include "jit/compiler/parts.h"
#include <llvm-c/Target.h>

typedef ARRAY(LLVMValueRef) Instructions;

// What one block does with the variable in hand.
typedef struct {
    LLVMValueRef variable, last_stored;
    bool reads_first, visited;
} Effect;

typedef struct {
    Split *split;
    Map effects; // by Node
    ARRAY(Node *) work;
    size_t frame_bytes;
} Separation;

// ---- Values into variables

static LLVMValueRef load_before(const Split *split, LLVMValueRef place, LLVMValueRef variable) {
    LLVMPositionBuilderBefore(split->builder, place);
    return LLVMBuildLoad2(split->builder, LLVMGetAllocatedType(variable), variable, "");
}

static void store_before(const Split *split, LLVMValueRef place, LLVMValueRef value,
                         LLVMValueRef variable) {
    LLVMPositionBuilderBefore(split->builder, place);
    LLVMBuildStore(split->builder, value, variable);
}

static void demote_phi(const Split *split, LLVMValueRef phi) {
    LLVMValueRef variable = ir_entry_slot(split->builder, split->function, LLVMTypeOf(phi));
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        LLVMBasicBlockRef from = LLVMGetIncomingBlock(phi, i);
        if (map_get_address(&split->nodes, from))
            store_before(split, LLVMGetBasicBlockTerminator(from), LLVMGetIncomingValue(phi, i),
                         variable);
    }
    LLVMReplaceAllUsesWith(phi, load_before(split, phi, variable));
    LLVMInstructionEraseFromParent(phi);
}

// `value`, for an instruction in another block. Apart from allocas, the entry block holds only
// loads of what never changes, so each part does those again in its own prologue.
static LLVMValueRef fetch(const Split *split, Map *variables, LLVMValueRef value, const Part *part,
                          LLVMValueRef place) {
    if (LLVMIsAAllocaInst(value) || (!LLVMIsAInstruction(value) && !LLVMIsAArgument(value)))
        return value;
    LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(split->function),
                      home = LLVMIsAArgument(value) ? entry : LLVMGetInstructionParent(value);
    if (home == LLVMGetInstructionParent(place) || (home == entry && part->prologue == entry))
        return value;
    if (home == entry) place = LLVMGetBasicBlockTerminator(part->prologue);
    if (home == entry && !LLVMIsAArgument(value)) {
        LLVMValueRef copy = LLVMInstructionClone(value);
        for (int i = 0; i < LLVMGetNumOperands(copy); i++)
            LLVMSetOperand(copy, i, fetch(split, variables, LLVMGetOperand(copy, i), part, place));
        LLVMPositionBuilderBefore(split->builder, place);
        LLVMInsertIntoBuilder(split->builder, copy);
        return copy;
    }
    LLVMValueRef variable = map_get_address(variables, value);
    if (!variable) {
        variable = ir_entry_slot(split->builder, split->function, LLVMTypeOf(value));
        map_put_address(split->arena, variables, value, variable);
        store_before(split,
                     home == entry ? LLVMGetBasicBlockTerminator(entry)
                                   : LLVMGetNextInstruction(value),
                     value, variable);
    }
    return load_before(split, place, variable);
}

static void demote_values(const Split *split) {
    EACH_BLOCK (block, split->function)
        EACH_INSTRUCTION (instruction, block)
            if (LLVMIsAPHINode(instruction)) demote_phi(split, instruction);
    Map variables = {0};
    EACH_BLOCK (block, split->function) {
        const Node *node = map_get_address(&split->nodes, block);
        EACH_INSTRUCTION (user, block) {
            for (int i = 0; i < LLVMGetNumOperands(user); i++) {
                LLVMValueRef value = LLVMGetOperand(user, i),
                             fetched = fetch(split, &variables, value, node->part, user);
                if (fetched != value) LLVMSetOperand(user, i, fetched);
            }
        }
    }
}

// ---- Which variables one part can keep to itself

static bool is_store_to(LLVMValueRef instruction, LLVMValueRef variable) {
    return LLVMIsAStoreInst(instruction) && LLVMGetOperand(instruction, 1) == variable;
}

static bool is_only_loaded_and_stored(LLVMValueRef variable, Instructions users) {
    ARRAY_EACH (user, users) {
        bool stores = is_store_to(*user, variable);
        if ((!stores && !LLVMIsALoadInst(*user)) ||
            LLVMTypeOf(stores ? LLVMGetOperand(*user, 0) : *user) != LLVMGetAllocatedType(variable))
            return false;
    }
    return true;
}

// NULL unless just one part reads it.
static const Part *only_reader(const Split *split, Instructions users) {
    const Part *reader = NULL;
    ARRAY_EACH (user, users) {
        if (!LLVMIsALoadInst(*user)) continue;
        if (reader && node_holding(split, *user)->part != reader) return NULL;
        reader = node_holding(split, *user)->part;
    }
    return reader;
}

static Effect *effect_in(Separation *s, const Node *node, LLVMValueRef variable) {
    Effect *effect = map_get_address(&s->effects, node);
    if (!effect)
        map_put_address(s->split->arena, &s->effects, node,
                        effect = ARENA_NEW(s->split->arena, Effect));
    if (effect->variable != variable) *effect = (Effect){variable};
    return effect;
}

static void note_effects(Separation *s, LLVMValueRef variable, Instructions users) {
    ARRAY_EACH (user, users) {
        Effect *effect = effect_in(s, node_holding(s->split, *user), variable);
        if (is_store_to(*user, variable))
            effect->last_stored = LLVMGetOperand(*user, 0);
        else if (!effect->last_stored)
            effect->reads_first = true;
    }
}

// Whether the part can read what was stored before it was called.
static bool is_live_on_entry(Separation *s, LLVMValueRef variable, Instructions users) {
    s->work.count = 0;
    ARRAY_EACH (user, users) {
        Node *node = node_holding(s->split, *user);
        if (LLVMIsALoadInst(*user) && effect_in(s, node, variable)->reads_first)
            ARRAY_PUSH(s->split->arena, s->work, node);
    }
    while (s->work.count) {
        const Node *node = s->work.items[--s->work.count];
        if (node->entrance) return true;
        Effect *effect = effect_in(s, node, variable);
        if (effect->visited) continue;
        effect->visited = true;
        ARRAY_EACH (from, node->predecessors)
            if (!effect_in(s, *from, variable)->last_stored)
                ARRAY_PUSH(s->split->arena, s->work, *from);
    }
    return false;
}

static bool is_blank(LLVMValueRef value) { return LLVMIsNull(value) || LLVMIsUndef(value); }

// Whether it is zero or undefined whenever the part is not running, as a block's mask is.
static bool is_blank_elsewhere(Separation *s, LLVMValueRef variable, Instructions users,
                               const Part *part) {
    s->work.count = 0;
    ARRAY_EACH (user, users) {
        if (!is_store_to(*user, variable) || is_blank(LLVMGetOperand(*user, 0))) continue;
        Node *node = node_holding(s->split, *user);
        if (node->part != part) return false;
        if (!is_blank(effect_in(s, node, variable)->last_stored))
            ARRAY_PUSH(s->split->arena, s->work, node);
    }
    Arena scratch = {0};
    Map seen = {0};
    bool leaves = false;
    while (s->work.count && !leaves) {
        const Node *node = s->work.items[--s->work.count];
        ARRAY_EACH (next, node->successors) {
            leaves |= (*next)->part != part;
            if (effect_in(s, *next, variable)->last_stored || map_get_address(&seen, *next))
                continue;
            map_put_address(&scratch, &seen, *next, *next);
            ARRAY_PUSH(s->split->arena, s->work, *next);
        }
    }
    arena_free(&scratch);
    return !leaves;
}

// ---- Their new homes

static void move_to_part(const Split *split, LLVMValueRef variable, Instructions users,
                         const Part *part, bool starts_blank) {
    bool cleared = false;
    ARRAY_EACH (user, users) {
        cleared |= is_store_to(*user, variable) && LLVMIsNull(LLVMGetOperand(*user, 0));
        if (node_holding(split, *user)->part != part) LLVMInstructionEraseFromParent(*user);
    }
    LLVMInstructionRemoveFromParent(variable);
    LLVMPositionBuilderBefore(split->builder, LLVMGetBasicBlockTerminator(part->prologue));
    LLVMInsertIntoBuilder(split->builder, variable);
    if (starts_blank && cleared)
        LLVMBuildStore(split->builder, LLVMConstNull(LLVMGetAllocatedType(variable)), variable);
}

static LLVMValueRef frame_address(const Split *split, const Part *part, size_t offset,
                                  LLVMValueRef place) {
    LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(place));
    LLVMValueRef index = ir_int(LLVMInt64TypeInContext(context), offset);
    LLVMPositionBuilderBefore(split->builder, place);
    return LLVMBuildInBoundsGEP2(split->builder, LLVMInt8TypeInContext(context), part->frame,
                                 &index, 1, "");
}

// An alloca that the part fills from the frame when it is called, and writes back when it returns.
static LLVMValueRef own_copy(const Split *split, const Part *part, LLVMValueRef variable,
                             size_t offset) {
    LLVMBuilderRef b = split->builder;
    LLVMTypeRef type = LLVMGetAllocatedType(variable);
    unsigned alignment = MIN(LLVMGetAlignment(variable), FRAME_ALIGNMENT);
    LLVMValueRef address =
        frame_address(split, part, offset, LLVMGetBasicBlockTerminator(part->prologue));
    LLVMValueRef copy = LLVMBuildAlloca(b, type, ""), value = LLVMBuildLoad2(b, type, address, "");
    LLVMSetAlignment(value, alignment);
    LLVMBuildStore(b, value, copy);
    value = load_before(split, LLVMGetNextInstruction(part->next), copy);
    LLVMSetAlignment(LLVMBuildStore(b, value, address), alignment);
    return copy;
}

typedef struct {
    unsigned loads, stores;
    LLVMValueRef copy;
} Traffic;

// How much each part uses the variable, by Part.
static Map measure_traffic(const Split *split, Instructions users) {
    Map by_part = {0};
    ARRAY_EACH (user, users) {
        const Part *part = node_holding(split, *user)->part;
        if (!map_get_address(&by_part, part))
            map_put_address(split->arena, &by_part, part, ARENA_NEW(split->arena, Traffic));
        Traffic *traffic = map_get_address(&by_part, part);
        ++*(LLVMIsALoadInst(*user) ? &traffic->loads : &traffic->stores);
    }
    return by_part;
}

static void move_to_frame(Separation *s, LLVMValueRef variable, Instructions users, bool plain) {
    enum { OFTEN = 3 };
    const Split *split = s->split;
    size_t offset = round_up(s->frame_bytes, MIN(LLVMGetAlignment(variable), FRAME_ALIGNMENT));
    s->frame_bytes =
        offset + LLVMABISizeOfType(LLVMGetModuleDataLayout(LLVMGetGlobalParent(split->function)),
                                   LLVMGetAllocatedType(variable));
    Map by_part = plain && users.count > OFTEN ? measure_traffic(split, users) : (Map){0};
    ARRAY_EACH (user, users) {
        const Node *node = node_holding(split, *user);
        Traffic *traffic = map_get_address(&by_part, node->part);
        bool copied = traffic && traffic->loads >= OFTEN && traffic->stores >= OFTEN &&
                      node->part->function != split->function;
        if (copied && !traffic->copy) traffic->copy = own_copy(split, node->part, variable, offset);
        LLVMValueRef address =
            copied ? traffic->copy : frame_address(split, node->part, offset, *user);
        for (int i = 0; i < LLVMGetNumOperands(*user); i++)
            if (LLVMGetOperand(*user, i) == variable) LLVMSetOperand(*user, i, address);
        if (LLVMIsALoadInst(*user) || LLVMIsAStoreInst(*user))
            LLVMSetAlignment(*user, MIN(LLVMGetAlignment(*user), FRAME_ALIGNMENT));
    }
    LLVMInstructionEraseFromParent(variable);
}

static void rehouse(Separation *s, LLVMValueRef variable, Instructions users) {
    const Split *split = s->split;
    bool plain = is_only_loaded_and_stored(variable, users);
    const Part *part = plain ? only_reader(split, users) : NULL;
    if (part && part != split->parts.items[0]) {
        note_effects(s, variable, users);
        bool live = is_live_on_entry(s, variable, users);
        if (!live || is_blank_elsewhere(s, variable, users, part)) {
            move_to_part(split, variable, users, part, live);
            return;
        }
    }
    move_to_frame(s, variable, users, plain);
}

// Each alloca's users, in the order that they have in their blocks.
static void note_users(const Split *split, Map *users, LLVMBasicBlockRef block) {
    EACH_INSTRUCTION (user, block) {
        for (int i = 0; i < LLVMGetNumOperands(user); i++) {
            Instructions *list = map_get_address(users, LLVMGetOperand(user, i));
            if (list) ARRAY_PUSH(split->arena, *list, user);
        }
    }
}

size_t separate_values(Split *split) {
    demote_values(split);
    Instructions variables = {0};
    Map users = {0};
    EACH_INSTRUCTION (instruction, LLVMGetEntryBasicBlock(split->function)) {
        if (!LLVMIsAAllocaInst(instruction) || instruction == split->parts.items[0]->frame)
            continue;
        ARRAY_PUSH(split->arena, variables, instruction);
        map_put_address(split->arena, &users, instruction, ARENA_NEW(split->arena, Instructions));
    }
    EACH_BLOCK (block, split->function) note_users(split, &users, block);
    for (size_t i = 1; i < split->parts.count; i++)
        note_users(split, &users, split->parts.items[i]->prologue);
    Separation s = {split};
    ARRAY_EACH (variable, variables)
        rehouse(&s, *variable, *(Instructions *)map_get_address(&users, *variable));
    return s.frame_bytes;
}

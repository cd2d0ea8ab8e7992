// Several chains in flight leave few registers. LLVM would spill a running sum, which then holds up
// every round. So what waits long is put in memory here, where LLVM folds it into its user.
#include "base/bits.h"
#include "simt/rounds.h"
#include "simt/stages.h"
#include "simt/target.h"

// In cycles. A shorter wait would be over before the value had come back from memory.
enum { LONGEST_WAIT = 32, SHORTEST_WAIT = 14, MOST_SLOWINGS = 8 };

typedef struct {
    Arena *arena;
    LLVMBuilderRef b;
    const Stages *stages;
    unsigned long_wait;
    Map places, stores;
} Spills;

// Counts on through a round's two periods.
static size_t moment_of(const Stages *stages, const Step *step) {
    return step->place + (step->is_late ? stages->steps.count : 0);
}

// The next round stores to the same place, a period later.
static bool waits_in_memory(const Spills *s, const Step *from, const Step *user) {
    return ir_bits(LLVMTypeOf(from->ir)) >= 32 && user->start - from->start >= s->long_wait &&
           moment_of(s->stages, user) < moment_of(s->stages, from) + s->stages->steps.count;
}

// What the loop never changes stays in memory.
static unsigned registers_needed(const Spills *s) {
    const Stages *stages = s->stages;
    size_t count = stages->steps.count, *ends = ARENA_NEW_ARRAY(s->arena, size_t, count);
    ARRAY_EACH (user, stages->steps) {
        for (int i = 0; i < LLVMGetNumOperands(user->ir); i++) {
            LLVMValueRef operand = LLVMGetOperand(user->ir, i);
            const Step *own = step_of(stages, operand),
                       *from = own ? own : carried_step(stages, operand);
            if (!from || !ir_is_vector(LLVMTypeOf(operand))) continue;
            size_t end = moment_of(stages, user) + (own ? 0 : count);
            if (own && waits_in_memory(s, own, user)) end = moment_of(stages, own) + 1;
            ends[from->place] = MAX(ends[from->place], end);
        }
    }
    unsigned *held = ARENA_NEW_ARRAY(s->arena, unsigned, count), most = 0;
    ARRAY_EACH (step, stages->steps)
        for (size_t at = moment_of(stages, step); at < ends[step->place]; at++)
            held[at % count] += registers_of(step->ir);
    for (size_t at = 0; at < count; at++) most = MAX(most, held[at]);
    return most + 1; // for an operand on its way from memory
}

// LLVM has better uses for most constants than to load them.
static bool takes_constant_from_memory(LLVMValueRef user) {
    return ir_opcode(user) == LLVMFAdd || ir_opcode(user) == LLVMFMul ||
           ir_is_intrinsic(user, "llvm.fma");
}

static bool comes_from_memory(Spills *s, LLVMValueRef operand, const Step *user) {
    if (!ir_is_vector(LLVMTypeOf(operand)) || is_phi_of(s->stages->loop, operand)) return false;
    const Step *from = step_of(s->stages, operand);
    if (from) return waits_in_memory(s, from, user);
    return user->operations && ir_bits(LLVMTypeOf(operand)) >= 32 &&
           (!LLVMIsConstant(operand) || takes_constant_from_memory(user->ir));
}

static LLVMValueRef place_of(Spills *s, LLVMValueRef vector) {
    LLVMValueRef place = map_get_address(&s->places, vector);
    if (place) return place;
    LLVMBasicBlockRef loop = s->stages->loop;
    place = ir_entry_slot(s->b, LLVMGetBasicBlockParent(loop), LLVMTypeOf(vector));
    map_put_address(s->arena, &s->places, vector, place);
    LLVMPositionBuilderBefore(s->b, step_of(s->stages, vector)
                                        ? LLVMGetNextInstruction(vector)
                                        : LLVMGetBasicBlockTerminator(loop_entrance(loop)));
    LLVMValueRef store = LLVMBuildStore(s->b, vector, place);
    LLVMSetVolatile(store, true); // or LLVM would hand it straight to the loads
    map_put_address(s->arena, &s->stores, vector, store);
    return place;
}

static bool fits_registers(Spills *s, unsigned registers) {
    for (s->long_wait = LONGEST_WAIT; s->long_wait >= SHORTEST_WAIT; s->long_wait -= 2)
        if (registers_needed(s) <= registers) return true;
    return false;
}

bool spill_stages(const Simt *simt, LLVMBuilderRef builder, Stages *stages, Map *stores) {
    Spills s = {simt->arena, builder, stages};
    for (unsigned slowings = 0; !fits_registers(&s, simt->target->registers); slowings++)
        if (slowings == MOST_SLOWINGS || !slow_stages(stages)) return false;
    ARRAY_EACH (step, stages->steps) {
        for (int i = 0; i < LLVMGetNumOperands(step->ir); i++) {
            LLVMValueRef operand = LLVMGetOperand(step->ir, i);
            if (!comes_from_memory(&s, operand, step)) continue;
            LLVMValueRef place = place_of(&s, operand);
            LLVMPositionBuilderBefore(builder, step->ir);
            LLVMValueRef load = LLVMBuildLoad2(builder, LLVMTypeOf(operand), place, "");
            LLVMSetVolatile(load, true);
            LLVMSetOperand(step->ir, i, load);
        }
    }
    *stores = s.stores;
    return true;
}

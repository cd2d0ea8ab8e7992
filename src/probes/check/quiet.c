// A tile is written between two barriers and read between the next two, many times over. Where no
// instruction between a load's barriers writes shared memory, the load cannot race, and a few
// comparisons in the kernel's own code stand in for its probe.
#include "base/bits.h"
#include "probes/check/instrument.h"
#include <string.h>

// A set of the places where a thread's current stretch between barriers may have begun. Places
// that share a bit only make fewer loads quiet.
typedef uint64_t Starts;

static bool is_block_barrier(const Value *value) {
    return (value->op.opcode == ABI_BARRIER || value->op.opcode == ABI_BARRIER_COUNT) &&
           LLVMIsNull(value_operand(value, 1));
}

static bool may_write_shared(const Value *value) {
    AbiOp op = value->op;
    return ir_callee(value->ir) || ((op.opcode == ABI_STORE || op.opcode == ABI_ATOMIC) &&
                                    (op.space == ABI_SHARED || op.space == ABI_GENERIC));
}

// By value.
static Starts *find_starts(const Instrument *in) {
    const Flow *flow = in->flow;
    Starts *starts = ARENA_NEW_ARRAY(in->arena, Starts, flow->values.count),
           *at_end = ARENA_NEW_ARRAY(in->arena, Starts, flow->blocks.count);
    for (bool changed = true; changed;) {
        changed = false;
        unsigned barriers = 0;
        ARRAY_EACH (item, flow->blocks) {
            const Block *block = *item;
            Starts now = block->index == 0;
            ARRAY_EACH (before, block->predecessors) now |= at_end[(*before)->index];
            ARRAY_EACH (value, block->values) {
                if (is_block_barrier(*value)) now = UINT64_C(1) << ++barriers % 64;
                starts[(*value)->index] = now;
            }
            changed |= at_end[block->index] != now;
            at_end[block->index] = now;
        }
    }
    return starts;
}

bool *find_quiet_loads(const Instrument *in) {
    const Flow *flow = in->flow;
    bool *quiet = ARENA_NEW_ARRAY(in->arena, bool, flow->values.count);
    if (flow->function != in->simt->thread.kernel || in->table.has_cluster_barrier) return quiet;
    const Starts *starts = find_starts(in);
    Starts written = 0;
    ARRAY_EACH (value, flow->values)
        if (may_write_shared(*value)) written |= starts[(*value)->index];
    ARRAY_EACH (item, flow->values) {
        const Value *value = *item;
        quiet[value->index] = value->op.opcode == ABI_LOAD && value->op.space == ABI_SHARED &&
                              value->op.order < ABI_VOLATILE && !(starts[value->index] & written);
    }
    return quiet;
}

static LLVMValueRef load_field(const Instrument *in, LLVMValueRef range, size_t offset,
                               LLVMTypeRef type) {
    LLVMValueRef address = ir_with_constant(in->b, LLVMAdd, range, offset);
    return abi_build(in->b, (AbiOp){ABI_LOAD, .space = ABI_GLOBAL}, type, &address, 1);
}

static LLVMValueRef block_head(const Instrument *in) {
    return abi_build(in->b, (AbiOp){ABI_BLOCK_FIELD, offsetof(AbiBlock, tool)}, in->i64, NULL, 0);
}

// A range only grows until shared memory is next written, so neighbouring loads share one reading.
static LoadedRange load_range(Instrument *in, LLVMValueRef base) {
    ARRAY_EACH (known, in->ranges)
        if (known->base == base) return *known;
    LLVMBuilderRef b = in->b;
    LLVMValueRef place =
        ir_with_constant(b, LLVMMul, LLVMBuildTrunc(b, base, in->i32, ""), CHECK_RANGE_FACTOR);
    place =
        LLVMBuildZExt(b, ir_with_constant(b, LLVMLShr, place, 32 - CHECK_RANGE_BITS), in->i64, "");
    LLVMValueRef range = LLVMBuildAdd(b, block_head(in),
                                      ir_with_constant(b, LLVMMul, place, sizeof(CheckRange)), "");
    LLVMValueRef is_own = LLVMBuildICmp(
        b, LLVMIntEQ, load_field(in, range, offsetof(CheckRange, base), in->i64), base, "");
    LoadedRange loaded = {
        base, load_field(in, range, offsetof(CheckRange, start), in->i32),
        LLVMBuildSelect(b, is_own, load_field(in, range, offsetof(CheckRange, bytes), in->i32),
                        ir_int(in->i32, 0), "")};
    ARRAY_PUSH(in->arena, in->ranges, loaded);
    return loaded;
}

LLVMValueRef quiet_load_is_suspect(Instrument *in, LLVMValueRef address, LLVMValueRef base,
                                   unsigned bytes) {
    LLVMBuilderRef b = in->b;
    LoadedRange range = load_range(in, base);
    LLVMValueRef room = ir_elementwise(
        b, "llvm.smax",
        OPERANDS(ir_with_constant(b, LLVMSub, range.bytes, bytes - 1), ir_int(in->i32, 0)));
    return LLVMBuildOr(
        b, LLVMBuildICmp(b, LLVMIntUGE, LLVMBuildSub(b, address, range.start, ""), room, ""),
        ir_nonzero(b, ir_with_constant(b, LLVMAnd, address, bytes - 1)), "");
}

static LLVMValueRef probes_constants(Instrument *in, LLVMValueRef load) {
    if (in->probes_constants) return in->probes_constants;
    LLVMPositionBuilderBefore(in->b, in->pending);
    in->probes_constants = ir_nonzero(
        in->b, load_field(in, block_head(in), offsetof(CheckBlockHead, probes_constants), in->i32));
    LLVMPositionBuilderBefore(in->b, load);
    return in->probes_constants;
}

LLVMValueRef constant_load_is_suspect(Instrument *in, LLVMValueRef load, LLVMValueRef base,
                                      unsigned bytes) {
    if (!LLVMIsAConstantExpr(base)) return NULL;
    LLVMValueRef address = abi_operand(load, 0);
    ARRAY_EACH (item, in->program->variables) {
        const PtxVariable *variable = *item;
        if (variable->size < bytes ||
            strcmp(variable->loader_name, ir_name(LLVMGetOperand(base, 0))) != 0)
            continue;
        LLVMValueRef offset = LLVMBuildSub(in->b, address, base, "");
        if (LLVMIsAConstantExpr(address) && address != base && LLVMGetOperand(address, 0) == base)
            offset = LLVMGetOperand(address, 1);
        LLVMValueRef strays = LLVMBuildOr(
            in->b,
            LLVMBuildICmp(in->b, LLVMIntUGT, offset, ir_int(in->i64, variable->size - bytes), ""),
            ir_nonzero(in->b, ir_with_constant(in->b, LLVMAnd, offset, bytes - 1)), "");
        return LLVMBuildOr(in->b, strays, probes_constants(in, load), "");
    }
    return NULL;
}

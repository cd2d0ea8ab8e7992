// Loads, stores and fences.
#include "simt/access.h"

static void fence(Widener *w, AbiOp op, LLVMAtomicOrdering ordering) {
    // A cluster's threads share one worker.
    if (op.scope > ABI_SCOPE_CLUSTER) LLVMBuildFence(w->b, ordering, false, "");
}

void widen_fence(Widener *w, AbiOp op) {
    fence(w, op,
          op.order == ABI_SEQ_CST ? LLVMAtomicOrderingSequentiallyConsistent
                                  : LLVMAtomicOrderingAcquireRelease);
}

// A lone thread that walks through memory is followed by threads that walk on from there. The
// hardware keeps ahead of a long walk, so once for each is enough.
void prefetch_walk(Widener *w, const Value *phi, LLVMValueRef start) {
    enum { BYTES_AHEAD = 1024 };
    for (LLVMUseRef use = LLVMGetFirstUse(phi->ir); use; use = LLVMGetNextUse(use)) {
        AbiOp op = abi_decode(LLVMGetUser(use));
        if (op.opcode != ABI_LOAD || op.space != ABI_GLOBAL) continue;
        prefetch(w, offset_by(w, LLVMBuildIntToPtr(w->b, start, w->pointer, ""), BYTES_AHEAD));
        return;
    }
}

void access_carry_out(Widener *w, Access *access) {
    if (shape_is_uniform(&access->shape))
        access_one_lane(w, access, access_pointer(w, access, wide_of(w, access->address).part[0]),
                        access->values);
    else if (!access_is_ordered(access) && !shape_varies(&access->shape))
        access_shaped(w, access);
    else if (!access_is_ordered(access) && access_has_runs(w, access))
        access_runs(w, access);
    else
        access_varying(w, access);
}

void widen_load_or_store(Widener *w, const Value *value) {
    if (is_fixed_parameter(value)) {
        define(w, value, load_fixed_parameter(w, value));
        return;
    }
    ARRAY_EACH (early, w->early_loads) {
        if (early->load != value) continue;
        define_members(w, value, early->results);
        return;
    }
    Access access = access_begin(w, value);
    bool stores = access_stores(&access), uniform = shape_is_uniform(&access.shape);
    bool fenced = access_is_ordered(&access) && access.op.order >= ABI_ACQUIRE;
    for (unsigned i = 0; stores && i < access.count; i++)
        access.values[i] =
            (uniform ? in_first_active_lane : vector_of)(w, value_operand(value, i + 1));

    if (fenced && stores) fence(w, access.op, LLVMAtomicOrderingRelease);
    access_carry_out(w, &access);
    if (fenced && !stores) fence(w, access.op, LLVMAtomicOrderingAcquire);
    define_members(w, value, access.values);
}

// Warp operations whose partners are all present. The gang is then one warp.
#include "simt/widen.h"

static LLVMValueRef as_vector(Widener *w, LLVMValueRef value) {
    return ir_is_vector(LLVMTypeOf(value)) ? value : ir_splat(w->b, value, w->lanes);
}

static LLVMValueRef shuffle(Widener *w, const Value *value) {
    LLVMValueRef values = narrowest_of(w, value_operand(value, 1)),
                 source = narrowest_of(w, value_operand(value, 2));
    Shape shape = widener_shape(w, value_operand(value, 2));
    // As on the card, a lane that is not there gives 0, and sums over a ragged warp rely on it.
    if (!w->full && !LLVMIsConstant(value_operand(value, 1)))
        values =
            mask_select(w, w->mask, as_vector(w, values), LLVMConstNull(vector_type(w, w->i32)));
    if (!ir_is_vector(LLVMTypeOf(values))) return values;
    if (shape_is_uniform(&shape))
        return LLVMBuildExtractElement(w->b, values,
                                       ir_with_constant(w->b, LLVMAnd, source, ABI_WARP - 1), "");
    if (!shape_is_constant(&shape)) return w->target->permute(w->b, values, source);
    for (unsigned l = 0; l < ABI_WARP; l++) shape.offsets[l] %= ABI_WARP;
    return ir_shuffle(w->b, values, NULL, shape.offsets, ABI_WARP);
}

static LLVMValueRef among(Widener *w, LLVMValueRef members, LLVMValueRef lanes) {
    if (ir_is_vector(LLVMTypeOf(members)) || ir_is_vector(LLVMTypeOf(lanes)))
        return LLVMBuildAnd(w->b, as_vector(w, members), as_vector(w, lanes), "");
    return LLVMBuildAnd(w->b, members, lanes, "");
}

// Each active lane's value in turn is offered to every lane.
static LLVMValueRef match_or_reduce(Widener *w, const Value *value, LLVMValueRef members) {
    LLVMValueRef values = vector_of(w, value_operand(value, 1));
    bool matches = value->op.opcode == ABI_MATCH;
    AbiAtomic operation = matches ? ABI_ATOMIC_OR : value->op.variant;
    if (!matches && !ir_is_vector(LLVMTypeOf(members))) return combine_lanes(w, operation, values);
    Variable *result = variable_new(w, vector_type(w, w->i32));
    variable_store(w, result, neutral_value(operation, result->type));
    LaneLoop loop = lane_loop_begin(w, mask_bits(w, w->mask));
    LLVMValueRef offered = as_vector(w, lane_loop_read(w, &loop, values));
    LLVMValueRef bit = as_vector(
        w, LLVMBuildShl(w->b, int32(w, 1), LLVMBuildTrunc(w->b, loop.lane, w->i32, ""), ""));
    LLVMValueRef member = among(w, members, bit), so_far = variable_load(w, result);
    LLVMValueRef takes =
        matches ? LLVMBuildICmp(w->b, LLVMIntEQ, values, offered, "") : ir_nonzero(w->b, member);
    variable_store(w, result,
                   LLVMBuildSelect(w->b, takes,
                                   combine(w, operation, so_far, matches ? member : offered),
                                   so_far, ""));
    lane_loop_end(w, &loop);
    return variable_load(w, result);
}

void widen_warp_operation(Widener *w, const Value *value) {
    if (value->op.opcode == ABI_ACTIVE_MASK) {
        define(w, value, mask_bits(w, w->mask));
        return;
    }
    LLVMValueRef members = narrowest_of(w, value_operand(value, 0));
    switch (value->op.opcode) {
    case ABI_SHUFFLE: define(w, value, shuffle(w, value)); break;
    case ABI_BALLOT:
        define(w, value,
               among(w, members,
                     mask_bits(w, mask_combine(w, LLVMAnd, w->mask,
                                               vector_of(w, value_operand(value, 1))))));
        break;
    case ABI_MATCH:
    case ABI_REDUCE: define(w, value, match_or_reduce(w, value, members)); break;
    default: break;
    }
}

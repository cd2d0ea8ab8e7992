// The profiler's probes. They go in here, while PTX's own instructions and branches can be seen.
#include "abi/counting.h"
#include "lower/state.h"
#include "ptx/machine.h"
#include <string.h>

// A card also keeps addresses and a few registers of its own.
enum { ROW_BYTES = 16 };

struct Counting {
    ARRAY(CountedInstruction) instructions;
    ARRAY(CountedAccess) accesses;
    ARRAY(char) text; // offsets count from 1 until the table is packed
    Map text_offsets;
    unsigned flow_count, most_live;
    LLVMValueRef count_flow, count_access;

    PtxRegisterFacts facts; // of the function

    // Of the straight-line stretch being lowered.
    size_t start, end, first_row;
    PtxAccess *planned;
    unsigned flow;
};

static uint32_t text_offset(Lowering *l, const char *text) {
    struct Counting *c = l->program->counting;
    uintptr_t offset = text ? (uintptr_t)map_get_address(&c->text_offsets, text) : 0;
    if (offset || !text) return offset;
    offset = c->text.count + 1;
    map_put_address(l->arena, &c->text_offsets, text, (void *)offset);
    for (size_t i = 0; i <= strlen(text); i++) ARRAY_PUSH(l->arena, c->text, text[i]);
    return offset;
}

// ---- Flow counters.

static LLVMValueRef add_gang_function(Lowering *l, const char *name) {
    LLVMTypeRef pointer = LLVMPointerTypeInContext(l->context, 0);
    LLVMTypeRef parameters[] = {pointer, l->i32, l->i32, pointer, pointer};
    return LLVMAddFunction(l->module, name,
                           LLVMFunctionType(LLVMVoidTypeInContext(l->context), parameters,
                                            COUNT_OF(parameters), false));
}

static LLVMValueRef field(Lowering *l, LLVMValueRef pointer, size_t offset) {
    return LLVMBuildGEP2(l->builder, l->i8, pointer, VALUES(lower_i64(l, offset)), "");
}

static void increase(Lowering *l, LLVMValueRef counter, size_t offset, LLVMValueRef amount) {
    LLVMValueRef place = field(l, counter, offset);
    LLVMValueRef old = LLVMBuildLoad2(l->builder, l->i64, place, "");
    LLVMBuildStore(l->builder, lower_binary(l, LLVMAdd, old, lower_resize(l, amount, l->i64)),
                   place);
}

// A gang function of (i32 the counter's offset, i32 whether the lane counts).
static LLVMValueRef define_count_flow(Lowering *l) {
    LLVMBuilderRef b = l->builder;
    LLVMBasicBlockRef resume = LLVMGetInsertBlock(b);
    LLVMValueRef function = add_gang_function(l, "profile.flow");
    LLVMSetLinkage(function, LLVMInternalLinkage);
    abi_add_attribute(function, "alwaysinline");
    LLVMPositionBuilderAtEnd(b, LLVMAppendBasicBlockInContext(l->context, function, ""));
    LLVMValueRef lanes = LLVMGetParam(function, 2), in = LLVMGetParam(function, 3), operands[2];
    LLVMTypeRef vector = LLVMVectorType(l->i32, ABI_WARP);
    for (unsigned i = 0; i < 2; i++) {
        operands[i] = LLVMBuildLoad2(b, vector, field(l, in, sizeof(uint32_t[ABI_WARP]) * i), "");
        LLVMSetAlignment(operands[i], 1);
    }
    LLVMValueRef counters = LLVMBuildLoad2(
        b, LLVMTypeOf(in), field(l, LLVMGetParam(function, 0), offsetof(AbiBlock, tool)), "");
    LLVMValueRef counter =
        LLVMBuildGEP2(b, l->i8, counters,
                      VALUES(LLVMBuildExtractElement(b, operands[0], lower_i32(l, 0), "")), "");
    LLVMValueRef wanted = lower_test(l, LLVMIntNE, operands[1], LLVMConstNull(vector));
    LLVMValueRef on = lower_binary(l, LLVMAnd, lanes, LLVMBuildBitCast(b, wanted, l->i32, ""));
    LLVMValueRef any = lower_test_with(l, LLVMIntNE, on, 0);
    increase(l, counter, offsetof(FlowCounter, warps), any);
    increase(l, counter, offsetof(FlowCounter, threads),
             lower_intrinsic(l, "llvm.ctpop", VALUES(on)));
    increase(l, counter, offsetof(FlowCounter, divergent),
             lower_binary(l, LLVMAnd, any, lower_test(l, LLVMIntNE, on, lanes)));
    LLVMBuildRetVoid(b);
    LLVMPositionBuilderAtEnd(b, resume);
    return function;
}

static unsigned count_flow(Lowering *l, LLVMValueRef condition) {
    struct Counting *c = l->program->counting;
    lower_abi(l, (AbiOp){ABI_GANG_CALL, ABI_GANG_WARP_LANES}, NULL,
              VALUES(c->count_flow, lower_i32(l, c->flow_count * sizeof(FlowCounter)),
                     condition ? lower_resize(l, condition, l->i32) : lower_i32(l, 1)));
    return c->flow_count++;
}

// ---- Accesses.

static void probe_access(Lowering *l, CountedInstruction *row, CountedAccess form, Address address,
                         LLVMValueRef condition) {
    struct Counting *c = l->program->counting;
    if (address.space > ABI_SHARED) return;
    if (!row->accesses++) row->access = c->accesses.count;
    form.space = address.space;
    LLVMBasicBlockRef after = condition ? lower_if(l, condition) : NULL;
    lower_abi(l, (AbiOp){ABI_GANG_CALL, ABI_GANG_WARP_LANES}, NULL,
              VALUES(c->count_access, lower_i32(l, c->accesses.count), address.value));
    if (after) lower_end_if(l, after);
    ARRAY_PUSH(l->arena, c->accesses, form);
}

static LLVMValueRef first_lanes(Lowering *l, unsigned count, LLVMValueRef guard) {
    if (count >= ABI_WARP) return guard;
    LLVMValueRef used = lower_test_with(l, LLVMIntULT, lower_lane(l), count);
    return guard ? lower_binary(l, LLVMAnd, used, guard) : used;
}

static void count_access(Lowering *l, CountedInstruction *row, const PtxAccess *access,
                         LLVMValueRef guard) {
    struct Counting *c = l->program->counting;
    if (access->twin) {
        const CountedInstruction *twin =
            &c->instructions.items[c->first_row + (access->twin - c->planned)];
        row->access = twin->access;
        row->accesses = twin->accesses;
        row->displacement = access->displacement;
        return;
    }
    if (access->form.by_matrix) guard = first_lanes(l, 8 << lower_choice(l, "x1|x2|x4"), guard);
    PtxSpace space = access->form.space == ABI_GLOBAL ? PTX_GLOBAL : l->opcode->space;
    Address address = lower_address(l, access->operand, space);
    if (!access->part_count)
        probe_access(l, row, access->form, lower_address_offset(l, address, access->shift), guard);
    for (const PtxPart *part = access->parts; part < access->parts + access->part_count; part++)
        probe_access(l, row, (CountedAccess){ACCESS_LOAD, .bytes = part->bytes},
                     lower_address_offset(l, address, part->offset), guard);
}

// Where one lane's piece of a fragment lies: which line of the matrix, and which piece of that
// line.
typedef struct {
    LLVMValueRef line, within;
} Piece;

// A request takes 8 lines of a tile, with `sharing` lanes on each.
static Piece piece_along_lines(Lowering *l, unsigned request, unsigned lines, unsigned sharing) {
    LLVMValueRef piece = lower_with(l, LLVMAdd, lower_lane(l), (uint64_t)request * ABI_WARP);
    LLVMValueRef tile = lower_with(l, LLVMLShr, piece, __builtin_ctz(lines * sharing));
    return (Piece){
        lower_with(l, LLVMAnd, lower_with(l, LLVMLShr, piece, __builtin_ctz(sharing)), lines - 1),
        lower_binary(l, LLVMAdd, lower_with(l, LLVMMul, tile, sharing),
                     lower_with(l, LLVMAnd, piece, sharing - 1))};
}

// A lane's two sums are in neighbouring columns, so by columns they take a request each.
static Piece piece_across_lines(Lowering *l, unsigned request, unsigned lines) {
    LLVMValueRef pair = lower_with(l, LLVMShl, lower_with(l, LLVMAnd, lower_lane(l), 3), 1);
    return (Piece){lower_with(l, LLVMAdd, pair, request % 2 + request / 2 * 8 % lines),
                   lower_with(l, LLVMAdd, lower_with(l, LLVMLShr, lower_lane(l), 2),
                              (uint64_t)request * 4 / lines * 8)};
}

// Factors in shared memory go as ldmatrix takes them.
static void count_fragment(Lowering *l, CountedInstruction *row, LLVMValueRef guard) {
    unsigned shape[3];
    if (!ptx_matrix_shape(l->opcode, shape)) return;
    bool loads = lower_has(l, "load"), by_rows = lower_has(l, "row");
    bool is_factor = lower_has(l, "a") || lower_has(l, "b"), across = !is_factor && !by_rows;
    bool by_matrix = is_factor && l->opcode->space == PTX_SHARED;
    unsigned rows = shape[lower_has(l, "b") ? 2 : 0], columns = shape[lower_has(l, "a") ? 2 : 1];
    unsigned lines = by_rows ? rows : columns, length = by_rows ? columns : rows;
    unsigned bits = ptx_bits(l->opcode->types[0]);
    unsigned bytes = by_matrix   ? ROW_BYTES
                     : is_factor ? MAX(bits / 8, 4)
                     : across    ? bits / 8
                                 : bits / 4;
    unsigned pieces = rows * columns * bits / 8 / bytes;
    Address start = lower_address(l, loads, l->opcode->space);
    LLVMValueRef stride = l->instruction->operand_count > 2
                              ? lower_read(l, lower_operand(l, 2), PTX_U32)
                              : lower_i32(l, length);
    stride = lower_with(l, LLVMLShr, lower_with(l, LLVMMul, stride, bits), 3);
    for (unsigned request = 0; request * ABI_WARP < pieces; request++) {
        Piece piece = across ? piece_across_lines(l, request, lines)
                             : piece_along_lines(l, request, lines, by_matrix ? 1 : 4);
        LLVMValueRef offset = lower_binary(l, LLVMAdd, lower_binary(l, LLVMMul, piece.line, stride),
                                           lower_with(l, LLVMMul, piece.within, bytes));
        probe_access(l, row,
                     (CountedAccess){loads ? ACCESS_LOAD : ACCESS_STORE, 0, bytes, by_matrix},
                     lower_address_plus(l, start, offset),
                     first_lanes(l, pieces - request * ABI_WARP, guard));
    }
}

// ---- Instructions.

static void begin_stretch(Lowering *l, size_t start) {
    struct Counting *c = l->program->counting;
    const FunctionState *function = l->function;
    const PtxInstruction *body = function->ptx->body.items;
    if (start == 0) {
        c->facts = ptx_register_facts(l->arena, &l->program->layout, function->ptx);
        c->most_live = MAX(c->most_live, c->facts.most_live);
    }
    c->start = start;
    c->end = start + 1;
    while (!function->blocks[c->end] &&
           !ptx_is_named(body[c->end - 1].opcode, "bra|brx|ret|exit|trap"))
        c->end++;
    c->first_row = c->instructions.count;
    c->planned = ptx_accesses(l->arena, &c->facts, body + start, c->end - start);
    c->flow = count_flow(l, NULL);
}

// Integers that owe nothing to memory are indices, addresses and loop counts.
static bool works_on_data(const struct Counting *c, const PtxInstruction *instruction) {
    PtxUses uses;
    ptx_uses(instruction, &uses);
    return uses.written_count && c->facts.from_data[uses.written[0]->index];
}

// ptxas computes one side of a selection only in the lanes that choose it.
static void count_selection(Lowering *l, size_t at) {
    struct Counting *c = l->program->counting;
    unsigned operand;
    const PtxInstruction *source = ptx_selected(&c->facts, l->instruction, &operand);
    if (!source || source >= l->instruction || (size_t)(l->instruction - source) > at - c->start)
        return;
    LLVMValueRef first = lower_read(l, lower_operand(l, 3), PTX_PRED);
    c->instructions.items[c->instructions.count - (l->instruction - source)].guard =
        count_flow(l, operand == 1 ? first : LLVMBuildNot(l->builder, first, ""));
}

void lower_count_instruction(Lowering *l) {
    struct Counting *c = l->program->counting;
    if (!c) {
        c = l->program->counting = ARENA_NEW(l->arena, struct Counting);
        c->count_flow = define_count_flow(l);
        c->count_access = add_gang_function(l, COUNT_ACCESS_PROBE);
    }
    const PtxInstruction *instruction = l->instruction;
    size_t at = instruction - l->function->ptx->body.items;
    if (at == 0 || at == c->end) begin_stretch(l, at);
    const PtxAccess *access = &c->planned[at - c->start];
    AbiSite site = lower_current_site(l);
    PtxCost cost = ptx_cost(l->program->ptx, &c->facts, instruction);
    if (cost.class == CLASS_INTEGER && !works_on_data(c, instruction)) cost.class = CLASS_INDEX;
    LLVMValueRef guard = instruction->guard ? lower_read(l, instruction->guard, PTX_PRED) : NULL;
    CountedInstruction row = {
        .file = text_offset(l, site.file),
        .line = site.line,
        .ptx_line = site.ptx_line,
        .opcode = text_offset(l, site.opcode),
        .flow = c->flow,
        .guard = guard ? count_flow(l, guard) : NO_COUNTER,
        .operations = cost.operations,
        .fp32 = cost.fp32,
        .is_reduction =
            ptx_is_named(l->opcode, "red") ||
            (ptx_is_named(l->opcode, "atom") && !ptx_links(&c->facts, instruction->operands).reads),
        .class = cost.class,
        .slots = access->absorbed ? 0 : cost.slots,
        .is_branch = guard && ptx_is_named(l->opcode, "bra|ret|exit"),
        .is_local = cost.class == CLASS_MEMORY && l->opcode->space == PTX_LOCAL,
        .stalls = access->stalls,
    };
    if (access->form.bytes && !access->absorbed) count_access(l, &row, access, guard);
    if (cost.class == CLASS_MEMORY && ptx_is_named(l->opcode, "wmma"))
        count_fragment(l, &row, guard);
    count_selection(l, at);
    ARRAY_PUSH(l->arena, c->instructions, row);
}

void lower_count_table(Lowering *l) {
    const struct Counting *c = l->program->counting ?: &(struct Counting){0};
    size_t text = sizeof(CountTable) + c->instructions.count * sizeof(CountedInstruction) +
                  c->accesses.count * sizeof(CountedAccess);
    CountTable *table = arena_alloc(l->arena, text + c->text.count, 1);
    *table =
        (CountTable){text + c->text.count, c->flow_count, c->accesses.count, c->instructions.count,
                     ptx_registers_for(l->program->kernel, c->most_live)};
    CountedInstruction *row = table->instructions;
    ARRAY_EACH (each, c->instructions) {
        *row = *each;
        row->file += row->file ? text - 1 : 0;
        row++->opcode += text - 1;
    }
    CountedAccess *access = (CountedAccess *)row;
    ARRAY_EACH (each, c->accesses) *access++ = *each;
    if (c->text.count) memcpy(access, c->text.items, c->text.count);
    l->program->thread->counts = table;
}

// The .param variables of functions and calls. Each is a row of words in slots, which become plain
// values; but one whose address is taken is in the function's frame.
#include "lower/state.h"
#include <limits.h>

unsigned lower_word_bytes(const PtxVariable *parameter) { return parameter->size % 8 ? 4 : 8; }

static LLVMValueRef word_slot(Lowering *l, const PtxVariable *parameter, uint64_t offset) {
    unsigned bytes = lower_word_bytes(parameter);
    LLVMValueRef *slots = map_get_address(&l->function->parameters, parameter);
    if (!slots) {
        slots = ARENA_NEW_ARRAY(l->arena, LLVMValueRef, divide_up(parameter->size, bytes));
        map_put_address(l->arena, &l->function->parameters, parameter, slots);
    }
    LLVMValueRef *slot = &slots[offset / bytes];
    if (!*slot) *slot = lower_slot(l, bytes == 8 ? l->i64 : l->i32);
    return *slot;
}

// How many of the bytes from `offset` to `end` one access can take: a power of two, within a word.
static unsigned piece_bytes(const PtxVariable *parameter, uint64_t offset, uint64_t end) {
    unsigned bytes = lower_word_bytes(parameter);
    if (parameter->in_frame) bytes = MIN(bytes, parameter->alignment);
    while (offset % bytes || offset + bytes > end) bytes /= 2;
    return bytes;
}

// The end of an access. The last word of a parameter may stick out past it.
static uint64_t access_end(Lowering *l, const PtxVariable *parameter, uint64_t offset,
                           LLVMTypeRef type) {
    if (!parameter->size)
        lower_fail(l, ERROR_UNSUPPORTED,
                   "Heddle does not support a parameter of no size, as %s is; pass a pointer",
                   parameter->name);
    if (offset >= parameter->size)
        lower_fail(l, ERROR_INVALID, "this is outside %s", parameter->name);
    return MIN(offset + lower_width(type) / CHAR_BIT, parameter->size);
}

static Address frame_address(Lowering *l, const PtxVariable *parameter, uint64_t offset) {
    return lower_address_offset(l, lower_variable_address(l, parameter), (int64_t)offset);
}

// ---- Parameters and arguments in registers, which are read and written a word at a time.

static unsigned item_count(const PtxOperand *operand) {
    return operand->kind == PTX_OPERAND_VECTOR ? operand->count : 1;
}

static const PtxOperand *item_of(const PtxOperand *operand, unsigned index) {
    return operand->kind == PTX_OPERAND_VECTOR ? &operand->items[index] : operand;
}

LLVMValueRef lower_read_bytes(Lowering *l, const PtxOperand *operand, PtxType constants,
                              uint64_t offset, LLVMTypeRef type) {
    uint64_t first = offset * CHAR_BIT, at = 0;
    LLVMValueRef word = NULL;
    for (unsigned i = 0; i < item_count(operand) && at < first + lower_width(type); i++) {
        const PtxOperand *item = item_of(operand, i);
        PtxType own = item->kind == PTX_OPERAND_REGISTER ? item->reg->type : constants;
        if (at + ptx_bits(own) > first) {
            LLVMValueRef piece = lower_read_part(l, item, own);
            piece = lower_resize(l, lower_with(l, LLVMLShr, piece, first - MIN(at, first)), type);
            piece = lower_with(l, LLVMShl, piece, at - MIN(at, first));
            word = word ? lower_binary(l, LLVMOr, word, piece) : piece;
        }
        at += ptx_bits(own);
    }
    if (!word) lower_fail(l, ERROR_INVALID, "an argument is too small");
    return word;
}

void lower_write_bytes(Lowering *l, const PtxOperand *operand, PtxType sinks, uint64_t offset,
                       LLVMValueRef word) {
    uint64_t first = offset * CHAR_BIT, at = 0;
    for (unsigned i = 0; i < item_count(operand) && at < first + lower_width(LLVMTypeOf(word));
         i++) {
        const PtxOperand *item = item_of(operand, i);
        PtxType own = item->kind == PTX_OPERAND_REGISTER ? item->reg->type : sinks;
        if (at >= first) {
            lower_write(l, item, PTX_B64, lower_with(l, LLVMLShr, word, at - first));
        } else if (at + ptx_bits(own) > first && item->kind == PTX_OPERAND_REGISTER) {
            LLVMValueRef low = lower_bits(l, lower_read(l, item, own)),
                         high = lower_resize(l, word, LLVMTypeOf(low));
            lower_write(l, item, own,
                        lower_binary(l, LLVMOr, low, lower_with(l, LLVMShl, high, first - at)));
        }
        at += ptx_bits(own);
    }
}

static const PtxOperand *registers_of(Lowering *l, const PtxVariable *parameter) {
    PtxOperand *all = ARENA_NEW_ARRAY(l->arena, PtxOperand, 1 + parameter->alias_count);
    *all = (PtxOperand){PTX_OPERAND_VECTOR, .count = parameter->alias_count, .items = all + 1};
    for (unsigned i = 0; i < all->count; i++)
        all->items[i] = (PtxOperand){PTX_OPERAND_REGISTER, .reg = &parameter->alias[i]};
    return all;
}

// ---- Any parameter

LLVMValueRef lower_read_parameter(Lowering *l, const PtxVariable *parameter, uint64_t offset,
                                  LLVMTypeRef type) {
    if (parameter->alias)
        return lower_read_bytes(l, registers_of(l, parameter), parameter->type, offset, type);
    LLVMTypeRef whole_type = LLVMIntTypeInContext(l->context, lower_width(type));
    LLVMValueRef whole = NULL;
    for (uint64_t at = offset, end = access_end(l, parameter, offset, type), bytes; at < end;
         at += bytes) {
        bytes = piece_bytes(parameter, at, end);
        LLVMTypeRef piece_type = LLVMIntTypeInContext(l->context, bytes * CHAR_BIT);
        LLVMValueRef piece;
        if (parameter->in_frame) {
            lower_load(l, frame_address(l, parameter, at), piece_type, &piece, 1);
        } else {
            piece = lower_slot_value(l, word_slot(l, parameter, at));
            piece = lower_with(l, LLVMLShr, piece, at % lower_word_bytes(parameter) * CHAR_BIT);
            piece = lower_resize(l, piece, piece_type);
        }
        piece =
            lower_with(l, LLVMShl, lower_resize(l, piece, whole_type), (at - offset) * CHAR_BIT);
        whole = whole ? lower_binary(l, LLVMOr, whole, piece) : piece;
    }
    return lower_resize(l, whole, type);
}

static void merge_into_word(Lowering *l, const PtxVariable *parameter, uint64_t offset,
                            LLVMValueRef piece) {
    LLVMValueRef slot = word_slot(l, parameter, offset);
    LLVMTypeRef type = LLVMGetAllocatedType(slot);
    if (LLVMTypeOf(piece) != type) {
        unsigned shift = offset % lower_word_bytes(parameter) * CHAR_BIT;
        uint64_t replaced = low_bits(lower_width(LLVMTypeOf(piece))) << shift;
        piece =
            lower_binary(l, LLVMOr, lower_with(l, LLVMAnd, lower_slot_value(l, slot), ~replaced),
                         lower_with(l, LLVMShl, lower_resize(l, piece, type), shift));
    }
    LLVMBuildStore(l->builder, piece, slot);
}

void lower_write_parameter(Lowering *l, const PtxVariable *parameter, uint64_t offset,
                           LLVMValueRef value) {
    if (parameter->alias) {
        lower_write_bytes(l, registers_of(l, parameter), parameter->type, offset, value);
        return;
    }
    value = lower_bits(l, value);
    for (uint64_t at = offset, end = access_end(l, parameter, offset, LLVMTypeOf(value)), bytes;
         at < end; at += bytes) {
        bytes = piece_bytes(parameter, at, end);
        LLVMValueRef piece =
            lower_resize(l, lower_with(l, LLVMLShr, value, (at - offset) * CHAR_BIT),
                         LLVMIntTypeInContext(l->context, bytes * CHAR_BIT));
        if (parameter->in_frame)
            lower_store(l, frame_address(l, parameter, at), &piece, 1);
        else
            merge_into_word(l, parameter, at, piece);
    }
}

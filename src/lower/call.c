// Calls: of the program's functions, of the host's services, and of the device library.
#include "abi/services.h"
#include "lower/state.h"
#include <string.h>

enum { MAX_SERVICE_WORDS = 32 };

typedef ARRAY(LLVMValueRef) Values;
typedef ARRAY(LLVMTypeRef) Types;

static const struct Service {
    const char *name, *ptx_name;
    unsigned words;
} SERVICES[] = {
#define X(name, ptx_name, words) {#name, ptx_name, words},
    ABI_CALLED_SERVICES(X)
#undef X
};

static const struct Service *find_service(const char *ptx_name) {
    for (size_t i = 0; i < COUNT_OF(SERVICES); i++) {
        size_t length = strlen(SERVICES[i].ptx_name);
        if (!strncmp(ptx_name, SERVICES[i].ptx_name, length) &&
            (!ptx_name[length] || !strcmp(ptx_name + length, "_ptsz")))
            return &SERVICES[i];
    }
    return NULL;
}

// Sets `offset` to that of each word of a parameter.
#define EACH_WORD(offset, parameter)                                                               \
    for (uint64_t offset = 0; offset < (parameter)->size; offset += lower_word_bytes(parameter))

static LLVMTypeRef word_type(const Lowering *l, const PtxVariable *parameter) {
    return lower_word_bytes(parameter) == 8 ? l->i64 : l->i32;
}

static Types result_types(Lowering *l, const PtxSignature *signature) {
    Types types = {0};
    ARRAY_EACH (result, signature->results) {
        EACH_WORD (offset, *result) ARRAY_PUSH(l->arena, types, word_type(l, *result));
    }
    if (l->program->functions_exit) ARRAY_PUSH(l->arena, types, l->i1);
    return types;
}

LLVMTypeRef lower_function_type(Lowering *l, const PtxSignature *signature) {
    Types parameters = {0}, results = result_types(l, signature);
    ARRAY_PUSH(l->arena, parameters, l->i32);
    ARRAY_EACH (parameter, signature->parameters) {
        EACH_WORD (offset, *parameter) ARRAY_PUSH(l->arena, parameters, word_type(l, *parameter));
    }
    LLVMTypeRef result =
        results.count > 1 ? LLVMStructTypeInContext(l->context, results.items, results.count, false)
        : results.count   ? results.items[0]
                          : LLVMVoidTypeInContext(l->context);
    return LLVMFunctionType(result, parameters.items, parameters.count, false);
}

void lower_receive_parameters(Lowering *l) {
    unsigned index = 1;
    ARRAY_EACH (parameter, l->function->ptx->signature.parameters) {
        EACH_WORD (offset, *parameter)
            lower_write_parameter(l, *parameter, offset, LLVMGetParam(l->function->llvm, index++));
    }
}

static void return_words(Lowering *l, Values words) {
    if (words.count > 1)
        LLVMBuildAggregateRet(l->builder, words.items, words.count);
    else if (words.count)
        LLVMBuildRet(l->builder, words.items[0]);
    else
        LLVMBuildRetVoid(l->builder);
}

void lower_return_results(Lowering *l) {
    const FunctionState *function = l->function;
    Values words = {0};
    ARRAY_EACH (result, function->ptx->signature.results) {
        EACH_WORD (offset, *result)
            ARRAY_PUSH(l->arena, words,
                       lower_read_parameter(l, *result, offset, word_type(l, *result)));
    }
    if (l->program->functions_exit && !function->ptx->is_kernel)
        ARRAY_PUSH(l->arena, words, lower_slot_value(l, function->exited));
    return_words(l, words);
}

void lower_service(Lowering *l, const char *name, AbiGangFlags flags, const LLVMValueRef *operands,
                   unsigned count, LLVMValueRef *results, unsigned result_count) {
    name = arena_format(l->arena, ABI_SERVICE_PREFIX "%s", name);
    LLVMValueRef words[MAX_SERVICE_WORDS + 1] = {LLVMGetNamedFunction(l->module, name)};
    if (!words[0]) {
        LLVMTypeRef pointer = LLVMPointerTypeInContext(l->context, 0);
        LLVMTypeRef types[] = {pointer, l->i32, l->i32, pointer, pointer};
        words[0] = LLVMAddFunction(
            l->module, name,
            LLVMFunctionType(LLVMVoidTypeInContext(l->context), types, COUNT_OF(types), false));
    }
    for (unsigned i = 0; i < count; i++) words[i + 1] = lower_resize(l, operands[i], l->i64);
    LLVMTypeRef type = result_count > 1 ? LLVMArrayType2(l->i64, result_count) : l->i64;
    LLVMValueRef call = lower_abi(l, (AbiOp){ABI_GANG_CALL, flags}, type, words, count + 1);
    for (unsigned i = 0; i < result_count; i++)
        results[i] = result_count > 1 ? LLVMBuildExtractValue(l->builder, call, i, "") : call;
}

// ---- The caller's side.

// An argument or a result is a .param, or else a register or a constant.
static bool is_parameter(const PtxOperand *operand) {
    return operand->kind == PTX_OPERAND_VARIABLE && operand->variable->space == PTX_PARAM;
}

static LLVMValueRef read_argument(Lowering *l, const PtxOperand *argument,
                                  const PtxVariable *formal, uint64_t offset, LLVMTypeRef type) {
    if (!is_parameter(argument)) return lower_read_bytes(l, argument, formal->type, offset, type);
    if (argument->variable->of_kernel)
        lower_fail(l, ERROR_INVALID, "a kernel's parameter cannot be an argument");
    return lower_read_parameter(l, argument->variable, offset, type);
}

static Values argument_words(Lowering *l, const PtxCall *call) {
    Values words = {0};
    ARRAY_PUSH(l->arena, words, lower_slot_value(l, l->function->stack));
    for (size_t i = 0; i < call->signature->parameters.count; i++) {
        const PtxVariable *formal = call->signature->parameters.items[i];
        EACH_WORD (offset, formal)
            ARRAY_PUSH(
                l->arena, words,
                read_argument(l, &call->arguments->items[i], formal, offset, word_type(l, formal)));
    }
    return words;
}

static void write_result(Lowering *l, const PtxCall *call, size_t index, uint64_t offset,
                         LLVMValueRef value) {
    const PtxOperand *result = &call->results->items[index];
    if (is_parameter(result) && !result->variable->of_kernel)
        lower_write_parameter(l, result->variable, offset, value);
    else
        lower_write_bytes(l, result, call->signature->results.items[index]->type, offset, value);
}

static LLVMValueRef result_word(Lowering *l, LLVMValueRef returned, unsigned index) {
    return LLVMGetTypeKind(LLVMTypeOf(returned)) == LLVMStructTypeKind
               ? LLVMBuildExtractValue(l->builder, returned, index, "")
               : returned;
}

// `token` is NULL unless the callee is a dispatcher.
static void call_definition(Lowering *l, const PtxCall *call, LLVMValueRef callee,
                            LLVMValueRef token) {
    Values words = argument_words(l, call);
    if (token) ARRAY_PUSH(l->arena, words, token);
    LLVMValueRef returned = LLVMBuildCall2(l->builder, LLVMGlobalGetValueType(callee), callee,
                                           words.items, words.count, "");
    unsigned index = 0;
    for (size_t i = 0; i < call->signature->results.count; i++) {
        EACH_WORD (offset, call->signature->results.items[i])
            write_result(l, call, i, offset, result_word(l, returned, index++));
    }
    if (!l->program->functions_exit) return;
    LLVMBasicBlockRef after = lower_if(l, result_word(l, returned, index));
    lower_exit(l);
    lower_end_if(l, after);
}

static void call_service(Lowering *l, const PtxCall *call, const struct Service *service) {
    Values words = argument_words(l, call);
    size_t results = call->signature->results.count;
    if (words.count - 1 != service->words || results > 1)
        lower_fail(l, ERROR_INVALID, "%s is declared with the wrong parameters", service->ptx_name);
    bool is_assertion = !strcmp(service->name, "assert_failed");
    for (unsigned axis = 0; is_assertion && axis < 3; axis++) // for its message
        ARRAY_PUSH(l->arena, words, lower_thread_index(l, axis));
    LLVMValueRef result;
    lower_service(l, service->name, 0, words.items + 1, words.count - 1, &result, results);
    if (results) write_result(l, call, 0, 0, result);
    if (is_assertion) lower_fault(l, ABI_FAULT_ASSERT);
}

static bool call_library(Lowering *l, const PtxCall *call, const char *name) {
    const PtxSignature *signature = call->signature;
    Values arguments = {0};
    for (size_t i = 0; i < signature->parameters.count; i++) {
        const PtxVariable *formal = signature->parameters.items[i];
        if (!formal->size || formal->size > 16) return false;
        ARRAY_PUSH(l->arena, arguments,
                   read_argument(l, &call->arguments->items[i], formal, 0,
                                 LLVMIntTypeInContext(l->context, 8 * formal->size)));
    }
    uint64_t bytes = signature->results.count == 1 ? signature->results.items[0]->size : 0;
    if (signature->results.count && (!bytes || bytes > 16)) return false;
    LLVMValueRef result;
    if (!lower_library_call(l, name, arguments.items, arguments.count,
                            bytes ? LLVMIntTypeInContext(l->context, 8 * bytes) : NULL, &result))
        return false;
    if (bytes) write_result(l, call, 0, 0, result);
    return true;
}

static bool call_function(Lowering *l, const PtxCall *call, const PtxFunction *function) {
    LLVMValueRef callee = map_get_address(&l->program->functions, function);
    const struct Service *service = find_service(function->name);
    if (function->is_kernel) lower_fail(l, ERROR_INVALID, "%s is a kernel", function->name);
    if (callee)
        call_definition(l, call, callee, NULL);
    else if (service)
        call_service(l, call, service);
    return callee || service || call_library(l, call, function->name);
}

// Inlining many callees would make one huge function, and LLVM's time grows faster than its size.
static void keep_many_callees_apart(Values callees) {
    enum { FEW = 16 };
    if (callees.count <= FEW) return;
    ARRAY_EACH (callee, callees) abi_add_attribute(*callee, "cold");
}

static void fill_dispatcher(Lowering *l, const PtxSignature *signature, LLVMTypeRef callee_type) {
    LLVMValueRef dispatcher = l->function->llvm;
    unsigned count = LLVMCountParamTypes(callee_type);
    LLVMValueRef *arguments = ARENA_NEW_ARRAY(l->arena, LLVMValueRef, count + 1);
    LLVMGetParams(dispatcher, arguments);
    LLVMPositionBuilderAtEnd(l->builder, lower_new_block(l));
    LLVMBasicBlockRef nowhere = lower_new_block(l), done = lower_new_block(l);
    LLVMValueRef choice = LLVMBuildSwitch(l->builder, arguments[count], nowhere, 0);
    lower_enter_block(l, nowhere);
    lower_fault(l, ABI_FAULT_INVALID_PC);
    LLVMBuildUnreachable(l->builder);
    lower_enter_block(l, done);
    Values results = {0};
    Types types = result_types(l, signature);
    ARRAY_EACH (type, types) ARRAY_PUSH(l->arena, results, LLVMBuildPhi(l->builder, *type, ""));
    return_words(l, results);

    Values callees = {0};
    ARRAY_EACH (candidate, l->program->ptx->functions) {
        if (!ptx_may_call(signature, *candidate) || !ptx_resolve(*candidate)->defined) continue;
        LLVMValueRef callee = map_get_address(&l->program->functions, ptx_resolve(*candidate));
        ARRAY_PUSH(l->arena, callees, callee);
        LLVMBasicBlockRef block = lower_new_block(l);
        LLVMAddCase(choice, lower_i64(l, (*candidate)->token), block);
        lower_enter_block(l, block);
        LLVMValueRef returned =
            LLVMBuildCall2(l->builder, callee_type, callee, arguments, count, "");
        for (unsigned i = 0; i < results.count; i++)
            LLVMAddIncoming(results.items[i], (LLVMValueRef[]){result_word(l, returned, i)}, &block,
                            1);
        LLVMBuildBr(l->builder, done);
    }
    keep_many_callees_apart(callees);
}

// The function that takes a signature's arguments and then a token, and calls what the token names.
// Sharing it keeps the code from growing as the product of the calls and their possible callees.
static LLVMValueRef dispatcher_for(Lowering *l, const PtxSignature *signature) {
    ProgramState *program = l->program;
    ARRAY_EACH (known, program->dispatchers)
        if (ptx_signatures_match(known->signature, signature)) return known->function;
    LLVMTypeRef callee_type = lower_function_type(l, signature);
    unsigned count = LLVMCountParamTypes(callee_type);
    LLVMTypeRef *types = ARENA_NEW_ARRAY(l->arena, LLVMTypeRef, count + 1);
    LLVMGetParamTypes(callee_type, types);
    types[count] = l->i64;
    FunctionState dispatcher = {.llvm =
                                    LLVMAddFunction(l->module, "dispatch",
                                                    LLVMFunctionType(LLVMGetReturnType(callee_type),
                                                                     types, count + 1, false))};
    LLVMSetLinkage(dispatcher.llvm, LLVMInternalLinkage);
    ARRAY_PUSH(l->arena, program->dispatchers, (Dispatcher){signature, dispatcher.llvm});
    Lowering inner = *l;
    inner.function = &dispatcher;
    LLVMBasicBlockRef resume = LLVMGetInsertBlock(l->builder);
    fill_dispatcher(&inner, signature, callee_type);
    LLVMPositionBuilderAtEnd(l->builder, resume);
    return dispatcher.llvm;
}

static bool is_listed(const PtxOperand *targets, const PtxFunction *function) {
    for (unsigned i = 0; i < targets->count; i++)
        if (targets->items[i].function == function) return true;
    return false;
}

// A switch over the call's list of targets. Without a list, the switch has only the functions that
// Heddle supplies, and a dispatcher has the rest.
static void call_indirectly(Lowering *l, const PtxCall *call) {
    LLVMBasicBlockRef otherwise = lower_new_block(l), after = lower_new_block(l);
    LLVMValueRef token = lower_read(l, call->target, PTX_B64);
    LLVMValueRef choice = LLVMBuildSwitch(l->builder, token, otherwise, 0);
    l->function->conditional++;
    ARRAY_EACH (candidate, l->program->ptx->functions) {
        const PtxFunction *function = ptx_resolve(*candidate);
        if (!ptx_may_call(call->signature, *candidate) ||
            (call->targets ? !is_listed(call->targets, *candidate) : function->defined))
            continue;
        LLVMBasicBlockRef block = lower_new_block(l);
        LLVMAddCase(choice, lower_i64(l, (*candidate)->token), block);
        lower_enter_block(l, block);
        bool called = call_function(l, call, function);
        LLVMBuildBr(l->builder, called ? after : otherwise);
    }
    lower_enter_block(l, otherwise);
    if (call->targets)
        lower_fault(l, ABI_FAULT_INVALID_PC);
    else
        call_definition(l, call, dispatcher_for(l, call->signature), token);
    lower_end_if(l, after);
}

void lower_call(Lowering *l) {
    PtxCall call;
    if (!ptx_split_call(l->program->ptx, l->instruction, &call))
        lower_fail(l, ERROR_INVALID, "a call needs a function, or a register and a prototype");
    if ((call.arguments ? call.arguments->count : 0) != call.signature->parameters.count ||
        (call.results ? call.results->count : 0) != call.signature->results.count)
        lower_fail(l, ERROR_INVALID, "the call does not match the function's parameters");
    if (!call.function)
        call_indirectly(l, &call);
    else if (!call_function(l, &call, call.function))
        lower_fail(l, ERROR_UNSUPPORTED,
                   "neither Heddle nor any of the program's PTX defines %s; if it is the program's "
                   "own, build its file with PTX and -rdc=true",
                   call.function->name);
}

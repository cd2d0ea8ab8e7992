// Calls into the device library, both for instructions and for PTX that names its functions.
#include "devlib/library.h"
#include "lower/arithmetic.h"

#include <llvm-c/Transforms/PassBuilder.h>
#include <string.h>

enum { MAX_ARGUMENTS = 4 };

struct Devlib {
    LLVMModuleRef library;
};

static LLVMValueRef declare(Lowering *l, const char *name) {
    if (!l->devlib) {
        LLVMModuleRef library = devlib_open(l->module);
        if (!library) lower_fail(l, ERROR_INTERNAL, "LLVM cannot read Heddle's device library");
        l->devlib = ARENA_NEW(l->arena, struct Devlib);
        l->devlib->library = library;
    }
    return devlib_declare(l->devlib->library, l->module, name);
}

static LLVMValueRef call(Lowering *l, LLVMValueRef function, const LLVMValueRef *arguments,
                         unsigned count) {
    return LLVMBuildCall2(l->builder, LLVMGlobalGetValueType(function), function,
                          (LLVMValueRef *)arguments, count, "");
}

LLVMValueRef library_function(Lowering *l, const char *name) {
    LLVMValueRef function = declare(l, arena_format(l->arena, "devlib_%s", name));
    if (!function) lower_fail(l, ERROR_INTERNAL, "the device library has no %s", name);
    return function;
}

LLVMValueRef library_call(Lowering *l, const char *name, const LLVMValueRef *arguments,
                          unsigned count) {
    return call(l, library_function(l, name), arguments, count);
}

static LLVMValueRef maths_function(Lowering *l, const char *name) {
    return strncmp(name, "__nv_", strlen("__nv_")) ? NULL : declare(l, name);
}

bool library_takes_doubles(Lowering *l, const char *name) {
    LLVMValueRef function = maths_function(l, name);
    if (!function) return false;
    return LLVMGetReturnType(LLVMGlobalGetValueType(function)) == l->f64 ||
           LLVMTypeOf(LLVMGetParam(function, 0)) == l->f64;
}

static unsigned bits_in(LLVMTypeRef type) {
    return LLVMGetTypeKind(type) == LLVMVoidTypeKind ? 0 : lower_width(type);
}

bool lower_library_call(Lowering *l, const char *name, const LLVMValueRef *arguments,
                        unsigned count, LLVMTypeRef result_type, LLVMValueRef *result) {
    LLVMValueRef function = maths_function(l, name);
    if (!function) return false;
    LLVMTypeRef signature = LLVMGlobalGetValueType(function), types[MAX_ARGUMENTS];
    unsigned result_bits = bits_in(LLVMGetReturnType(signature));
    bool fits = count == LLVMCountParamTypes(signature) &&
                (!result_type || bits_in(result_type) == result_bits);
    LLVMGetParamTypes(signature, types);
    for (unsigned i = 0; fits && i < count; i++) fits = width_of(arguments[i]) == bits_in(types[i]);
    if (!fits)
        lower_fail(l, ERROR_INVALID, "%s is not declared as CUDA's maths library has it", name);

    LLVMValueRef typed[MAX_ARGUMENTS];
    for (unsigned i = 0; i < count; i++) typed[i] = reinterpret(l, arguments[i], types[i]);
    LLVMValueRef value = call(l, function, typed, count);
    if (result_type) *result = reinterpret(l, value, result_type);
    return true;
}

void lower_run_passes(Lowering *l, const char *passes) {
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMErrorRef error = LLVMRunPasses(l->module, passes, NULL, options);
    LLVMDisposePassBuilderOptions(options);
    if (error) LLVMConsumeError(error);
}

void lower_link_library(Lowering *l) {
    if (!l->devlib) return;
    drop_needless_flushes(l);
    recognise_exponentials(l);
    LLVMModuleRef library = l->devlib->library;
    l->devlib = NULL;
    if (!devlib_link(library, l->module))
        lower_fail(l, ERROR_INTERNAL, "LLVM cannot link Heddle's device library");
}

#include "abi/lines.h"

#include "abi/kernel.h"
#include "base/demangle.h"
#include <llvm-c/DebugInfo.h>
#include <stdbool.h>
#include <string.h>

enum { DWARF_VERSION = 4 };

LLVMMetadataRef abi_line(LLVMModuleRef module, const char *file, unsigned line) {
    if (!file || !line) return NULL;
    LLVMDIBuilderRef builder = LLVMCreateDIBuilderDisallowUnresolved(module);
    LLVMMetadataRef source = LLVMDIBuilderCreateFile(builder, file, strlen(file), "", 0);
    LLVMMetadataRef scope = LLVMDIBuilderCreateFunction(builder, source, "", 0, "", 0, source, 0,
                                                        NULL, true, false, 0, LLVMDIFlagZero, true);
    LLVMDIBuilderFinalize(builder);
    LLVMDisposeDIBuilder(builder);
    return LLVMDIBuilderCreateDebugLocation(LLVMGetModuleContext(module), line, 0, scope, NULL);
}

// The column holds the copy's number.
void abi_use_line(LLVMBuilderRef builder, LLVMValueRef value, unsigned copy) {
    LLVMMetadataRef line = LLVMIsAInstruction(value) ? LLVMInstructionGetDebugLoc(value) : NULL;
    if (line)
        line = LLVMDIBuilderCreateDebugLocation(LLVMGetTypeContext(LLVMTypeOf(value)),
                                                LLVMDILocationGetLine(line), copy,
                                                LLVMDILocationGetScope(line), NULL);
    LLVMSetCurrentDebugLocation2(builder, line);
}

static LLVMValueRef first_in(LLVMBasicBlockRef block) {
    return block ? LLVMGetFirstInstruction(block) : NULL;
}

static LLVMValueRef next_in_function(LLVMValueRef instruction) {
    LLVMValueRef next = LLVMGetNextInstruction(instruction);
    return next ? next : first_in(LLVMGetNextBasicBlock(LLVMGetInstructionParent(instruction)));
}

static LLVMMetadataRef file_of(LLVMMetadataRef location) {
    return LLVMDIScopeGetFile(LLVMDILocationGetScope(location));
}

// The earliest line, in the first file that the function has one of.
static LLVMMetadataRef first_location(LLVMValueRef function) {
    LLVMMetadataRef first = NULL;
    for (LLVMValueRef i = first_in(LLVMGetFirstBasicBlock(function)); i; i = next_in_function(i)) {
        LLVMMetadataRef location = LLVMInstructionGetDebugLoc(i);
        if (!location || !LLVMDILocationGetLine(location)) continue;
        if (!first || (file_of(location) == file_of(first) &&
                       LLVMDILocationGetLine(location) < LLVMDILocationGetLine(first)))
            first = location;
    }
    return first;
}

static void add_flag(LLVMModuleRef module, const char *name, unsigned value) {
    LLVMTypeRef type = LLVMInt32TypeInContext(LLVMGetModuleContext(module));
    LLVMAddModuleFlag(module, LLVMModuleFlagBehaviorWarning, name, strlen(name),
                      LLVMValueAsMetadata(LLVMConstInt(type, value, false)));
}

static LLVMDIBuilderRef begin_unit(LLVMModuleRef module, LLVMMetadataRef file) {
    LLVMDIBuilderRef builder = LLVMCreateDIBuilder(module);
    LLVMDIBuilderCreateCompileUnit(builder, LLVMDWARFSourceLanguageC_plus_plus, file, "Heddle",
                                   strlen("Heddle"), true, "", 0, 0, "", 0,
                                   LLVMDWARFEmissionLineTablesOnly, 0, false, false, "", 0, "", 0);
    add_flag(module, "Dwarf Version", DWARF_VERSION);
    add_flag(module, "Debug Info Version", LLVMDebugMetadataVersion());
    return builder;
}

static LLVMMetadataRef define(LLVMDIBuilderRef builder, const char *name, LLVMMetadataRef start) {
    LLVMMetadataRef file = file_of(start);
    unsigned line = LLVMDILocationGetLine(start);
    return LLVMDIBuilderCreateFunction(
        builder, file, name, strlen(name), "", 0, file, line,
        LLVMDIBuilderCreateSubroutineType(builder, file, NULL, 0, LLVMDIFlagZero), true, true, line,
        LLVMDIFlagZero, true);
}

// Each copy appears as a call of the thread's code, inlined into the function.
static void describe(Arena *arena, LLVMDIBuilderRef builder, LLVMValueRef function,
                     LLVMMetadataRef first) {
    LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(function));
    const char *name = LLVMGetValueName2(function, &(size_t){0});
    if (!strncmp(name, ABI_ENTRY_PREFIX, strlen(ABI_ENTRY_PREFIX)))
        name += strlen(ABI_ENTRY_PREFIX);
    LLVMMetadataRef whole = define(builder, "cuda_block", first),
                    thread = define(builder, demangle(arena, name), first);
    LLVMSetSubprogram(function, whole);
    LLVMMetadataRef last = NULL, placed = NULL;
    for (LLVMValueRef i = first_in(LLVMGetFirstBasicBlock(function)); i; i = next_in_function(i)) {
        LLVMMetadataRef location = LLVMInstructionGetDebugLoc(i);
        if (!location && !LLVMIsACallInst(i)) continue; // LLVM wants one on every call
        if (!location) location = last ? last : first;
        if (location != last)
            placed = LLVMDIBuilderCreateDebugLocation(
                context, LLVMDILocationGetLine(location), 0,
                LLVMDIBuilderCreateLexicalBlockFile(builder, thread, file_of(location), 0),
                LLVMDIBuilderCreateDebugLocation(context, LLVMDILocationGetLine(first),
                                                 LLVMDILocationGetColumn(location), whole, NULL));
        last = location;
        LLVMInstructionSetDebugLoc(i, placed);
    }
}

void abi_finish_lines(Arena *arena, LLVMModuleRef module) {
    LLVMDIBuilderRef builder = NULL;
    for (LLVMValueRef f = LLVMGetFirstFunction(module); f; f = LLVMGetNextFunction(f)) {
        LLVMMetadataRef first = first_location(f);
        if (!first) {
            // LLVM gives line 0 to an instruction that it has merged from two lines.
            for (LLVMValueRef i = first_in(LLVMGetFirstBasicBlock(f)); i; i = next_in_function(i))
                LLVMInstructionSetDebugLoc(i, NULL);
            continue;
        }
        if (!builder) builder = begin_unit(module, file_of(first));
        describe(arena, builder, f, first);
    }
    if (!builder) return;
    LLVMDIBuilderFinalize(builder);
    LLVMDisposeDIBuilder(builder);
}

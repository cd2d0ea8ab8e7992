// The compiler process's two halves, apart from its conversation.
#pragma once
#include "jit/channel.h"
#include "ptx/ptx.h"
#include "simt/simt.h"

typedef struct {
    LLVMTargetMachineRef llvm;
    const Target *target;
    const char *triple;
} Machine;

// machine.c
bool machine_create(Arena *arena, const Request *request, Machine *machine, Error *error);

// parts.c
bool split_huge_functions(Arena *arena, LLVMModuleRef module, Error *error);

// long_blocks.c
void cut_long_blocks(LLVMModuleRef module);

// compile.c: the kernel's object file, or NULL.
LLVMMemoryBufferRef compile_kernel(const Machine *machine, const PtxProgram *program,
                                   const char *name, const Request *request, Error *error);

// Tells a tool of the failures that the program's own calls return.
#include "base/code_place.h"
#include "base/tool.h"
#include "driver/driver.h"

CUresult driver_returns(CUresult result, const void *caller) {
    if (!result || result == CUDA_ERROR_NOT_READY) return result;
    const ToolErrors *tool = tool_symbol("heddle_tool_errors");
    if (!tool || !tool->driver_failed || code_place(caller).is_ours) return result;
    const char *name = "an unknown error", *text = "unknown error";
    cuGetErrorName(result, &name);
    cuGetErrorString(result, &text);
    tool->driver_failed(name, text);
    return result;
}

#ifdef __x86_64__
// An entry point's stub calls its body with the same registers, and a copy of more of the stack
// than any call's arguments take.
__asm__(".pushsection .text\n"
        "call_body:\n"
        "    .cfi_startproc\n"
        "    push %rbp\n"
        "    .cfi_def_cfa_offset 16\n"
        "    .cfi_offset %rbp, -16\n"
        "    mov %rsp, %rbp\n"
        "    .cfi_def_cfa_register %rbp\n"
        "    .irp offset, 104, 96, 88, 80, 72, 64, 56, 48, 40, 32, 24, 16\n"
        "    pushq \\offset(%rbp)\n"
        "    .endr\n"
        "    call *%r11\n"
        "    leave\n"
        "    .cfi_def_cfa %rsp, 8\n"
        "    .cfi_restore %rbp\n"
        "    mov %eax, %edi\n"
        "    mov (%rsp), %rsi\n"
        "    test %eax, %eax\n"
        "    jnz driver_returns@PLT\n"
        "    ret\n"
        "    .cfi_endproc\n"
        ".macro stub name\n"
        "    .globl \\name, stub_\\name\n"
        "    .type \\name, @function\n"
        "\\name:\n"
        "stub_\\name:\n"
        "    endbr64\n"
        "    mov body_\\name@GOTPCREL(%rip), %r11\n"
        "    jmp call_body\n"
        "    .size \\name, . - \\name\n"
        ".endm\n"
#define CALL(name, suffix, since) "stub " #name #suffix "\n"
#include "driver/entry_points.def"
        ".popsection");
#endif

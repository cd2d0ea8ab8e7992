// What a card's assembler noted beside its machine code. The code itself is never read.
#pragma once
#include <stddef.h>

typedef void CubinVisitor(void *context, const char *function, unsigned registers);

// Visits each function whose count of registers the cubin gives. Damaged parts are passed over.
void cubin_registers(const char *cubin, size_t size, CubinVisitor *visit, void *context);

// The program's allocations, by address. The caller keeps other threads out.
#pragma once
#include "device/tool.h"

// False for want of memory.
bool allocations_add(const ToolMemory *memory);
void allocations_remove(const ToolMemory *memory);
// NULL in the host's own memory.
const ToolMemory *allocation_at(uint64_t address);

typedef enum { PLACE_PAGEABLE, PLACE_PINNED, PLACE_MANAGED, PLACE_DEVICE } MemoryPlace;
MemoryPlace memory_place(uint64_t address);

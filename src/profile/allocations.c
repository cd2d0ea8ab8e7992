#include "profile/allocations.h"

#include <search.h>
#include <stdlib.h>

static void *allocations;

// Ranges that overlap are equal.
static int compare(const void *first, const void *second) {
    const ToolMemory *a = first, *b = second;
    return (a->address >= b->address + b->size) - (b->address >= a->address + a->size);
}

const ToolMemory *allocation_at(uint64_t address) {
    ToolMemory **found = tfind(&(ToolMemory){address, 1}, &allocations, compare);
    return found ? *found : NULL;
}

bool allocations_add(const ToolMemory *memory) {
    ToolMemory *copy = memory->size ? malloc(sizeof *copy) : NULL;
    if (!copy) return !memory->size;
    *copy = *memory;
    ToolMemory **kept = tsearch(copy, &allocations, compare);
    if (!kept || *kept != copy) free(copy);
    return kept;
}

void allocations_remove(const ToolMemory *memory) {
    ToolMemory *kept = (ToolMemory *)allocation_at(memory->address);
    if (kept) tdelete(kept, &allocations, compare);
    free(kept);
}

MemoryPlace memory_place(uint64_t address) {
    const ToolMemory *memory = allocation_at(address);
    if (!memory) return PLACE_PAGEABLE;
    if (memory->kind == DEVICE_MANAGED_MEMORY) return PLACE_MANAGED;
    return memory->kind == DEVICE_MEMORY ? PLACE_DEVICE : PLACE_PINNED;
}

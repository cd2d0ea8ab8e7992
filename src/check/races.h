// Compares accesses with those that the shadow remembers, and remembers them.
#pragma once
#include "check/blocks.h"

// The lanes of one warp at one instruction, in one piece of memory.
typedef struct {
    Block *block;
    const CheckSite *site;
    Site id;
    const CheckAccess *operands;
    uint32_t first_thread, lanes;
    const Shadow *shadow;
    Region *region;   // NULL in shared memory
    uintptr_t offset; // from a lane's address to its offset in the shadow's memory
    bool dense;       // each lane's bytes follow those of the lane before
} Access;

// Returns the lanes that may have met bytes with no value.
uint32_t races_check(const Access *access);

// ---- conflicts.c: the exact and slow way, for one word. `mine` has its thread and bytes.

void check_word(const Access *access, size_t word, Cell mine);
// Adds who made the access that a cell remembers.
void explain_cell(json_t *finding, Cell cell, Site site, bool wrote);

extern const char STREAM_RACE_CURE[];

// ---- transfers.c

// A copy or a fill that is about to run.
void transfer_check(Command *command);

// ---- results.c

// Of bytes that reach the host, at this offset in the region's shadow.
void results_check(const Region *region, size_t offset, size_t size, Site copy);
// Of bytes that leave the checks' sight: confirms the findings of those that were computed from
// undefined values.
void results_confirm(const Region *region, size_t offset, size_t size);
// When the host has waited for all work.
void results_check_managed(void);

// ---- undefined.c

// For lanes of a load or an atomic that races_check returned. `taints` has an array for each
// element.
void undefined_load(const Access *access, uint32_t lanes, uint32_t (*taints)[ABI_WARP]);
// After races_check, for a store whose site is `tainted`.
void undefined_store(const Access *access);
// Local memory keeps the taints that are stored in it. It starts at `origin`, and as defined.
void undefined_local(const Access *access, uintptr_t origin, uint32_t (*taints)[ABI_WARP]);

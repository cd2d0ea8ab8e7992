// The memory that kernels may use.
#pragma once
#include "check/shadow.h"
#include "device/tool.h"
#include <sys/queue.h>

enum { HUGE_PAGE = 2 << 20 };

// The order in which the program issues commands, allocations and frees.
typedef uint64_t Tick;

// The last commands to write and to read a page that the host can reach too.
typedef struct {
    Serial written, read;
} PageUse;

typedef struct Region {
    ToolMemory memory;
    bool of_kernel; // from malloc in a kernel
    // Work runs later than it is issued, so a region is alive for the commands between these.
    Tick born;
    _Atomic Tick died;
    Site allocated, freed;
    Shadow shadow;  // zeroed where there is none
    PageUse *pages; // NULL unless the host can reach it
    _Atomic Serial last_use;
    _Atomic Serial last_read, last_written; // the highest first serial of a grid or a copy to do so
    atomic_bool is_filled; // one copy or fill gave every byte a value, and each still has one
    atomic_bool holds_undefined_copy;   // a kernel has stored one since the host last looked
    atomic_bool holds_undefined_result; // a kernel has stored one that it computed
    _Atomic uint64_t unread_since;      // the identity of the last grid to do so, until any is read
    Tick retired;                       // when it left the index
    LIST_ENTRY(Region) link, visible_link;
} Region;

static inline uintptr_t region_end(const Region *region) {
    return region->memory.address + region->memory.size;
}
static inline bool region_holds(const Region *region, uintptr_t address) {
    return address - region->memory.address < region->memory.size;
}

// Before the access reaches the shadow.
static inline void region_note_access(Region *region, Serial first, bool writes) {
    _Atomic Serial *last = writes ? &region->last_written : &region->last_read;
    for (Serial old = *last; old < first && !atomic_compare_exchange_weak(last, &old, first);) {
    }
}

// The region, alive or freed, that a command issued at `tick` finds in this range; or NULL. It
// lasts until that command ends.
Region *region_find(uintptr_t address, size_t size, Tick tick);

void region_add(const ToolMemory *memory, Site site, bool of_kernel);
void region_free(uintptr_t address, Site site, bool of_kernel, bool leaked);
// Frees what only commands older than `oldest` could use.
void regions_collect(Tick oldest);
void regions_retire_all(void);
void regions_forget_accesses(void);
void regions_report_leaks(void);
void regions_report_unread_results(void);
// Visits each live region that the host can reach.
void regions_each_visible(void (*visit)(Region *region));

// Adds where it was allocated, and perhaps freed, to a finding.
void region_explain(json_t *finding, const Region *region);

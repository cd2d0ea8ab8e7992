// Freed regions stay in the index until their addresses are used again.
#include "check/regions.h"

#include "base/bits.h"
#include "check/commands.h"
#include "check/host.h"
#include "check/races.h"
#include <pthread.h>
#include <search.h>
#include <string.h>
#include <sys/mman.h>

enum { LARGEST_POISONED = 1 << 30 };
static const Tick NEVER = UINT64_MAX;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *tree;
// `ending` regions have been freed or have left the index, and await the end of older commands.
static LIST_HEAD(, Region) live, ending, visible;

// Ranges that overlap are equal.
static int compare(const void *first, const void *second) {
    const Region *a = first, *b = second;
    return region_end(a) <= b->memory.address ? -1 : region_end(b) <= a->memory.address;
}

static Region *in_index(uintptr_t address, size_t size) {
    Region **found = tfind(&(Region){{address, size}}, &tree, compare);
    return found ? *found : NULL;
}

Region *region_find(uintptr_t address, size_t size, Tick tick) {
    pthread_mutex_lock(&lock);
    Region *region = in_index(address, size), *older;
    if (!region || region->born > tick)
        LIST_FOREACH (older, &ending, link) {
            if (region_holds(older, address) && older->born <= tick && tick < older->died)
                region = older;
        }
    pthread_mutex_unlock(&lock);
    return region;
}

static size_t word_count(const Region *region) {
    return divide_up(region_end(region), WORD) - region->memory.address / WORD;
}

static size_t page_count(const Region *region) { return region->memory.size / HOST_PAGE + 2; }

static void *map_huge(size_t bytes) {
    void *space = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (space == MAP_FAILED) {
        heap_exhausted();
        return NULL;
    }
    madvise(space, bytes, MADV_HUGEPAGE);
    return space;
}

static void give_shadow(Region *region, bool may_poison) {
    const ToolMemory *memory = &region->memory;
    size_t words = word_count(region), bytes = shadow_bytes(words);
    void *space = bytes < HUGE_PAGE ? heap_allocate(1, bytes) : map_huge(bytes);
    if (!space) return;
    Shadow *shadow = &region->shadow;
    *shadow = shadow_lay_out(space, memory->address / WORD * WORD, words);
    shadow->poisoned = may_poison && memory->origin <= MEMORY_POOLED &&
                       memory->kind != DEVICE_PINNED_MEMORY && memory->size <= LARGEST_POISONED &&
                       options.kinds >> KIND_UNINITIALIZED & 1;
    if (!shadow->poisoned) shadow->states = NULL;
    uint32_t *contents = shadow->poisoned ? (uint32_t *)shadow->memory : NULL;
    for (size_t i = 0; contents && i < words; i++) contents[i] = POISON;
    if (memory->kind == DEVICE_MEMORY) return;
    region->pages = heap_allocate(page_count(region), sizeof *region->pages);
    if (region->pages) LIST_INSERT_HEAD(&visible, region, visible_link);
}

static void report_unread_results(const Region *region) {
    if (region->unread_since && !has_unseen_reads_after(region->unread_since))
        results_confirm(region, 0, region->memory.size);
}

static void take_shadow(Region *region) {
    report_unread_results(region);
    size_t bytes = shadow_bytes(word_count(region));
    if (bytes < HUGE_PAGE)
        free(region->shadow.writes);
    else if (region->shadow.writes)
        munmap(region->shadow.writes, bytes);
    free(region->pages);
    region->pages = NULL;
    region->shadow = (Shadow){0};
}

// Moves the region to `ending`, from whichever list it is in.
static void begin_end(Region *region) {
    if (region->died == NEVER && region->pages) LIST_REMOVE(region, visible_link);
    if (region->link.le_prev) LIST_REMOVE(region, link);
    LIST_INSERT_HEAD(&ending, region, link);
}

static void retire(Region *region) {
    begin_end(region);
    tdelete(region, &tree, compare);
    region->retired = next_tick();
    if (region->died == NEVER) region->died = region->retired;
}

void region_add(const ToolMemory *memory, Site site, bool of_kernel) {
    if (!memory->size || checking_stopped) return;
    Region *region = heap_allocate(1, sizeof *region), *old;
    if (!region) return;
    *region = (Region){*memory, of_kernel, of_kernel ? 0 : next_tick(), NEVER, site};
    Tick oldest = oldest_command();
    pthread_mutex_lock(&lock);
    while ((old = in_index(memory->address, memory->size))) retire(old);
    // A pool hands out memory that earlier work in the stream is still using.
    bool in_use = false;
    if (memory->origin == MEMORY_POOLED)
        LIST_FOREACH (old, &ending, link) in_use |= old->died > oldest && !compare(old, region);
    if (tsearch(region, &tree, compare)) {
        if (!of_kernel) give_shadow(region, !in_use);
        LIST_INSERT_HEAD(&live, region, link);
    } else {
        heap_exhausted();
        free(region);
    }
    pthread_mutex_unlock(&lock);
}

static void report_leak(const Region *region) {
    if (region->memory.origin > MEMORY_POOLED) return;
    json_t *finding =
        finding_begin(KIND_LEAK, region->allocated, 0,
                      "Free it, before the pointer to it is overwritten or the program ends.",
                      "%zu bytes of %s memory were never freed", region->memory.size,
                      region->memory.kind == DEVICE_MEMORY          ? "device"
                      : region->memory.kind == DEVICE_PINNED_MEMORY ? "pinned"
                                                                    : "managed");
    finding_add_place(finding, region->allocated, "allocated");
    finding_end(finding);
    finding_add_bytes(KIND_LEAK, region->allocated, region->memory.size);
}

void region_free(uintptr_t address, Site site, bool of_kernel, bool leaked) {
    pthread_mutex_lock(&lock);
    Region *region = in_index(address, 1);
    if (region && region->died == NEVER && region->of_kernel == of_kernel &&
        region->memory.address == address) {
        if (leaked) report_leak(region);
        region->freed = site;
        if (region->memory.origin > MEMORY_POOLED) {
            retire(region);
        } else {
            begin_end(region);
            region->died = of_kernel ? 0 : next_tick();
        }
    }
    pthread_mutex_unlock(&lock);
}

void regions_collect(Tick oldest) {
    pthread_mutex_lock(&lock);
    for (Region *region = LIST_FIRST(&ending), *next; region; region = next) {
        next = LIST_NEXT(region, link);
        if (MAX(region->died, region->retired) > oldest) continue;
        take_shadow(region);
        LIST_REMOVE(region, link);
        region->link.le_prev = NULL;
        if (region->retired) free(region);
    }
    pthread_mutex_unlock(&lock);
}

void regions_retire_all(void) {
    pthread_mutex_lock(&lock);
    while (!LIST_EMPTY(&live)) retire(LIST_FIRST(&live));
    pthread_mutex_unlock(&lock);
}

void regions_forget_accesses(void) {
    pthread_mutex_lock(&lock);
    Region *region;
    LIST_FOREACH (region, &live, link) {
        Shadow *shadow = &region->shadow;
        if (shadow->writes)
            memset(shadow->writes, 0, (char *)shadow->write_sites - (char *)shadow->writes);
        if (region->pages) memset(region->pages, 0, page_count(region) * sizeof *region->pages);
        region->last_use = region->last_read = region->last_written = 0;
    }
    pthread_mutex_unlock(&lock);
}

void regions_report_leaks(void) {
    pthread_mutex_lock(&lock);
    Region *region;
    LIST_FOREACH (region, &live, link) report_leak(region);
    pthread_mutex_unlock(&lock);
}

void regions_report_unread_results(void) {
    pthread_mutex_lock(&lock);
    Region *region;
    LIST_FOREACH (region, &live, link) report_unread_results(region);
    LIST_FOREACH (region, &ending, link) report_unread_results(region);
    pthread_mutex_unlock(&lock);
}

void regions_each_visible(void (*visit)(Region *region)) {
    pthread_mutex_lock(&lock);
    Region *region;
    LIST_FOREACH (region, &visible, visible_link) visit(region);
    pthread_mutex_unlock(&lock);
}

void region_explain(json_t *finding, const Region *region) {
    if (!finding || !region) return;
    json_object_set_new(finding, "allocation",
                        json_pack("{sI}", "bytes", (json_int_t)region->memory.size));
    if (region->died != NEVER && region->died < oldest_command())
        finding_add_place(finding, region->freed, "freed");
    if (region->memory.origin != MEMORY_VARIABLE)
        finding_add_place(finding, region->allocated, "%zu bytes allocated", region->memory.size);
}

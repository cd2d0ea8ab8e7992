// The host's code has no probes. So each command runs to its end as soon as it is issued, and the
// pages that it used are then protected until the program has waited for it. A fault on one is the
// host's access, and the shadow says whether it conflicts.
#include "check/host.h"

#include "base/bits.h"
#include "check/races.h"
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct {
    uintptr_t start, end;
} Range;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Range *guarded;
static size_t guarded_count;
static atomic_bool any_visible;
static struct sigaction previous;

static size_t page_of(const Region *region, uintptr_t address) {
    return address / HOST_PAGE - region->memory.address / HOST_PAGE;
}

void host_note_use(Region *region, uintptr_t start, uintptr_t end, Serial serial, bool writes) {
    for (size_t page = page_of(region, start); page <= page_of(region, end - 1); page++)
        *(writes ? &region->pages[page].written : &region->pages[page].read) = serial;
    if (!region->last_use) region->last_use = serial;
}

static bool fault_writes(const ucontext_t *context) {
#ifdef __x86_64__
    return context->uc_mcontext.gregs[REG_ERR] & 2;
#else
    (void)context;
    return false;
#endif
}

static void check_access(uintptr_t address, bool writes) {
    Region *region = region_find(address, 1, UINT64_MAX - 1);
    if (!region || !region->shadow.writes) return;
    const Shadow *shadow = &region->shadow;
    size_t word = (address - shadow->memory) / WORD;
    for (unsigned reads = 0; reads <= writes; reads++) {
        Cell cell = (reads ? shadow->reads : shadow->writes)[word];
        if (!(cell >> address % WORD & 1) || host_follows(cell_serial(cell))) continue;
        if (cell_strength(cell) != CHECK_PLAIN) {
            host_learn(cell_serial(cell));
            continue;
        }
        Site here = site_of_caller(),
             there = (reads ? shadow->read_sites : shadow->write_sites)[word];
        json_t *finding = finding_begin(
            KIND_STREAM_RACE, here, there,
            "Call cudaStreamSynchronize or cudaDeviceSynchronize before the host touches this memory.",
            "the host %s memory that the device may still be %s", writes ? "writes" : "reads",
            reads ? "reading" : "writing");
        finding_add_place(finding, here, "%s by the host", writes ? "written" : "read");
        explain_cell(finding, cell, there, !reads);
        region_explain(finding, region);
        finding_end(finding);
    }
}

static void on_fault(int number, siginfo_t *info, void *context) {
    uintptr_t address = (uintptr_t)info->si_addr;
    Region *region = info->si_code == SEGV_ACCERR
                         ? region_find(address / HOST_PAGE * HOST_PAGE, HOST_PAGE, UINT64_MAX - 1)
                         : NULL;
    if (region && region->pages) {
        uintptr_t size = sysconf(_SC_PAGESIZE);
        if (mprotect((void *)(address / size * size), size, PROT_READ | PROT_WRITE)) {
            heap_exhausted(); // of the system's count of mappings
            host_unguard();
        }
        if (findings_are_ours()) check_access(address, fault_writes(context));
    } else if (previous.sa_flags & SA_SIGINFO) {
        previous.sa_sigaction(number, info, context);
    } else if (previous.sa_handler != SIG_DFL && previous.sa_handler != SIG_IGN) {
        previous.sa_handler(number);
    } else {
        sigaction(number, &previous, NULL);
        if (info->si_code <= 0) raise(number);
    }
}

static void protect(Range range, int protection) {
    static bool handled;
    if (protection == (PROT_READ | PROT_WRITE) || range.start >= range.end) return;
    if (!handled)
        sigaction(SIGSEGV,
                  &(struct sigaction){.sa_sigaction = on_fault,
                                      .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER},
                  &previous);
    handled = true;
    if (HEAP_APPEND(guarded, guarded_count, range))
        mprotect((void *)range.start, range.end - range.start, protection);
}

// Forgets a use that the host has waited for. `pending` remembers the last that it has not.
static bool is_pending(Serial *use, Serial *known, Serial *pending) {
    if (*use && *use != *pending && *use != *known) *(host_follows(*use) ? known : pending) = *use;
    if (*use == *known) *use = 0;
    return *use;
}

static void guard_region(Region *region) {
    if (!region->last_use) return;
    // Registered memory shares its outer pages with the host's own data.
    uintptr_t inset = region->memory.origin == MEMORY_REGISTERED ? HOST_PAGE - 1 : 0;
    uintptr_t start = (region->memory.address + inset) / HOST_PAGE * HOST_PAGE,
              end = round_up(region_end(region) - inset, HOST_PAGE), run = start;
    int protection = PROT_READ | PROT_WRITE;
    Serial known = 0, pending = 0;
    for (uintptr_t page = start; page < end; page += HOST_PAGE) {
        PageUse *use = &region->pages[page_of(region, page)];
        bool written = is_pending(&use->written, &known, &pending),
             read = is_pending(&use->read, &known, &pending);
        // A neighbour on an outer page may need more protection than this region does.
        bool outer = page == start || page + HOST_PAGE == end, stricter = false;
        for (size_t i = 0; outer && !written && i < guarded_count; i++)
            stricter |= page - guarded[i].start < guarded[i].end - guarded[i].start;
        int wanted = written ? PROT_NONE : read && !stricter ? PROT_READ : PROT_READ | PROT_WRITE;
        if (wanted == protection) continue;
        protect((Range){run, page}, protection);
        run = page;
        protection = wanted;
    }
    protect((Range){run, end}, protection);
    region->last_use = pending;
}

static void note_visible(Region *region) {
    (void)region;
    any_visible = true;
}

void host_guard(bool drain) {
    any_visible = false;
    if (options.kinds >> KIND_STREAM_RACE & 1 && !checking_stopped)
        regions_each_visible(note_visible);
    if (!any_visible || !(drain ? commands_drain() : commands_are_idle())) return;
    pthread_mutex_lock(&lock);
    regions_each_visible(guard_region);
    pthread_mutex_unlock(&lock);
}

void host_unguard(void) {
    pthread_mutex_lock(&lock);
    while (guarded_count) {
        Range range = guarded[--guarded_count];
        mprotect((void *)range.start, range.end - range.start, PROT_READ | PROT_WRITE);
    }
    pthread_mutex_unlock(&lock);
}

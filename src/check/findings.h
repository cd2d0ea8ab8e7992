// Places in the program, and what is found at them. Any thread may call these.
#pragma once
#include "abi/check.h"
#include "check/heap.h"
#include "check/kinds.h"
#include "check/result_use.h"
#include "jit/jit.h"
#include <jansson.h>
#include <stdatomic.h>

// ---- sites.c

// An operation in a kernel, or a call stack on the host. 0 is nowhere.
typedef uint32_t Site;

// The Site of the kernel's CheckSite 0; the others follow it. 0 if checking has stopped.
Site sites_of_kernel(const JitKernel *kernel);
// For each of the kernel's accesses, the load that first read the last undefined value that it
// moved.
_Atomic Site *site_sources(Site first);
Site site_source(Site store);
bool site_writes(Site site);
Site site_of_caller(void);
// Of the API call that this stack leads to.
ResultUse site_result_use(Site site);
bool sites_share_line(Site a, Site b);

json_t *site_describe(Site site);

// ---- findings.c

typedef struct {
    bool equal_writes, digests;
    unsigned kinds;
} Options;
extern Options options;

void findings_open(void);
void findings_close(void);
// False in the child of a fork, whose state is a copy of its parent's.
bool findings_are_ours(void);
// Ends the checking of this process, and tells the user and the command so.
void findings_stop(const char *reason);
// Takes the record. NULL stands for one that could not be made.
void findings_write(json_t *record);
// Whether a finding already explains why a kernel failed.
bool findings_explain_fault(void);

// Counts the finding if it is a repeat, and says whether there is nothing more to do.
bool finding_repeats(Kind kind, Site first, Site second);
// NULL unless it is new. The functions below take NULL, and do nothing.
__attribute__((format(printf, 5, 6))) json_t *
finding_begin(Kind kind, Site first, Site second, const char *cure, const char *format, ...);
__attribute__((format(printf, 3, 4))) json_t *finding_add_place(json_t *finding, Site site,
                                                                const char *format, ...);
// A place where a thread of a kernel did something.
void finding_add_thread(json_t *finding, Site site, const char *deed, const uint32_t block_size[3],
                        unsigned thread, const uint32_t block[3]);
void finding_end(json_t *finding);
// In place of finding_end, for one whose two sites are `site`: it counts only if it is confirmed.
void finding_end_in_doubt(json_t *finding);
// False if there is no such finding.
bool finding_confirm(Kind kind, Site site);
void finding_add_bytes(Kind kind, Site site, size_t bytes);
// Takes one from its count.
void finding_withdraw(Kind kind, Site first, Site second);

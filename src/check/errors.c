// Failed calls. One is ignored unless the program reads its result, or asks the runtime for it.
#include "base/tool.h"
#include "check/blocks.h"

enum { RECENT_ERRORS = 16 };

static _Thread_local struct {
    unsigned code;
    Site site;
} recent[RECENT_ERRORS];
static _Thread_local unsigned recent_count;

// 0 where the failure only follows from another finding.
static Site site_of_failure(void) {
    findings_open();
    bool is_explained = any_grid_failed() && findings_explain_fault();
    return findings_are_ours() && !is_explained ? site_of_caller() : 0;
}

static void report(Site site, const char *name, const char *text, const char *cure) {
    json_t *finding = finding_begin(
        KIND_API_ERROR, site, 0, cure,
        "a call failed with %s (%s), and the program went on without looking", name, text);
    finding_add_place(finding, site, "called");
    finding_end(finding);
}

static void failed(unsigned code, const char *name, const char *text) {
    Site site = site_of_failure();
    if (!site || site_result_use(site) == RESULT_READ) return;
    report(site, name, text,
           "Check what each call returns, and call cudaGetLastError() after each launch.");
    recent[recent_count % RECENT_ERRORS].code = code;
    recent[recent_count++ % RECENT_ERRORS].site = site;
}

static void noticed(unsigned code) {
    for (unsigned i = 0; i < RECENT_ERRORS; i++) {
        if (recent[i].code != code) continue;
        finding_withdraw(KIND_API_ERROR, recent[i].site, 0);
        recent[i].code = 0;
    }
}

// No later call can show that the program noticed, so it has the benefit of any doubt.
static void driver_failed(const char *name, const char *text) {
    Site site = site_of_failure();
    if (site && site_result_use(site) == RESULT_DROPPED)
        report(site, name, text, "Check what each call returns. The driver keeps no last error.");
}

__attribute__((visibility("default")))
const ToolErrors heddle_tool_errors = {failed, noticed, driver_failed};

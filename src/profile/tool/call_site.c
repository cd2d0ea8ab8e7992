// Where the program called from, in a form that outlives the process.
#include "base/code_place.h"
#include "profile/tool/session.h"
#include <execinfo.h>
#include <unistd.h>

enum { DEEPEST = 48 };

void call_site_take(CallSite *site) {
    void *stack[DEEPEST];
    int depth = backtrace(stack, DEEPEST);
    *site = (CallSite){0};
    for (int i = 1; i < depth && site->count < CALL_SITE_FRAMES; i++) {
        CodePlace found = code_place(stack[i]);
        if (!found.module || found.is_ours) continue;
        CallFrame *frame = &site->frames[site->count];
        frame->address = found.offset;
        if (*found.module)
            snprintf(frame->module, sizeof frame->module, "%s", found.module);
        else if (readlink("/proc/self/exe", frame->module, sizeof frame->module - 1) < 0)
            continue;
        site->count++;
    }
}

CallSite *call_site_sample(uint64_t *calls) {
    enum { ALWAYS = 32, PERIOD = 61 }; // a prime, so that each call of a loop has its turn
    uint64_t number = ++*calls;
    if (number > ALWAYS && number % PERIOD) return NULL;
    CallSite *site = session_allocate(sizeof *site);
    if (site) call_site_take(site);
    return site;
}

// What the library exports: it passes each of the program's events to the parts that want it.
#include "check/host.h"
#include "check/quarantine.h"
#include "check/races.h"
#include <string.h>

static void start(const Device *devices, unsigned count) {
    (void)devices, (void)count;
    findings_open();
}

__attribute__((destructor)) static void finish(void) {
    if (!findings_are_ours()) return;
    host_unguard();
    if (!any_grid_failed()) regions_report_leaks();
    regions_report_unread_results();
    findings_close();
}

// ---- Memory

// Once checking has stopped, the program may have the shadows' memory.
static void collect(void) {
    if (checking_stopped) {
        host_unguard();
        regions_retire_all();
    }
    regions_collect(oldest_command());
}

static void allocated(const ToolMemory *memory) {
    if (memory->kind != DEVICE_MEMORY) host_unguard();
    region_add(memory, site_of_caller(), false);
    if (checking_stopped) collect();
    if (memory->kind != DEVICE_MEMORY) host_guard(false);
}

static void freed(const ToolMemory *memory) {
    if (memory->kind != DEVICE_MEMORY) host_unguard();
    region_free(memory->address, site_of_caller(), false,
                memory->with_context && !any_grid_failed());
    collect();
    if (memory->kind != DEVICE_MEMORY) host_guard(false);
}

// ---- Commands

static void *submitted(DeviceQueue *queue, const DeviceCommand *command) {
    if (command->kind < COMMAND_RECORD) host_unguard();
    return commands_submitted(queue, command);
}

static void queued(const DeviceCommand *command) {
    if (command->kind < COMMAND_RECORD) host_guard(true);
}

static void waited(void *token, bool over) {
    host_unguard();
    if (commands_waited(token, over)) {
        flags_forget_global();
        results_check_managed();
    }
    collect();
    host_guard(false);
}

static void command_started(void *note) {
    Command *command = note;
    commands_started(command);
    if (checking_stopped) return;
    if (command->device.kind == COMMAND_HOST_CALL) note_unseen_reads();
    if (command->device.kind == COMMAND_COPY || command->device.kind == COMMAND_FILL)
        transfer_check(command);
}

static void command_finished(void *note) { commands_finished(note); }

// ---- Probes

#define X(probe)                                                                                   \
    static void try_##probe(const AbiBlock *abi, uint32_t first_thread, uint32_t lanes,            \
                            const void *in, void *out) {                                           \
        if (lanes && !checking_stopped) probe_##probe(abi, first_thread, lanes, in, out);          \
    }
CHECK_PROBES(X)
#undef X

static void *resolve(const char *name) {
#define X(probe)                                                                                   \
    if (!strcmp(name, CHECK_PREFIX #probe)) return (void *)try_##probe;
    CHECK_PROBES(X)
#undef X
    return NULL;
}

__attribute__((visibility("default"))) const Tool heddle_tool = {
    .start = start,
    .allocated = allocated,
    .freed = freed,
    .withhold = quarantine_withhold,
    .queue_created = commands_queue_created,
    .queue_destroyed = commands_queue_destroyed,
    .event_destroyed = commands_event_destroyed,
    .submitted = submitted,
    .queued = queued,
    .context_event = commands_context_event,
    .waiting = commands_waiting,
    .waited = waited,
    .command_started = command_started,
    .command_finished = command_finished,
    .grid_started = grid_started,
    .grid_finished = grid_finished,
    .block_started = block_started,
    .block_finished = block_finished,
    .resolve = resolve,
};

// A finding is written out when it is first seen, so that it survives a crash of the program.
#include "check/findings.h"

#include "base/log.h"
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { SLOTS = 1 << 16, MOST_FINDINGS = SLOTS / 2 };

typedef struct {
    _Atomic uint64_t key, count, bytes;
    atomic_bool doubted, confirmed;
} Slot;

Options options = {.kinds = UINT_MAX};
static Slot slots[SLOTS];
static atomic_uint finding_count, kinds_seen;
static char path[PATH_MAX];
static pid_t owner;

static void open_once(void) {
    const char *folder = getenv(CHECK_FOLDER), *kinds = getenv(CHECK_KINDS);
    options = (Options){getenv(CHECK_EQUAL_WRITES), getenv(CHECK_DIGESTS),
                        kinds ? strtoul(kinds, NULL, 10) : UINT_MAX};
    owner = getpid();
    snprintf(path, sizeof path, "%s/XXXXXX", folder ? folder : "");
    int file = folder ? mkstemp(path) : -1;
    if (file >= 0) {
        close(file);
    } else {
        if (!folder) *path = 0;
        findings_stop("findings have nowhere to go. Start the program with `heddle check`");
    }
}

void findings_open(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_once);
}

bool findings_are_ours(void) { return owner == getpid(); }

void findings_stop(const char *reason) {
    if (atomic_exchange(&checking_stopped, true)) return;
    log_message("checking stops here, and the program goes on unchecked: %s.", reason);
    char mark[sizeof path + sizeof CHECK_STOPPED];
    snprintf(mark, sizeof mark, "%s" CHECK_STOPPED, path);
    int file = *path ? open(mark, O_WRONLY | O_CREAT | O_CLOEXEC, 0600) : -1;
    if (file >= 0) close(file);
}

// The file is opened each time, since the program may close descriptors that it does not know.
void findings_write(json_t *record) {
    char *text = json_dumps(record, JSON_COMPACT);
    json_decref(record);
    if (!text) {
        heap_exhausted();
        return;
    }
    size_t size = strlen(text) + 1;
    text[size - 1] = '\n';
    int file = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (file < 0 || write(file, text, size) != (ssize_t)size)
        findings_stop("a finding cannot be recorded. Set TMPDIR to a folder with room");
    if (file >= 0) close(file);
    free(text);
}

void findings_close(void) {
    json_t *repeats = json_array();
    for (size_t i = 0; i < SLOTS; i++)
        if (slots[i].key && (!slots[i].doubted || slots[i].confirmed))
            json_array_append_new(repeats, json_pack("[iII]", (int)i, (json_int_t)slots[i].count,
                                                     (json_int_t)slots[i].bytes));
    findings_write(json_pack("{so}", "counts", repeats));
}

bool findings_explain_fault(void) { return kinds_seen & ((2u << KIND_BARRIER) - 1); }

static uint64_t key_of(Kind kind, Site first, Site second) {
    return (uint64_t)(kind + 1) << 58 | (uint64_t)(first < second ? first : second) << 29 |
           (first < second ? second : first);
}

// The key's slot, or the empty one where it would go.
static Slot *slot_of(uint64_t key) {
    size_t i = key * UINT64_C(0x9E3779B97F4A7C15) >> 48;
    while (slots[i].key && slots[i].key != key) i = (i + 1) % SLOTS;
    return &slots[i];
}

bool finding_repeats(Kind kind, Site first, Site second) {
    if (!(options.kinds >> kind & 1) || checking_stopped) return true;
    uint64_t key = key_of(kind, first, second);
    Slot *slot = slot_of(key);
    if (slot->key != key) return finding_count >= MOST_FINDINGS;
    slot->count++;
    return true;
}

void finding_add_bytes(Kind kind, Site site, size_t bytes) {
    Slot *slot = slot_of(key_of(kind, site, 0));
    if (slot->key) slot->bytes += bytes;
}

void finding_withdraw(Kind kind, Site first, Site second) {
    Slot *slot = slot_of(key_of(kind, first, second));
    if (slot->key && !--slot->count)
        findings_write(json_pack("{s[[ii]]}", "counts", (int)(slot - slots), 0));
}

json_t *finding_begin(Kind kind, Site first, Site second, const char *cure, const char *format,
                      ...) {
    uint64_t key = key_of(kind, first, second), empty;
    Slot *slot;
    do {
        if (finding_repeats(kind, first, second)) return NULL;
        slot = slot_of(key);
        empty = 0;
    } while (!atomic_compare_exchange_strong(&slot->key, &empty, key));
    slot->count++;
    finding_count++;
    kinds_seen |= 1u << kind;
    va_list arguments;
    va_start(arguments, format);
    json_t *message = json_vsprintf(format, arguments);
    va_end(arguments);
    json_t *finding = json_pack("{si ss so ss s[]}", "id", (int)(slot - slots), "kind",
                                kind_name(kind), "message", message, "cure", cure, "locations");
    if (!finding) heap_exhausted();
    return finding;
}

json_t *finding_add_place(json_t *finding, Site site, const char *format, ...) {
    if (!finding || !site) return NULL;
    json_t *place = site_describe(site);
    va_list arguments;
    va_start(arguments, format);
    json_object_set_new(place, "role", json_vsprintf(format, arguments));
    va_end(arguments);
    if (!json_array_append_new(json_object_get(finding, "locations"), place)) return place;
    heap_exhausted();
    return NULL;
}

void finding_add_thread(json_t *finding, Site site, const char *deed, const uint32_t block_size[3],
                        unsigned thread, const uint32_t block[3]) {
    json_t *place = finding_add_place(finding, site, "%s", deed);
    if (!place) return;
    unsigned row = thread / block_size[0];
    json_object_set_new(
        place, "thread",
        json_pack("[iii]", thread % block_size[0], row % block_size[1], row / block_size[1]));
    json_object_set_new(place, "block", json_pack("[iii]", block[0], block[1], block[2]));
}

void finding_end(json_t *finding) {
    if (finding) findings_write(finding);
}

void finding_end_in_doubt(json_t *finding) {
    if (!finding) return;
    slots[json_integer_value(json_object_get(finding, "id"))].doubted = true;
    json_object_set_new(finding, "count", json_integer(0));
    findings_write(finding);
}

bool finding_confirm(Kind kind, Site site) {
    Slot *slot = slot_of(key_of(kind, site, site));
    if (!slot->key) return false;
    if (!atomic_exchange(&slot->confirmed, true))
        findings_write(
            json_pack("{s[[iI]]}", "counts", (int)(slot - slots), (json_int_t)slot->count));
    return true;
}

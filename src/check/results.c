// The host's use of a value cannot be seen, so an undefined one that a kernel copied counts as used
// when it reaches the host, unless it looks like a struct's padding.
//
// One that a kernel computed may be the padding of a row, which does no harm either. It counts as
// used when it is copied anywhere, or when nothing reads its allocation again.
#include "base/bits.h"
#include "check/races.h"

enum { LARGEST_STRUCT = 128 / WORD };

typedef struct {
    const uint8_t *states;
    const Site *stores;
    size_t count;
} Words;

static bool is_copied_undefined(uint8_t state) {
    return state & STATE_WHOLE && !(state & STATE_COMPUTED) && (state & ALL_BYTES) != ALL_BYTES;
}

static bool recurs(const Words *words, size_t word, size_t period, size_t start, size_t end) {
    bool values_between = false;
    for (size_t i = start + (word - start) % period; i < end; i += period)
        if (words->states[i] && !is_copied_undefined(words->states[i])) return false;
    for (size_t i = 1; i < period; i++)
        values_between |= words->states[word + i < end ? word + i : word - i] & ALL_BYTES;
    return values_between;
}

// Padding recurs at the size of its struct, with values in between. A lone struct has none to
// compare with; its fields are copied by stores of their own, or all by one wide store.
static bool is_padding(const Words *words, size_t word) {
    size_t start = word - MIN(word, LARGEST_STRUCT),
           end = MIN(words->count, word + 2 * LARGEST_STRUCT + 1);
    size_t values = 0, by_same_store = 0;
    for (size_t i = start; i < end; i++) {
        if (!(words->states[i] & ALL_BYTES)) continue;
        values++;
        by_same_store += words->stores[i] == words->stores[word];
    }
    if (!values) return false;
    if (words->count <= LARGEST_STRUCT && !by_same_store) return true;
    for (size_t period = 2; period <= LARGEST_STRUCT; period++)
        if ((word + period < end || word >= period) && recurs(words, word, period, start, end))
            return true;
    return false;
}

void results_check(const Region *region, size_t offset, size_t size, Site copy) {
    size_t first = offset / WORD;
    Words words = {region->shadow.states + first, region->shadow.write_sites + first, size / WORD};
    uint8_t any = 0;
    for (size_t i = 0; i < words.count; i++) any |= words.states[i];
    for (size_t i = 0; any & STATE_WHOLE && i < words.count; i++) {
        if (!is_copied_undefined(words.states[i]) || is_padding(&words, i)) continue;
        Site store = words.stores[i];
        json_t *finding = finding_begin(
            KIND_UNINITIALIZED, store, 0,
            "Give a value to every element that is read here, or store only those that have one.",
            "a result that reaches the host, at byte %zu, was copied from memory that was never given a value",
            (first + i) * WORD);
        finding_add_place(finding, site_source(store), "read");
        finding_add_place(finding, store, "stored");
        finding_add_place(finding, copy, "copied to the host");
        region_explain(finding, region);
        finding_end(finding);
        return;
    }
}

void results_confirm(const Region *region, size_t offset, size_t size) {
    if (!region->holds_undefined_result || !region->shadow.states) return;
    Site last = 0;
    for (size_t word = offset / WORD; word < divide_up(offset + size, WORD); word++) {
        uint8_t state = region->shadow.states[word];
        if (!(state & STATE_COMPUTED) || (state & ALL_BYTES) == ALL_BYTES ||
            region->shadow.write_sites[word] == last)
            continue;
        last = region->shadow.write_sites[word];
        finding_confirm(KIND_UNINITIALIZED, site_source(last));
    }
}

static void check_visible(Region *region) {
    if (atomic_exchange(&region->holds_undefined_copy, false) && region->shadow.states)
        results_check(region, 0, region->memory.size, 0);
}

void results_check_managed(void) { regions_each_visible(check_visible); }

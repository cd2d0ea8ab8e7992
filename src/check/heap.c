#include "check/heap.h"

#include "check/findings.h"
#include <stdlib.h>
#include <string.h>

atomic_bool checking_stopped;

void heap_exhausted(void) { findings_stop("there is not enough memory. Try a smaller input"); }

void *heap_allocate(size_t count, size_t size) {
    void *memory = calloc(count ? count : 1, size);
    if (!memory) heap_exhausted();
    return memory;
}

bool heap_append(void *pointer_to_items, size_t *count, const void *item, size_t size) {
    char *items;
    memcpy(&items, pointer_to_items, sizeof items);
    if (!(*count & (*count - 1))) items = reallocarray(items, *count ? 2 * *count : 1, size);
    if (!items) {
        heap_exhausted();
        return false;
    }
    memcpy(pointer_to_items, &items, sizeof items);
    memcpy(items + *count * size, item, size);
    ++*count;
    return true;
}

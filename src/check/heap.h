// The library's own memory. Once any is refused, checking stops for good: every entry returns at
// once, nothing more is reported, and the program runs on.
#pragma once
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

extern atomic_bool checking_stopped;

// Stops checking, for want of memory.
void heap_exhausted(void);

// Zeroed memory; or NULL, and checking has stopped.
void *heap_allocate(size_t count, size_t size);

// For an array on the heap, whose capacity follows from its count. False if checking has stopped.
#define HEAP_APPEND(items, count, ...)                                                             \
    heap_append(&(items), &(count), (__typeof__(*(items))[]){__VA_ARGS__}, sizeof *(items))
bool heap_append(void *pointer_to_items, size_t *count, const void *item, size_t size);

// What the applications share: stopping with a message, memory, option values and whole files.
#pragma once
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#ifndef HEDDLE_VERSION
#define HEDDLE_VERSION "(built by hand)"
#endif

#ifdef __cplusplus
extern "C" {
#endif

// These print the program's name and the message, and exit with status 1, or with 2.
__attribute__((noreturn, format(printf, 1, 2))) void fail(const char *format, ...);
__attribute__((noreturn, format(printf, 1, 2))) void fail_usage(const char *format, ...);

#define CUDA(call)                                                                                 \
    do {                                                                                           \
        const cudaError_t status_ = (call);                                                        \
        if (status_ != cudaSuccess) fail("%s: %s", #call, cudaGetErrorString(status_));            \
    } while (0)

// Nothing below returns a failure.
__attribute__((returns_nonnull)) void *allocate(size_t count, size_t size); // zeroed
__attribute__((returns_nonnull)) void *reallocate(void *old, size_t count, size_t size);
__attribute__((returns_nonnull, format(printf, 1, 2))) char *format_text(const char *format, ...);

double option_number(const char *name, const char *text, double least, double most);
// It may be written as 1e6.
uint64_t option_count(const char *name, const char *text, uint64_t least, uint64_t most);

char *read_file(const char *path, size_t *size);

// A file that appears whole or not at all, and until then leaves any older one in place.
typedef struct {
    FILE *stream;
    char *path, *temporary;
} NewFile;

NewFile new_file_open(const char *path);
void new_file_finish(NewFile *file);
// Fails now if the file could not be written later.
void require_writable(const char *path);

// Fails if any of standard output was lost.
void finish_report(void);

double seconds_now(void);

#ifdef __cplusplus
}
#endif

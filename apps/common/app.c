#include "app.h"

#include <errno.h>
#include <libgen.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static void complain(const char *format, va_list arguments) {
    fflush(stdout);
    fprintf(stderr, "%s%s: ", isatty(STDERR_FILENO) ? "\r\033[K" : "",
            program_invocation_short_name);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
}

void fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    complain(format, arguments);
    va_end(arguments);
    exit(1);
}

void fail_usage(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    complain(format, arguments);
    va_end(arguments);
    exit(2);
}

void *allocate(size_t count, size_t size) {
    void *memory = calloc(count ? count : 1, size);
    if (!memory) fail("out of memory for %zu items of %zu bytes", count, size);
    return memory;
}

void *reallocate(void *old, size_t count, size_t size) {
    void *memory = reallocarray(old, count ? count : 1, size);
    if (!memory) fail("out of memory for %zu items of %zu bytes", count, size);
    return memory;
}

char *format_text(const char *format, ...) {
    char *text;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0) fail("out of memory");
    return text;
}

static bool read_number(const char *text, double least, double most, double *value) {
    char *end;
    *value = strtod(text, &end);
    return end != text && !*end && *value >= least && *value <= most;
}

double option_number(const char *name, const char *text, double least, double most) {
    double value;
    if (!read_number(text, least, most, &value))
        fail_usage("--%s takes a number from %g to %g, not '%s'", name, least, most, text);
    return value;
}

uint64_t option_count(const char *name, const char *text, uint64_t least, uint64_t most) {
    double value;
    if (!read_number(text, (double)least, (double)most, &value) || value != (double)(uint64_t)value)
        fail_usage("--%s takes a whole number from %ju to %ju, not '%s'", name, (uintmax_t)least,
                   (uintmax_t)most, text);
    return (uint64_t)value;
}

char *read_file(const char *path, size_t *size) {
    FILE *file = fopen(path, "rb");
    if (!file) fail("cannot read %s: %s", path, strerror(errno));
    char *bytes = NULL;
    *size = 0;
    for (size_t room = 1 << 16; !feof(file) && !ferror(file); room *= 2) {
        bytes = reallocate(bytes, room, 1);
        *size += fread(bytes + *size, 1, room - *size, file);
    }
    if (ferror(file)) fail("cannot read %s: %s", path, strerror(errno));
    fclose(file);
    return bytes;
}

// The descriptor behind a name such as /dev/stdout, or -1.
static int standard_stream_at(const char *path) {
    struct stat named, open;
    if (stat(path, &named)) return -1;
    for (int descriptor = STDOUT_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (!fstat(descriptor, &open) && open.st_dev == named.st_dev && open.st_ino == named.st_ino)
            return descriptor;
    return -1;
}

NewFile new_file_open(const char *path) {
    const int descriptor = standard_stream_at(path);
    if (descriptor >= 0) {
        fflush(stdout);
        const int copy = dup(descriptor);
        FILE *stream = copy < 0 ? NULL : fdopen(copy, "wb");
        if (!stream) fail("cannot write %s: %s", path, strerror(errno));
        return (NewFile){stream, format_text("%s", path)};
    }
    // A link is followed, and a pipe or a terminal is written to, rather than replaced.
    struct stat status;
    const bool exists = !stat(path, &status), special = exists && !S_ISREG(status.st_mode);
    NewFile file = {.path = exists && !special ? realpath(path, NULL) : NULL};
    if (!file.path) file.path = format_text("%s", path);
    if (!special) file.temporary = format_text("%s.part", file.path);
    file.stream = fopen(special ? path : file.temporary, special ? "ab" : "wb");
    if (!file.stream) fail("cannot write %s: %s", path, strerror(errno));
    return file;
}

void new_file_finish(NewFile *file) {
    bool written = !fflush(file->stream) && !ferror(file->stream);
    if (written && file->temporary) written = !fsync(fileno(file->stream));
    written = !fclose(file->stream) && written;
    if (written && file->temporary) written = !rename(file->temporary, file->path);
    if (!written) {
        const int cause = errno;
        if (file->temporary) unlink(file->temporary);
        fail("cannot write %s: %s", file->path, strerror(cause));
    }
    free(file->path), free(file->temporary);
}

void require_writable(const char *path) {
    struct stat status;
    const bool exists = !stat(path, &status);
    if (exists && S_ISDIR(status.st_mode)) fail("cannot write %s: it is a folder", path);
    char *copy = format_text("%s", path);
    if (access(exists ? path : dirname(copy), W_OK))
        fail("cannot write %s: %s", path, strerror(errno));
    free(copy);
}

void finish_report(void) {
    if (fflush(stdout) || ferror(stdout)) fail("cannot write the report: %s", strerror(errno));
}

double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

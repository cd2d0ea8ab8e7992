#include "base/nvidia_driver.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DRIVER_FILE "/libcuda.so.1"

const char *nvidia_driver_chosen(void) {
    const char *path = getenv("HEDDLE_NVIDIA_DRIVER");
    return path && *path ? path : NULL;
}

static void *open_file(const char *path) { return dlopen(path, RTLD_NOW | RTLD_NODELETE); }

static bool is_this_library(void *library) {
    Dl_info own, other;
    return dladdr((void *)is_this_library, &own) && dladdr(dlsym(library, "cuInit"), &other) &&
           own.dli_fbase == other.dli_fbase;
}

// Any installation of Heddle is passed over, and so is this library where it was copied out of one.
static void *open_in(const char *folder, size_t length) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*s/libheddle-audit.so", (int)length, folder);
    if (!length || !access(path, F_OK)) return NULL;
    snprintf(path, sizeof path, "%.*s" DRIVER_FILE, (int)length, folder);
    void *library = access(path, R_OK) ? NULL : open_file(path);
    return library && !is_this_library(library) ? library : NULL;
}

static void *open_on_library_path(void) {
    void *library = NULL;
    for (const char *rest = getenv("LD_LIBRARY_PATH"); rest && *rest && !library;
         rest += strspn(rest, ":;")) {
        size_t length = strcspn(rest, ":;");
        library = open_in(rest, length);
        rest += length;
    }
    return library;
}

// The loader's cache ends in its libraries' paths, each followed by a NUL.
static void *open_from_cache(void) {
    FILE *cache = fopen("/etc/ld.so.cache", "re");
    if (!cache) return NULL;
    void *library = NULL;
    char *text = NULL;
    for (size_t room = 0; !library && getdelim(&text, &room, '\0', cache) > 0;) {
        const char *leaf = strrchr(text, '/');
        if (*text == '/' && !strcmp(leaf, DRIVER_FILE)) library = open_in(text, leaf - text);
    }
    free(text);
    fclose(cache);
    return library;
}

void *nvidia_driver_open(Error *error) {
    const char *chosen = nvidia_driver_chosen();
    if (chosen) {
        void *library = strchr(chosen, '/') ? open_file(chosen) : NULL;
        if (!library)
            error_set(error, ERROR_SYSTEM, "HEDDLE_NVIDIA_DRIVER names no driver: %s.",
                      strchr(chosen, '/') ? dlerror() : "it must be a path");
        return library;
    }
    void *library = open_on_library_path() ?: open_from_cache();
    if (!library)
        error_set(error, ERROR_SYSTEM,
                  "NVIDIA's driver (libcuda.so.1) is not installed, or not on the loader's path.");
    return library;
}

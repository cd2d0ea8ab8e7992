#include "base/demangle.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *demangle(Arena *arena, const char *name) {
    // With -rdc, nvcc gives a static kernel the prefix "__nv_static_N_", N characters and "_".
    unsigned length;
    int start = 0;
    if (sscanf(name, "__nv_static_%4u_%n", &length, &start) == 1 && start &&
        strlen(name + start) > length + 1)
        name += start + length + 1;
    // Opened here, so that nothing else of Heddle's needs the C++ library.
    void *library = strncmp(name, "_Z", 2) ? NULL : dlopen("libstdc++.so.6", RTLD_LAZY);
    char *(*expand)(const char *, char *, size_t *, int *) =
        library ? dlsym(library, "__cxa_demangle") : NULL;
    char *expanded = expand ? expand(name, NULL, NULL, NULL) : NULL;
    if (expanded) name = arena_format(arena, "%s", expanded);
    free(expanded);
    return name;
}

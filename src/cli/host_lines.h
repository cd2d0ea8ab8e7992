// From a call stack to the line that the program's author wrote.
#pragma once
#include "base/arena.h"
#include "base/code_place.h"

// `file` is NULL without line information, and `function` without symbols.
typedef struct {
    const char *file, *function;
    int line;
} HostLine;

// The innermost frame comes first, and each has its module's full path.
HostLine host_line(Arena *arena, const CodePlace *frames, size_t count);

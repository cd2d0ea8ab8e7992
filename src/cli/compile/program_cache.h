// Executables built from single .cu files, kept for as long as nothing that they read changes.
#pragma once
#include "cli/command.h"

// The path of the executable. `architecture` holds unless the flags name one. A compile error ends
// the process.
const char *program_cache_build(Arena *arena, const Command *command, const char *source,
                                const char *flags, unsigned architecture);

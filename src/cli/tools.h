// Running other programs, such as clang, with a folder for what passes between them.
#pragma once
#include "cli/words.h"
#include <stdbool.h>
#include <sys/types.h>

// A new path in a temporary folder. The folder goes with scratch_remove, at exit, or when a signal
// ends the process.
const char *scratch_path(Arena *arena, const char *suffix);
// The full path of a new, empty folder in it.
const char *scratch_folder(Arena *arena);
void scratch_remove(void);

// `log` receives its standard error, or is NULL. Ends the process if the tool cannot start.
pid_t tool_start(Arena *arena, Words command, const char *log, bool verbose);
// True if it succeeded.
bool tool_finish(pid_t tool);

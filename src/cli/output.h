// Where a command writes a report: a file that an option names, or "-" for standard output. A
// failure ends the process with a message.
#pragma once
#include "cli/command.h"
#include <jansson.h>

// Call it before the run, which may be long. What the file holds stays until there is a report for
// it. Either path may be NULL.
void output_check(const Command *command, const char *path, const char *program);

FILE *output_open(const char *path);
void output_close(FILE *file, const char *path);
// Takes the report. `flags` are Jansson's.
void output_json(const char *path, json_t *report, size_t flags);

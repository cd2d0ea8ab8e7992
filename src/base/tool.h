// The library of the tool that HEDDLE_TOOL names. `heddle check` and `heddle profile` set it.
#pragma once

// Loads the library if need be. NULL if no tool is on, or if it does not export this name.
void *tool_symbol(const char *name);

// What a tool may export as heddle_tool_errors, to hear of failed calls. These are called
// on the program's thread, under the API call.
typedef struct {
    void (*failed)(unsigned code, const char *name, const char *text);
    void (*noticed)(unsigned code); // the program has fetched or described an error
    // The program itself called the driver, which keeps no last error. May be NULL.
    void (*driver_failed)(const char *name, const char *text);
} ToolErrors;

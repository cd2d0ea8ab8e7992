// nvcc's flags, sorted by the step that needs them.
#pragma once
#include "cli/command.h"
#include "cli/tools.h"

enum {
    OLDEST_ARCHITECTURE = 70, // that has every instruction in our headers
    DEVICE_ARCHITECTURE = 90, // what the CPU device presents, and the newest that clang knows
};

typedef enum {
    GOAL_EXECUTABLE, // or a shared library
    GOAL_OBJECTS,
    GOAL_PTX,
    GOAL_PREPROCESSED,
    GOAL_DEVICE_LINK,
    GOAL_ARCHIVE,
} Goal;

typedef enum { INPUT_CUDA, INPUT_CXX, INPUT_C, INPUT_LINKER } InputKind;

typedef struct {
    InputKind kind;
    const char *text; // a path or, for the linker, also a flag
} Input;

typedef struct {
    Goal goal;
    const char *goal_suffix; // of an output that -o does not name
    const char *output, *output_folder;
    ARRAY(Input) inputs; // in order
    size_t file_count;
    Words preprocessor; // for every source, on both sides
    Words cxx;          // for C++ and CUDA sources, on both sides
    Words dependencies; // -MD and its kin
    Words host, device;
    unsigned architecture; // 90 for sm_90; 0 if none was given
    bool architecture_specific, relocatable, line_information, device_debug, omit_runtime;
    bool verbose, run, wants_help, wants_version;
    const char *header_list; // a file to which every header read is added, or NULL
} CompileOptions;

// Reads NVCC_PREPEND_FLAGS, `words` and NVCC_APPEND_FLAGS. A bad flag ends the process.
CompileOptions compile_options_parse(Arena *arena, const Command *command, Words words);

// Which loaded file an address of code is in.
#pragma once
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    const char *module; // its path; empty for the executable, and NULL if it is in no file
    uintptr_t offset;   // as the file's symbols count it
    bool is_ours;       // the file is one of Heddle's libraries
} CodePlace;

// Of the call that returns to this address. Call it only from one of Heddle's libraries.
CodePlace code_place(const void *return_address);

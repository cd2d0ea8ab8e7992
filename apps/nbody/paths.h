#pragma once
#include "options.h"

// Makes the folders that the options name, and refuses paths that clash or cannot be written, so
// that a long run does not end in an error, or in the loss of what it began from.
void paths_prepare(const Options *options);

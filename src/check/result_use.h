// What the program's machine code does with the result of a call.
#pragma once

// A path that reads it outweighs one that cannot be followed, and so on down.
typedef enum { RESULT_DROPPED, RESULT_RETURNED, RESULT_UNKNOWN, RESULT_READ } ResultUse;

// Always RESULT_UNKNOWN off x86-64.
ResultUse result_use(const void *return_address);

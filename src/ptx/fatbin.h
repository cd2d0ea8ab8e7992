// Finding the PTX in what programs hand to the driver and the runtime.
#pragma once
#include "base/error.h"
#include "ptx/cubin.h"
#include <stddef.h>
#include <stdint.h>

typedef enum {
    FATBIN_OK,
    FATBIN_NO_PTX,  // only machine code or LTO IR
    FATBIN_TOO_NEW, // PTX, but all of it for later architectures
    FATBIN_INVALID, // not an image, or a damaged one
    FATBIN_OUT_OF_MEMORY,
} FatbinStatus;

// Stands between the PTX texts of an image that was linked at run time.
#define FATBIN_UNIT_SEPARATOR "\n// Heddle: the next linked unit\n"

// The units of one program. Each text ends in NUL, and is a copy that fatbin_free frees.
typedef struct {
    char **texts;
    size_t count;
} FatbinUnits;

// `image` is a fat binary's wrapper (version 1, or version 2 with its several units), a fat binary,
// a cubin, or PTX text that ends in NUL. `size` bounds it, or is SIZE_MAX where the caller was not
// told; a wrapper holds pointers, which are followed only then. From each fat binary this takes the
// PTX with the highest target that `architecture` (90 for compute capability 9.0) can run. Any
// status but FATBIN_OK leaves `units` empty, and puts the cause and the cure in `error`.
FatbinStatus fatbin_extract(const void *image, size_t size, unsigned architecture,
                            FatbinUnits *units, Error *error);
void fatbin_free(FatbinUnits *units);

// What a wrapper points at. Any other image is its own `image`, and has no units.
typedef struct {
    const void *image;
    const void *const *units; // that `image` was linked from
    size_t unit_count;
} FatbinParts;
FatbinParts fatbin_unwrap(const void *image);

// Visits the functions of the machine code that is nearest to `architecture`, in an image that
// fatbin_extract has accepted. True if a card of that architecture would run this very code.
bool fatbin_registers(const void *image, size_t size, unsigned architecture, CubinVisitor *visit,
                      void *context);

// The bytes that a fat binary says it has.
size_t fatbin_size(const void *image);

// What one entry of an image was compiled to.
typedef struct {
    bool is_ptx;
    unsigned architecture;
} FatbinTarget;

// Visits each entry of the fat binary, or the PTX text, at `image`. Gives the bytes that it takes
// up, or 0 if it is neither.
size_t fatbin_survey(const void *image, size_t size, void (*visit)(void *, FatbinTarget),
                     void *context);

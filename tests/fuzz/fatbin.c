// Fat binaries of a known size, as read from a file.
#include "ptx/fatbin.h"
#include "fuzz.h"
#include <string.h>

static void visit(void *context, FatbinTarget target) { *(unsigned *)context += target.is_ptx; }

static void count(void *context, const char *function, unsigned registers) {
    *(unsigned *)context += strlen(function) + registers;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    unsigned texts = 0;
    MUST(fatbin_survey(data, size, visit, &texts) <= size, "an image lies within its file");
    fatbin_registers(data, size, 90, count, &texts);
    cubin_registers((const char *)data, size, count, &texts);
    FatbinUnits units;
    Error error = {0};
    FatbinStatus status = fatbin_extract(data, size, 90, &units, &error);
    MUST(status ? !units.count && *error.message : units.count, "it gives units or a message");
    fatbin_free(&units);
    return 0;
}

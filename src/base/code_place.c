#include "base/code_place.h"

#include <link.h>
#include <string.h>

static int search_module(struct dl_phdr_info *info, size_t size, void *data) {
    (void)size;
    CodePlace *place = data;
    uintptr_t offset = place->offset - info->dlpi_addr;
    for (unsigned i = 0; i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
        if (segment->p_type != PT_LOAD || offset - segment->p_vaddr >= segment->p_memsz) continue;
        *place = (CodePlace){info->dlpi_name, offset};
        return true;
    }
    return false;
}

// Not dladdr, whose lock a library's constructor holds while it calls CUDA.
static CodePlace locate(uintptr_t address) {
    CodePlace place = {.offset = address};
    dl_iterate_phdr(search_module, &place);
    return place;
}

CodePlace code_place(const void *return_address) {
    CodePlace place = locate((uintptr_t)return_address - 1);
    const char *ours = locate((uintptr_t)locate).module ?: "";
    size_t folder = basename(ours) - ours;
    place.is_ours = place.module && folder && !strncmp(place.module, ours, folder);
    return place;
}

#include "cli/profile/registers.h"

#include "base/bits.h"
#include "cli/files.h"
#include "cli/tools.h"
#include <stdlib.h>
#include <string.h>

enum { FEWEST_REGISTERS = 16 }; // that a card gives a thread

static bool shares_ptx(const Kernel *a, const Kernel *b) {
    return !strcmp(a->ptx_path, b->ptx_path);
}

// What ptxas says of the kernels that share this one's PTX; NULL if it refuses.
static const char *assemble(const Profile *profile, const char *ptxas, const Kernel *kernel,
                            unsigned architecture, bool relocatable) {
    Arena *arena = profile->arena;
    const char *log = scratch_path(arena, ".log"), *entries = kernel->symbol;
    ARRAY_EACH (other, profile->kernels) {
        if (shares_ptx(kernel, *other) && strcmp(kernel->symbol, (*other)->symbol) != 0)
            entries = arena_format(arena, "%s,%s", entries, (*other)->symbol);
    }
    Words command = {0};
    WORDS_ADD(arena, &command, ptxas, "-v", arena_format(arena, "-arch=sm_%u", architecture), "-e",
              entries, "-o", scratch_path(arena, ".cubin"), kernel->ptx_path);
    if (relocatable) WORDS_ADD(arena, &command, "-c");
    return tool_finish(tool_start(arena, command, log, false)) ? file_read(arena, log, NULL) : NULL;
}

static void read_registers(Arena *arena, const char *log, unsigned architecture, Kernel *kernel) {
    const char *at = strstr(log, arena_format(arena, "entry function '%s'", kernel->symbol));
    if (!at || !(at = strstr(at, ": Used "))) return;
    unsigned long used = strtoul(at + strlen(": Used "), NULL, 10);
    kernel->record.registers = MAX(used, FEWEST_REGISTERS);
    kernel->assembled_for = architecture;
}

void profile_ask_ptxas(Profile *profile) {
    const char *ptxas = find_on_path(profile->arena, "ptxas");
    Map asked = {0};
    ARRAY_EACH (each, profile->kernels) {
        const Kernel *kernel = *each;
        size_t length = strlen(kernel->ptx_path);
        if (!ptxas || map_get(&asked, kernel->ptx_path, length)) continue;
        map_put(profile->arena, &asked, kernel->ptx_path, length, *each);
        unsigned architecture =
            MAX(gpu_capability(profile->gpu->architecture), kernel->record.target);
        // PTX that calls functions of other units assembles only as relocatable code.
        const char *log = assemble(profile, ptxas, kernel, architecture, false)
                              ?: assemble(profile, ptxas, kernel, architecture, true);
        ARRAY_EACH (other, profile->kernels) {
            if (log && shares_ptx(kernel, *other))
                read_registers(profile->arena, log, architecture, *other);
        }
    }
}

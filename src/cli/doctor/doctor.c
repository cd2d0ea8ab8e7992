#include "cli/doctor/doctor.h"

#include "cli/compile/options.h"
#include "cli/compile/program_cache.h"
#include "cli/launch.h"
#include <stdarg.h>
#include <stdio.h>

void doctor_say(const char *subject, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    printf("%-14s", subject);
    vprintf(format, arguments);
    putchar('\n');
    fflush(stdout);
    va_end(arguments);
}

static int doctor_main(Arena *arena, int argc, char **argv) {
    command_option(&doctor_command, argc, argv, (const struct option[]){{0}});
    if (argc > optind + 1) command_misused(&doctor_command, "unexpected '%s'", argv[optind + 1]);
    const char *name = argv[optind];
    if (!name) return !doctor_machine(arena);
    const char *path = launch_is_source(name) ? program_cache_build(arena, &doctor_command, name,
                                                                    "", DEVICE_ARCHITECTURE)
                                              : launch_find(arena, name);
    return !doctor_program(arena, name, path);
}

const Command doctor_command = {
    .name = "doctor",
    .arguments = "[PROGRAM|FILE.cu]",
    .summary = "check this machine, or what a program needs",
    .help = "Says what was found on this machine, runs a kernel, and names the cure for what is\n"
            "missing. Given a program or a library, lists its kernels, its architectures and the\n"
            "devices that can run it. The exit status is 1 if something needs mending.\n\n"
            "Examples:\n"
            "  heddle doctor\n"
            "  heddle doctor ./a.out\n",
    .main = doctor_main,
};

// The HEDDLE_* environment variables, read once.
#pragma once
#include <stdbool.h>

// The names that HEDDLE_DEBUG takes, separated by commas.
#define DEBUG_FLAGS(X)                                                                             \
    X(PTX, "ptx", "the PTX of each module that is loaded")                                         \
    X(LOWER, "lower", "one thread's IR, straight from the PTX")                                    \
    X(TIDY, "tidy", "one thread's IR, ready for analysis")                                         \
    X(SHAPES, "shapes", "each value's shape, and the waits")                                       \
    X(WIDEN, "widen", "the block's vector IR")                                                     \
    X(OPTIMISED, "optimised", "the vector IR after LLVM's passes")                                 \
    X(ASM, "asm", "the assembly")                                                                  \
    X(TIME, "time", "the time that each stage takes")                                              \
    X(CACHE, "cache", "hits and misses in the kernel cache")                                       \
    X(LAUNCH, "launch", "each launch")                                                             \
    X(PERF, "perf", "write /tmp/perf-PID.map, so that perf names kernels")                         \
    X(NO_SHAPES, "no-shapes", "treat every value that differs between lanes as varying")           \
    X(NO_CPU_FLUSH, "no-cpu-flush", "do .ftz in instructions, never by the CPU's own mode")        \
    X(SMALL_PARTS, "small-parts", "split kernels as if they were huge")                            \
    X(LANES_1, "lanes1", "one lane, where the kernel allows")                                      \
    X(LANES_8, "lanes8", "8 lanes, where the kernel allows")                                       \
    X(LANES_16, "lanes16", "16 lanes, where the kernel allows")                                    \
    X(LANES_32, "lanes32", "32 lanes")                                                             \
    X(LANES_64, "lanes64", "64 lanes, where the kernel allows")

typedef enum {
#define X(id, name, help) DEBUG_##id,
    DEBUG_FLAGS(X)
#undef X
} DebugFlag;

typedef enum { TOOL_NONE, TOOL_CHECK, TOOL_PROFILE, TOOL_COMPARE, TOOL_TIMER } ToolKind;
// Whether it adds probes to kernels, and so needs the CPU.
static inline bool tool_has_probes(ToolKind kind) {
    return kind == TOOL_CHECK || kind == TOOL_PROFILE;
}
const char *tool_name(ToolKind kind);

typedef enum { CHOOSE_CPU, CHOOSE_GPU, CHOOSE_ALL } DeviceChoice;
// From "cpu", "gpu" or "all"; false for any other text.
bool device_choice_parse(const char *text, DeviceChoice *choice);

typedef struct {
    DeviceChoice device; // HEDDLE_DEVICE; the CPU by default, and for the tools that probe kernels
    unsigned threads;    // HEDDLE_THREADS; by default what affinity and the cgroup's quota allow
    const char *cache; // HEDDLE_CACHE; by default in the user's cache folder; NULL if there is none
    const char *cpu;   // HEDDLE_CPU; NULL for this machine's
    unsigned debug;    // HEDDLE_DEBUG: a bit for each DebugFlag
    ToolKind tool;     // HEDDLE_TOOL, which the commands set
    bool repeatable;   // HEDDLE_SCHEDULE is set: one worker, and no choice depends on the clock
    unsigned seed;     // its value, which shuffles blocks and warps unless it is 0
} Settings;

// A bad value is reported once, and its default used.
const Settings *settings(void);

static inline bool debugging(DebugFlag flag) { return settings()->debug >> flag & 1; }

// The kinds of finding, and how `heddle check` talks to its library.
//
// Each process of the program appends JSON records, one to a line, to a file of its own in the
// folder that CHECK_FOLDER names. A record is a finding, {"counts": [[id, count, bytes]...]} or,
// under CHECK_DIGESTS, a launch. A finding counts once until it is given a count, unless it has a
// "count" of its own. A process whose checking stops early leaves an empty file there
// whose name ends in CHECK_STOPPED.
#pragma once

#define CHECK_FOLDER "HEDDLE_CHECK_FOLDER"
#define CHECK_STOPPED ".stopped"
#define CHECK_KINDS "HEDDLE_CHECK_KINDS" // a bit for each Kind, in decimal
#define CHECK_EQUAL_WRITES "HEDDLE_CHECK_EQUAL_WRITES"
#define CHECK_DIGESTS "HEDDLE_CHECK_DIGESTS"

#define KINDS(X)                                                                                   \
    X(OUT_OF_BOUNDS, "out-of-bounds", "An access outside its array")                               \
    X(MISALIGNED, "misaligned", "An access that is not aligned to its size")                       \
    X(USE_AFTER_FREE, "use-after-free", "An access to memory that was freed")                      \
    X(HOST_POINTER, "host-pointer", "A kernel's access to the host's own memory")                  \
    X(UNINITIALIZED, "uninitialized", "A use of memory that was never written")                    \
    X(BARRIER, "barrier", "A barrier or warp operation that its threads do not all reach")         \
    X(SHARED_RACE, "shared-race", "Unordered accesses to shared memory")                           \
    X(GLOBAL_RACE, "global-race", "Unordered accesses to global memory, within one launch")        \
    X(STREAM_RACE, "stream-race", "Unordered accesses by two streams, or a stream and the host")   \
    X(ORDER, "order", "A result that depends on the order in which threads run")                   \
    X(API_ERROR, "api-error", "A failed call that the program ignored")                            \
    X(LEAK, "leak", "Memory that was never freed")

typedef enum {
#define X(id, name, summary) KIND_##id,
    KINDS(X)
#undef X
        KIND_COUNT
} Kind;

static inline const char *kind_name(Kind kind) {
#define X(id, name, summary) name,
    static const char *const names[] = {KINDS(X)};
#undef X
    return names[kind];
}

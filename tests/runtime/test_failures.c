// Fails the first, second and each later request that a whole process makes of the system, on any
// thread: once, and then for good. With an argument, the cache is empty each time.
#include "program.h"
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

typedef enum { ALLOCATION, MAPPING, THREAD, PROCESS, KINDS, NOTHING } Kind;
typedef enum { NOT_REACHED = 10, SURVIVED, REFUSED, WRONG } Outcome;

static Kind failing = NOTHING;
static atomic_long allowed;
static bool for_good;

#if defined __SANITIZE_ADDRESS__ || defined __SANITIZE_THREAD__
enum { SANITIZED = true };
#else
enum { SANITIZED = false };

static bool refuse(Kind kind) {
    long left = kind == failing ? allowed-- : 1;
    if (left > 0 || (left < 0 && !for_good)) return false;
    errno = ENOMEM;
    return true;
}

void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t), *__libc_realloc(void *, size_t),
    *__libc_memalign(size_t, size_t);
#define REAL(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved
#pragma GCC visibility push(default)
void *malloc(size_t size) { return refuse(ALLOCATION) ? NULL : __libc_malloc(size); }
void *calloc(size_t count, size_t size) {
    return refuse(ALLOCATION) ? NULL : __libc_calloc(count, size);
}
void *realloc(void *old, size_t size) {
    return refuse(ALLOCATION) ? NULL : __libc_realloc(old, size);
}
void *aligned_alloc(size_t to, size_t size) {
    return refuse(ALLOCATION) ? NULL : __libc_memalign(to, size);
}

void *mmap(void *at, size_t size, int access, int flags, int file, off_t offset) {
    return refuse(MAPPING) ? MAP_FAILED
                           : (void *)syscall(SYS_mmap, at, size, access, flags, file, offset);
}
// `heddle check` lifts its guards by joining mappings again, which a system does not refuse.
int mprotect(void *at, size_t size, int access) {
    bool joins = getenv("HEDDLE_TOOL") && access & PROT_WRITE;
    return !joins && refuse(MAPPING) ? -1 : (int)syscall(SYS_mprotect, at, size, access);
}
int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*body)(void *),
                   void *argument) {
    return refuse(THREAD) ? EAGAIN : REAL(pthread_create)(thread, attributes, body, argument);
}
int socketpair(int domain, int type, int protocol, int ends[2]) {
    return refuse(PROCESS) ? -1 : (int)syscall(SYS_socketpair, domain, type, protocol, ends);
}
int posix_spawn(pid_t *child, const char *path, const posix_spawn_file_actions_t *files,
                const posix_spawnattr_t *attributes, char *const arguments[],
                char *const variables[]) {
    return refuse(PROCESS)
               ? EAGAIN
               : REAL(posix_spawn)(child, path, files, attributes, arguments, variables);
}
#pragma GCC visibility pop
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
#endif

static void append_on_host(void *number) { *(int *)number = *(int *)number * 10 + 3; }

#define STEP(...)                                                                                  \
    if (__VA_ARGS__) return REFUSED

static Outcome session(void) {
    void *number, *managed, *pooled, *large;
    cudaStream_t stream;
    cudaEvent_t event;
    cudaGraph_t graph;
    cudaGraphExec_t runnable;
    int answer = 0;
    register_program();
    STEP(cudaMallocManaged(&managed, sizeof answer, cudaMemAttachGlobal));
    STEP(cudaMalloc(&number, sizeof answer));
    STEP(cudaMalloc(&large, 3 << 20));
    STEP(cudaMemset(large, 0, 3 << 20));
    STEP(cudaMemcpy(number, large, sizeof answer, cudaMemcpyDefault));
    STEP(cudaMemcpyToSymbol(&base_shadow, &(int){100}, sizeof(int), 0, cudaMemcpyHostToDevice));
    STEP(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    STEP(cudaEventCreate(&event));
    STEP(append(number, 1, NULL));
    STEP(cudaEventRecord(event, NULL));
    STEP(cudaStreamWaitEvent(stream, event, 0));
    STEP(cudaMallocAsync(&pooled, 64, stream));
    STEP(cudaFreeAsync(pooled, stream));
    STEP(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    STEP(append(number, 2, stream));
    STEP(cudaMemcpyAsync(managed, number, sizeof answer, cudaMemcpyDefault, stream));
    STEP(cudaLaunchHostFunc(stream, append_on_host, managed));
    STEP(cudaStreamEndCapture(stream, &graph));
    STEP(cudaGraphInstantiate(&runnable, graph, 0));
    STEP(cudaGraphLaunch(runnable, stream));
    STEP(cudaStreamSynchronize(stream));
    STEP(cudaMemcpy(&answer, managed, sizeof answer, cudaMemcpyDefault));
    return answer == 1023 ? SURVIVED : WRONG;
}

static Outcome attempt(Kind kind, long count) {
    (void)fflush(NULL);
    pid_t child = fork();
    if (!child) {
        (void)signal(SIGSEGV, SIG_DFL);
        (void)!freopen("/dev/null", "w", stderr);
        alarm(60);
        allowed = count;
        failing = kind;
        Outcome outcome = session();
        cudaDeviceReset();
        _exit(allowed >= 0 && outcome == SURVIVED ? NOT_REACHED : outcome);
    }
    int status = -1;
    waitpid(child, &status, 0);
    if (!WIFEXITED(status) || WEXITSTATUS(status) < NOT_REACHED || WEXITSTATUS(status) > REFUSED)
        fail_msg("request %ld of kind %d (for good: %d) ended with status %#x", count, kind,
                 for_good, status);
    return WEXITSTATUS(status);
}

static void every_failure_gives_the_right_answer_or_an_error(void **state) {
    (void)state;
    static const char *const NAMES[] = {"allocations", "mappings", "threads", "processes"};
    if (SANITIZED) skip();
    assert_int_equal(attempt(NOTHING, 0), NOT_REACHED);
    for (Kind kind = 0; kind < KINDS; kind++) {
        if (kind == PROCESS) setenv("HEDDLE_CACHE", "/dev/null", 1);
        int runs = 0, errors = 0;
        for (int i = 0; i < 2; i++) {
            for_good = i;
            Outcome outcome;
            for (long count = 0; (outcome = attempt(kind, count)) != NOT_REACHED; count++) {
                assert_true(count < 5000);
                runs++, errors += outcome == REFUSED;
            }
        }
        print_message("%s: %d runs, of which %d gave an error\n", NAMES[kind], runs, errors);
        assert_true(errors > 0);
    }
}

int main(int count, char **arguments) {
    (void)arguments;
    if (count > 1) setenv("HEDDLE_CACHE", "/dev/null", 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_failure_gives_the_right_answer_or_an_error)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

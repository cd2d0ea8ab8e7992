// Threads for tasks that may block. There are as many as are busy at once, so that one stream's
// host function never holds up another's, and they end after a while without work.
#include "base/clock.h"
#include "device/cpu/task.h"
#include <fenv.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>

enum { IDLE_SECONDS = 2 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t arrived = PTHREAD_COND_INITIALIZER;
static Task *first, **end = &first;
static atomic_uint waiting; // tasks
static unsigned spare;      // threads that run nothing, less the tasks that wait for one

static Task *next_task(void) {
    // A program that waited for one library call is likely to make the next at once.
    for (uint64_t start = clock_nanoseconds();
         !waiting && clock_nanoseconds() - start < CPU_POLL_NANOSECONDS;)
        sched_yield();
    struct timespec deadline;
    clock_gettime(CLOCK_MONOTONIC, &deadline);
    deadline.tv_sec += IDLE_SECONDS;
    pthread_mutex_lock(&lock);
    while (!first && pthread_cond_clockwait(&arrived, &lock, CLOCK_MONOTONIC, &deadline) == 0) {
    }
    Task *task = first;
    if (!task)
        spare--;
    else if (!(first = task->host.next))
        end = &first;
    waiting -= task != NULL;
    pthread_mutex_unlock(&lock);
    return task;
}

static void *serve(void *unused) {
    pthread_setname_np(pthread_self(), "heddle-host");
    for (Task *task; (task = next_task());) {
        fesetenv(FE_DFL_ENV); // the libraries compute here, whatever mode the program is in
        task_run_on_helper(task);
        // Spare already, so that the queue's next host function needs no second thread.
        pthread_mutex_lock(&lock);
        spare++;
        pthread_mutex_unlock(&lock);
        task_finish(task);
    }
    return unused;
}

// The program's own threads take its signals; only a host function's faults come here.
static bool start_thread(void) {
    sigset_t blocked;
    sigfillset(&blocked);
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT};
    for (size_t i = 0; i < COUNT_OF(faults); i++) sigdelset(&blocked, faults[i]);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_attr_setsigmask_np(&attributes, &blocked);
    pthread_t thread;
    bool started = pthread_create(&thread, &attributes, serve, NULL) == 0;
    pthread_attr_destroy(&attributes);
    return started;
}

bool helper_submit(Task *task) {
    pthread_mutex_lock(&lock);
    if (!spare && start_thread()) spare++;
    bool accepted = spare > 0;
    if (accepted) {
        spare--;
        task->host.next = NULL;
        *end = task;
        end = &task->host.next;
        waiting++;
        pthread_cond_signal(&arrived);
    }
    pthread_mutex_unlock(&lock);
    return accepted;
}

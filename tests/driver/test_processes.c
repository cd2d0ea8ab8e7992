// Each test runs its CUDA calls in children, so this process never initialises the driver.
#include "children.h"
#include <dirent.h>
#include <fcntl.h>
#include <sys/resource.h>

static void fork_with_work_running(void) {
    CUdeviceptr flag = zeros(4);
    OK(launch(kernel("spin"), NULL, (void *[]){&flag}));
    pid_t child = fork();
    if (!child)
        _exit(cuCtxSynchronize() != CUDA_ERROR_NOT_INITIALIZED ||
              cuInit(0) != CUDA_ERROR_NOT_INITIALIZED);
    expect_success(child);
    append(flag, 1, new_stream(CU_STREAM_NON_BLOCKING));
    OK(cuCtxSynchronize());
}

TEST(a_forked_child_gets_an_error_and_the_parent_goes_on) {
    expect_success(spawn(fork_with_work_running));
}

static void leave_work_running(void) {
    CUlibrary library;
    OK(cuLibraryLoadData(&library, KERNELS, NULL, NULL, 0, NULL, NULL, 0));
    OK(cuLibraryGetModule(&module, library));
    CUdeviceptr flag = zeros(4);
    hold(new_stream(CU_STREAM_NON_BLOCKING));
    OK(launch(kernel("spin"), NULL, (void *[]){&flag}));
    OK(cuLibraryUnload(library));
}

TEST(a_program_can_exit_with_work_running) { expect_success(spawn(leave_work_running)); }

static void fail_at_the_launch(void) {
    setenv("CUDA_LAUNCH_BLOCKING", "1", 1);
    FAILS(LAUNCH_FAILED, launch(kernel("fail"), NULL, NULL));
}

TEST(blocking_launches_report_their_own_fault) { expect_success(spawn(fail_at_the_launch)); }

static void work_under_a_limit(void) {
    CUdeviceptr number = zeros(4), large;
    append(number, 1, NULL);
    rlim_t limit = process_bytes(false) + 300 * MIB;
    assert_int_equal(setrlimit(RLIMIT_AS, &(struct rlimit){limit, limit}), 0);
    FAILS(OUT_OF_MEMORY, cuMemAlloc(&large, 400 * MIB));
    OK(cuMemAlloc(&large, 100 * MIB));
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){64 * MIB, 64 * MIB}), 0);
    FAILS(OPERATING_SYSTEM, cuIpcGetMemHandle(&(CUipcMemHandle){0}, large));
    append(number, 2, NULL);
    assert_int_equal(fetch(number), 12);
}

TEST(limits_on_the_process_fail_only_what_exceeds_them) {
    if (SANITIZED) skip();
    expect_success(spawn(work_under_a_limit));
}

static bool other_threads_sleep(void) {
    DIR *threads = opendir("/proc/self/task");
    if (!threads) return false;
    unsigned running = 0;
    for (struct dirent *entry; (entry = readdir(threads));) {
        char path[300], text[200] = "";
        (void)snprintf(path, sizeof path, "/proc/self/task/%s/stat", entry->d_name);
        FILE *file = entry->d_name[0] == '.' ? NULL : fopen(path, "r");
        if (!file) continue;
        running += fgets(text, sizeof text, file) && !strstr(text, ") S ");
        (void)fclose(file);
    }
    closedir(threads);
    return running == 1;
}

static void go_idle(void) {
    released = true;
    hold(NULL);
    append(zeros(4), 1, NULL);
    OK(cuCtxSynchronize());
    for (int in_a_row = 0; in_a_row < 10; usleep(1000))
        in_a_row = other_threads_sleep() ? in_a_row + 1 : 0;
}

TEST(an_idle_program_has_no_thread_running) { expect_success(spawn(go_idle)); }

// ---- Sharing between two processes.

typedef struct {
    CUipcMemHandle small, large;
    CUipcEventHandle event;
} Offer;

static int offers[2], replies[2];

static void offer_memory(void) {
    CUdeviceptr neighbour = zeros(4), small = zeros(4), large = zeros(8 * MIB);
    CUevent event;
    Offer offer;
    append(neighbour, 9, NULL);
    append(small, 1, NULL);
    OK(cuIpcGetMemHandle(&offer.small, small));
    OK(cuIpcGetMemHandle(&offer.large, large));
    OK(cuEventCreate(&event, CU_EVENT_INTERPROCESS | CU_EVENT_DISABLE_TIMING));
    hold(NULL);
    append(small, 2, NULL);
    OK(cuEventRecord(event, NULL));
    OK(cuIpcGetEventHandle(&offer.event, event));
    assert_int_equal(write(offers[1], &offer, sizeof offer), sizeof offer);
    assert_int_equal(read(replies[0], &(char){0}, 1), 1);
    released = true;
    assert_int_equal(read(replies[0], &(char){0}, 1), 1);
    assert_int_equal(fetch(small), 123);
    assert_int_equal(fetch(large + 8 * MIB - 4), 4);
    assert_int_equal(fetch(neighbour), 9);
}

static void take_memory(void) {
    Offer offer;
    CUdeviceptr small, large;
    CUevent event;
    assert_int_equal(read(offers[0], &offer, sizeof offer), sizeof offer);
    OK(cuIpcOpenMemHandle(&small, offer.small, CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS));
    OK(cuIpcOpenMemHandle(&large, offer.large, CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS));
    OK(cuIpcOpenEventHandle(&event, offer.event));
    FAILS(NOT_READY, cuEventQuery(event));
    OK(cuStreamWaitEvent(NULL, event, 0));
    append(small, 3, NULL);
    append(large + 8 * MIB - 4, 4, NULL);
    assert_int_equal(write(replies[1], "", 1), 1);
    OK(cuIpcCloseMemHandle(small));
    OK(cuIpcCloseMemHandle(large));
    OK(cuEventDestroy(event));
    assert_int_equal(write(replies[1], "", 1), 1);
}

static void run_pair(void (*offer)(void), void (*take)(void)) {
    assert_int_equal(pipe(offers) || pipe(replies), 0);
    pid_t maker = spawn(offer);
    expect_success(spawn(take));
    expect_success(maker);
}

TEST(processes_share_memory_and_events) { run_pair(offer_memory, take_memory); }

// The pools' descriptors go by path, which is simpler than over a socket.
typedef struct {
    char paths[2][40];
    CUmemPoolPtrExportData pointer;
} PoolOffer;

static void offer_pools(void) {
    const CUmemAllocationHandleType type = CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR;
    CUmemPoolProps properties = {
        CU_MEM_ALLOCATION_TYPE_PINNED, type, {CU_MEM_LOCATION_TYPE_DEVICE}};
    CUmemoryPool pool;
    PoolOffer offer = {0};
    for (int i = 0, descriptor; i < 2; i++) {
        OK(cuMemPoolCreate(&pool, &properties));
        OK(cuMemPoolExportToShareableHandle(&descriptor, pool, type, 0));
        (void)snprintf(offer.paths[i], sizeof offer.paths[i], "/proc/%d/fd/%d", getpid(),
                       descriptor);
    }
    CUdeviceptr number;
    OK(cuMemAllocFromPoolAsync(&number, 4, pool, NULL));
    OK(cuMemsetD32(number, 8, 1));
    OK(cuMemPoolExportPointer(&offer.pointer, number));
    assert_int_equal(write(offers[1], &offer, sizeof offer), sizeof offer);
    assert_int_equal(read(replies[0], &(char){0}, 1), 1);
    assert_int_equal(fetch(number), 81);
}

static void take_from_pools(void) {
    PoolOffer offer;
    CUmemoryPool pools[2];
    CUdeviceptr number;
    assert_int_equal(read(offers[0], &offer, sizeof offer), sizeof offer);
    for (int i = 0; i < 2; i++)
        OK(cuMemPoolImportFromShareableHandle(&pools[i],
                                              (void *)(intptr_t)open(offer.paths[i], O_RDONLY),
                                              CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR, 0));
    FAILS(INVALID_VALUE, cuMemPoolImportPointer(&number, pools[0], &offer.pointer));
    OK(cuMemPoolImportPointer(&number, pools[1], &offer.pointer));
    append(number, 1, NULL);
    OK(cuMemFreeAsync(number, NULL));
    assert_int_equal(write(replies[1], "", 1), 1);
}

TEST(only_its_own_pool_imports_a_pointer) { run_pair(offer_pools, take_from_pools); }

static void share_by_descriptor(void) {
    const CUmemAllocationHandleType type = CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR;
    CUmemAllocationProp properties = {
        CU_MEM_ALLOCATION_TYPE_PINNED, type, {CU_MEM_LOCATION_TYPE_DEVICE}};
    CUmemGenericAllocationHandle pages[2];
    CUdeviceptr base;
    int descriptor;
    OK(cuMemCreate(&pages[0], 2 * MIB, &properties, 0));
    OK(cuMemExportToShareableHandle(&descriptor, pages[0], type, 0));
    OK(cuMemImportFromShareableHandle(&pages[1], (void *)(intptr_t)descriptor, type));
    close(descriptor);
    FAILS(INVALID_VALUE,
          cuMemImportFromShareableHandle(&pages[1], (void *)(intptr_t)descriptor, type));
    OK(cuMemAddressReserve(&base, 4 * MIB, 0, 0, 0));
    for (int i = 0; i < 2; i++) OK(cuMemMap(base + i * 2 * MIB, 2 * MIB, 0, pages[i], 0));
    OK(cuMemSetAccess(base, 4 * MIB,
                      &(CUmemAccessDesc){properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE},
                      1));
    append(base, 6, NULL);
    assert_int_equal(fetch(base + 2 * MIB), 6);
}

TEST(a_descriptor_brings_the_same_pages) { expect_success(spawn(share_by_descriptor)); }

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_forked_child_gets_an_error_and_the_parent_goes_on),
        cmocka_unit_test(a_program_can_exit_with_work_running),
        cmocka_unit_test(blocking_launches_report_their_own_fault),
        cmocka_unit_test(limits_on_the_process_fail_only_what_exceeds_them),
        cmocka_unit_test(an_idle_program_has_no_thread_running),
        cmocka_unit_test(processes_share_memory_and_events),
        cmocka_unit_test(only_its_own_pool_imports_a_pointer),
        cmocka_unit_test(a_descriptor_brings_the_same_pages),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

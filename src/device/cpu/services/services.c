// The services' state and names, and the smallest of them.
#include "base/clock.h"
#include "device/cpu/services/state.h"
#include "gpus/gpus.h"
#include <stdlib.h>

enum { DEFAULT_HEAP_BYTES = 8 << 20 };

CpuServices *cpu_services_create(CpuDeviceFacts device) {
    CpuServices *services = malloc(sizeof *services);
    if (services)
        *services = (CpuServices){.device = device,
                                  .printed = {PTHREAD_MUTEX_INITIALIZER},
                                  .heap = {PTHREAD_MUTEX_INITIALIZER, DEFAULT_HEAP_BYTES}};
    return services;
}

void cpu_services_destroy(CpuServices *services) {
    if (!services) return;
    cpu_services_flush(services);
    free(services->printed.text);
    kernel_heap_destroy(&services->heap);
    free(services);
}

// The lanes of one call read the clock together, as those of a warp do.
static void give_all(const ServiceCall *call, uint64_t time) {
    for (unsigned lane = 0; lane < ABI_WARP; lane++) call->out[0][lane] = time;
}

void serve_nanoseconds(const ServiceCall *call) { give_all(call, clock_nanoseconds()); }

void serve_cycles(const ServiceCall *call) {
    const uint64_t millisecond = 1000000, khz = gpu_default_model()->clock_khz,
                   now = clock_nanoseconds();
    give_all(call, now / millisecond * khz + now % millisecond * khz / millisecond);
}

// A conditional node's handle is the address of its value.
uint64_t serve_set_conditional(const ServiceCall *call, unsigned lane) {
    *(_Atomic uint32_t *)call->in[0][lane] = call->in[1][lane];
    return 0;
}

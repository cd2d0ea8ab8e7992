// Each service as generated code calls it: a loop over the lanes.
#include "device/cpu/services/state.h"
#include <string.h>

typedef uint64_t LaneService(const ServiceCall *call, unsigned lane);

static void serve(LaneService *service, const AbiBlock *block, uint32_t first_thread,
                  uint32_t lanes, const void *in, void *out) {
    ServiceCall call = {block, block->launch.host, first_thread, lanes, in, out};
    EACH_LANE (lane, lanes) call.out[0][lane] = service(&call, lane);
}

#define X(name)                                                                                    \
    static void gang_##name(const AbiBlock *block, uint32_t first_thread, uint32_t lanes,          \
                            const void *in, void *out) {                                           \
        serve(serve_##name, block, first_thread, lanes, in, out);                                  \
    }
ABI_SERVICES(X)
#undef X

#define X(name)                                                                                    \
    static void gang_##name(const AbiBlock *block, uint32_t first_thread, uint32_t lanes,          \
                            const void *in, void *out) {                                           \
        serve_##name(&(ServiceCall){block, block->launch.host, first_thread, lanes, in, out});     \
    }
ABI_WARP_SERVICES(X)
#undef X

void *cpu_service_address(const char *name) {
#define X(service)                                                                                 \
    if (!strcmp(name, ABI_SERVICE_PREFIX #service)) return (void *)gang_##service;
    ABI_SERVICES(X)
    ABI_WARP_SERVICES(X)
#undef X
    return NULL;
}

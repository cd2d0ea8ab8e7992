#include "check/quarantine.h"

#include "base/bits.h"
#include "check/regions.h"
#include <sys/mman.h>

enum { QUARANTINE_BLOCKS = 1024, QUARANTINE_BYTES = 512 << 20, LARGEST_WITHHELD = 256 << 20 };

bool quarantine_withhold(Device *device, DeviceMemoryKind kind, size_t size, CUdeviceptr address,
                         void (*release)(Device *, DeviceMemoryKind, size_t, CUdeviceptr)) {
    static struct Resting {
        Device *device;
        DeviceMemoryKind kind;
        size_t size;
        CUdeviceptr address;
    } resting[QUARANTINE_BLOCKS];
    static size_t first, end, bytes;
    bool keeps = size <= LARGEST_WITHHELD && !checking_stopped;
    size_t room = keeps ? QUARANTINE_BYTES - size : checking_stopped ? 0 : QUARANTINE_BYTES;
    while (end - first == QUARANTINE_BLOCKS || bytes > room) {
        struct Resting oldest = resting[first++ % QUARANTINE_BLOCKS];
        bytes -= oldest.size;
        release(oldest.device, oldest.kind, oldest.size, oldest.address);
    }
    if (!keeps) return false;
    uintptr_t from = round_up(address, HUGE_PAGE), to = (address + size) / HUGE_PAGE * HUGE_PAGE;
    if (from < to) madvise((void *)from, to - from, MADV_DONTNEED);
    resting[end++ % QUARANTINE_BLOCKS] = (struct Resting){device, kind, size, address};
    bytes += size;
    return true;
}

// Freed memory rests for a while, so that a stale pointer does not find a new owner there.
#pragma once
#include "device/tool.h"

// Tool.withhold.
bool quarantine_withhold(Device *device, DeviceMemoryKind kind, size_t size, CUdeviceptr address,
                         void (*release)(Device *, DeviceMemoryKind, size_t, CUdeviceptr));

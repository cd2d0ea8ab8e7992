// What each card says that it is.
#include "device/nvidia/cards.h"
#include "device/nvidia/nvidia.h"
#include <stdio.h>
#include <string.h>

enum { NVIDIA_PCI_VENDOR = 0x10de };

static const DeviceInterface interface = {
    .context_create = nvidia_context_create,
    .context_destroy = nvidia_context_destroy,
    .context_wait = nvidia_context_wait,
    .get_limit = nvidia_get_limit,
    .set_limit = nvidia_set_limit,
    .allocate = nvidia_allocate,
    .release = nvidia_release,
    .available_memory = nvidia_available_memory,
    .share = nvidia_share,
    .open_shared = nvidia_open_shared,
    .close_shared = nvidia_close_shared,
    .reserve = nvidia_reserve,
    .unreserve = nvidia_unreserve,
    .pages_create = nvidia_pages_create,
    .pages_export = nvidia_pages_export,
    .pages_import = nvidia_pages_import,
    .pages_destroy = nvidia_pages_destroy,
    .map = nvidia_map,
    .protect = nvidia_protect,
    .unmap = nvidia_unmap,
    .array_create = nvidia_array_create,
    .array_destroy = nvidia_array_destroy,
    .texture_create = nvidia_texture_create,
    .texture_destroy = nvidia_texture_destroy,
    .program_create = nvidia_program_create,
    .program_destroy = nvidia_program_destroy,
    .module_create = nvidia_module_create,
    .module_destroy = nvidia_module_destroy,
    .kernel_count = nvidia_kernel_count,
    .kernel_facts = nvidia_kernel_facts,
    .function_address = nvidia_function_address,
    .kernel_at = nvidia_kernel_at,
    .variable_at = nvidia_variable_at,
    .find_kernel = nvidia_find_kernel,
    .find_variable = nvidia_find_variable,
    .kernel_prepare = nvidia_kernel_prepare,
    .queue_create = nvidia_queue_create,
    .queue_destroy = nvidia_queue_destroy,
    .submit = nvidia_submit,
    .queue_wait = nvidia_queue_wait,
    .event_create = nvidia_event_create,
    .event_destroy = nvidia_event_destroy,
    .context_record = nvidia_context_record,
    .context_await = nvidia_context_await,
    .event_wait = nvidia_event_wait,
    .event_interval = nvidia_event_interval,
    .pin = nvidia_pin,
    .unpin = nvidia_unpin,
    .advise = nvidia_advise,
    .prefetch = nvidia_prefetch,
    .can_reach = nvidia_can_reach,
    .reach = nvidia_reach,
    .surface_destroy = nvidia_surface_destroy,
};

static Card cards[DEVICE_LIMIT];
static GpuArchitecture architectures[DEVICE_LIMIT];
static unsigned card_count;

Card *nvidia_card(const Device *device) { return &cards[device->ordinal]; }
unsigned nvidia_card_count(void) { return card_count; }

#define A(name) CU_DEVICE_ATTRIBUTE_##name

// The card has these, but Heddle's driver does not pass their calls on.
static const CUdevice_attribute withheld[] = {
    A(SPARSE_CUDA_ARRAY_SUPPORTED),
    A(DEFERRED_MAPPING_CUDA_ARRAY_SUPPORTED),
    A(TIMELINE_SEMAPHORE_INTEROP_SUPPORTED),
    A(GPU_DIRECT_RDMA_SUPPORTED),
    A(GPU_DIRECT_RDMA_WITH_CUDA_VMM_SUPPORTED),
    A(CAN_FLUSH_REMOTE_WRITES),
    A(DMA_BUF_SUPPORTED),
    A(TENSOR_MAP_ACCESS_SUPPORTED),
    A(HANDLE_TYPE_FABRIC_SUPPORTED),
    A(MULTICAST_SUPPORTED),
    A(MEM_DECOMPRESS_ALGORITHM_MASK),
    A(HOST_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED),
    A(HOST_NUMA_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED),
};

// The table gives what a card does not report, such as the units in which it allocates registers.
static GpuModel nearest_model(const int *attributes) {
    char capability[32];
    (void)snprintf(capability, sizeof capability, "%d.%d", attributes[A(COMPUTE_CAPABILITY_MAJOR)],
                   attributes[A(COMPUTE_CAPABILITY_MINOR)]);
    Error error;
    const GpuModel *model = gpu_find(capability, &error);
    return model ? *model : GPU_MODELS[GPU_MODEL_COUNT - 1];
}

// Cards of one capability share an architecture, and so their programs.
static const GpuArchitecture *architecture_of(const Device *device) {
    const int *attributes = device->attributes;
    GpuArchitecture *gpu = &architectures[device->ordinal];
    *gpu = *device->model.architecture;
    gpu->major = attributes[A(COMPUTE_CAPABILITY_MAJOR)];
    gpu->minor = attributes[A(COMPUTE_CAPABILITY_MINOR)];
    gpu->shared_per_block_opt_in = attributes[A(MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)];
    gpu->shared = attributes[A(MAX_SHARED_MEMORY_PER_MULTIPROCESSOR)];
    gpu->resident_threads = attributes[A(MAX_THREADS_PER_MULTIPROCESSOR)];
    gpu->resident_blocks = attributes[A(MAX_BLOCKS_PER_MULTIPROCESSOR)];
    const GpuArchitecture *first = architectures;
    while (gpu_capability(first) != gpu_capability(gpu)) first++;
    return first;
}

static CUresult describe(Device *device, int ordinal) {
    *device = (Device){.calls = &interface, .ordinal = ordinal, .is_card = true};
    CUdevice *card = &cards[ordinal].handle;
    size_t memory_bytes = 0;
    CUresult result = vendor.cuDeviceGet(card, ordinal);
    if (!result) result = vendor.cuDeviceGetName(device->name, sizeof device->name, *card);
    if (!result) result = vendor.cuDeviceGetUuid(&device->uuid, *card);
    if (!result) result = vendor.cuDeviceTotalMem(&memory_bytes, *card);
    if (result) return result;
    int *attributes = device->attributes;
    for (int i = 1; i < A(MAX); i++)
        if (vendor.cuDeviceGetAttribute(&attributes[i], i, *card)) attributes[i] = 0;
    for (size_t i = 0; i < sizeof withheld / sizeof *withheld; i++) attributes[withheld[i]] = 0;
    // Heddle's libraries know a card by this, which older drivers do not give.
    if (!attributes[A(GPU_PCI_DEVICE_ID)]) attributes[A(GPU_PCI_DEVICE_ID)] = NVIDIA_PCI_VENDOR;

    GpuModel *model = &device->model;
    *model = nearest_model(attributes);
    model->architecture = architecture_of(device);
    model->name = device->name;
    model->memory_bytes = memory_bytes;
    model->multiprocessors = attributes[A(MULTIPROCESSOR_COUNT)];
    model->l2_bytes = attributes[A(L2_CACHE_SIZE)];
    model->clock_khz = attributes[A(CLOCK_RATE)];
    model->memory_clock_khz = attributes[A(MEMORY_CLOCK_RATE)];
    model->memory_bus_bits = attributes[A(GLOBAL_MEMORY_BUS_WIDTH)];
    return CUDA_SUCCESS;
}

unsigned nvidia_discover(Device *devices, unsigned limit, Error *error) {
    if (!vendor_open(error)) return 0;
    int count = 0;
    CUresult result = vendor.cuDeviceGetCount(&count);
    for (; !result && card_count < limit && (int)card_count < count; card_count += !result)
        result = describe(&devices[card_count], card_count);
    if (!card_count)
        error_set(error, ERROR_SYSTEM, "NVIDIA's driver finds no card: %s.",
                  vendor_error_text(result ?: CUDA_ERROR_NO_DEVICE));
    return card_count;
}

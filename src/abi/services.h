// The host's functions that generated code runs by ABI_GANG_CALL. Every operand and result is
// passed in 64 bits, so `in` and `out` are arrays of AbiLanes.
#pragma once
#include "abi/block.h"

#define ABI_SERVICE_PREFIX "service."

typedef uint64_t AbiLanes[ABI_WARP];

// The functions that PTX calls: the service, the function's name, and how many words its arguments
// fill. An argument whose size is a multiple of 8 bytes has words of 8, and any other has words
// of 4. A call of a name that ends in _ptsz is served as one without that ending.
#define ABI_CALLED_SERVICES(X)                                                                     \
    X(print, "vprintf", 2)                                                                         \
    X(assert_failed, "__assertfail", 5)                                                            \
    X(allocate, "malloc", 1)                                                                       \
    X(allocate_aligned, "__nv_aligned_device_malloc", 2)                                           \
    X(release, "free", 1)                                                                          \
    X(set_conditional, "cudaGraphSetConditional", 2)                                               \
    X(prepare_child, "__cudaCDP2GetParameterBufferV2", 8)                                          \
    X(launch_prepared, "__cudaCDP2LaunchDeviceV2", 2)                                              \
    X(parameter_buffer, "__cudaCDP2GetParameterBuffer", 2)                                         \
    X(launch_child, "__cudaCDP2LaunchDevice", 10)                                                  \
    X(prepare_child, "cudaGetParameterBufferV2", 8)                                                \
    X(launch_prepared, "cudaLaunchDeviceV2", 2)                                                    \
    X(parameter_buffer, "cudaGetParameterBuffer", 2)                                               \
    X(launch_child, "cudaLaunchDevice", 10)                                                        \
    X(copy, "__cudaCDP2MemcpyAsync", 5)                                                            \
    X(copy_rows, "__cudaCDP2Memcpy2DAsync", 8)                                                     \
    X(fill, "__cudaCDP2MemsetAsync", 4)                                                            \
    X(fill_rows, "__cudaCDP2Memset2DAsync", 6)                                                     \
    X(take_error, "__cudaCDP2GetLastError", 0)                                                     \
    X(peek_error, "__cudaCDP2PeekAtLastError", 0)                                                  \
    X(error_name, "__cudaCDP2GetErrorName", 1)                                                     \
    X(error_text, "__cudaCDP2GetErrorString", 1)                                                   \
    X(create_handle, "__cudaCDP2StreamCreateWithFlags", 2)                                         \
    X(create_handle, "__cudaCDP2EventCreateWithFlags", 2)                                          \
    X(already_ordered, "__cudaCDP2StreamDestroy", 1)                                               \
    X(already_ordered, "__cudaCDP2EventDestroy", 1)                                                \
    X(already_ordered, "__cudaCDP2EventRecord", 2)                                                 \
    X(already_ordered, "__cudaCDP2EventRecordWithFlags", 3)                                        \
    X(already_ordered, "__cudaCDP2StreamWaitEvent", 3)                                             \
    X(allocate_checked, "__cudaCDP2Malloc", 2)                                                     \
    X(release, "__cudaCDP2Free", 1)                                                                \
    X(device_ordinal, "__cudaCDP2GetDevice", 1)                                                    \
    X(device_attribute, "__cudaCDP2DeviceGetAttribute", 3)                                         \
    X(device_limit, "__cudaCDP2DeviceGetLimit", 2)

// The services that take one lane at a time. Each has at least one result. Those of textures and
// surfaces take the operands of AbiTextureOperand.
#define ABI_SERVICES(X)                                                                            \
    X(print)                                                                                       \
    X(assert_failed)                                                                               \
    X(allocate)                                                                                    \
    X(allocate_aligned)                                                                            \
    X(release)                                                                                     \
    X(set_conditional)                                                                             \
    X(prepare_child)                                                                               \
    X(launch_prepared)                                                                             \
    X(parameter_buffer)                                                                            \
    X(launch_child)                                                                                \
    X(copy)                                                                                        \
    X(copy_rows)                                                                                   \
    X(fill)                                                                                        \
    X(fill_rows)                                                                                   \
    X(take_error)                                                                                  \
    X(peek_error)                                                                                  \
    X(error_name)                                                                                  \
    X(error_text)                                                                                  \
    X(create_handle)                                                                               \
    X(already_ordered)                                                                             \
    X(allocate_checked)                                                                            \
    X(device_ordinal)                                                                              \
    X(device_attribute)                                                                            \
    X(device_limit)                                                                                \
    X(texture_query)   /* (object, AbiTextureQuery, level) -> the answer */                        \
    X(surface_address) /* -> the address of the bytes, or 0 to skip the access */                  \
    X(surface_write)   /* converts the four channels that follow */

// Those that take all their lanes at once. `sample` gives four channels.
#define ABI_WARP_SERVICES(X) X(nanoseconds) X(cycles) X(sample)

typedef enum {
    ABI_TEXTURE_OBJECT,
    ABI_TEXTURE_MODE, // an AbiTextureMode
    ABI_TEXTURE_LAYER,
    ABI_TEXTURE_X,                           // then y and z
    ABI_TEXTURE_OFFSETS = ABI_TEXTURE_X + 3, // a signed byte for each axis
    ABI_TEXTURE_EXTRA, // a level, or the three gradients in x and then in y, or four channels
    ABI_TEXTURE_OPERANDS = ABI_TEXTURE_EXTRA + 6,
} AbiTextureOperand;

typedef enum { ABI_BASE_LEVEL, ABI_GIVEN_LEVEL, ABI_GRADIENTS } AbiLevelChoice;
typedef enum { ABI_OUTSIDE_TRAPS, ABI_OUTSIDE_CLAMPS, ABI_OUTSIDE_IS_ZERO } AbiOutside;

typedef union {
    struct {
        uint32_t axes : 2, layered : 1, cube : 1, integer_coordinates : 1;
        uint32_t level_choice : 2; // an AbiLevelChoice
        uint32_t gather : 3;       // 1 + the channel, for tld4
        uint32_t outside : 2;      // a surface's AbiOutside
        uint32_t bytes : 5;        // of a surface access
        uint32_t in_texels : 1;    // a surface's x counts these, not bytes
    };
    uint32_t word;
} AbiTextureMode;

typedef enum {
    ABI_QUERY_WIDTH,
    ABI_QUERY_HEIGHT,
    ABI_QUERY_DEPTH,
    ABI_QUERY_LEVELS,
    ABI_QUERY_NORMALISED,
} AbiTextureQuery;

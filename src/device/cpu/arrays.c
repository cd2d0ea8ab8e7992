// An array is rows, layers and levels packed one after another in device memory.
#include "base/bits.h"
#include "device/cpu/cpu.h"
#include "device/cpu/services/texture.h"
#include "device/texels.h"

struct DeviceArray {
    CUDA_ARRAY3D_DESCRIPTOR shape;
    size_t bytes;
    CpuTextureLevel levels[CPU_TEXTURE_LEVELS];
};

typedef struct KeptTexture {
    CpuTexture texture;
    uint64_t last_use; // once destroyed: the last submission that may need it
    STAILQ_ENTRY(KeptTexture) link;
} KeptTexture;

CUresult cpu_array_create(DeviceContext *context, const CUDA_ARRAY3D_DESCRIPTOR *shape,
                          unsigned levels, DeviceArray **created) {
    (void)context;
    DeviceArray *array = calloc(1, sizeof *array);
    if (!array) return CUDA_ERROR_OUT_OF_MEMORY;
    array->shape = *shape;
    size_t offsets[CPU_TEXTURE_LEVELS];
    for (unsigned i = 0; i < levels; i++) {
        CUDA_ARRAY3D_DESCRIPTOR size = array_level_shape(shape, i);
        CpuTextureLevel *level = &array->levels[i];
        *level = (CpuTextureLevel){.size = {size.Width, MAX(size.Height, 1), MAX(size.Depth, 1)}};
        // A surface access of up to 16 bytes is aligned within its row.
        level->row_bytes =
            round_up(size.Width * texel_describe(shape->Format, shape->NumChannels).bytes, 16);
        level->slice_bytes = level->row_bytes * level->size[1];
        offsets[i] = array->bytes;
        array->bytes += round_up(level->slice_bytes * level->size[2], 64);
    }
    char *memory = cpu_allocate_zeroed(DEVICE_MEMORY, array->bytes);
    if (!memory) {
        free(array);
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    for (unsigned i = 0; i < levels; i++) array->levels[i].data = memory + offsets[i];
    *created = array;
    return CUDA_SUCCESS;
}

void cpu_array_destroy(DeviceArray *array) {
    cpu_release(NULL, DEVICE_MEMORY, array->bytes, (uintptr_t)array->levels[0].data);
    free(array);
}

DevicePlace cpu_linear_place(DevicePlace place) {
    if (!place.array) return place;
    const CpuTextureLevel *level = &place.array->levels[place.level];
    char *start = level->data + place.z * level->slice_bytes + place.y * level->row_bytes + place.x;
    return (DevicePlace){(uintptr_t)start, level->row_bytes, level->size[1]};
}

static Texel view_array(const DeviceTexture *texture, CpuTexture *result) {
    const DeviceArray *array = texture->array;
    const CUDA_RESOURCE_VIEW_DESC *view = texture->view;
    unsigned first = texture->first_level + (view ? view->firstMipmapLevel : 0);
    result->level_count =
        view ? view->lastMipmapLevel - view->firstMipmapLevel + 1 : texture->level_count;
    for (unsigned i = 0; i < result->level_count; i++) {
        CpuTextureLevel *level = &result->levels[i];
        *level = array->levels[first + i];
        if (!view || !(array->shape.Flags & CUDA_ARRAY3D_LAYERED)) continue;
        unsigned faces = array->shape.Flags & CUDA_ARRAY3D_CUBEMAP ? 6 : 1;
        level->data += view->firstLayer * faces * level->slice_bytes;
        level->size[2] = (view->lastLayer - view->firstLayer + 1) * faces;
    }
    if (view) return texel_of_view(view->format);
    return texel_describe(array->shape.Format, array->shape.NumChannels);
}

static Texel view_memory(const CUDA_RESOURCE_DESC *resource, CpuTexture *result) {
    result->level_count = 1;
    result->linear_memory = resource->resType == CU_RESOURCE_TYPE_LINEAR;
    if (result->linear_memory) {
        __auto_type linear = &resource->res.linear;
        Texel texel = texel_describe(linear->format, linear->numChannels);
        result->levels[0] = (CpuTextureLevel){(char *)linear->devPtr,
                                              {linear->sizeInBytes / texel.bytes, 1, 1},
                                              linear->sizeInBytes,
                                              linear->sizeInBytes};
        return texel;
    }
    __auto_type pitched = &resource->res.pitch2D;
    result->levels[0] = (CpuTextureLevel){(char *)pitched->devPtr,
                                          {pitched->width, pitched->height, 1},
                                          pitched->pitchInBytes,
                                          pitched->pitchInBytes * pitched->height};
    return texel_describe(pitched->format, pitched->numChannels);
}

static void set_sampling(const CUDA_TEXTURE_DESC *sampling, Texel texel, CpuTexture *result) {
    for (int i = 0; i < 3; i++) result->address_modes[i] = (CpuAddressMode)sampling->addressMode[i];
    for (int i = 0; i < 4; i++) result->border[i] = sampling->borderColor[i];
    result->normalised_coordinates = sampling->flags & CU_TRSF_NORMALIZED_COORDINATES;
    result->read_as_integer = sampling->flags & CU_TRSF_READ_AS_INTEGER && !texel.normalised;
    result->srgb = sampling->flags & CU_TRSF_SRGB;
    result->seamless_cube = sampling->flags & CU_TRSF_SEAMLESS_CUBEMAP;
    result->linear_filter = sampling->filterMode == CU_TR_FILTER_MODE_LINEAR;
    result->linear_level_filter = sampling->mipmapFilterMode == CU_TR_FILTER_MODE_LINEAR;
    result->level_bias = sampling->mipmapLevelBias;
    result->min_level = sampling->minMipmapLevelClamp;
    result->max_level = sampling->maxMipmapLevelClamp;
}

CUresult cpu_texture_create(DeviceContext *context, const DeviceTexture *texture,
                            CUtexObject *object) {
    (void)context;
    KeptTexture *kept = calloc(1, sizeof *kept);
    if (!kept) return CUDA_ERROR_OUT_OF_MEMORY;
    CpuTexture *result = &kept->texture;
    Texel texel =
        texture->array ? view_array(texture, result) : view_memory(texture->resource, result);
    result->kind = texel.kind == TEXEL_FLOAT    ? CPU_TEXEL_FLOAT
                   : texel.kind == TEXEL_SIGNED ? CPU_TEXEL_SIGNED
                                                : CPU_TEXEL_UNSIGNED;
    result->channels = texel.channels;
    result->channel_bytes = texel.channel_bytes;
    if (texture->sampling) set_sampling(texture->sampling, texel, result);
    *object = (uintptr_t)result;
    return CUDA_SUCCESS;
}

void cpu_texture_destroy(DeviceContext *context, CUtexObject object) {
    KeptTexture *kept = (KeptTexture *)object;
    kept->last_use = cpu_last_submission();
    STAILQ_INSERT_TAIL(&context->discarded, kept, link);
    cpu_textures_collect(context);
}

void cpu_textures_collect(DeviceContext *context) {
    for (KeptTexture *kept; (kept = STAILQ_FIRST(&context->discarded));) {
        if (!cpu_context_reached(context, kept->last_use)) break;
        STAILQ_REMOVE_HEAD(&context->discarded, link);
        free(kept);
    }
}

// A parsed program, and the facts about its kernels.
#include "base/bits.h"
#include "base/log.h"
#include "base/settings.h"
#include "device/cpu/cpu.h"
#include "ptx/machine.h"
#include <string.h>

void cpu_program_destroy(DeviceProgram *program) {
    program->destroyed = true;
    if (program->modules) return;
    if (program->managed.memory)
        cpu_release(NULL, DEVICE_MANAGED_MEMORY, program->managed.bytes,
                    (uintptr_t)program->managed.memory);
    for (size_t i = 0; program->kernels && i < cpu_kernel_count(program); i++)
        free(program->kernels[i]);
    free(program->kernels);
    free(program->registers);
    if (program->ptx) ptx_program_destroy(program->ptx);
    fatbin_free(&program->units);
    free(program);
}

static CUresult parse(DeviceProgram *program, Error *error) {
    const FatbinUnits *units = &program->units;
    for (size_t i = 0; i < units->count && debugging(DEBUG_PTX); i++)
        log_message("PTX:\n%s", units->texts[i]);
    program->ptx = ptx_program_create((const char *const *)units->texts, units->count, error);
    if (!program->ptx) return image_parse_error(error);
    return CUDA_SUCCESS;
}

static void note_registers(void *context, const char *function, unsigned registers) {
    DeviceProgram *program = context;
    size_t index;
    if (registers <= UINT8_MAX && cpu_find_kernel(program, function, &index))
        program->registers[index] = registers;
}

static CUresult list_kernels(DeviceProgram *program, const void *image, Error *error) {
    size_t count = cpu_kernel_count(program) + 1;
    program->kernels = calloc(count, sizeof(void *));
    program->registers = calloc(count, sizeof *program->registers);
    if (!program->kernels || !program->registers) return image_out_of_memory(error);
    program->registers_certain =
        fatbin_registers(image, SIZE_MAX, gpu_capability(program->gpu), note_registers, program);
    return CUDA_SUCCESS;
}

CUresult cpu_program_create(Device *device, const void *image, DeviceProgram **created,
                            Error *error) {
    DeviceProgram *program = calloc(1, sizeof *program);
    if (!program) return image_out_of_memory(error);
    program->gpu = device->model.architecture;
    unsigned capability = gpu_capability(program->gpu);
    CUresult result = image_extract(image, SIZE_MAX, capability, &program->units, error);
    if (!result) result = parse(program, error);
    if (!result && image_is_text(image) && !image_check_calls(program->ptx, error))
        result = CUDA_ERROR_INVALID_PTX;
    if (!result) result = list_kernels(program, image, error);
    if (result)
        cpu_program_destroy(program);
    else
        *created = program;
    return result;
}

size_t cpu_kernel_count(DeviceProgram *program) { return program->ptx->kernels.count; }

bool cpu_find_kernel(DeviceProgram *program, const char *name, size_t *index) {
    const PtxFunction *function = ptx_find_kernel(program->ptx, name);
    if (function) *index = function->kernel_index;
    return function;
}

uint64_t cpu_function_address(DeviceProgram *program, const char *name) {
    ARRAY_EACH (each, program->ptx->functions) {
        if ((*each)->defined && strcmp((*each)->name, name) == 0) return (*each)->token;
    }
    return 0;
}

static unsigned volume(const uint32_t size[3]) {
    return MIN((uint64_t)size[0] * MAX(size[1], 1) * MAX(size[2], 1), UINT32_MAX);
}

static void set_attributes(int *attributes, const PtxFunction *function, PtxKernelFacts facts,
                           const GpuArchitecture *gpu) {
    unsigned threads = gpu->threads_per_block;
    if (function->max_threads[0]) threads = MIN(threads, volume(function->max_threads));
    if (function->required_threads[0]) threads = MIN(threads, volume(function->required_threads));
    attributes[CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK] = threads;
    attributes[CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES] = facts.static_shared_bytes;
    attributes[CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES] = facts.constant_bytes;
    attributes[CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES] = facts.local_bytes;
    attributes[CU_FUNC_ATTRIBUTE_PTX_VERSION] = function->target;
    attributes[CU_FUNC_ATTRIBUTE_BINARY_VERSION] = gpu_capability(gpu);
    attributes[CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES] =
        (int)gpu->shared_per_block - (int)facts.static_shared_bytes;
    attributes[CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT] = CU_SHAREDMEM_CARVEOUT_DEFAULT;
    attributes[CU_FUNC_ATTRIBUTE_CLUSTER_SIZE_MUST_BE_SET] = function->explicit_cluster;
    for (int i = 0; i < 3 && function->required_cluster[0]; i++)
        attributes[CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH + i] =
            MAX(function->required_cluster[i], 1);
}

static unsigned guess_in(Arena *arena, const PtxFunction *function) {
    if (setjmp(*arena->on_exhaustion)) return 0;
    return ptx_guess_registers(arena, function);
}

// 0 without memory.
static unsigned guess_registers(const PtxFunction *function) {
    jmp_buf exhausted;
    Arena arena = {.on_exhaustion = &exhausted};
    unsigned registers = guess_in(&arena, function);
    arena_free(&arena);
    return registers;
}

// Only a count that is certain lowers the size of a block. A guess gives way to the kernel's bound.
static bool set_registers(KernelFacts *facts, const DeviceProgram *program,
                          const PtxFunction *function) {
    unsigned noted = program->registers[function->kernel_index];
    GpuBlock block = {facts->attributes[CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK],
                      noted ?: guess_registers(function)};
    facts->bounded = function->max_threads[0] || function->required_threads[0];
    facts->certain_registers = program->registers_certain ? noted : 0;
    while ((facts->certain_registers || facts->bounded) && block.threads > ABI_WARP &&
           !gpu_occupancy(program->gpu, block).by_registers) {
        if (facts->certain_registers)
            block.threads = (block.threads - 1) / ABI_WARP * ABI_WARP;
        else
            block.registers--;
    }
    facts->attributes[CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK] = block.threads;
    facts->attributes[CU_FUNC_ATTRIBUTE_NUM_REGS] = block.registers;
    return block.registers;
}

static CpuKernelFacts *gather_facts(const DeviceProgram *program, const PtxFunction *function) {
    PtxKernelFacts needs;
    Error error;
    if (!ptx_kernel_facts(program->ptx, function, &needs, &error)) return NULL;
    size_t count = function->signature.parameters.count;
    CpuKernelFacts *facts = calloc(1, sizeof *facts + count * sizeof *facts->parameters);
    if (!facts) return NULL;
    facts->dynamic_shared_offset = needs.dynamic_shared_offset;
    facts->common = (KernelFacts){.name = function->name,
                                  .parameters = facts->parameters,
                                  .parameter_count = count,
                                  .parameter_bytes = function->parameter_bytes,
                                  .cluster_limit = function->max_cluster_blocks};
    for (size_t i = 0; i < count; i++) {
        const PtxVariable *parameter = function->signature.parameters.items[i];
        facts->parameters[i] = (DeviceParameter){parameter->offset, parameter->size};
    }
    for (int i = 0; i < 3 && function->required_threads[0]; i++)
        facts->common.required_block[i] = MAX(function->required_threads[i], 1);
    set_attributes(facts->common.attributes, function, needs, program->gpu);
    if (set_registers(&facts->common, program, function)) return facts;
    free(facts);
    return NULL;
}

const KernelFacts *cpu_kernel_facts(DeviceProgram *program, size_t index) {
    if (!program->kernels[index])
        program->kernels[index] = gather_facts(program, program->ptx->kernels.items[index]);
    return (KernelFacts *)program->kernels[index];
}

// Programs, modules and kernels, over the vendor's libraries.
#include "base/settings.h"
#include "device/images.h"
#include "device/nvidia/nvidia.h"
#include <string.h>

typedef struct {
    CUkernel handle;
    KernelFacts facts; // only the name, until `described`
    bool described;
} ProgramKernel;

struct DeviceProgram {
    Device *device;
    CardLibrary library;
    ProgramKernel *kernels;
    unsigned kernel_count, modules;
    PtxProgram *ptx; // for comparing: the vendor cannot list the variables
    bool destroyed;
};

struct DeviceKernel {
    DeviceModule *module;
    const ProgramKernel *kernel;
    CUfunction function;                   // from its first launch
    int attributes[CU_FUNC_ATTRIBUTE_MAX]; // as the vendor has them
};

struct DeviceModule {
    DeviceContext *context;
    DeviceProgram *program;
    DeviceVariable **variables; // those found so far
    size_t variable_count;
    DeviceKernel kernels[];
};

// ---- Programs.

void nvidia_program_destroy(DeviceProgram *program) {
    program->destroyed = true;
    if (program->modules) return;
    if (program->library.handle) vendor.cuLibraryUnload(program->library.handle);
    for (unsigned i = 0; program->kernels && i < program->kernel_count; i++)
        free((void *)program->kernels[i].facts.parameters);
    free(program->kernels);
    if (program->ptx) ptx_program_destroy(program->ptx);
    free(program);
}

static CUresult list_kernels(DeviceProgram *program) {
    CUlibrary library = program->library.handle;
    CUresult result = vendor.cuLibraryGetKernelCount(&program->kernel_count, library);
    unsigned count = program->kernel_count;
    if (result || !count) return result;
    CUkernel *handles = calloc(count, sizeof *handles);
    program->kernels = calloc(count, sizeof *program->kernels);
    result = handles && program->kernels ? vendor.cuLibraryEnumerateKernels(handles, count, library)
                                         : CUDA_ERROR_OUT_OF_MEMORY;
    for (unsigned i = 0; !result && i < count; i++) {
        program->kernels[i].handle = handles[i];
        result = vendor.cuKernelGetName(&program->kernels[i].facts.name, handles[i]);
    }
    free(handles);
    return result;
}

// NULL where the image has no PTX that Heddle can read.
static PtxProgram *parse(const Device *device, const void *image) {
    FatbinUnits units;
    Error error;
    if (image_extract(image, SIZE_MAX, gpu_capability(device->model.architecture), &units, &error))
        return NULL;
    PtxProgram *ptx = ptx_program_create((const char *const *)units.texts, units.count, &error);
    fatbin_free(&units);
    return ptx;
}

CUresult nvidia_program_create(Device *device, const void *image, DeviceProgram **created,
                               Error *error) {
    DeviceProgram *program = calloc(1, sizeof *program);
    if (!program) return image_out_of_memory(error);
    program->device = device;
    CUresult result = nvidia_hold(device);
    if (result) {
        nvidia_library_error(&program->library, result, error);
    } else {
        result = nvidia_library_load(device, image, &program->library, error);
        if (!result && (result = list_kernels(program)))
            nvidia_library_error(&program->library, result, error);
        nvidia_let_go(device);
    }
    if (!result && settings()->tool == TOOL_COMPARE) program->ptx = parse(device, image);
    if (result)
        nvidia_program_destroy(program);
    else
        *created = program;
    return result;
}

size_t nvidia_kernel_count(DeviceProgram *program) { return program->kernel_count; }

bool nvidia_find_kernel(DeviceProgram *program, const char *name, size_t *index) {
    for (*index = 0; *index < program->kernel_count; ++*index)
        if (!strcmp(program->kernels[*index].facts.name, name)) return true;
    return false;
}

uint64_t nvidia_function_address(DeviceProgram *program, const char *name) {
    void *address = NULL;
    vendor.cuLibraryGetUnifiedFunction(&address, program->library.handle, name);
    return (uintptr_t)address;
}

// The vendor tells their number only by refusing the one after the last.
static bool list_parameters(CUkernel kernel, KernelFacts *facts) {
    size_t count = 0, offset = 0, size = 0;
    while (!vendor.cuKernelGetParamInfo(kernel, count, &offset, &size)) count++;
    DeviceParameter *parameters = calloc(count + 1, sizeof *parameters);
    if (!parameters) return false;
    for (size_t i = 0; i < count; i++) {
        vendor.cuKernelGetParamInfo(kernel, i, &offset, &size);
        parameters[i] = (DeviceParameter){offset, size};
        facts->parameter_bytes = offset + size;
    }
    facts->parameters = parameters;
    facts->parameter_count = count;
    return true;
}

const KernelFacts *nvidia_kernel_facts(DeviceProgram *program, size_t index) {
    ProgramKernel *kernel = &program->kernels[index];
    if (kernel->described) return &kernel->facts;
    if (nvidia_hold(program->device)) return NULL;
    for (int i = 0; i < CU_FUNC_ATTRIBUTE_MAX; i++)
        vendor.cuKernelGetAttribute(&kernel->facts.attributes[i], i, kernel->handle,
                                    nvidia_card(program->device)->handle);
    kernel->facts.certain_registers = kernel->facts.attributes[CU_FUNC_ATTRIBUTE_NUM_REGS];
    kernel->described = list_parameters(kernel->handle, &kernel->facts);
    nvidia_let_go(program->device);
    return kernel->described ? &kernel->facts : NULL;
}

// ---- Modules.

CUresult nvidia_module_create(DeviceContext *context, DeviceProgram *program,
                              DeviceModule **created, Error *error) {
    nvidia_enter(context);
    CUmodule loaded;
    CUresult result = vendor.cuLibraryGetModule(&loaded, program->library.handle);
    if (result) return nvidia_library_error(&program->library, result, error);
    DeviceModule *module = calloc(1, sizeof *module + program->kernel_count * sizeof(DeviceKernel));
    if (!module) return image_out_of_memory(error);
    module->context = context;
    module->program = program;
    program->modules++;
    if (program->ptx) {
        ARRAY_EACH (variable, program->ptx->variables)
            nvidia_find_variable(module, (*variable)->name);
    }
    *created = module;
    return CUDA_SUCCESS;
}

void nvidia_module_destroy(DeviceModule *module) {
    DeviceProgram *program = module->program;
    for (size_t i = 0; i < module->variable_count; i++) free(module->variables[i]);
    free(module->variables);
    free(module);
    if (--program->modules == 0 && program->destroyed) nvidia_program_destroy(program);
}

const DeviceVariable *nvidia_variable_at(DeviceModule *module, size_t index) {
    return index < module->variable_count ? module->variables[index] : NULL;
}

const DeviceVariable *nvidia_find_variable(DeviceModule *module, const char *name) {
    for (size_t i = 0; i < module->variable_count; i++)
        if (!strcmp(module->variables[i]->name, name)) return module->variables[i];
    nvidia_enter(module->context);
    CUlibrary library = module->program->library.handle;
    DeviceVariable found = {0};
    found.managed = !vendor.cuLibraryGetManaged(&found.address, &found.size, library, name);
    if (!found.managed && vendor.cuLibraryGetGlobal(&found.address, &found.size, library, name))
        return NULL;
    DeviceVariable **grown =
        reallocarray(module->variables, module->variable_count + 1, sizeof *grown);
    if (grown) module->variables = grown;
    DeviceVariable *variable = grown ? malloc(sizeof *variable + strlen(name) + 1) : NULL;
    if (!variable) return NULL;
    found.name = memcpy(variable + 1, name, strlen(name) + 1);
    *variable = found;
    return grown[module->variable_count++] = variable;
}

// ---- Kernels.

DeviceKernel *nvidia_kernel_at(DeviceModule *module, size_t index) {
    DeviceKernel *kernel = &module->kernels[index];
    kernel->module = module;
    kernel->kernel = &module->program->kernels[index];
    memcpy(kernel->attributes, kernel->kernel->facts.attributes, sizeof kernel->attributes);
    return kernel;
}

CUresult nvidia_kernel_prepare(DeviceKernel *kernel, const unsigned block[3], Error *error) {
    (void)block;
    if (kernel->function) return CUDA_SUCCESS;
    nvidia_enter(kernel->module->context);
    CUfunction function;
    CUresult result = vendor.cuKernelGetFunction(&function, kernel->kernel->handle);
    if (!result) result = vendor.cuFuncLoad(function);
    if (result) return nvidia_library_error(&kernel->module->program->library, result, error);
    kernel->function = function;
    return CUDA_SUCCESS;
}

CUresult nvidia_kernel_function(DeviceKernel *kernel, const int *attributes, CUfunction *function) {
    *function = kernel->function;
    for (int i = 0; i < CU_FUNC_ATTRIBUTE_MAX; i++) {
        if (attributes[i] == kernel->attributes[i]) continue;
        CUresult result = vendor.cuFuncSetAttribute(*function, i, attributes[i]);
        if (result) return result;
        kernel->attributes[i] = attributes[i];
    }
    return CUDA_SUCCESS;
}

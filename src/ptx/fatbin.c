#include "ptx/fatbin.h"

#include "base/bits.h"
#include "base/limits.h"
#include <elf.h>
#include <lz4.h>
#include <stdlib.h>
#include <string.h>
#include <zstd.h>

static const uint32_t WRAPPER_MAGIC = 0x466243B1, CONTAINER_MAGIC = 0xBA55ED50;

enum {
    KIND_PTX = 1,
    KIND_CUBIN = 2,
    FLAG_LZ4 = 0x2000,
    FLAG_ZSTD = 0x8000,
    FLAG_ONE_ARCHITECTURE = 0x100000, // as sm_90a
    MAX_TEXT_BYTES = LIMIT_PTX_MEGABYTES << 20,
};

typedef struct {
    uint32_t magic, version;
    const void *data;
    const void *const *units; // in version 2; ends in NULL
} Wrapper;

typedef struct {
    uint32_t magic;
    uint16_t version, header_bytes;
    uint64_t bytes;
} Container;

typedef struct {
    uint16_t kind, unused_2;
    uint32_t header_bytes;
    uint64_t padded_bytes;
    uint32_t compressed_bytes, unused_20, version, architecture;
    uint64_t unused_32, flags, unused_48, text_bytes;
} Entry;

static FatbinStatus damaged(Error *error, const char *how) {
    error_set(error, ERROR_INVALID, "the fat binary is damaged: %s", how);
    return FATBIN_INVALID;
}

static FatbinStatus exhausted(Error *error) {
    error_set(error, ERROR_MEMORY, "out of memory while unpacking PTX");
    return FATBIN_OUT_OF_MEMORY;
}

static FatbinStatus too_large(Error *error) {
    error_set(error, ERROR_INVALID,
              "the PTX is larger than %d MB, which is Heddle's limit; split its source file",
              LIMIT_PTX_MEGABYTES);
    return FATBIN_INVALID;
}

static FatbinStatus no_ptx(Error *error, unsigned architecture) {
    error_set(error, ERROR_UNSUPPORTED,
              "the program holds GPU machine code but no PTX; rebuild it with "
              "NVCC_APPEND_FLAGS='-gencode arch=compute_%u,code=compute_%u'",
              architecture, architecture);
    return FATBIN_NO_PTX;
}

static FatbinStatus too_new(Error *error, unsigned target, unsigned architecture) {
    error_set(
        error, ERROR_UNSUPPORTED,
        "the program's PTX is for sm_%u, and this device is sm_%u; rebuild it with -arch=sm_%u",
        target, architecture, architecture);
    return FATBIN_TOO_NEW;
}

// Text may be shorter than a magic number, so this stops at the first byte that differs.
static bool starts_with(const void *image, size_t size, const void *magic) {
    return size >= sizeof(uint32_t) && !strncmp(image, magic, sizeof(uint32_t));
}

static FatbinStatus unpack(const Entry *entry, const char *payload, char **text, Error *error) {
    bool compressed = entry->flags & (FLAG_LZ4 | FLAG_ZSTD);
    uint64_t bytes = compressed ? entry->text_bytes : entry->padded_bytes;
    if (bytes > MAX_TEXT_BYTES) return too_large(error);
    if (compressed && entry->compressed_bytes > entry->padded_bytes)
        return damaged(error, "an entry's sizes disagree");
    if (!(*text = calloc(bytes + 1, 1))) return exhausted(error);
    bool unpacked = true;
    if (entry->flags & FLAG_ZSTD)
        unpacked = ZSTD_decompress(*text, bytes, payload, entry->compressed_bytes) == bytes;
    else if (entry->flags & FLAG_LZ4)
        unpacked = LZ4_decompress_safe(payload, *text, (int)entry->compressed_bytes, (int)bytes) ==
                   (int)bytes;
    else
        memcpy(*text, payload, bytes);
    if (unpacked) return FATBIN_OK;
    free(*text);
    return damaged(error, "its PTX does not decompress");
}

// A walk over the entries of a fat binary.
typedef struct {
    const char *cursor, *payload;
    uint64_t left;
    Entry entry;
    const char *damage; // what ended it early
} Walk;

static Walk walk_entries(const char *image, size_t size) {
    Container container = {0};
    if (size >= sizeof container) memcpy(&container, image, sizeof container);
    if (container.header_bytes < sizeof container || container.header_bytes > size ||
        container.bytes > size - container.header_bytes)
        return (Walk){.damage = "it is cut short"};
    return (Walk){image + container.header_bytes, .left = container.bytes};
}

static bool next_entry(Walk *walk) {
    Entry *entry = &walk->entry;
    if (walk->left < sizeof *entry) return false;
    memcpy(entry, walk->cursor, sizeof *entry);
    if (entry->header_bytes < sizeof *entry || entry->header_bytes > walk->left ||
        entry->padded_bytes > walk->left - entry->header_bytes) {
        walk->damage = "an entry runs past its end";
        return false;
    }
    walk->payload = walk->cursor + entry->header_bytes;
    walk->cursor = walk->payload + entry->padded_bytes;
    walk->left -= entry->header_bytes + entry->padded_bytes;
    return true;
}

static FatbinStatus from_container(const char *image, size_t size, unsigned architecture,
                                   char **text, Error *error) {
    Entry best = {0};
    const char *payload = NULL;
    unsigned refused = 0;
    Walk walk = walk_entries(image, size);
    while (next_entry(&walk)) {
        Entry entry = walk.entry;
        bool runs = entry.flags & FLAG_ONE_ARCHITECTURE ? entry.architecture == architecture
                                                        : entry.architecture <= architecture;
        // Of sm_90 and sm_90a this prefers the first, which cannot hold wgmma.
        bool better =
            entry.architecture > best.architecture || !payload ||
            (entry.architecture == best.architecture && best.flags & FLAG_ONE_ARCHITECTURE);
        if (entry.kind == KIND_PTX && runs && better) {
            best = entry;
            payload = walk.payload;
        } else if (entry.kind == KIND_PTX && !runs && (!refused || entry.architecture < refused)) {
            refused = entry.architecture;
        }
    }
    if (walk.damage) return damaged(error, walk.damage);
    if (payload) return unpack(&best, payload, text, error);
    return refused ? too_new(error, refused, architecture) : no_ptx(error, architecture);
}

// The number in ".target sm_90", or 0.
static unsigned target_of(const char *text) {
    for (const char *c = text; (c = strstr(c, ".target")); c++) {
        const char *start = c, *name = c + strlen(".target");
        while (start > text && (start[-1] == ' ' || start[-1] == '\t')) start--;
        name += strspn(name, " \t");
        if ((start == text || start[-1] == '\n') && !strncmp(name, "sm_", 3))
            return strtoul(name + 3, NULL, 10);
    }
    return 0;
}

static FatbinStatus from_image(const char *image, size_t size, unsigned architecture, char **text,
                               Error *error) {
    if (!image) return damaged(error, "it holds no image");
    if (starts_with(image, size, &CONTAINER_MAGIC))
        return from_container(image, size, architecture, text, error);
    if (starts_with(image, size, ELFMAG)) return no_ptx(error, architecture);
    size_t length = strnlen(image, MIN(size, MAX_TEXT_BYTES + 1));
    if (length > MAX_TEXT_BYTES) return too_large(error);
    if (!(*text = strndup(image, length))) return exhausted(error);
    unsigned target = target_of(*text);
    bool is_ptx = strstr(*text, ".version");
    if (is_ptx && target <= architecture) return FATBIN_OK;
    free(*text);
    if (is_ptx) return too_new(error, target, architecture);
    error_set(error, ERROR_INVALID,
              "the image is neither a fat binary nor PTX text, which starts with .version");
    return FATBIN_INVALID;
}

// Makes a unit of each text in an image that was linked at run time. It can only be the last.
static FatbinStatus split_linked(FatbinUnits *units, Error *error) {
    const size_t gap = strlen(FATBIN_UNIT_SEPARATOR);
    char *first_end = strstr(units->texts[units->count - 1], FATBIN_UNIT_SEPARATOR);
    if (!first_end) return FATBIN_OK;
    size_t count = units->count;
    for (const char *end = first_end; end; end = strstr(end + gap, FATBIN_UNIT_SEPARATOR)) count++;
    char **texts = reallocarray(units->texts, count, sizeof *texts);
    if (!texts) return exhausted(error);
    units->texts = texts;
    for (const char *end = first_end; end; units->count++) {
        const char *start = end + gap;
        end = strstr(start, FATBIN_UNIT_SEPARATOR);
        texts[units->count] = end ? strndup(start, end + 1 - start) : strdup(start);
        if (!texts[units->count]) return exhausted(error);
    }
    first_end[1] = '\0';
    return FATBIN_OK;
}

FatbinStatus fatbin_extract(const void *image, size_t size, unsigned architecture,
                            FatbinUnits *units, Error *error) {
    *units = (FatbinUnits){0};
    const void *const *images = &image;
    size_t count = 1;
    if (image && starts_with(image, size, &WRAPPER_MAGIC)) {
        if (size != SIZE_MAX)
            return damaged(error,
                           "it is only a wrapper, which points into a program that has ended");
        const Wrapper *wrapper = image;
        if (wrapper->version != 1 && wrapper->version != 2)
            return damaged(error, "its wrapper has an unknown version");
        images = &wrapper->data;
        if (wrapper->version == 2 && wrapper->units && wrapper->units[0])
            for (images = wrapper->units; images[count];) count++;
    }
    if (!(units->texts = calloc(count, sizeof *units->texts))) return exhausted(error);

    // A linked library, such as the device runtime, may have no PTX to offer. What a kernel needs
    // from one is named when that kernel is compiled.
    FatbinStatus failure = FATBIN_OK;
    for (size_t i = 0; i < count && failure < FATBIN_INVALID; i++) {
        Error cause;
        FatbinStatus status =
            from_image(images[i], size, architecture, &units->texts[units->count], &cause);
        units->count += status == FATBIN_OK;
        if (status == FATBIN_OK || (failure && status < FATBIN_INVALID)) continue;
        failure = status;
        *error = cause;
    }
    if (units->count && failure < FATBIN_INVALID) failure = split_linked(units, error);
    if (units->count && !failure) return FATBIN_OK;
    fatbin_free(units);
    return failure;
}

void fatbin_free(FatbinUnits *units) {
    for (size_t i = 0; i < units->count; i++) free(units->texts[i]);
    free(units->texts);
    *units = (FatbinUnits){0};
}

FatbinParts fatbin_unwrap(const void *image) {
    if (!starts_with(image, SIZE_MAX, &WRAPPER_MAGIC)) return (FatbinParts){image};
    const Wrapper *wrapper = image;
    FatbinParts parts = {wrapper->data, wrapper->version == 2 ? wrapper->units : NULL};
    while (parts.units && parts.units[parts.unit_count]) parts.unit_count++;
    return parts;
}

// A card runs machine code for its own generation that is no newer than itself.
static bool runs_on(const Entry *cubin, unsigned architecture) {
    if (cubin->flags & FLAG_ONE_ARCHITECTURE) return cubin->architecture == architecture;
    return cubin->architecture / 10 == architecture / 10 && cubin->architecture <= architecture;
}

static uint64_t distance(const Entry *cubin, unsigned architecture) {
    uint64_t gap = labs((long)cubin->architecture - architecture);
    return runs_on(cubin, architecture) ? gap : gap + UINT32_MAX;
}

bool fatbin_registers(const void *image, size_t size, unsigned architecture, CubinVisitor *visit,
                      void *context) {
    if (size == SIZE_MAX) image = fatbin_unwrap(image).image;
    if (!image || !starts_with(image, size, &CONTAINER_MAGIC)) return false;
    Walk best = {0};
    for (Walk walk = walk_entries(image, size); next_entry(&walk);)
        if (walk.entry.kind == KIND_CUBIN &&
            (!best.payload ||
             distance(&walk.entry, architecture) < distance(&best.entry, architecture)))
            best = walk;
    if (!best.payload) return false;
    char *unpacked;
    if (!(best.entry.flags & (FLAG_LZ4 | FLAG_ZSTD))) {
        cubin_registers(best.payload, best.entry.padded_bytes, visit, context);
    } else if (unpack(&best.entry, best.payload, &unpacked, &(Error){0}) == FATBIN_OK) {
        cubin_registers(unpacked, best.entry.text_bytes, visit, context);
        free(unpacked);
    }
    return runs_on(&best.entry, architecture);
}

size_t fatbin_size(const void *image) {
    Container container;
    memcpy(&container, image, sizeof container);
    return container.header_bytes + container.bytes;
}

size_t fatbin_survey(const void *image, size_t size, void (*visit)(void *, FatbinTarget),
                     void *context) {
    if (!starts_with(image, size, &CONTAINER_MAGIC) || size < sizeof(Container)) {
        size_t length = strnlen(image, size);
        unsigned target = length < size ? target_of(image) : 0;
        if (target) visit(context, (FatbinTarget){true, target});
        return target ? length + 1 : 0;
    }
    Walk walk = walk_entries(image, size);
    while (next_entry(&walk))
        visit(context, (FatbinTarget){walk.entry.kind == KIND_PTX, walk.entry.architecture});
    return walk.damage ? 0 : fatbin_size(image);
}

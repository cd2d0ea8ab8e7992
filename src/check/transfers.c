// Copies and fills, as accesses by a block of one thread.
#include "base/bits.h"
#include "base/vectors.h"
#include "check/host.h"
#include "check/races.h"
#include <string.h>

enum { CHUNK = 512 };

typedef struct {
    Command *command;
    Span span, ordered;
    Serial horizon;
} Transfer;

// Part of one row, in a region.
typedef struct {
    Region *region;
    size_t offset, size; // in its shadow's memory
} Piece;

static void check_cell(Transfer *transfer, const Piece *piece, size_t word, Cell mine, bool writes,
                       bool wrote) {
    const Shadow *shadow = &piece->region->shadow;
    Cell old = (wrote ? shadow->writes : shadow->reads)[word];
    Serial serial = cell_serial(old);
    if (!(old & mine & ALL_BYTES) || serial < transfer->horizon || serial == transfer->span.first ||
        serial - transfer->ordered.first < transfer->ordered.count)
        return;
    // A copy is one way to set the flag that a running kernel polls.
    if (cell_strength(old) != CHECK_PLAIN && piece->size <= sizeof(uint64_t) && !wrote) return;
    Site here = transfer->span.issued,
         there = (wrote ? shadow->write_sites : shadow->read_sites)[word];
    Span span = span_of(serial);
    if (command_follows(transfer->command, &span)) {
        transfer->ordered = span;
        return;
    }
    json_t *finding =
        finding_begin(KIND_STREAM_RACE, here, there, STREAM_RACE_CURE,
                      "a %s %s memory that another stream %s, with nothing to order them",
                      transfer->command->device.kind == COMMAND_COPY ? "copy" : "fill",
                      writes ? "writes" : "reads", wrote ? "writes" : "reads");
    finding_add_place(finding, here, writes ? "written" : "read");
    explain_cell(finding, old, there, wrote);
    if (span.grid_size[0]) finding_add_place(finding, span.issued, "launched");
    region_explain(finding, piece->region);
    finding_end(finding);
}

static unsigned bytes_of_word(const Piece *piece, size_t word) {
    size_t start = MAX(piece->offset, word * WORD),
           end = MIN(piece->offset + piece->size, (word + 1) * WORD);
    return low_bits(end - start) << start % WORD;
}

VECTORISED static void touch(Transfer *transfer, const Piece *piece, bool writes) {
    const Shadow *shadow = &piece->region->shadow;
    Cell stamp = (Cell)transfer->span.first << CELL_SERIAL,
         *cells = writes ? shadow->writes : shadow->reads;
    Site *sites = writes ? shadow->write_sites : shadow->read_sites, site = transfer->span.issued;
    size_t first = piece->offset / WORD, end = divide_up(piece->offset + piece->size, WORD);
    Region *region = piece->region;
    bool contested = MAX(region->last_written, writes ? region->last_read : 0) >= transfer->horizon;
    region_note_access(region, transfer->span.first, writes);
    for (size_t chunk = first; chunk < end; chunk += CHUNK) {
        size_t stop = MIN(chunk + CHUNK, end);
        Cell newest = 0;
        for (size_t word = chunk; contested && word < stop; word++)
            newest = MAX(newest, shadow->writes[word]);
        for (size_t word = chunk; contested && writes && word < stop; word++)
            newest = MAX(newest, shadow->reads[word]);
        for (size_t word = chunk; cell_serial(newest) >= transfer->horizon && word < stop; word++) {
            check_cell(transfer, piece, word, bytes_of_word(piece, word), writes, true);
            if (writes) check_cell(transfer, piece, word, bytes_of_word(piece, word), true, false);
        }
        for (size_t word = chunk; word < stop; word++) cells[word] = stamp | ALL_BYTES;
        for (size_t word = chunk; word < stop; word++) sites[word] = site;
    }
    cells[first] = stamp | bytes_of_word(piece, first);
    cells[end - 1] = stamp | bytes_of_word(piece, end - 1);
    if (piece->region->pages)
        host_note_use(piece->region, shadow->memory + piece->offset,
                      shadow->memory + piece->offset + piece->size, transfer->span.first, writes);
}

static void copy_states(const Piece *to, const Piece *from) {
    uint8_t *states = to->region->shadow.states;
    if (!states) return;
    bool whole = to->size == to->region->memory.size;
    size_t first = to->offset / WORD, end = divide_up(to->offset + to->size, WORD);
    if (from->region && from->region->shadow.states &&
        (to->offset | from->offset | to->size) % WORD == 0 && to->size == from->size) {
        to->region->is_filled = from->region->is_filled && (whole || to->region->is_filled);
        memmove(states + first, from->region->shadow.states + from->offset / WORD, end - first);
        return;
    }
    if (whole) to->region->is_filled = true;
    states[first] |= bytes_of_word(to, first);
    states[end - 1] |= bytes_of_word(to, end - 1);
    if (end - first > 2) memset(states + first + 1, ALL_BYTES, end - first - 2);
}

// ---- Rows

static Piece piece_at(const Transfer *transfer, const DevicePlace *place, size_t height, size_t row,
                      size_t width) {
    uintptr_t address = place->address + (row / height * place->rows + row % height) * place->pitch;
    Region *region =
        place->address && !place->array ? region_find(address, 1, transfer->command->tick) : NULL;
    if (region && region->died <= transfer->command->tick && region->memory.kind == DEVICE_MEMORY &&
        !region->of_kernel && region->memory.size < HOST_PAGE * 4096) {
        json_t *finding = finding_begin(KIND_USE_AFTER_FREE, transfer->span.issued, 0,
                                        "Free the memory after its last use.",
                                        "a copy uses memory that has been freed");
        finding_add_place(finding, transfer->span.issued, "copied");
        region_explain(finding, region);
        finding_end(finding);
    }
    if (!region || region->died <= transfer->command->tick || !region->shadow.writes)
        return (Piece){0};
    return (Piece){region, address - region->shadow.memory,
                   MIN(width, region_end(region) - address)};
}

void transfer_check(Command *command) {
    const CUDA_MEMSET_NODE_PARAMS *fill = &command->device.fill;
    DeviceCopy copy = command->device.kind == COMMAND_COPY
                          ? command->device.copy
                          : (DeviceCopy){.to = {fill->dst, fill->pitch, fill->height},
                                         .width = fill->width * fill->elementSize,
                                         .height = fill->height,
                                         .depth = 1};
    Transfer transfer = {command};
    transfer.horizon = command_take_serials(command, 1, &transfer.span);
    for (size_t row = 0; row < copy.height * copy.depth; row++) {
        Piece to = piece_at(&transfer, &copy.to, copy.height, row, copy.width),
              from = piece_at(&transfer, &copy.from, copy.height, row, copy.width);
        bool to_host =
            !copy.to.array && (!to.region || to.region->memory.kind == DEVICE_PINNED_MEMORY);
        // The host waits for a copy of pageable memory, so only a stream that exists can race with
        // it.
        bool is_awaited = copy.snapshot || (to_host && !to.region),
             may_race = transfer.span.count && !(command->solitary && is_awaited);
        if (from.region) {
            results_confirm(from.region, from.offset, from.size);
            from.region->unread_since = 0;
        }
        if (from.region && from.region->shadow.states && to_host)
            results_check(from.region, from.offset, from.size, transfer.span.issued);
        if (from.region && may_race) touch(&transfer, &from, false);
        if (to.region && may_race) touch(&transfer, &to, true);
        if (to.region) copy_states(&to, &from);
    }
}

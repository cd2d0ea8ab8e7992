// Picks a convolution's tile. These are rules and not timings, so a run's bits do not depend on
// luck.
#include "engine/state.h"

#include "base/bits.h"

enum { SHORT_SUM_STAGES = 9 }; // joining splits costs more than they save of so few

typedef struct {
    unsigned rows, columns, warp_rows, warp_columns, stages;
} TileSize;

static const TileSize TILES[] = {
#define X(name, ...) [name] = {__VA_ARGS__},
    TENSOR_TILES(X) SCALAR_TILES(X)
#undef X
};

static size_t count_tiles(const Node *layer, TileName name) {
    Layout output = layer->output->layout;
    return divide_up((size_t)output.outer * output.inner, TILES[name].rows) *
           divide_up(output.pitch, TILES[name].columns);
}

static bool can_run(const Engine *engine, const Node *layer, Way way, Schedule schedule) {
    TileSize t = TILES[schedule.tile];
    size_t tiles = count_tiles(layer, schedule.tile);
    size_t shared =
        MAX(t.stages * (t.rows + t.columns) * STAGE_BYTES, t.rows * (t.columns * 6 + 32));
    if (uses_tensor_cores(way) != (schedule.tile < TILE_SCALAR_SMALL) ||
        shared + CHUNK_BYTES > engine->device.shared_bytes ||
        (layer->groups > 1 && t.columns > PANEL))
        return false;
    return schedule.splits == 1 ||
           (t.warp_rows * t.warp_columns / 32 <= SPLIT_SUMS && tiles <= MAX_SPLIT_TILES &&
            tiles * schedule.splits * t.rows * t.columns * sizeof(float) <= MAX_PARTIAL_BYTES);
}

// For up to two blocks on each multiprocessor, each with at least `least_stages` to sum.
static Schedule split_up(const Engine *engine, const Node *layer, Way way, TileName tile,
                         size_t least_stages) {
    size_t depth = (size_t)layer->y.size * layer->x.size * window_of(layer);
    size_t stages = divide_up(depth * type_bytes(type_of(way)), STAGE_BYTES);
    size_t room = 2 * engine->device.multiprocessors / count_tiles(layer, tile);
    Schedule split = {tile, MAX(MIN(room, stages / least_stages), 1)};
    return stages > SHORT_SUM_STAGES && can_run(engine, layer, way, split) ? split
                                                                           : (Schedule){tile, 1};
}

Schedule schedule_for(const Engine *engine, const Node *layer, Way way) {
    if (engine->forced.splits && can_run(engine, layer, way, engine->forced)) return engine->forced;
    bool on_tensor_cores = uses_tensor_cores(way);
    if (engine->device.is_cpu)
        return (Schedule){on_tensor_cores ? TILE_64X64 : TILE_SCALAR_SMALL, 1};

    // The largest tile that still gives every multiprocessor a block.
    static const TileName LARGE[] = {TILE_128X128, TILE_128X64, TILE_64X64, TILE_SCALAR_WIDE,
                                     TILE_SCALAR_TALL};
    for (const TileName *tile = LARGE; tile < LARGE + COUNT_OF(LARGE); tile++) {
        Schedule schedule = split_up(engine, layer, way, *tile, 8);
        bool is_too_wide = TILES[*tile].columns > round_up(layer->output->layout.pitch, PANEL);
        if (can_run(engine, layer, way, schedule) && !is_too_wide &&
            count_tiles(layer, *tile) * schedule.splits >= engine->device.multiprocessors)
            return schedule;
    }
    return split_up(engine, layer, way, on_tensor_cores ? TILE_32X32 : TILE_SCALAR_SMALL, 4);
}

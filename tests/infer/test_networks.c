// Generated networks against the reference in builder.c. With an argument, it tries every tile.
#include "accuracy/calibration.h"
#include "support.h"

static const Window POINT = {1, 1, 0, 1}, SAME = {3, 1, 1, 1}, HALVING = {3, 2, 1, 1};
static const double LIMITS[] = {
    [WAY_FP32] = 2e-6, [WAY_FP16] = 2e-3, [WAY_DP4A] = 0.03, [WAY_INT8] = 0.03};

typedef struct {
    Builder *builder;
    Network *network;
    Engine *engine;
    Choice *choices;
} Loaded;

static Loaded load(Builder *b) {
    build_save(b, "model.onnx");
    save_npy(b->input, "input.npy");
    Network *network = model_import(model_open(&b->arena, "model.onnx"), b->input.shape);
    Loaded l = {b, network, engine_create(&b->arena, network),
                ARENA_NEW_ARRAY(&b->arena, Choice, network->layers.count)};
    Samples samples = {&b->arena, shape_without(b->input.shape, 0)};
    samples_add(&samples, "input.npy");
    calibrate(&b->arena, l.engine, network, &samples, METHOD_MAX, 0, l.choices);
    return l;
}

// Checks each output, and returns them all, one after another.
static Bytes run_choices(Loaded l, double limit) {
    size_t count = 0;
    ARRAY_EACH (output, l.builder->outputs) count += shape_count(output->shape);
    float *all = ARENA_NEW_ARRAY(&l.builder->arena, float, count), *values = all;
    engine_use(l.engine, l.choices);
    engine_run(l.engine, l.builder->input.values);
    const Port *port = l.network->outputs.items;
    ARRAY_EACH (expected, l.builder->outputs) {
        assert_true(shape_equal(port->shape, expected->shape));
        engine_read(l.engine, port++, values);
        double error = relative_error(values, *expected);
        if (!(error < limit))
            fail_msg("%s has an error of %g, over %g", expected->name, error, limit);
        values += shape_count(expected->shape);
    }
    return (Bytes){(uint8_t *)all, count * sizeof *all};
}

static Bytes run_way(Loaded l, Way way) {
    for (size_t i = 0; i < l.network->layers.count; i++) l.choices[i].way = way;
    return run_choices(l, LIMITS[way]);
}

static void check_all_ways(Builder *b) {
    Loaded l = load(b);
    run_way(l, WAY_FP32);
    run_way(l, WAY_FP16);
    Bytes by_dp4a = run_way(l, WAY_DP4A), by_tensor_cores = run_way(l, WAY_INT8);
    assert_memory_equal(by_dp4a.data, by_tensor_cores.data, by_dp4a.size);
    arena_free(&b->arena);
}

static Array conv(Builder *b, Array x, unsigned outputs, unsigned groups, Window w) {
    return build_conv(
        b, x, build_weights(b, SHAPE(outputs, x.shape.sizes[1] / groups, w.size, w.size)), w);
}

static Array unit(Builder *b, Array x, unsigned outputs, Window w) {
    return build_normalization(b, conv(b, x, outputs, 1, w));
}

static void build_residual_network(Builder *b, int blocks) {
    Array x = unit(b, build_input(b, SHAPE(3, 3, 21, 18)), 20, (Window){7, 2, 3, 1});
    x = build_pool(b, "MaxPool", build_activation(b, "Relu", x), HALVING);
    for (int i = 0; i < blocks; i++) {
        Array y = unit(b, build_activation(b, "Relu", unit(b, x, 40, SAME)), 40, SAME);
        x = build_activation(b, "Relu",
                             build_arithmetic(b, "Add", y, i ? x : unit(b, x, 40, POINT)));
    }
    build_output(b, build_gemm(b, build_flatten(b, build_global_pool(b, x)), 10));
}

static void a_residual_network_is_right_in_every_way(void **state) {
    (void)state;
    Builder b = {0};
    build_residual_network(&b, 2);
    check_all_ways(&b);
}

static void endings_fuse_and_tensors_share_memory(void **state) {
    (void)state;
    size_t bytes[2];
    for (int i = 0; i < 2; i++) {
        Builder b = {0};
        build_residual_network(&b, 2 + 3 * i);
        Loaded l = load(&b);
        // Besides the layers: the input's packing, and two pools.
        assert_int_equal(l.network->nodes.count, l.network->layers.count + 3);
        run_way(l, WAY_FP32);
        bytes[i] = engine_tensor_bytes(l.engine);
        arena_free(&b.arena);
    }
    assert_int_equal(bytes[0], bytes[1]);
}

static void layers_of_different_precisions_mix(void **state) {
    (void)state;
    Builder b = {0};
    build_residual_network(&b, 2);
    Loaded l = load(&b);
    for (int round = 0; round < 8; round++) {
        for (size_t i = 0; i < l.network->layers.count; i++)
            l.choices[i].way = WAY_COUNT - 1 - nrand48(b.seed) % (WAY_COUNT - round % 2);
        run_choices(l, LIMITS[WAY_INT8]);
    }
    arena_free(&b.arena);
}

static void convolutions_of_random_sizes_and_groups_are_right(void **state) {
    (void)state;
    Builder b = {0};
    Array x = build_input(&b, SHAPE(2, 120, 7, 6));
    static const unsigned GROUPS[] = {1, 2, 3, 5, 8, 40, 120, 120};
    for (unsigned i = 0; i < COUNT_OF(GROUPS); i++) {
        unsigned groups = GROUPS[i],
                 outputs = i == 7 ? 1 : 2 + nrand48(b.seed) % (1 + 150 / groups);
        Window w = {1 + i % 3, 1 + nrand48(b.seed) % 2, nrand48(b.seed) % 3,
                    1 + nrand48(b.seed) % 2};
        build_output(&b, conv(&b, x, outputs * groups, groups, w));
    }
    check_all_ways(&b);
}

// The same choices with less knowledge of the channels must do worse.
static void check_gain(Builder *b, bool keeps_shares, double gain) {
    Loaded l = load(b);
    Array expected = b->outputs.items[0];
    double error = relative_error((const float *)run_way(l, WAY_DP4A).data, expected);
    Choice *choice = &l.choices[0];
    size_t bytes = l.network->layers.items[0]->inputs[0]->layout.channels * sizeof(float);
    choice->shares =
        keeps_shares ? memcpy(arena_alloc(&b->arena, bytes, 1), choice->shares, bytes) : NULL;
    choice->means = NULL;
    assert_below(gain * error, relative_error((const float *)run_choices(l, 1).data, expected));
    arena_free(&b->arena);
}

static void quiet_channels_keep_their_levels(void **state) {
    (void)state;
    static const unsigned GROUPS[] = {1, 3, 24};
    for (size_t k = 0; k < COUNT_OF(GROUPS); k++) {
        Builder b = {0};
        unsigned inputs = 24 / GROUPS[k];
        Array x = build_input(&b, SHAPE(48, 24, 5, 5));
        Array weights = build_weights(&b, SHAPE(24, inputs, 3, 3));
        for (size_t i = 0; i < shape_count(x.shape); i++) x.values[i] *= i / 25 % 24 == 13 ? 20 : 1;
        for (size_t i = 0; i < shape_count(weights.shape); i++)
            if (i / 9 / inputs / inputs * inputs + i / 9 % inputs == 13) weights.values[i] /= 20;
        build_output(&b, build_conv(&b, x, weights, SAME));
        check_gain(&b, false, 4);
    }
}

static void rounding_the_weights_adds_no_bias(void **state) {
    (void)state;
    Builder b = {0};
    Array x = build_input(&b, SHAPE(8, 32, 4, 4)), weights = build_weights(&b, SHAPE(16, 32, 1, 1));
    // Half of the channels lie near 1. A large weight on a dead one makes the others coarse.
    for (size_t i = 0; i < shape_count(x.shape); i++)
        x.values[i] = i / 16 % 32 ? (float)(i / 16 % 2) + x.values[i] / 20 : 0;
    for (size_t output = 0; output < 16; output++) weights.values[output * 32] = 30;
    build_output(&b, build_conv(&b, x, weights, POINT));
    check_gain(&b, true, 3);
}

static void gates_pools_joins_and_resizing_are_right(void **state) {
    (void)state;
    Builder b = {0};
    Array x = conv(&b, build_input(&b, SHAPE(2, 5, 6, 7)), 24, 1, SAME);
    Array silu = build_arithmetic(&b, "Mul", x, build_activation(&b, "Sigmoid", x));
    Array gate =
        build_activation(&b, "Sigmoid", conv(&b, build_global_pool(&b, silu), 24, 1, POINT));
    Array y = build_activation(&b, "Clip", build_arithmetic(&b, "Mul", silu, gate));
    build_output(&b, build_normalization(&b, build_concat(&b, y, silu, 1)));
    build_output(&b, build_concat(&b, b.input, y, 1));
    build_output(&b, build_concat(&b, y, silu, 3));
    build_output(&b, build_pool(&b, "AveragePool", y, HALVING));
    build_output(&b, build_pool(&b, "MaxPool", silu, (Window){2, 1, 0, 2}));
    build_output(&b, build_doubling(&b, y, "nearest"));
    build_output(&b, build_doubling(&b, y, "linear"));
    build_output(&b, build_arithmetic(&b, "Add", y, build_random(&b, SHAPE(6, 7), -1, 1)));
    build_output(&b, build_arithmetic(&b, "Mul", y, build_random(&b, SHAPE(7), -1, 1)));
    build_output(&b, build_softmax(&b, silu, 1));
    check_all_ways(&b);
}

static void matrices_and_rearrangements_are_right(void **state) {
    (void)state;
    Builder b = {0};
    Array image = conv(&b, build_input(&b, SHAPE(2, 3, 8, 10)), 6, 1, HALVING);
    Array lines = build_reshape(&b, image, SHAPE(2, 6, 20));
    Array x = build_matmul(&b, build_swap(&b, lines), build_weights(&b, SHAPE(6, 35)));
    build_output(&b, build_softmax(&b, build_matmul(&b, lines, x), 2));
    build_output(&b, build_softmax(&b, build_gemm(&b, build_flatten(&b, image), 70), 1));
    check_all_ways(&b);
}

// A card would choose these schedules, and a CPU does not.
static void check_schedules(TileName first, TileName end, unsigned splits) {
    Builder b = {0};
    Array x = conv(&b, build_input(&b, SHAPE(2, 70, 9, 9)), 140, 1, SAME);
    build_output(&b, build_activation(&b, "Relu",
                                      build_arithmetic(&b, "Add", conv(&b, x, 140, 1, POINT), x)));
    Loaded l = load(&b);
    Bytes usual = run_way(l, WAY_DP4A);
    for (TileName tile = first; tile < end; tile++) {
        engine_force(l.engine, (Schedule){tile, splits});
        run_way(l, WAY_FP32);
        run_way(l, WAY_FP16);
        assert_memory_equal(run_way(l, WAY_DP4A).data, usual.data, usual.size);
        assert_memory_equal(run_way(l, WAY_INT8).data, usual.data, usual.size);
    }
    arena_free(&b.arena);
}

static void blocks_can_share_a_sum(void **state) {
    (void)state;
    check_schedules(TILE_64X64, TILE_64X64 + 1, 4);
    check_schedules(TILE_SCALAR_SMALL, TILE_SCALAR_SMALL + 1, 4);
}

static void every_tile_gives_the_same_result(void **state) {
    (void)state;
    check_schedules(0, TILE_COUNT, 1);
    check_schedules(0, TILE_COUNT, 3);
}

int main(int argc, char **argv) {
    (void)argv;
    const struct CMUnitTest slow[] = {cmocka_unit_test(every_tile_gives_the_same_result)};
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_residual_network_is_right_in_every_way),
        cmocka_unit_test(endings_fuse_and_tensors_share_memory),
        cmocka_unit_test(layers_of_different_precisions_mix),
        cmocka_unit_test(convolutions_of_random_sizes_and_groups_are_right),
        cmocka_unit_test(quiet_channels_keep_their_levels),
        cmocka_unit_test(rounding_the_weights_adds_no_bias),
        cmocka_unit_test(gates_pools_joins_and_resizing_are_right),
        cmocka_unit_test(matrices_and_rearrangements_are_right),
        cmocka_unit_test(blocks_can_share_a_sum),
    };
    return argc > 1 ? cmocka_run_group_tests(slow, enter_folder, remove_folder)
                    : cmocka_run_group_tests(tests, enter_folder, remove_folder);
}

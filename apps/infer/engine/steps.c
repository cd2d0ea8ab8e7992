// Launches a node's kernel.
#include "engine/state.h"

static Source source_of(const Engine *engine, const Tensor *tensor) {
    if (!tensor) return (Source){0};
    Type type = usual_type(engine, tensor);
    return (Source){engine->homes[tensor->index].copies[type], type == TYPE_HALF, tensor->layout};
}

static Sink sink_of(const Engine *engine, const Node *node) {
    const Home *home = &engine->homes[node->output->index];
    const Step *step = step_of(engine, node);
    return (Sink){.layout = node->output->layout,
                  .scale = step->scale,
                  .shift = step->shift,
                  .residual = source_of(engine, node->residual),
                  .activation = node->activation,
                  .floats = home->copies[TYPE_FLOAT],
                  .halves = home->copies[TYPE_HALF],
                  .bytes = home->copies[TYPE_BYTE],
                  .quantizer = home->quantizer};
}

static const char *launch_layer(const Engine *engine, const Node *layer, const void *input) {
    const Step *step = step_of(engine, layer);
    const Tensor *tensor = layer->inputs[0];
    Way way = step->choice.way;
    float zero = way_is_int8(way) ? step->quantizer.zero : 0;
    const void *weights = step->weights[way].packed;
    if (!input) input = engine->homes[tensor->index].copies[type_of(way)];
    if (layer->kind == NODE_DEPTHWISE)
        return launch_depthwise(
            &(Depthwise){input, weights, way, zero, layer->y, layer->x, sink_of(engine, layer)});
    return launch_convolution(
        &(Convolution){.input = input,
                       .weights = weights,
                       .input_pitch = tensor->layout.pitch,
                       .window = window_of(layer),
                       .group_inputs = tensor->layout.channels / layer->groups,
                       .group_outputs = layer->output->layout.channels / layer->groups,
                       .padding = (int8_t)zero,
                       .y = layer->y,
                       .x = layer->x,
                       .way = way,
                       .schedule = step->schedule,
                       .partial_sums = engine->partial_sums,
                       .arrivals = engine->arrivals,
                       .sink = sink_of(engine, layer)});
}

static const char *launch_other(const Engine *engine, const Node *node) {
    Source input = source_of(engine, node->inputs[0]);
    Sink sink = sink_of(engine, node);
    switch (node->kind) {
    case NODE_POOL: return launch_pool(&(Pool){input, node->pool, node->y, node->x, sink});
    case NODE_RESIZE:
        return launch_resize(
            &(Resize){input, step_of(engine, node)->blends, node->y, node->x, sink});
    case NODE_PACKING:
        return launch_packing(&(Packing){input, node->packed_channels, node->y, node->x, sink});
    case NODE_COMBINATION: {
        Combination combination = node->combination;
        combination.a.source = input;
        combination.b.source = source_of(engine, node->inputs[1]);
        combination.sink = sink;
        return launch_combination(&combination);
    }
    case NODE_CONCATENATION: {
        Concatenation concatenation = node->concatenation;
        for (unsigned i = 0; i < MAX_PARTS; i++)
            concatenation.parts[i] = source_of(engine, node->inputs[i]);
        concatenation.sink = sink;
        return launch_concatenation(&concatenation);
    }
    default: {
        Softmax softmax = node->softmax;
        softmax.input = input;
        softmax.output = sink.floats;
        return launch_softmax(&softmax);
    }
    }
}

void step_launch(const Engine *engine, const Node *node, const void *layer_input) {
    device_check(is_layer(node) ? launch_layer(engine, node, layer_input)
                                : launch_other(engine, node));
}

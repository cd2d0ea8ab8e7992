// Every kernel ends with a scale and shift, a residual and an activation, in that order. The
// importer gives each of these a node of its own, and here they join the node that feeds them.
#include "model/network.h"

#include "base/map.h"
#include <string.h>

static void drop_empty_places(Network *network) {
    size_t kept = 0;
    ARRAY_EACH (node, network->nodes)
        if (*node) network->nodes.items[kept++] = *node;
    network->nodes.count = kept;
}

static void drop_unread_nodes(Network *network) {
    ARRAY_EACH (port, network->outputs) port->tensor->readers++;
    for (size_t i = network->nodes.count; i--;) {
        Node *node = network->nodes.items[i];
        if (!node->output->readers) {
            network->nodes.items[i] = NULL;
            continue;
        }
        for (unsigned k = 0; k < MAX_PARTS && node->inputs[k]; k++) node->inputs[k]->readers++;
        if (node->residual) node->residual->readers++;
    }
    drop_empty_places(network);
}

static bool is_only_an_ending(const Node *node) {
    return node->kind == NODE_COMBINATION && node->combination.kind == COMBINE_COPY &&
           node->combination.a.repeat == 1;
}

static bool can_take(const Tensor *tensor, const Node *ending) {
    const Node *host = tensor->producer;
    return host && tensor->readers == 1 && host->activation.kind == ACTIVATION_NONE &&
           !(host->residual && (ending->scale || ending->residual));
}

static void merge(Arena *arena, Node *host, const Node *ending) {
    for (unsigned c = 0; host->scale && ending->scale && c < host->output->layout.channels; c++) {
        host->scale[c] *= ending->scale[c];
        host->shift[c] = host->shift[c] * ending->scale[c] + ending->shift[c];
    }
    if (!host->scale) host->scale = ending->scale, host->shift = ending->shift;
    if (ending->residual) host->residual = ending->residual;
    host->activation = ending->activation;
    host->output = ending->output;
    host->output->producer = host;
    // A bias comes from the same ONNX node.
    if (ending->operations != host->operations)
        host->operations = arena_format(arena, "%s+%s", host->operations, ending->operations);
}

// The merged node takes the later place, by when its residual is ready.
static void merge_endings(Arena *arena, Network *network) {
    ARRAY_EACH (place, network->nodes) {
        Node *node = *place;
        if (!is_only_an_ending(node)) continue;
        if (node->residual && !can_take(node->inputs[0], node)) {
            Tensor *other = node->residual;
            node->residual = node->inputs[0];
            node->inputs[0] = other;
        }
        if (!can_take(node->inputs[0], node)) continue;
        Node *host = node->inputs[0]->producer, **earlier = place;
        while (*earlier != host) earlier--;
        merge(arena, host, node);
        *earlier = NULL;
        *place = host;
    }
    drop_empty_places(network);
}

// Plans know layers by name, and ONNX does not promise that names differ.
static void list_layers(Arena *arena, Network *network) {
    Map names = {0};
    ARRAY_EACH (place, network->nodes) {
        Node *node = *place;
        if (!is_layer(node)) continue;
        node->layer = network->layers.count;
        while (map_get(&names, node->name, strlen(node->name)))
            node->name = arena_format(arena, "%s#%u", node->name, node->layer);
        map_put(arena, &names, node->name, strlen(node->name), node);
        ARRAY_PUSH(arena, network->layers, node);
    }
}

void network_fuse(Arena *arena, Network *network) {
    drop_unread_nodes(network);
    merge_endings(arena, network);
    list_layers(arena, network);
}

double network_share(const Network *network, const Node *layer) {
    double total = 0;
    ARRAY_EACH (each, network->layers) total += (*each)->multiplies;
    return layer->multiplies / total;
}

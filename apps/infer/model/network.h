// A network for one batch size, as a list of kernels.
#pragma once
#include "model/shape.h"

typedef struct Node Node;

typedef struct {
    unsigned index;
    Layout layout;
    const float *constant; // its values, if they come with the model
    Node *producer;        // NULL for the input and for constants
    unsigned readers;
} Tensor;

typedef enum {
    NODE_CONVOLUTION, // also a product with a constant matrix
    NODE_DEPTHWISE,
    NODE_POOL,
    NODE_RESIZE,
    NODE_COMBINATION,
    NODE_CONCATENATION,
    NODE_SOFTMAX,
    NODE_PACKING,
} NodeKind;

struct Node {
    NodeKind kind;
    const char *name;
    const char *operations; // those of ONNX that it stands for, such as Conv+Add+Relu
    Tensor *inputs[MAX_PARTS], *output;

    // The ending; see Sink.
    float *scale, *shift;
    Tensor *residual;
    Activation activation;

    Slide y, x;
    union { // with no device addresses yet
        struct {
            const float *weights; // [output][input of its group][y][x]
            unsigned groups;
            unsigned layer;    // its place in Network.layers
            double multiplies; // as the model has it
        };
        PoolKind pool;
        const Blend *blends;
        Combination combination;
        Concatenation concatenation;
        Softmax softmax;
        unsigned packed_channels;
    };
};

static inline bool is_layer(const Node *node) {
    return node->kind == NODE_CONVOLUTION || node->kind == NODE_DEPTHWISE;
}

typedef struct {
    const char *name;
    Shape shape;
    Tensor *tensor;
} Port;

typedef struct {
    ARRAY(Node *) nodes;
    ARRAY(Node *) layers; // the nodes with weights, whose precision a plan chooses
    unsigned tensor_count;
    Port input;
    ARRAY(Port) outputs;
    unsigned batch;
    const char *fingerprint; // of the model's files
} Network;

typedef struct Model Model;

// Reads an ONNX file, and refuses it if any of its operators is unsupported.
Model *model_open(Arena *arena, const char *path);
// The shape of the input. An axis that the model leaves open has size 0.
Shape model_input_shape(const Model *model);
// Imports and fuses the model, for an input whose first axis is the batch.
Network *model_import(Model *model, Shape shape);

// Drops the nodes that no output needs, merges endings into the nodes before them, and lists the
// layers.
void network_fuse(Arena *arena, Network *network);
// The share of the network's multiplications that one layer does.
double network_share(const Network *network, const Node *layer);

// Big-endian Patricia trees (Okasaki and Gill, "Fast mergeable integer maps", 1998), counted.
#include "check/knowledge.h"

#include "check/heap.h"
#include <stdatomic.h>
#include <stdlib.h>

struct Knowledge {
    uint64_t prefix, bit; // a leaf has its whole key, and no bit
    Knowledge *sides[2];
    uint32_t time;
    atomic_uint references;
};

static Knowledge *retain(Knowledge *node) {
    if (node) node->references++;
    return node;
}

static void release(Knowledge *node) {
    if (!node || --node->references) return;
    release(node->sides[0]);
    release(node->sides[1]);
    free(node);
}

static Knowledge *create(Knowledge contents) {
    Knowledge *node = heap_allocate(1, sizeof *node);
    if (!node) return NULL; // checking has stopped, so no map is believed again
    *node = contents;
    node->references = 1;
    return node;
}

static uint64_t above(uint64_t key, uint64_t bit) { return key & ~(2 * bit - 1); }

// A new reference. Wherever the result equals a part of `a` or `b`, it is that part.
static Knowledge *merge(Knowledge *a, Knowledge *b) {
    if (!a || !b || a == b) return retain(a ? a : b);
    if (a->bit < b->bit) return merge(b, a);
    if (!a->bit && a->prefix == b->prefix)
        return retain(a->time > b->time || (a->time == b->time && a < b) ? a : b);
    if (!a->bit || above(b->prefix, a->bit) != a->prefix) {
        uint64_t bit = UINT64_C(1) << (63 - __builtin_clzll(a->prefix ^ b->prefix));
        bool swap = a->prefix & bit;
        return create(
            (Knowledge){above(a->prefix, bit), bit, {retain(swap ? b : a), retain(swap ? a : b)}});
    }
    bool twins = a->bit == b->bit;
    Knowledge *sides[2];
    for (int side = 0; side < 2; side++)
        sides[side] = merge(a->sides[side], twins                            ? b->sides[side]
                                            : side == !!(b->prefix & a->bit) ? b
                                                                             : NULL);
    bool is_a = sides[0] == a->sides[0] && sides[1] == a->sides[1],
         is_b = twins && sides[0] == b->sides[0] && sides[1] == b->sides[1];
    if (!is_a && !is_b) return create((Knowledge){a->prefix, a->bit, {sides[0], sides[1]}});
    release(sides[0]);
    release(sides[1]);
    return retain(is_a && (!is_b || a < b) ? a : b);
}

uint32_t knowledge_time(const Knowledge *knowledge, uint64_t key) {
    while (knowledge && knowledge->bit) knowledge = knowledge->sides[!!(key & knowledge->bit)];
    return knowledge && knowledge->prefix == key ? knowledge->time : 0;
}

void knowledge_join(Knowledge **to, Knowledge *more) {
    if (!more || *to == more) return;
    Knowledge *old = *to;
    *to = merge(old, more);
    release(old);
}

void knowledge_add(Knowledge **to, uint64_t key, uint32_t time) {
    if (time <= knowledge_time(*to, key)) return;
    Knowledge *leaf = create((Knowledge){key, .time = time}), *old = *to;
    *to = old ? merge(old, leaf) : leaf;
    if (old) release(leaf);
    release(old);
}

void knowledge_clear(Knowledge **knowledge) {
    release(*knowledge);
    *knowledge = NULL;
}

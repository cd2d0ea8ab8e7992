#include "simt/node_set.h"

#include <string.h>

bool node_set_has(const NodeSet *set, unsigned node) {
    ARRAY_EACH (word, *set)
        if (word->index == node / 64) return word->bits >> node % 64 & 1;
    return false;
}

bool node_set_add(Arena *arena, NodeSet *set, unsigned node, unsigned except) {
    NodeWord word = {node / 64, UINT64_C(1) << node % 64};
    return node != NO_NODE && node_set_add_all(arena, set, &(NodeSet){&word, 1}, except);
}

bool node_set_add_all(Arena *arena, NodeSet *set, const NodeSet *more, unsigned except) {
    bool grown = false;
    for (size_t i = 0, at = 0; i < more->count; i++) {
        NodeWord word = more->items[i];
        if (word.index == except / 64) word.bits &= ~(UINT64_C(1) << except % 64);
        if (!word.bits) continue;
        while (at < set->count && set->items[at].index < word.index) at++;
        if (at == set->count || set->items[at].index != word.index) {
            ARRAY_PUSH(arena, *set, word);
            memmove(&set->items[at + 1], &set->items[at], (set->count - 1 - at) * sizeof word);
            set->items[at] = (NodeWord){word.index};
        }
        grown |= (word.bits & ~set->items[at].bits) != 0;
        set->items[at].bits |= word.bits;
    }
    return grown;
}

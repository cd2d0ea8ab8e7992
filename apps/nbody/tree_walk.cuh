// Barnes and Hut's method, with quadrupoles. A warp holds neighbouring bodies and walks the tree as
// one, opening a cell if any of them is near it. So lanes never diverge, every load is a broadcast,
// and no stack is needed.
#pragma once
#include "tree_build.cuh"

namespace tree {

constexpr int WALK_THREADS = 64;
constexpr int UNIT_BODIES = 1024, UNIT_BLOCKS = UNIT_BODIES / WALK_THREADS;

template <Quantity QUANTITY, class Real>
__device__ inline void feel_cell(Vector<Real> &felt, const Cell<Real> &cell, Vector<Real> apart,
                                 Real distance2) {
    const Real inverse = reciprocal_root(distance2), inverse2 = inverse * inverse;
    // With a unit vector, no power of the distance is high enough to overflow.
    const Vector<Real> toward = apart * inverse;
    const Vector<Real> spread = {toward.dot({cell.xx, cell.xy, cell.xz}),
                                 toward.dot({cell.xy, cell.yy, cell.yz}),
                                 toward.dot({cell.xz, cell.yz, cell.zz})};
    const Real along = toward.dot(spread), trace = cell.xx + cell.yy + cell.zz;
    if (QUANTITY == POTENTIAL) {
        felt.x -= inverse * (cell.mass + inverse2 * (Real(1.5) * along - Real(0.5) * trace));
    } else {
        Vector<Real> pull =
            toward * (cell.mass + inverse2 * (Real(7.5) * along - Real(1.5) * trace));
        pull.add(spread, -3 * inverse2);
        felt.add(pull, inverse2);
    }
}

template <Quantity QUANTITY, class Real>
__device__ inline void feel_body(Vector<Real> &felt, Point<Real> other, Vector<Real> at,
                                 bool is_self, Real softening2) {
    const Vector<Real> apart = other.at - at;
    const Real inverse = reciprocal_root(apart.dot(apart, softening2));
    if (QUANTITY == ACCELERATION)
        felt.add(apart, other.mass * inverse * (inverse * inverse));
    else if (!is_self)
        felt.x -= other.mass * inverse;
}

// Consecutive units lie `stride` apart on the curve, so that any range of them is a fair sample.
template <Quantity QUANTITY, class Real>
__global__ void __launch_bounds__(WALK_THREADS)
    walk(Tree<Real> tree, int first_unit, int units, int stride, Real softening2, double *sums) {
    const int unit = (first_unit + blockIdx.x / UNIT_BLOCKS) * (long long)stride % units;
    const int warp = (blockIdx.x % UNIT_BLOCKS * WALK_THREADS + threadIdx.x) / WARP;
    const int start = unit * UNIT_BODIES + warp * WARP, own = start + threadIdx.x % WARP;
    if (start >= tree.count) return;
    const Vector<Real> at = tree.points[min(own, tree.count - 1)].at;
    Vector<Real> felt = {};

    const int cells = tree.first_cell[tree.count];
    for (int number = 0; number < cells;) {
        const Cell<Real> cell = tree.cells[number];
        const Vector<Real> apart = cell.centre - at;
        const Real distance2 = apart.dot(apart);
        if (!__any_sync(ALL_LANES, distance2 <= cell.reach2)) {
            feel_cell<QUANTITY>(felt, cell, apart, distance2 + softening2);
            number = cell.next;
        } else if (++number == cell.next) {
#pragma unroll 2
            for (int body = cell.first; body < cell.end; body++)
                feel_body<QUANTITY>(felt, tree.points[body], at, body == own, softening2);
        }
    }
    if (own >= tree.count) return;
    double *sum = sums + tree.sorted.values[own];
    sum[0] = felt.x, sum[tree.count] = felt.y, sum[2 * tree.count] = felt.z;
}

inline int unit_count(const Solver &solver) { return divide_up(solver.count, UNIT_BODIES); }

// Coprime with the number of units, and near its golden section.
inline int unit_stride(int units) {
    for (int stride = int(units * 0.618) + 1;; stride++) {
        int a = units, b = stride;
        while (const int rest = a % b) a = b, b = rest;
        if (b == 1) return stride;
    }
}

template <Quantity QUANTITY, class Real> void launch(const Solver &solver, int first, int end) {
    const Tree<Real> tree(solver);
    build(solver, tree);
    if (first == end) return;
    const int units = unit_count(solver);
    // One device does better in the curve's own order, which its caches favour.
    const int stride = end - first == units ? 1 : unit_stride(units);
    walk<QUANTITY><<<(end - first) * UNIT_BLOCKS, WALK_THREADS>>>(
        tree, first, units, stride, softening_squared<Real>(solver), solver.sums);
}

} // namespace tree

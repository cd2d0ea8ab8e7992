// Shows that a pair of loops is one loop, unrolled.
//
// The count is factor * groups + rest. For each way in which those two may be zero, the code is run
// on symbolic values twice: with the single loop alone, and as it is. One round of each loop, at an
// unknown place, must do what the lone loop does there, and the two runs must end alike.
#include "simt/unrolled.h"

#include "base/bits.h"
#include "simt/ir.h"
#include "simt/symbolic.h"

enum { GROUPS, REST, ROUND }; // an ATOM_COUNT's second word

// A phi of a loop. It grows by `step` in each round, or else `step` is NULL.
typedef struct {
    const Value *phi;
    const Form *first, *step;
} Carried;

typedef ARRAY(Carried) CarriedValues;

typedef struct {
    Symbolic state;
    const Form *done; // rounds
    const Block *from;
} Run;

typedef struct {
    const LoopPair *pair;
    Forms forms;
    Map facts;
    const Form *groups, *rest, *count, *low, *high, *step; // `high` is never inclusive
    Run lone, real;
    CarriedValues lone_phis;
} Proof;

static const Form *form_of(Run *run, LLVMValueRef ir) { return symbolic_form(&run->state, ir); }
static bool is_zero(const Form *form) { return !form->count && !form->constant; }

// ---- Loops

// How much each phi grows in a round that starts from unknown values.
static bool find_steps(Run *run, const Block *body, CarriedValues phis, const Form **steps) {
    Symbolic *state = &run->state;
    ARRAY_EACH (carried, phis)
        symbolic_bind(state, carried->phi->ir, symbolic_unknown(state, carried->phi->ir));
    state->memory = symbolic_unknown(state, body->condition)->terms[0].atom;
    if (!symbolic_run(state, body, true)) return false;
    for (size_t i = 0; i < phis.count; i++)
        steps[i] = form_add(state->forms, form_of(run, phi_input(phis.items[i].phi, body)), -1,
                            form_of(run, phis.items[i].phi->ir));
    return true;
}

static bool find_carried(Run *run, const Block *body, CarriedValues *phis) {
    Arena *arena = run->state.forms->arena;
    ARRAY_EACH (phi, body->values)
        if (value_is_phi(*phi))
            ARRAY_PUSH(arena, *phis, (Carried){*phi, form_of(run, phi_input(*phi, run->from))});
    const Form **steps = ARENA_NEW_ARRAY(arena, const Form *, 2 * phis->count);
    if (!find_steps(run, body, *phis, steps) || !find_steps(run, body, *phis, steps + phis->count))
        return false;
    for (size_t i = 0; i < phis->count; i++)
        if (steps[i] == steps[phis->count + i]) phis->items[i].step = steps[i];
    return true;
}

// The phi's value once its loop has done so many rounds. One that does not simply grow has a name
// for that only in the lone loop.
static const Form *value_after(Forms *forms, const Carried *carried, const Form *rounds) {
    if (is_zero(rounds)) return carried->first;
    if (carried->step)
        return form_add(forms, carried->first, 1, form_multiply(forms, carried->step, rounds));
    return form_of_atom(forms, carried->first->bits,
                        ATOM(forms, ATOM_OTHER, (uintptr_t)carried->phi, (uintptr_t)rounds));
}

// Runs rounds of the lone loop from `position`, and gives what its phis then hold.
static const Form **run_lone_rounds(Proof *proof, const Form *position, unsigned rounds) {
    const Block *body = proof->pair->single.body;
    CarriedValues phis = proof->lone_phis;
    const Form **held = ARENA_NEW_ARRAY(proof->forms.arena, const Form *, phis.count);
    for (size_t i = 0; i < phis.count; i++)
        held[i] = value_after(&proof->forms, &phis.items[i], position);
    for (unsigned round = 0; round < rounds; round++) {
        for (size_t i = 0; i < phis.count; i++)
            symbolic_bind(&proof->lone.state, phis.items[i].phi->ir, held[i]);
        symbolic_run(&proof->lone.state, body, true);
        for (size_t i = 0; i < phis.count; i++)
            held[i] = form_of(&proof->lone, phi_input(phis.items[i].phi, body));
    }
    return held;
}

// For each phi that does not simply grow, the lone loop's that it continues. NULL unless every one
// on both sides has a partner.
static const Carried **find_partners(Proof *proof, const Form *done, CarriedValues own) {
    const Carried **partners = ARENA_NEW_ARRAY(proof->forms.arena, const Carried *, own.count + 1);
    ARRAY_EACH (lone, proof->lone_phis) {
        if (lone->step) continue;
        size_t i = 0;
        while (i < own.count && (own.items[i].step || partners[i] ||
                                 own.items[i].first != value_after(&proof->forms, lone, done)))
            i++;
        if (i == own.count) return NULL;
        partners[i] = lone;
    }
    for (size_t i = 0; i < own.count; i++)
        if (!own.items[i].step && !partners[i]) return NULL;
    return partners;
}

// Whether the body, just run up to `position`, repeats exactly while it has rounds `left`.
static bool ends_in_time(Proof *proof, const Block *body, const Form *position, const Form *left,
                         bool is_last) {
    const LoopPair *pair = proof->pair;
    Forms *forms = &proof->forms;
    LLVMValueRef test = body->condition;
    if (ir_opcode(test) != LLVMICmp || body->successors[0] != body) return false;
    const Form *difference = form_add(forms, form_of(&proof->real, LLVMGetOperand(test, 0)), -1,
                                      form_of(&proof->real, LLVMGetOperand(test, 1)));
    LLVMIntPredicate predicate = LLVMGetICmpPredicate(test);
    if (predicate == LLVMIntNE) {
        const int64_t scales[] = {1, -1, pair->factor, -(int64_t)pair->factor};
        for (size_t i = 0; i < (body == pair->single.body ? 2 : COUNT_OF(scales)); i++)
            if (difference == form_times(forms, left, scales[i])) return true;
        return false;
    }
    if (predicate == (pair->is_signed ? LLVMIntSLE : LLVMIntULE))
        difference = form_plus(forms, difference, -1);
    else if (predicate != (pair->is_signed ? LLVMIntSLT : LLVMIntULT))
        return false;
    const Form *index = form_add(forms, proof->low, 1, form_multiply(forms, proof->step, position));
    return is_last && difference == form_add(forms, index, -1, proof->high);
}

// Afterwards only what the phis would next have held is known.
static void leave_loop(Run *run, const Block *body, CarriedValues own, const Carried **partners,
                       const Form *rounds) {
    Symbolic *state = &run->state;
    ARRAY_EACH (value, body->values)
        symbolic_bind(state, (*value)->ir, symbolic_unknown(state, (*value)->ir));
    for (size_t i = 0; i < own.count; i++) {
        const Value *next = flow_value(state->flow, phi_input(own.items[i].phi, body));
        if (next && next->block == body)
            symbolic_bind(state, next->ir,
                          partners && partners[i]
                              ? value_after(state->forms, partners[i], run->done)
                              : value_after(state->forms, &own.items[i], rounds));
    }
}

static bool run_lone_loop(Proof *proof, const Block *body) {
    if (!find_carried(&proof->lone, body, &proof->lone_phis)) return false;
    proof->lone.done = proof->count;
    leave_loop(&proof->lone, body, proof->lone_phis, NULL, proof->count);
    return true;
}

static bool run_real_loop(Proof *proof, const Block *body) {
    Run *run = &proof->real;
    Forms *forms = &proof->forms;
    bool single = body == proof->pair->single.body;
    const Form *rounds = single ? proof->rest : proof->groups;
    unsigned stride = single ? 1 : proof->pair->factor;
    CarriedValues own = {0};
    if (is_zero(rounds) || !find_carried(run, body, &own)) return false;
    const Carried **partners = find_partners(proof, run->done, own);
    if (!partners) return false;
    const Form *round = form_of_atom(forms, rounds->bits, ATOM(forms, ATOM_COUNT, ROUND, single));
    const Form *position = form_add(forms, run->done, stride, round);

    proof->lone.state.memory = run->state.memory;
    const Form **expected = run_lone_rounds(proof, position, stride);
    for (size_t i = 0; i < own.count; i++)
        symbolic_bind(&run->state, own.items[i].phi->ir,
                      partners[i] ? value_after(forms, partners[i], position)
                                  : value_after(forms, &own.items[i], round));
    symbolic_run(&run->state, body, true);
    if (run->state.memory != proof->lone.state.memory) return false;
    for (size_t i = 0; i < own.count; i++)
        if (partners[i] && form_of(run, phi_input(own.items[i].phi, body)) !=
                               expected[partners[i] - proof->lone_phis.items])
            return false;
    run->done = form_add(forms, run->done, stride, rounds);
    if (!ends_in_time(proof, body, form_plus(forms, position, stride),
                      form_plus(forms, form_add(forms, rounds, -1, round), -1),
                      run->done == proof->count))
        return false;
    leave_loop(run, body, own, partners, rounds);
    return true;
}

// ---- Guards

static bool holds(LLVMIntPredicate predicate, uint64_t a, uint64_t b) {
    return predicate == LLVMIntEQ    ? a == b
           : predicate == LLVMIntNE  ? a != b
           : predicate == LLVMIntULT ? a < b
           : predicate == LLVMIntULE ? a <= b
           : predicate == LLVMIntUGT ? a > b
                                     : a >= b;
}

// The edge taken when `a`, which is the count or a part of it less something, is compared with `b`.
static int edge_taken(Proof *proof, LLVMIntPredicate predicate, const Form *a, uint64_t b) {
    uint64_t less = -a->constant & low_bits(a->bits), factor = proof->pair->factor;
    const Form *whole = form_plus(&proof->forms, a, less),
               *grouped = form_times(&proof->forms, proof->groups, factor);
    bool has_rest = proof->rest->count && (whole == proof->count || whole == proof->rest),
         has_groups = proof->groups->count && (whole == proof->count || whole == grouped);
    uint64_t least = has_rest + has_groups * factor,
             most = has_groups ? low_bits(a->bits) : has_rest * (factor - 1);
    if (least < less || (whole->count && !has_rest && !has_groups)) return -1;
    least -= less, most -= less;
    bool first = holds(predicate, least, b);
    return (least < b && b < most) || first != holds(predicate, most, b) ? -1 : !first;
}

// The edge that a guard takes, or -1 if that is not certain.
static int guard_edge(Proof *proof, const Block *guard) {
    LLVMValueRef test = guard->condition;
    uint64_t bound, step = proof->step->constant;
    if (ir_opcode(test) != LLVMICmp || !ir_constant(LLVMGetOperand(test, 1), &bound)) return -1;
    LLVMIntPredicate predicate = LLVMGetICmpPredicate(test);
    if (predicate > LLVMIntULE) return -1;
    if (LLVMGetOperand(test, 0) != proof->pair->dividend)
        return edge_taken(proof, predicate, form_of(&proof->real, LLVMGetOperand(test, 0)), bound);
    if (proof->step->count || !step || bound % step ||
        (predicate != LLVMIntULT && predicate != LLVMIntUGE))
        return -1;
    return edge_taken(proof, predicate, form_plus(&proof->forms, proof->count, -1), bound / step);
}

// ---- Whole runs

// Runs a block, and gives the edge that leads on from it, or -1.
static int run_block(Proof *proof, Run *run, const Block *block) {
    const LoopPair *pair = proof->pair;
    bool lone = run == &proof->lone;
    if (block == pair->single.body || block == pair->unrolled.body)
        return (lone ? run_lone_loop : run_real_loop)(proof, block) ? block->successors[0] == block
                                                                    : -1;
    if (block != pair->start) {
        if (block->index > pair->end->index || block->loop != pair->start->loop) return -1;
        ARRAY_EACH (phi, block->values)
            if (value_is_phi(*phi))
                symbolic_bind(&run->state, (*phi)->ir, form_of(run, phi_input(*phi, run->from)));
        if (!symbolic_run(&run->state, block, false)) return -1;
    }
    if (block != pair->single.guard && block != pair->unrolled.guard)
        return block->successor_count == 1 ? 0 : -1;
    if (!lone) return guard_edge(proof, block);
    return block == pair->single.guard ? (int)pair->single.entering_edge
                                       : !pair->unrolled.entering_edge;
}

static bool run_code(Proof *proof, Run *run) {
    run->done = form_constant(&proof->forms, proof->count->bits, 0);
    for (const Block *block = proof->pair->start; block != proof->pair->end;) {
        int edge = run_block(proof, run, block);
        if (edge < 0 || is_back_edge(block, block->successors[edge])) return false;
        run->from = block;
        block = block->successors[edge];
    }
    return run->done == proof->count;
}

static bool is_used_afterwards(const LoopPair *pair, const Value *value) {
    for (LLVMUseRef use = LLVMGetFirstUse(value->ir); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        const Block *block = flow_block(pair->flow, LLVMGetInstructionParent(user));
        if (block && (block == pair->end
                          ? !LLVMIsAPHINode(user)
                          : block->index <= pair->start->index || block->index > pair->end->index))
            return true;
    }
    return false;
}

static bool runs_end_alike(Proof *proof) {
    const LoopPair *pair = proof->pair;
    Run *a = &proof->lone, *b = &proof->real;
    ARRAY_EACH (phi, pair->end->values)
        if (value_is_phi(*phi) &&
            form_of(a, phi_input(*phi, a->from)) != form_of(b, phi_input(*phi, b->from)))
            return false;
    for (unsigned i = pair->start->index + 1; i < pair->end->index; i++)
        ARRAY_EACH (value, pair->flow->blocks.items[i]->values)
            if (is_used_afterwards(pair, *value) &&
                map_get_address(&a->state.values, (*value)->ir) !=
                    map_get_address(&b->state.values, (*value)->ir))
                return false;
    return true;
}

// ---- The count

static void read_bounds(Proof *proof, Symbolic *state) {
    const LoopPair *pair = proof->pair;
    proof->low = symbolic_form(state, pair->low);
    proof->high = form_plus(&proof->forms, symbolic_form(state, pair->high), pair->inclusive);
    proof->step = symbolic_form(state, pair->step);
}

static const Form *maximum(Proof *proof, const Form *a, const Form *b) {
    return form_of_atom(&proof->forms, a->bits,
                        symbolic_maximum(&proof->forms, proof->pair->is_signed, a, b));
}

// Whether it is one of nvcc's ways to write high - low - 1, or else less than a step when that is.
static bool is_dividend(Proof *proof, const Form *dividend) {
    Forms *forms = &proof->forms;
    const Form *low = proof->low, *high = proof->high, *step = proof->step;
    const Form *end = form_plus(forms, form_add(forms, dividend, 1, low), 1);
    return end == high || end == maximum(proof, high, form_add(forms, low, 1, step)) ||
           end == form_add(forms, maximum(proof, low, form_add(forms, high, -1, step)), 1, step);
}

static void bind_both(Proof *proof, LLVMValueRef ir, const Form *form) {
    symbolic_bind(&proof->lone.state, ir, form);
    symbolic_bind(&proof->real.state, ir, form);
}

// With a step of 1, high - low is the count. This solves that for one of the unknowns in it.
static bool solve_for_span(Proof *proof) {
    Forms *forms = &proof->forms;
    const Form *span = form_add(forms, proof->high, -1, proof->low);
    for (const Term *term = span->terms; term < span->terms + span->count; term++) {
        if (term->factor != 1 || term->atom->words[0] != ATOM_VALUE) continue;
        LLVMValueRef unknown = (LLVMValueRef)term->atom->words[1];
        if (LLVMTypeOf(unknown) != LLVMTypeOf(proof->pair->count)) continue;
        const Form *others = form_add(forms, span, -1, form_of_atom(forms, 64, term->atom));
        bind_both(proof, unknown, form_add(forms, proof->count, -1, others));
        return true;
    }
    return false;
}

static void state_fact(Proof *proof, const Atom *atom, const Form *form) {
    map_put_address(proof->forms.arena, &proof->facts, atom, (void *)form);
}

// Ties the code's own arithmetic to the groups and the rest.
static bool establish_count(Proof *proof) {
    const LoopPair *pair = proof->pair;
    Forms *forms = &proof->forms;
    Symbolic plain = proof->lone.state;
    read_bounds(proof, &plain);
    if (pair->quotient ? !is_dividend(proof, symbolic_form(&plain, pair->dividend))
                       : !solve_for_span(proof))
        return false;
    if (pair->quotient) bind_both(proof, pair->quotient, form_plus(forms, proof->count, -1));
    read_bounds(proof, &proof->real.state);
    state_fact(proof, maximum(proof, proof->high, form_plus(forms, proof->low, 1))->terms[0].atom,
               proof->high);
    state_fact(proof, symbolic_and(forms, proof->count, pair->factor - 1), proof->rest);
    state_fact(proof, symbolic_and(forms, proof->count, -(uint64_t)pair->factor),
               form_times(forms, proof->groups, pair->factor));
    return form_of(&proof->real, pair->count) == proof->count &&
           (pair->quotient || form_add(forms, proof->high, -1, proof->low) == proof->count);
}

static bool shows_case(const LoopPair *pair, bool has_groups, bool has_rest) {
    Arena arena = {0};
    Proof proof = {pair, {&arena}};
    Forms *forms = &proof.forms;
    unsigned bits = ir_bits(LLVMTypeOf(pair->count));
    const Form *zero = form_constant(forms, bits, 0);
    proof.groups = has_groups ? form_of_atom(forms, bits, ATOM(forms, ATOM_COUNT, GROUPS)) : zero;
    proof.rest = has_rest ? form_of_atom(forms, bits, ATOM(forms, ATOM_COUNT, REST)) : zero;
    proof.count = form_add(forms, proof.rest, pair->factor, proof.groups);
    proof.lone.state = proof.real.state = (Symbolic){forms, pair->flow, &proof.facts};
    bool shown = establish_count(&proof) && run_code(&proof, &proof.lone) &&
                 run_code(&proof, &proof.real) && runs_end_alike(&proof);
    arena_free(&arena);
    return shown;
}

bool single_loop_suffices(const LoopPair *pair) {
    return symbolic_is_integer(pair->count) && LLVMTypeOf(pair->count) == LLVMTypeOf(pair->low) &&
           shows_case(pair, true, true) && shows_case(pair, true, false) &&
           shows_case(pair, false, true);
}

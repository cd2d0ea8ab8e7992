// The proof that a pair of loops is one loop, unrolled.
//
// The count is factor * groups + rest. For each way in which those two may be zero, the code is run
// on symbolic values twice: as it would be with the single loop alone, and as it is. One round of
// each loop, at an unknown place, must do what the lone loop does there, and the two runs must end
// with the same values.
#include "simt/unrolled.h"

#include "base/bits.h"
#include "simt/forms.h"
#include "simt/ir.h"

enum { MAX_DEPTH = 40, MAX_OPERANDS = 20 };

// The origins of atoms that are not a value of the IR.
enum { GROUPS = 1, REST, ROUND, CARRIED, OPERATION, MEMORY, UNKNOWN };

// A phi of a loop. It grows by `step` in each round, or else `step` is NULL.
typedef struct {
    const Value *phi;
    const Form *first, *step;
} Carried;

typedef ARRAY(Carried) CarriedValues;

typedef struct Run Run;

typedef struct {
    const LoopPair *pair;
    Forms forms;
    const Form *groups, *rest, *count;
    const Form *low, *high; // NULL while they are being worked out
    Run *lone_run;
    ARRAY(const Form *) positions; // numbers of rounds that are known to lie from 0 to the count
    CarriedValues lone;            // the lone loop's phis
    uintptr_t unknowns;
} Proof;

struct Run {
    Proof *proof;
    Map values;
    const Atom *memory; // changes with each store
    const Form *done;   // rounds
    const Block *from;
};

static unsigned form_bits(LLVMValueRef ir) {
    LLVMTypeRef type = LLVMTypeOf(ir);
    return ir_is_integer(type) ? MIN(ir_bits(type), 64) : 64;
}

static bool is_linear(LLVMValueRef ir) {
    return ir_is_integer(LLVMTypeOf(ir)) && ir_bits(LLVMTypeOf(ir)) <= 64;
}

static void bind(Run *run, LLVMValueRef ir, const Form *form) {
    map_put_address(run->proof->forms.arena, &run->values, ir, (void *)form);
}

static const Form *unknown(Proof *proof, LLVMValueRef ir) {
    Forms *forms = &proof->forms;
    return form_of_atom(forms, form_bits(ir), ATOM(forms, UNKNOWN, ++proof->unknowns));
}

// ---- One instruction

static const Form *evaluate(Run *run, LLVMValueRef ir, unsigned depth);
static const Form *form_of(Run *run, LLVMValueRef ir) { return evaluate(run, ir, MAX_DEPTH); }

// Names the instruction's operation on these operands.
static const Atom *operation(Run *run, const Value *value, const Form **operands, unsigned count) {
    AbiOp op = value->op;
    LLVMValueRef ir = value->ir;
    LLVMOpcode opcode = ir_opcode(ir);
    uintptr_t detail = opcode == LLVMICmp           ? LLVMGetICmpPredicate(ir)
                       : opcode == LLVMFCmp         ? LLVMGetFCmpPredicate(ir)
                       : opcode == LLVMExtractValue ? *LLVMGetIndices(ir)
                       : opcode == LLVMCall         ? (uintptr_t)LLVMGetCalledValue(ir)
                                                    : 0;
    bool sees_stores = abi_is_access(op.opcode) && op.order != ABI_READ_ONLY;
    uintptr_t words[MAX_OPERANDS + 12] = {OPERATION,
                                          opcode,
                                          (uintptr_t)LLVMTypeOf(ir),
                                          detail,
                                          op.variant,
                                          op.space,
                                          op.order,
                                          op.scope,
                                          op.rounding,
                                          sees_stores ? (uintptr_t)run->memory : 0};
    size_t length = 10;
    if (count && LLVMIsACastInst(ir))
        words[length++] = (uintptr_t)LLVMTypeOf(value_operand(value, 0));
    for (unsigned i = 0; i < count; i++) words[length++] = (uintptr_t)operands[i];
    return form_atom(&run->proof->forms, words, length);
}

// An index that lies from `low` to `high` is widened with no wrap.
static const Form *widened_index(Run *run, const Value *value, const Form *index) {
    const LoopPair *pair = run->proof->pair;
    Forms *forms = &run->proof->forms;
    const Form *low = run->proof->low;
    if (!low || low->bits != index->bits) return NULL;
    const Form *offset = form_add(forms, index, -1, low);
    bool from_zero = !low->count && !low->constant;
    if ((ir_opcode(value->ir) == LLVMSExt) != pair->is_signed && !(from_zero && pair->is_signed))
        return NULL;
    unsigned bits = form_bits(value->ir);
    ARRAY_EACH (position, run->proof->positions)
        if (offset == *position)
            return form_add(forms,
                            from_zero ? form_constant(forms, bits, 0)
                                      : form_of_atom(forms, bits, operation(run, value, &low, 1)),
                            1, offset);
    return NULL;
}

// nvcc writes max(high, low + 1) where it has not noticed that this is `high`.
static const Form *known_maximum(Proof *proof, const Value *value, const Form **operands) {
    if (!proof->low ||
        !ir_is_intrinsic(value->ir, proof->pair->is_signed ? "llvm.smax" : "llvm.umax"))
        return NULL;
    const Form *high = proof->high, *least = form_plus(&proof->forms, proof->low, 1);
    bool matches = (operands[0] == high && operands[1] == least) ||
                   (operands[1] == high && operands[0] == least);
    return matches ? high : NULL;
}

static const Form *masked_count(Proof *proof, const Form *value, const Form *mask) {
    uint64_t low = proof->pair->factor - 1;
    if (value != proof->count || mask->count) return NULL;
    if (mask->constant == low) return proof->rest;
    if (mask->constant != (~low & low_bits(mask->bits))) return NULL;
    return form_times(&proof->forms, proof->groups, proof->pair->factor);
}

// NULL if the result is no simpler than the operation.
static const Form *simplified(Run *run, const Value *value, const Form **operands) {
    Forms *forms = &run->proof->forms;
    const Form *a = operands[0], *b = operands[1];
    if (!is_linear(value->ir) || !a) return NULL;
    switch (ir_opcode(value->ir)) {
    case LLVMAdd: return form_add(forms, a, 1, b);
    case LLVMSub: return form_add(forms, a, -1, b);
    case LLVMMul: return b->count ? NULL : form_times(forms, a, b->constant);
    case LLVMShl:
        return b->count || b->constant >= a->bits
                   ? NULL
                   : form_times(forms, a, UINT64_C(1) << b->constant);
    case LLVMXor:
        return b->count || b->constant != low_bits(a->bits) ? NULL : form_add(forms, b, -1, a);
    case LLVMAnd: return masked_count(run->proof, a, b);
    case LLVMSExt:
    case LLVMZExt: return widened_index(run, value, a);
    case LLVMCall: return b ? known_maximum(run->proof, value, operands) : NULL;
    default: return NULL;
    }
}

static bool is_pure(const Value *value) {
    if (value->op.opcode) return abi_is_pure(value->op.opcode);
    return LLVMIsAInstruction(value->ir) && !value_is_phi(value) && !ir_callee(value->ir) &&
           ir_opcode(value->ir) != LLVMInsertValue;
}

static const Form *compute(Run *run, const Value *value, unsigned depth) {
    const Form *operands[MAX_OPERANDS] = {0};
    unsigned count = value_operand_count(value);
    if (count > MAX_OPERANDS) return unknown(run->proof, value->ir);
    for (unsigned i = 0; i < count; i++)
        operands[i] = evaluate(run, value_operand(value, i), depth);
    const Form *simple = simplified(run, value, operands);
    if (simple) return simple;
    const Atom *atom = operation(run, value, operands, count);
    if (abi_is_access(value->op.opcode) && value->op.opcode != ABI_LOAD) run->memory = atom;
    return form_of_atom(&run->proof->forms, form_bits(value->ir), atom);
}

// What has not been run was made before `start`, and is the same in every run.
static const Form *evaluate(Run *run, LLVMValueRef ir, unsigned depth) {
    const Form *form = map_get_address(&run->values, ir);
    if (form) return form;
    Forms *forms = &run->proof->forms;
    const Value *value = flow_value(run->proof->pair->flow, ir);
    uint64_t constant;
    if (is_linear(ir) && ir_constant(ir, &constant))
        form = form_constant(forms, form_bits(ir), constant);
    else if (value && depth && is_pure(value))
        form = compute(run, value, depth - 1);
    else
        form = form_of_atom(forms, form_bits(ir), ATOM(forms, (uintptr_t)ir));
    bind(run, ir, form);
    return form;
}

// Runs all but the phis. Only a loop's body may touch memory.
static bool run_block(Run *run, const Block *block, bool is_body) {
    ARRAY_EACH (item, block->values) {
        const Value *value = *item;
        if (value_is_phi(value)) continue;
        bool polls = value->op.opcode == ABI_LOAD && op_polls(value->op);
        if (!is_pure(value) && !(is_body && abi_is_access(value->op.opcode) && !polls))
            return false;
        if (value_operand_count(value) > MAX_OPERANDS) return false;
        bind(run, value->ir, compute(run, value, MAX_DEPTH));
    }
    return true;
}

// ---- Loops

static CarriedValues carried_values(Run *run, const Block *body) {
    Forms *forms = &run->proof->forms;
    CarriedValues all = {0};
    ARRAY_EACH (item, body->values) {
        const Value *phi = *item;
        if (!value_is_phi(phi)) break;
        Carried carried = {phi, form_of(run, phi_input(phi, run->from))};
        LLVMValueRef next = phi_input(phi, body);
        uint64_t step;
        if (is_linear(next) && ir_opcode(next) == LLVMAdd && LLVMGetOperand(next, 0) == phi->ir &&
            ir_constant(LLVMGetOperand(next, 1), &step))
            carried.step = form_constant(forms, form_bits(next), step);
        ARRAY_PUSH(forms->arena, all, carried);
    }
    return all;
}

// The phi's value once its loop has done so many rounds. Those that do not simply grow have a name
// for it only in the lone loop.
static const Form *value_after(Proof *proof, const Carried *carried, const Form *rounds) {
    Forms *forms = &proof->forms;
    if (!rounds->count && !rounds->constant) return carried->first;
    if (!carried->step)
        return form_of_atom(forms, carried->first->bits,
                            ATOM(forms, CARRIED, (uintptr_t)carried->phi, (uintptr_t)rounds));
    return form_add(forms, carried->first,
                    sign_extend(carried->step->constant, carried->step->bits), rounds);
}

static void note_position(Proof *proof, const Form *position) {
    ARRAY_PUSH(proof->forms.arena, proof->positions, position);
}

// Runs rounds of the lone loop from `position`, and gives what its phis then hold.
static const Form **run_lone_rounds(Run *run, const Form *position, unsigned rounds) {
    Proof *proof = run->proof;
    const Block *body = proof->pair->single.body;
    const Form **state = ARENA_NEW_ARRAY(proof->forms.arena, const Form *, proof->lone.count);
    for (size_t i = 0; i < proof->lone.count; i++)
        state[i] = value_after(proof, &proof->lone.items[i], position);
    for (unsigned round = 0; round < rounds; round++) {
        for (size_t i = 0; i < proof->lone.count; i++)
            bind(run, proof->lone.items[i].phi->ir, state[i]);
        if (!run_block(run, body, true)) return NULL;
        for (size_t i = 0; i < proof->lone.count; i++)
            state[i] = form_of(run, phi_input(proof->lone.items[i].phi, body));
    }
    return state;
}

// For each phi that does not simply grow, the lone loop's that it continues. NULL unless every one
// on both sides has a partner.
static const Carried **find_partners(Run *run, CarriedValues own) {
    Proof *proof = run->proof;
    const Carried **partners = ARENA_NEW_ARRAY(proof->forms.arena, const Carried *, own.count);
    ARRAY_EACH (lone, proof->lone) {
        if (lone->step) continue;
        size_t i = 0;
        while (i < own.count && (own.items[i].step || partners[i] ||
                                 own.items[i].first != value_after(proof, lone, run->done)))
            i++;
        if (i == own.count) return NULL;
        partners[i] = lone;
    }
    for (size_t i = 0; i < own.count; i++)
        if (!own.items[i].step && !partners[i]) return NULL;
    return partners;
}

// Whether the body, just run, repeats exactly while `position` has not reached `last`.
static bool ends_at(Run *run, const Block *body, const Form *position, const Form *last,
                    const Form *rounds_left, unsigned stride) {
    const LoopPair *pair = run->proof->pair;
    Forms *forms = &run->proof->forms;
    LLVMValueRef test = body->condition;
    if (ir_opcode(test) != LLVMICmp || body->successors[0] != body) return false;
    const Form *a = form_of(run, LLVMGetOperand(test, 0)),
               *b = form_of(run, LLVMGetOperand(test, 1));
    if (a->bits != position->bits) return false;
    if (LLVMGetICmpPredicate(test) == (pair->is_signed ? LLVMIntSLT : LLVMIntULT)) {
        const Form *low = run->proof->low;
        return a == form_add(forms, low, 1, position) && b == form_add(forms, low, 1, last);
    }
    const Form *difference = form_add(forms, a, -1, b);
    const int64_t scales[] = {1, -1, stride, -(int64_t)stride};
    for (size_t i = 0; i < COUNT_OF(scales); i++)
        if (difference == form_times(forms, rounds_left, scales[i]))
            return LLVMGetICmpPredicate(test) == LLVMIntNE;
    return false;
}

// Afterwards only what the phis would next have held is known.
static void leave_loop(Run *run, const Block *body, CarriedValues own, const Carried **partners,
                       const Form *rounds) {
    Proof *proof = run->proof;
    ARRAY_EACH (value, body->values) bind(run, (*value)->ir, unknown(proof, (*value)->ir));
    for (size_t i = 0; i < own.count; i++) {
        const Value *next = flow_value(proof->pair->flow, phi_input(own.items[i].phi, body));
        if (next && next->block == body)
            bind(run, next->ir,
                 own.items[i].step ? value_after(proof, &own.items[i], rounds)
                 : partners        ? value_after(proof, partners[i], run->done)
                                   : value_after(proof, &own.items[i], run->done));
    }
}

static void run_lone_loop(Run *run, const Block *body) {
    Proof *proof = run->proof;
    proof->lone = carried_values(run, body);
    run->done = proof->count;
    leave_loop(run, body, proof->lone, NULL, proof->count);
}

// Each of its `rounds` is to do `stride` of the lone loop's.
static bool run_loop(Run *run, const Block *body, const Form *rounds, unsigned stride) {
    Proof *proof = run->proof;
    Forms *forms = &proof->forms;
    if (!rounds->count) return false;
    CarriedValues own = carried_values(run, body);
    const Carried **partners = find_partners(run, own);
    if (!partners) return false;
    const Form *round = form_of_atom(forms, rounds->bits, ATOM(forms, ROUND, (uintptr_t)body));
    const Form *position = form_add(forms, run->done, stride, round),
               *last = form_add(forms, run->done, stride, rounds);
    for (unsigned i = 0; i <= stride; i++) note_position(proof, form_plus(forms, position, i));
    note_position(proof, last);

    Run *lone = proof->lone_run;
    run->memory = lone->memory = ATOM(forms, MEMORY);
    const Form **expected = run_lone_rounds(lone, position, stride);
    for (size_t i = 0; i < own.count; i++)
        bind(run, own.items[i].phi->ir,
             partners[i] ? value_after(proof, partners[i], position)
                         : value_after(proof, &own.items[i], round));
    if (!expected || !run_block(run, body, true) || run->memory != lone->memory) return false;
    for (size_t i = 0; i < own.count; i++)
        if (partners[i] && form_of(run, phi_input(own.items[i].phi, body)) !=
                               expected[partners[i] - proof->lone.items])
            return false;
    const Form *left = form_plus(forms, form_add(forms, rounds, -1, round), -1);
    if (!ends_at(run, body, form_plus(forms, position, stride), last, left, stride)) return false;
    run->done = last;
    leave_loop(run, body, own, partners, rounds);
    return true;
}

// ---- Whole runs

static bool holds(LLVMIntPredicate predicate, uint64_t a, uint64_t b) {
    return predicate == LLVMIntEQ    ? a == b
           : predicate == LLVMIntNE  ? a != b
           : predicate == LLVMIntULT ? a < b
           : predicate == LLVMIntULE ? a <= b
           : predicate == LLVMIntUGT ? a > b
                                     : a >= b;
}

// The edge that a guard takes, or -1 if that is not certain. It must compare a constant with the
// count or its parts, less something.
static int guard_edge(Run *run, const Block *guard) {
    Proof *proof = run->proof;
    Forms *forms = &proof->forms;
    LLVMValueRef test = guard->condition;
    if (ir_opcode(test) != LLVMICmp || LLVMGetICmpPredicate(test) > LLVMIntULE) return -1;
    const Form *a = form_of(run, LLVMGetOperand(test, 0)),
               *b = form_of(run, LLVMGetOperand(test, 1));
    uint64_t less = -a->constant & low_bits(a->bits), factor = proof->pair->factor;
    const Form *whole = form_plus(forms, a, less),
               *grouped = form_times(forms, proof->groups, factor);
    bool has_rest = proof->rest->count && (whole == proof->count || whole == proof->rest),
         has_groups = proof->groups->count && (whole == proof->count || whole == grouped);
    uint64_t least = has_rest + has_groups * factor,
             most = has_groups ? low_bits(a->bits) : has_rest * (factor - 1);
    if (b->count || least < less || (whole->count && !has_rest && !has_groups)) return -1;
    least -= less, most -= less;
    LLVMIntPredicate predicate = LLVMGetICmpPredicate(test);
    bool first = holds(predicate, least, b->constant),
         between = least < b->constant && b->constant < most;
    return between || first != holds(predicate, most, b->constant) ? -1 : !first;
}

static bool run_code(Run *run, bool lone) {
    Proof *proof = run->proof;
    const LoopPair *pair = proof->pair;
    run->done = form_constant(&proof->forms, proof->count->bits, 0);
    for (const Block *block = pair->start; block != pair->end;) {
        int edge = 0;
        if (block == pair->single.body || block == pair->unrolled.body) {
            bool single = block == pair->single.body;
            if (lone)
                run_lone_loop(run, block);
            else if (!run_loop(run, block, single ? proof->rest : proof->groups,
                               single ? 1 : pair->factor))
                return false;
            edge = block->successors[0] == block;
        } else if (block != pair->start) {
            if (block->index < pair->start->index || block->index > pair->end->index ||
                block->loop != pair->start->loop || !block->successor_count)
                return false;
            ARRAY_EACH (phi, block->values)
                if (value_is_phi(*phi))
                    bind(run, (*phi)->ir, form_of(run, phi_input(*phi, run->from)));
            if (!run_block(run, block, false)) return false;
        }
        if (block == pair->single.guard)
            edge = lone ? (int)pair->single.entering_edge : guard_edge(run, block);
        else if (block == pair->unrolled.guard)
            edge = lone ? !pair->unrolled.entering_edge : guard_edge(run, block);
        else if (block->condition && block != pair->single.body && block != pair->unrolled.body)
            return false;
        if (edge < 0 || is_back_edge(block, block->successors[edge])) return false;
        run->from = block;
        block = block->successors[edge];
    }
    return run->done == proof->count;
}

// Makes high - low the count, by solving for one of the unknowns in it.
static bool start_run(Proof *proof, Run *run) {
    const LoopPair *pair = proof->pair;
    Forms *forms = &proof->forms;
    const Form *count = proof->count;
    Run plain = {proof};
    proof->low = proof->high = NULL;
    const Form *span = form_add(forms, form_of(&plain, pair->high), -1, form_of(&plain, pair->low));
    *run = (Run){proof};
    for (size_t i = 0; i < span->count && span->bits == count->bits; i++) {
        Term term = span->terms[i];
        LLVMValueRef ir = (LLVMValueRef)atom_origin(term.atom);
        if (term.factor != 1 || atom_origin(term.atom) <= UNKNOWN) continue;
        const Form *others = form_add(forms, span, -1, form_of_atom(forms, span->bits, term.atom));
        bind(run, ir, form_add(forms, count, -1, others));
        const Form *low = form_of(run, pair->low), *high = form_of(run, pair->high);
        proof->low = low, proof->high = high;
        return form_add(forms, high, -1, low) == count && form_of(run, pair->count) == count;
    }
    return false;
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

static bool end_alike(Run *a, Run *b) {
    const LoopPair *pair = a->proof->pair;
    ARRAY_EACH (phi, pair->end->values)
        if (value_is_phi(*phi) &&
            form_of(a, phi_input(*phi, a->from)) != form_of(b, phi_input(*phi, b->from)))
            return false;
    for (unsigned i = pair->start->index + 1; i < pair->end->index; i++)
        ARRAY_EACH (value, pair->flow->blocks.items[i]->values)
            if (is_used_afterwards(pair, *value) && map_get_address(&a->values, (*value)->ir) !=
                                                        map_get_address(&b->values, (*value)->ir))
                return false;
    return true;
}

static bool proves_case(const LoopPair *pair, bool has_groups, bool has_rest) {
    Arena arena = {0};
    Proof proof = {pair, {&arena}};
    Forms *forms = &proof.forms;
    unsigned bits = form_bits(pair->count);
    const Form *zero = form_constant(forms, bits, 0);
    proof.groups = has_groups ? form_of_atom(forms, bits, ATOM(forms, GROUPS)) : zero;
    proof.rest = has_rest ? form_of_atom(forms, bits, ATOM(forms, REST)) : zero;
    proof.count = form_add(forms, proof.rest, pair->factor, proof.groups);
    note_position(&proof, zero);
    note_position(&proof, proof.count);
    Run lone, real;
    proof.lone_run = &lone;
    bool proved = start_run(&proof, &lone) && start_run(&proof, &real) && run_code(&lone, true) &&
                  run_code(&real, false) && end_alike(&lone, &real);
    arena_free(&arena);
    return proved;
}

bool single_loop_suffices(const LoopPair *pair) {
    return is_linear(pair->count) && proves_case(pair, true, true) &&
           proves_case(pair, true, false) && proves_case(pair, false, true);
}

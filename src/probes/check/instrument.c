#include "probes/check/instrument.h"

#include "abi/services.h"
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

typedef struct {
    uint64_t barriers, warp_operations;
} Waits;

bool is_marked(const Instrument *in, const bool *marks, LLVMValueRef ir) {
    const Value *value = flow_value(in->flow, ir);
    return value && marks[value->index];
}

bool *mark_values(Instrument *in, bool holds(const Instrument *, const bool *, const Value *)) {
    bool *marks = ARENA_NEW_ARRAY(in->arena, bool, in->flow->values.count);
    for (bool changed = true; changed;) {
        changed = false;
        ARRAY_EACH (value, in->flow->values)
            if (!marks[(*value)->index] && holds(in, marks, *value))
                marks[(*value)->index] = changed = true;
    }
    return marks;
}

void position_after(const Instrument *in, const Value *value) {
    LLVMValueRef next = LLVMGetNextInstruction(value->ir);
    while (LLVMIsAPHINode(next)) next = LLVMGetNextInstruction(next);
    LLVMPositionBuilderBefore(in->b, next);
}

// ---- Sites

static LLVMValueRef add_site(Instrument *in, AbiOp op, CheckSite site) {
    site.site = op.site;
    site.opcode = op.opcode;
    site.variant = op.variant;
    site.space = op.space;
    ARRAY_PUSH(in->arena, in->sites, site);
    return ir_int(in->i32, in->sites.count - 1);
}

static LLVMValueRef call(const Instrument *in, const char *name, LLVMTypeRef result,
                         const LLVMValueRef *operands, unsigned count) {
    return probe_call(in->b, arena_format(in->arena, CHECK_PREFIX "%s", name), 0, result, operands,
                      count);
}

static void add_waits(Waits *to, Waits more) {
    to->barriers |= more.barriers;
    to->warp_operations |= more.warp_operations;
}

static const Loop *outermost_loop(const Block *block) {
    const Loop *loop = block->loop;
    while (loop && loop->parent) loop = loop->parent;
    return loop;
}

// Gives each wait its bit, and finds for each block the waits that lead to it and that it cannot
// reach again.
static Waits *find_past_waits(Instrument *in, uint8_t *bits) {
    const Flow *flow = in->flow;
    Waits *past = ARENA_NEW_ARRAY(in->arena, Waits, flow->blocks.count),
          *after = ARENA_NEW_ARRAY(in->arena, Waits, flow->blocks.count);
    ARRAY_EACH (item, flow->blocks) {
        const Loop *loop = outermost_loop(*item);
        unsigned group = loop ? loop->header->index : (*item)->index;
        ARRAY_EACH (before, (*item)->predecessors)
            if ((*before)->index < group) {
                const Loop *left = outermost_loop(*before);
                add_waits(&past[group], after[left ? left->header->index : (*before)->index]);
            }
        past[(*item)->index] = past[group];
        add_waits(&after[group], past[group]);
        ARRAY_EACH (value, (*item)->values) {
            AbiOpcode opcode = (*value)->op.opcode;
            bool barrier = opcode == ABI_BARRIER || opcode == ABI_BARRIER_COUNT;
            unsigned *given = barrier ? &in->barrier_bits : &in->warp_bits;
            bits[(*value)->index] = CHECK_NO_BIT;
            if ((!barrier && !abi_is_warp_wait(opcode)) || *given == CHECK_NO_BIT) continue;
            *(barrier ? &after[group].barriers : &after[group].warp_operations) |= UINT64_C(1)
                                                                                   << *given;
            bits[(*value)->index] = (*given)++;
        }
    }
    return past;
}

// ---- Probes

static void use_operands(const Instrument *in, const Value *value, unsigned count) {
    for (unsigned i = 0; i < count; i++) taint_use(in, taint_of(in, value_operand(value, i)));
}

static CheckSite describe_access(const Instrument *in, const Value *access, Waits past) {
    AbiOp op = access->op;
    bool stores = op.opcode == ABI_STORE;
    LLVMTypeRef type = LLVMTypeOf(stores ? value_operand(access, 1) : access->ir);
    unsigned elements = stores ? value_operand_count(access) - 1 : ir_member_count(type);
    const char *text = in->simt->thread.sites[op.site].opcode;
    CheckSite site = {past.barriers,
                      past.warp_operations,
                      .bytes = elements * ir_bits(ir_member(type, 0)) / 8,
                      .elements = elements,
                      .strength = strength_of(in, access),
                      .releases = op.opcode != ABI_LOAD && op.order >= ABI_RELEASE,
                      .wide = op.scope != ABI_SCOPE_BLOCK,
                      .quiet = in->quiet[access->index],
                      .polls = is_relaxed_poll(in, access),
                      .observes = op.opcode == ABI_ATOMIC && LLVMGetFirstUse(access->ir),
                      .rounds = op.opcode == ABI_ATOMIC && strstr(text, ".add") &&
                                (strstr(text, ".f") || strstr(text, ".bf"))};
    for (unsigned i = 0; stores && i < elements; i++)
        site.tainted |= taint_of(in, value_operand(access, i + 1)) != NULL;
    return site;
}

static void probe_access(Instrument *in, const Value *access, Waits past) {
    AbiOp op = access->op;
    CheckSite site = describe_access(in, access, past);
    if (op.opcode != ABI_LOAD && op.space <= ABI_GLOBAL)
        base_note_write(in, value_operand(access, 0));
    LLVMValueRef base = base_of(in, value_operand(access, 0));
    LLVMPositionBuilderBefore(in->b, access->ir);
    use_operands(in, access, op.opcode == ABI_ATOMIC ? 2 : 1);
    LLVMValueRef address = value_operand(access, 0);
    LLVMValueRef guard = site.quiet ? quiet_load_is_suspect(in, address, base, site.bytes)
                         : op.space == ABI_CONSTANT
                             ? constant_load_is_suspect(in, access->ir, base, site.bytes)
                             : NULL;
    LLVMValueRef operands[MAX_PROBE_OPERANDS] = {
        add_site(in, op, site), guard ? ir_int(in->i32, 0) : taint_take_used(in),
        LLVMBuildZExtOrBitCast(in->b, address, in->i64, ""), base};
    unsigned fixed = 4, count = fixed;
    for (unsigned i = 0; site.tainted && i < site.elements; i++)
        operands[count++] = taint_or_zero(in, value_operand(access, i + 1));
    for (unsigned i = 0; op.opcode == ABI_STORE && i < site.elements; i++)
        operands[count++] = value_operand(access, i + 1);
    LLVMTypeRef taints = !in->may_be_tainted[access->index] ? NULL
                         : ir_is_aggregate(LLVMTypeOf(access->ir))
                             ? LLVMArrayType2(in->i32, site.elements)
                             : in->i32;
    if (guard) operands[count++] = guard;

    LLVMValueRef result =
        guard ? probe_call_guarded(in->b, CHECK_PREFIX "access", taints, operands, count)
              : call(in, "access", taints, operands, count);
    if (taints) in->taints[access->index] = result;
    // A kernel with no fence may still wait for another kernel that has one.
    if (site.strength == CHECK_PLAIN || op.opcode == ABI_STORE ||
        (!in->table.synchronises && !LLVMGetFirstUse(access->ir)))
        return;
    position_after(in, access);
    call(in, "acquire", NULL, operands, fixed);
}

static void probe_barrier(Instrument *in, const Value *barrier, uint8_t bit) {
    in->ranges.count = 0;
    bool of_block = barrier->op.opcode <= ABI_BARRIER_ARRIVE;
    LLVMValueRef zero = ir_int(in->i32, 0),
                 operands[] = {add_site(in, barrier->op, (CheckSite){.bit = bit}),
                               of_block ? value_operand(barrier, 0) : zero,
                               of_block ? value_operand(barrier, 1) : zero};
    if (barrier->op.opcode != ABI_CLUSTER_WAIT)
        call(in, "arrive", NULL, operands, COUNT_OF(operands));
    position_after(in, barrier);
    if (barrier->op.opcode != ABI_BARRIER_ARRIVE && barrier->op.opcode != ABI_CLUSTER_ARRIVE)
        call(in, "depart", NULL, operands, COUNT_OF(operands));
}

// A ballot first gathers the lanes, and tells which of them came. What a shuffle takes from a lane
// that did not is undefined.
static void probe_warp_operation(Instrument *in, const Value *value, uint8_t bit) {
    LLVMBuilderRef b = in->b;
    LLVMValueRef members = value_operand(value, 0),
                 site = add_site(in, value->op, (CheckSite){.bit = bit});
    LLVMValueRef present = abi_build(b, (AbiOp){ABI_BALLOT, .site = value->op.site}, in->i32,
                                     OPERANDS(members, ir_nonzero(b, ir_int(in->i32, 1))));
    call(in, "converge", NULL, OPERANDS(site, members, present));
    if (value->op.opcode != ABI_SHUFFLE) return;
    LLVMValueRef source = value_operand(value, 2), taint = taint_of(in, value_operand(value, 1));
    taint = taint ? abi_build(b, value->op, in->i32, OPERANDS(members, taint, source))
                  : ir_int(in->i32, 0);
    LLVMValueRef came =
        ir_nonzero(b, ir_with_constant(b, LLVMAnd, LLVMBuildLShr(b, present, source, ""), 1));
    in->taints[value->index] = LLVMBuildSelect(
        b, came, taint,
        ir_int(in->i32, (in->sites.count - 1) << TAINT_ORIGIN_SHIFT | TAINT_BYTES | TAINT_COMPUTED),
        "");
}

static void probe_service(Instrument *in, const Value *value) {
    const char *name = ir_name(value_operand(value, 0));
    if (strncmp(name, ABI_SERVICE_PREFIX, strlen(ABI_SERVICE_PREFIX)) != 0) return;
    name += strlen(ABI_SERVICE_PREFIX);
    use_operands(in, value, value_operand_count(value));
    in->table.samples_textures |= !strcmp(name, "sample");
    in->table.launches_children |=
        !strcmp(name, "prepare_child") || !strcmp(name, "parameter_buffer");
    bool is_checked = !strcmp(name, "allocate_checked"),
         allocates = is_checked || !strcmp(name, "allocate") || !strcmp(name, "allocate_aligned");
    if (!allocates && strcmp(name, "release") != 0) return;
    if (allocates) position_after(in, value);
    LLVMValueRef site = add_site(in, value->op, (CheckSite){0}), argument = value_operand(value, 1);
    LLVMValueRef address = allocates ? value->ir : argument,
                 bytes = is_checked ? value_operand(value, 2) : argument;
    // cudaMalloc returns its status, and stores the address through its first argument.
    if (is_checked)
        address = LLVMBuildSelect(
            in->b, ir_nonzero(in->b, value->ir), ir_int(in->i64, 0),
            abi_build(in->b, (AbiOp){ABI_LOAD, .space = ABI_GENERIC, .site = value->op.site},
                      in->i64, &argument, 1),
            "");
    call(in, allocates ? "allocate" : "release", NULL, OPERANDS(site, site, address, bytes));
}

// A surface's texels lie in an array, which has no address that the program knows.
static bool is_probed_access(const Value *value) {
    if (!abi_is_access(value->op.opcode) || value->op.space == ABI_PARAMETER) return false;
    LLVMValueRef address = value_operand(value, 0);
    return abi_decode(address).opcode != ABI_GANG_CALL ||
           strcmp(ir_name(abi_operand(address, 0)), ABI_SERVICE_PREFIX "surface_address") != 0;
}

static void probe_value(Instrument *in, const Value *value, Waits past, uint8_t bit) {
    AbiOp op = value->op;
    if (!ir_opcode(value->ir)) return;
    if (op.opcode != ABI_LOAD && op.opcode != ABI_SHUFFLE) taint_compute(in, value);
    LLVMPositionBuilderBefore(in->b, value->ir);
    if (is_probed_access(value))
        probe_access(in, value, past);
    else if (abi_is_barrier(op.opcode))
        probe_barrier(in, value, bit);
    else if (abi_is_warp_wait(op.opcode))
        probe_warp_operation(in, value, bit);
    else if (op.opcode == ABI_GANG_CALL)
        probe_service(in, value);
    else if (op.opcode == ABI_TRAP)
        call(in, "use", NULL, OPERANDS(add_site(in, op, (CheckSite){0}), taint_take_used(in)));
    else if (op.opcode == ABI_FENCE)
        call(in, "fence", NULL,
             OPERANDS(add_site(in, op, (CheckSite){.wide = op.scope != ABI_SCOPE_BLOCK})));
}

static bool has_barrier(const Block *block) {
    ARRAY_EACH (value, block->values)
        if ((*value)->op.opcode == ABI_BARRIER || (*value)->op.opcode == ABI_BARRIER_COUNT)
            return true;
    return false;
}

// A thread that skips a barrier may touch no more memory. It differs from one that returns early in
// going round the barrier's loop, or on to the test that guards the next barrier.
static void probe_bypass(Instrument *in, const Block *block, Waits past, const bool *barriers) {
    bool is_latch = block->loop && block->loop->latch == block, laps = false, skips = false,
         guards = false;
    if (!is_latch && !(past.barriers && block->condition && block->predecessors.count > 1)) return;
    ARRAY_EACH (item, in->flow->blocks) {
        const Block *other = *item;
        if (!barriers[other->index] || block_dominates(other, block)) continue;
        laps |= is_latch && other->loop == block->loop;
        skips |= other->index < block->index;
        guards |= other->dominator == block;
    }
    if (laps || (skips && guards))
        call(in, "bypass", NULL,
             OPERANDS(add_site(in, (AbiOp){0}, (CheckSite){past.barriers, .ends_lap = laps})));
}

static void probe_function(Instrument *in, LLVMValueRef function) {
    in->flow = flow_build(in->arena, function);
    uint8_t *bits = ARENA_NEW_ARRAY(in->arena, uint8_t, in->flow->values.count);
    const Waits *past = find_past_waits(in, bits);
    bool *barriers = ARENA_NEW_ARRAY(in->arena, bool, in->flow->blocks.count);
    ARRAY_EACH (block, in->flow->blocks) barriers[(*block)->index] = has_barrier(*block);
    in->quiet = find_quiet_loads(in);
    in->probes_constants = NULL;
    base_begin(in);
    taint_begin(in);
    ARRAY_EACH (item, in->flow->blocks) {
        const Block *block = *item;
        in->ranges.count = 0;
        ARRAY_EACH (value, block->values)
            probe_value(in, *value, past[block->index], bits[(*value)->index]);
        LLVMValueRef end = LLVMGetBasicBlockTerminator(block->ir);
        LLVMPositionBuilderBefore(in->b, end);
        probe_bypass(in, block, past[block->index], barriers);
        if (block->condition) taint_use(in, taint_of(in, block->condition));
        if (ir_opcode(end) == LLVMRet)
            call(in, "use", NULL, OPERANDS(ir_int(in->i32, 0), taint_take_used(in)));
    }
    taint_finish(in);
}

// ---- The module

// Finds the functions that a thread runs, as against those that take a whole gang.
static void survey(Instrument *in, Map *seen, LLVMValueRef function) {
    if (map_get_address(seen, function)) return;
    map_put_address(in->arena, seen, function, function);
    EACH_BLOCK (block, function) {
        EACH_INSTRUCTION (instruction, block) {
            AbiOp op = abi_decode(instruction);
            in->has_fence |= op.opcode == ABI_FENCE;
            in->table.has_cluster_barrier |= op.opcode == ABI_CLUSTER_ARRIVE;
            in->table.synchronises |=
                op.opcode == ABI_FENCE || (abi_is_access(op.opcode) && op.order >= ABI_ACQUIRE);
            if (ir_callee(instruction)) survey(in, seen, ir_callee(instruction));
        }
    }
}

static void drop_idle_uses(const Instrument *in) {
    LLVMValueRef probe = LLVMGetNamedFunction(in->simt->thread.module, CHECK_PREFIX "use");
    for (LLVMUseRef use = probe ? LLVMGetFirstUse(probe) : NULL, next; use; use = next) {
        next = LLVMGetNextUse(use);
        if (LLVMIsNull(abi_operand(LLVMGetUser(use), 2)))
            LLVMInstructionEraseFromParent(LLVMGetUser(use));
    }
}

static void export_table(Instrument *in) {
    size_t bytes = in->sites.count * sizeof(CheckSite);
    CheckTable *table = arena_alloc(in->arena, 1, sizeof *table + bytes);
    *table = in->table;
    table->site_count = in->sites.count;
    table->digest = XXH3_64bits(in->simt->name, strlen(in->simt->name)) + table->site_count;
    for (size_t i = 1; i < in->sites.count; i++) {
        const AbiSite *site = &in->simt->thread.sites[in->sites.items[i].site];
        const char *file = site->file ? site->file : "";
        table->digest = XXH3_64bits_withSeed(
            file, strlen(file), table->digest + ((uint64_t)site->line << 32 | site->ptx_line));
        table->sites[i] = in->sites.items[i];
    }
    probes_export(in->simt->thread.module, table, sizeof *table + bytes);
}

bool insert_check_probes(Simt *simt, const PtxProgram *program, Error *error) {
    LLVMModuleRef module = simt->thread.module;
    LLVMContextRef context = LLVMGetModuleContext(module);
    Instrument in = {simt->arena,
                     simt,
                     program,
                     LLVMCreateBuilderInContext(context),
                     LLVMInt32TypeInContext(context),
                     LLVMInt64TypeInContext(context)};
    add_site(&in, (AbiOp){0}, (CheckSite){0}); // site 0 is nowhere
    Map of_thread = {0};
    survey(&in, &of_thread, simt->thread.kernel);
    for (LLVMValueRef function = LLVMGetFirstFunction(module); function;
         function = LLVMGetNextFunction(function))
        if (map_get_address(&of_thread, function)) probe_function(&in, function);
    LLVMDisposeBuilder(in.b);
    base_remove_marks(module);
    export_table(&in);
    if (!simt_run_passes(
            simt,
            "function(sroa<preserve-cfg>,instsimplify,early-cse,instsimplify,adce,loop-simplify,lcssa)",
            error))
        return false;
    drop_idle_uses(&in);
    return true;
}

// Which functions an indirect call can reach. A prototype allows every function of its signature
// whose address the program takes, all of which must then be compiled. But where the pointer is
// only ever moved or selected from functions' addresses, those are all that it can be.
#include "ptx/layout.h"
#include "ptx/parser.h"

enum { MAX_STEPS = 64 }; // keeps the time linear

// What flows into a register.
typedef struct {
    ARRAY(const PtxOperand *) copied;
    bool computed;
    const PtxInstruction *visitor;
} Sources;

static void mark_computed(Sources *sources, const PtxOperand *operand, bool in_call) {
    if (operand->kind == PTX_OPERAND_REGISTER && (operand->written || in_call))
        sources[operand->reg->index].computed = true;
    for (unsigned i = 0; operand->kind >= PTX_OPERAND_VECTOR && i < operand->count; i++)
        mark_computed(sources, &operand->items[i], operand->kind == PTX_OPERAND_LIST);
}

static Sources *find_sources(Parser *p) {
    Sources *sources = ARENA_NEW_ARRAY(&p->scratch, Sources, p->function->registers.count);
    ARRAY_EACH (parameter, p->function->signature.parameters)
        for (unsigned i = 0; i < (*parameter)->alias_count; i++)
            sources[(*parameter)->alias[i].index].computed = true;
    ARRAY_EACH (instruction, p->body) {
        const PtxOperand *operands = instruction->operands;
        const char *name = instruction->opcode->name;
        unsigned copied = !strcmp(name, "mov") ? 1 : !strcmp(name, "selp") ? 2 : 0;
        if (instruction->operand_count <= copied || operands->kind != PTX_OPERAND_REGISTER)
            copied = 0;
        for (unsigned i = 1; i <= copied; i++)
            ARRAY_PUSH(&p->scratch, sources[operands->reg->index].copied, &operands[i]);
        for (unsigned i = 0; !copied && i < instruction->operand_count; i++)
            mark_computed(sources, &operands[i], false);
    }
    return sources;
}

// A list of functions, or NULL if the pointer could be anything.
static PtxOperand *trace(Parser *p, Sources *sources, const PtxInstruction *call,
                         const PtxOperand *pointer) {
    const PtxOperand *seen[MAX_STEPS] = {pointer};
    unsigned count = 1;
    for (unsigned i = 0; i < count; i++) {
        if (seen[i]->kind == PTX_OPERAND_FUNCTION ||
            (seen[i]->kind == PTX_OPERAND_INTEGER && !seen[i]->value))
            continue;
        if (seen[i]->kind != PTX_OPERAND_REGISTER) return NULL;
        Sources *flow = &sources[seen[i]->reg->index];
        if (flow->visitor == call) continue;
        if (flow->computed || count + flow->copied.count > MAX_STEPS) return NULL;
        flow->visitor = call;
        ARRAY_EACH (source, flow->copied) seen[count++] = *source;
    }
    PtxOperand *list = ARENA_NEW(p->arena, PtxOperand);
    *list = (PtxOperand){PTX_OPERAND_LIST, .items = ARENA_NEW_ARRAY(p->arena, PtxOperand, count)};
    for (unsigned i = 0; i < count; i++) {
        if (seen[i]->kind != PTX_OPERAND_FUNCTION) continue;
        list->items[list->count++] = *seen[i];
        note_callee(p, seen[i]->function);
    }
    return list;
}

void find_call_targets(Parser *p) {
    Sources *sources = NULL;
    ARRAY_EACH (instruction, p->body) {
        PtxCall call;
        if (!ptx_split_call(p->program, instruction, &call) || call.function || call.targets)
            continue;
        if (!sources) sources = find_sources(p);
        // Each use of a label has its own copy.
        const PtxOperand *prototype = &instruction->operands[instruction->operand_count - 1];
        if (prototype->kind != PTX_OPERAND_LABEL ||
            !(prototype->label->targets = trace(p, sources, instruction, call.target)))
            ARRAY_PUSH(p->arena, p->function->indirect, call.signature);
    }
}

// Runs one thread's instructions on forms.
//
// Arithmetic is exact, with one exception. nvcc moves the widening of an index into and out of a
// loop, because in C an index never wraps. So here too, widening keeps the form of an index: of
// whatever is made outside a loop's body, or follows the count of its rounds.
#pragma once
#include "simt/flow.h"
#include "simt/forms.h"

typedef struct {
    Forms *forms;
    const Flow *flow;
    const Map *facts; // from an operation's atom to a form that it is known to equal
    Map values;
    const Atom *memory; // changes with each store
} Symbolic;

bool symbolic_is_integer(LLVMValueRef ir);
const Form *symbolic_unknown(Symbolic *state, LLVMValueRef like); // equal to nothing else
void symbolic_bind(Symbolic *state, LLVMValueRef ir, const Form *form);

// What has been neither run nor bound is worked out from its operands, or else stands for itself.
const Form *symbolic_form(Symbolic *state, LLVMValueRef ir);

// Runs all but the phis. False if something cannot be: only a loop's body may touch memory.
bool symbolic_run(Symbolic *state, const Block *block, bool is_body);

// The atoms of two operations, for stating facts.
const Atom *symbolic_and(Forms *forms, const Form *a, uint64_t mask);
const Atom *symbolic_maximum(Forms *forms, bool is_signed, const Form *a, const Form *b);

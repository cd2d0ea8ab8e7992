// Symbolic values, for proving that two computations agree.
//
// A form is a constant plus a multiple of each of some atoms, modulo 2^bits. An atom stands for
// anything else: an unknown, or an operation on forms. Each is made once, so equal ones are the
// same pointer.
#pragma once
#include "base/map.h"
#include <stdint.h>

typedef struct Atom Atom;

typedef struct {
    const Atom *atom;
    uint64_t factor;
} Term;

typedef struct {
    uint64_t bits, constant, count;
    Term terms[]; // by their atoms' addresses; no factor is 0
} Form;

// A zeroed Forms with an arena is ready.
typedef struct {
    Arena *arena;
    Map made;
} Forms;

// The atom that these words name, the first of which is its `origin`.
const Atom *form_atom(Forms *forms, const uintptr_t *words, size_t count);
uintptr_t atom_origin(const Atom *atom);
#define ATOM(forms, ...)                                                                           \
    form_atom(forms, (uintptr_t[]){__VA_ARGS__}, COUNT_OF(((uintptr_t[]){__VA_ARGS__})))

const Form *form_constant(Forms *forms, unsigned bits, uint64_t value);
const Form *form_of_atom(Forms *forms, unsigned bits, const Atom *atom);

// a + factor * b, at the width of `a`. The terms of `b` are taken as whole numbers.
const Form *form_add(Forms *forms, const Form *a, uint64_t factor, const Form *b);
const Form *form_plus(Forms *forms, const Form *a, uint64_t constant);
const Form *form_times(Forms *forms, const Form *a, uint64_t factor);

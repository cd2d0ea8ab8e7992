// Polynomials, for showing that two computations agree.
//
// A form is a constant plus a multiple of each of some atoms, modulo 2^bits. An atom stands for any
// other whole number: an unknown, an operation on forms, or a product of atoms. Each is made once,
// so equal ones are the same pointer.
#pragma once
#include "base/map.h"
#include <stdbool.h>
#include <stdint.h>

// An atom's first word says what it stands for.
typedef enum {
    ATOM_COUNT,   // of a loop's rounds
    ATOM_PRODUCT, // of the atoms that follow, in the order of their addresses
    ATOM_VALUE,   // the LLVMValueRef that follows
    ATOM_OTHER,
} AtomKind;

typedef struct {
    uintptr_t length, words[];
} Atom;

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
    Map atoms, forms;
} Forms;

const Atom *form_atom(Forms *forms, const uintptr_t *words, size_t count);
#define ATOM(forms, ...)                                                                           \
    form_atom(forms, (uintptr_t[]){__VA_ARGS__}, COUNT_OF(((uintptr_t[]){__VA_ARGS__})))

const Form *form_constant(Forms *forms, unsigned bits, uint64_t value);
const Form *form_of_atom(Forms *forms, unsigned bits, const Atom *atom);

// Widening takes the factors and the constant as signed.
const Form *form_resize(Forms *forms, const Form *a, unsigned bits);

// Each has the width of `a`.
const Form *form_add(Forms *forms, const Form *a, uint64_t factor, const Form *b); // a + factor * b
const Form *form_plus(Forms *forms, const Form *a, uint64_t constant);
const Form *form_times(Forms *forms, const Form *a, uint64_t factor);
const Form *form_multiply(Forms *forms, const Form *a, const Form *b);

// Whether an ATOM_COUNT is a factor of any term.
bool form_has_count(const Form *form);

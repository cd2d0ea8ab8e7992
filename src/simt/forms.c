#include "simt/forms.h"

#include "base/bits.h"
#include <string.h>

struct Atom {
    uintptr_t kind, words[]; // the kind is 0, which no form's width is
};

static const void *intern(Forms *forms, void *made, size_t bytes) {
    const void *earlier = map_get(&forms->made, made, bytes);
    if (earlier) return earlier;
    map_put(forms->arena, &forms->made, made, bytes, made);
    return made;
}

const Atom *form_atom(Forms *forms, const uintptr_t *words, size_t count) {
    size_t bytes = sizeof(Atom) + count * sizeof *words;
    Atom *atom = arena_alloc(forms->arena, 1, bytes);
    memcpy(atom->words, words, count * sizeof *words);
    return intern(forms, atom, bytes);
}

uintptr_t atom_origin(const Atom *atom) { return atom->words[0]; }

static Form *start_form(Forms *forms, unsigned bits, uint64_t constant, size_t most_terms) {
    Form *form = arena_alloc(forms->arena, 1, sizeof(Form) + most_terms * sizeof(Term));
    form->bits = bits;
    form->constant = constant & low_bits(bits);
    return form;
}

static const Form *finish_form(Forms *forms, Form *form) {
    return intern(forms, form, sizeof(Form) + form->count * sizeof(Term));
}

const Form *form_constant(Forms *forms, unsigned bits, uint64_t value) {
    return finish_form(forms, start_form(forms, bits, value, 0));
}

const Form *form_of_atom(Forms *forms, unsigned bits, const Atom *atom) {
    Form *form = start_form(forms, bits, 0, 1);
    form->terms[form->count++] = (Term){atom, 1};
    return finish_form(forms, form);
}

static uintptr_t rank(const Form *form, size_t term) {
    return term < form->count ? (uintptr_t)form->terms[term].atom : UINTPTR_MAX;
}

const Form *form_add(Forms *forms, const Form *a, uint64_t factor, const Form *b) {
    Form *sum = start_form(forms, a->bits, a->constant + factor * b->constant, a->count + b->count);
    for (size_t i = 0, j = 0; i < a->count || j < b->count;) {
        uintptr_t next = MIN(rank(a, i), rank(b, j));
        Term term = {(const Atom *)next};
        if (rank(a, i) == next) term.factor += a->terms[i++].factor;
        if (rank(b, j) == next) term.factor += factor * b->terms[j++].factor;
        term.factor &= low_bits(a->bits);
        if (term.factor) sum->terms[sum->count++] = term;
    }
    return finish_form(forms, sum);
}

const Form *form_plus(Forms *forms, const Form *a, uint64_t constant) {
    return form_add(forms, a, constant, form_constant(forms, a->bits, 1));
}

const Form *form_times(Forms *forms, const Form *a, uint64_t factor) {
    return form_add(forms, form_constant(forms, a->bits, 0), factor, a);
}

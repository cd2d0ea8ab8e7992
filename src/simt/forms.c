#include "simt/forms.h"

#include "base/bits.h"
#include <string.h>

static const void *intern(Arena *arena, Map *known, void *made, size_t bytes) {
    const void *earlier = map_get(known, made, bytes);
    if (earlier) return earlier;
    map_put(arena, known, made, bytes, made);
    return made;
}

const Atom *form_atom(Forms *forms, const uintptr_t *words, size_t count) {
    size_t bytes = sizeof(Atom) + count * sizeof *words;
    Atom *atom = arena_alloc(forms->arena, 1, bytes);
    atom->length = count;
    memcpy(atom->words, words, count * sizeof *words);
    return intern(forms->arena, &forms->atoms, atom, bytes);
}

static Form *start_form(Forms *forms, unsigned bits, uint64_t constant, size_t most_terms) {
    Form *form = arena_alloc(forms->arena, 1, sizeof(Form) + most_terms * sizeof(Term));
    form->bits = bits;
    form->constant = constant & low_bits(bits);
    return form;
}

static const Form *finish_form(Forms *forms, Form *form) {
    return intern(forms->arena, &forms->forms, form, sizeof(Form) + form->count * sizeof(Term));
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
    Form *sum = start_form(forms, a->bits, a->constant + factor * sign_extend(b->constant, b->bits),
                           a->count + b->count);
    for (size_t i = 0, j = 0; i < a->count || j < b->count;) {
        uintptr_t next = MIN(rank(a, i), rank(b, j));
        Term term = {(const Atom *)next};
        if (rank(a, i) == next) term.factor += a->terms[i++].factor;
        if (rank(b, j) == next) term.factor += factor * sign_extend(b->terms[j++].factor, b->bits);
        term.factor &= low_bits(a->bits);
        if (term.factor) sum->terms[sum->count++] = term;
    }
    return finish_form(forms, sum);
}

const Form *form_plus(Forms *forms, const Form *a, uint64_t constant) {
    return form_add(forms, a, constant, form_constant(forms, 64, 1));
}

const Form *form_times(Forms *forms, const Form *a, uint64_t factor) {
    return form_add(forms, form_constant(forms, a->bits, 0), factor, a);
}

const Form *form_resize(Forms *forms, const Form *a, unsigned bits) {
    return form_add(forms, form_constant(forms, bits, 0), 1, a);
}

// The atoms that are multiplied in `atom`, which may be itself alone.
static size_t factor_count(const Atom *atom) {
    return atom->words[0] == ATOM_PRODUCT ? atom->length - 1 : 1;
}
static uintptr_t factor_at(const Atom *atom, size_t index) {
    if (index == factor_count(atom)) return UINTPTR_MAX;
    return atom->words[0] == ATOM_PRODUCT ? atom->words[1 + index] : (uintptr_t)atom;
}

static const Atom *product(Forms *forms, const Atom *a, const Atom *b) {
    size_t length = 1 + factor_count(a) + factor_count(b);
    uintptr_t *words = ARENA_NEW_ARRAY(forms->arena, uintptr_t, length);
    words[0] = ATOM_PRODUCT;
    for (size_t i = 0, j = 0, next = 1; next < length; next++)
        words[next] = factor_at(a, i) < factor_at(b, j) ? factor_at(a, i++) : factor_at(b, j++);
    return form_atom(forms, words, length);
}

const Form *form_multiply(Forms *forms, const Form *a, const Form *b) {
    b = form_resize(forms, b, a->bits);
    const Form *sum = form_add(forms, form_times(forms, a, b->constant), a->constant,
                               form_plus(forms, b, -b->constant));
    for (const Term *x = a->terms; x < a->terms + a->count; x++)
        for (const Term *y = b->terms; y < b->terms + b->count; y++)
            sum = form_add(forms, sum, x->factor * y->factor,
                           form_of_atom(forms, 64, product(forms, x->atom, y->atom)));
    return sum;
}

bool form_has_count(const Form *form) {
    for (const Term *term = form->terms; term < form->terms + form->count; term++)
        for (size_t i = 0; i < factor_count(term->atom); i++)
            if (((const Atom *)factor_at(term->atom, i))->words[0] == ATOM_COUNT) return true;
    return false;
}

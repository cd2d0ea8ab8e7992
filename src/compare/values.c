#include "compare/values.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { NEIGHBOURS = 64 };

// ---- Types.

static ValueType type_named(const char *name, size_t length) {
    static const struct {
        const char *name;
        ValueType type;
    } known[] = {
        {"float", {VALUE_FLOAT, 4}},
        {"double", {VALUE_DOUBLE, 8}},
        {"__half", {VALUE_HALF, 2}},
        {"__nv_bfloat16", {VALUE_BFLOAT, 2}},
        {"bool", {VALUE_UNSIGNED, 1}},
        {"char", {VALUE_SIGNED, 1}},
        {"signed char", {VALUE_SIGNED, 1}},
        {"unsigned char", {VALUE_UNSIGNED, 1}},
        {"uchar", {VALUE_UNSIGNED, 1}},
        {"short", {VALUE_SIGNED, 2}},
        {"unsigned short", {VALUE_UNSIGNED, 2}},
        {"ushort", {VALUE_UNSIGNED, 2}},
        {"int", {VALUE_SIGNED, 4}},
        {"unsigned int", {VALUE_UNSIGNED, 4}},
        {"uint", {VALUE_UNSIGNED, 4}},
        {"long", {VALUE_SIGNED, 8}},
        {"unsigned long", {VALUE_UNSIGNED, 8}},
        {"ulong", {VALUE_UNSIGNED, 8}},
        {"longlong", {VALUE_SIGNED, 8}},
        {"ulonglong", {VALUE_UNSIGNED, 8}},
        {"long long", {VALUE_SIGNED, 8}},
        {"unsigned long long", {VALUE_UNSIGNED, 8}},
    };
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        size_t stem = strlen(known[i].name);
        // As float4, or double4_32a.
        bool is_vector = length > stem && strchr("1234", name[stem]) &&
                         (length == stem + 1 || name[stem + 1] == '_');
        if ((length == stem || is_vector) && !strncmp(name, known[i].name, stem))
            return known[i].type;
    }
    return UNKNOWN_VALUES;
}

static int nesting(char c) { return (c == '(' || c == '<') - (c == ')' || c == '>'); }

ValueType value_type_of_parameter(Arena *arena, const char *signature, unsigned index) {
    const char *start = strrchr(signature, ')');
    if (!start) return UNKNOWN_VALUES;
    for (int depth = -1; depth && start > signature;) depth += nesting(*--start);
    const char *end = ++start;
    for (int depth = 0; *end && (depth += nesting(*end)) >= 0; end++) {
        if (depth || *end != ',') continue;
        if (!index) break;
        index--;
        start = end + strlen(", ");
    }
    char *text = arena_strndup(arena, start, end - start), *star = strchr(text, '*');
    if (index || !star || strchr(star + 1, '*')) return UNKNOWN_VALUES;
    const char *qualifier = strstr(text, " const") ?: strstr(text, " volatile");
    return type_named(text, (qualifier && qualifier < star ? qualifier : star) - text);
}

// ---- Values.

static uint64_t bits_at(const unsigned char *bytes, unsigned size) {
    uint64_t bits = 0;
    memcpy(&bits, bytes, size);
    return bits;
}

static double half_value(uint16_t bits) {
    int exponent = bits >> 10 & 31, fraction = bits & 1023;
    double size = exponent == 31 ? (fraction ? NAN : INFINITY)
                  : exponent     ? ldexp(1024 + fraction, exponent - 25)
                                 : ldexp(fraction, -24);
    return bits >> 15 ? -size : size;
}

static double real_at(ValueType type, const unsigned char *bytes) {
    union {
        uint64_t bits;
        float narrow;
        double wide;
    } value = {bits_at(bytes, type.size)};
    if (type.kind == VALUE_HALF) return half_value(value.bits);
    if (type.kind == VALUE_BFLOAT) value.bits <<= 16;
    return type.kind == VALUE_DOUBLE ? value.wide : value.narrow;
}

static int ascending(const void *first, const void *second) {
    double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

// A sum that cancels keeps the error of its terms, whose size its neighbours suggest.
static double typical_size(const Results *results, ValueType type, size_t offset) {
    double sizes[NEIGHBOURS];
    size_t count = 0;
    for (size_t at = offset - offset % (NEIGHBOURS * (size_t)type.size);
         count < NEIGHBOURS && at + type.size <= results->size; at += type.size) {
        double size = fabs(real_at(type, results->card + at));
        sizes[count++] = isfinite(size) ? size : 0;
    }
    qsort(sizes, count, sizeof *sizes, ascending);
    return count ? sizes[(count - 1) / 2] : 0;
}

// Numbers below `least` are taken for integers.
static bool reals_are_close(const Results *results, ValueType type, size_t offset, double tolerance,
                            double least) {
    double card = real_at(type, results->card + offset), cpu = real_at(type, results->cpu + offset);
    double size = fmax(fabs(card), fabs(cpu)), gap = fabs(card - cpu);
    if (isnan(card) || isnan(cpu)) return !least && isnan(card) && isnan(cpu);
    if (isinf(size) || size < least) return false;
    return gap <= tolerance * size || gap <= tolerance * typical_size(results, type, offset);
}

// Any change to a double's low word is a small one, so a guess at doubles must be much stricter.
static bool guess_close(const Results *results, size_t offset) {
    size_t pair = offset - offset % sizeof(double);
    return reals_are_close(results, (ValueType){VALUE_FLOAT, 4}, offset, results->tolerance,
                           1e-20) ||
           (pair + sizeof(double) <= results->size &&
            reals_are_close(results, (ValueType){VALUE_DOUBLE, 8}, pair, results->tolerance * 1e-8,
                            1e-100));
}

bool values_are_close(const Results *results, size_t offset) {
    ValueType type = results->type;
    double tolerance = results->tolerance;
    if (!tolerance || type.kind == VALUE_SIGNED || type.kind == VALUE_UNSIGNED) return false;
    if (type.kind == VALUE_UNKNOWN) return guess_close(results, offset);
    // Rounding to a narrow format can turn the least difference into a whole step.
    if (type.kind == VALUE_HALF) tolerance = fmax(tolerance, 0x1p-9);
    if (type.kind == VALUE_BFLOAT) tolerance = fmax(tolerance, 0x1p-6);
    return reals_are_close(results, type, offset, tolerance, 0);
}

const char *value_text(Arena *arena, ValueType type, const unsigned char *bytes) {
    uint64_t bits = bits_at(bytes, type.size);
    unsigned spare = 64 - 8 * type.size;
    switch (type.kind) {
    case VALUE_SIGNED: return arena_format(arena, "%ld", (int64_t)(bits << spare) >> spare);
    case VALUE_UNSIGNED: return arena_format(arena, "%lu", bits);
    case VALUE_DOUBLE: return arena_format(arena, "%.17g", real_at(type, bytes));
    case VALUE_UNKNOWN:
        return arena_format(arena, "0x%08lx (as an int %d, as a float %.9g)", bits, (int32_t)bits,
                            real_at(type, bytes));
    default: return arena_format(arena, "%.9g", real_at(type, bytes));
    }
}

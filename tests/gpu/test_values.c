// The types that `heddle compare` reads from a kernel's signature.
#include "compare/values.h"

// cmocka needs these first.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

static void a_vector_is_compared_as_its_elements(void **state) {
    (void)state;
    static const char signature[] =
        "k(ushort4*, longlong2 const*, ulong1*, double4_32a*, float3*, float4x4*, int**)";
    static const ValueType types[] = {{VALUE_UNSIGNED, 2}, {VALUE_SIGNED, 8}, {VALUE_UNSIGNED, 8},
                                      {VALUE_DOUBLE, 8},   {VALUE_FLOAT, 4},  {VALUE_UNKNOWN, 4},
                                      {VALUE_UNKNOWN, 4}};
    Arena arena = {0};
    for (unsigned i = 0; i < COUNT_OF(types); i++) {
        ValueType type = value_type_of_parameter(&arena, signature, i);
        assert_memory_equal(&type, &types[i], sizeof type);
    }
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_vector_is_compared_as_its_elements)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

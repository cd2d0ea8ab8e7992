// Kernels that are large enough to be compiled in parts give what C gives.
#include "fixture.h"
#include <stdlib.h>

enum { THREADS = 80, STEPS = 600, ROUNDS = 3 };

static void run(const char *text, unsigned *results) {
    CUdeviceptr out = zeros(THREADS * sizeof *results);
    OK(cuModuleLoadData(&module, text));
    OK(cuLaunchKernel(kernel("k"), 1, 1, 1, THREADS, 1, 1, 0, NULL, (void *[]){&out}, NULL));
    OK(cuMemcpyDtoH(results, out, THREADS * sizeof *results));
}

#define BEGIN                                                                                      \
    ".entry k(.param .u64 out) { .reg .b32 x, y, n, t; .reg .b64 a; .reg .pred p;\n"               \
    "ld.param.u64 a, [out]; mov.u32 x, %tid.x; mad.wide.u32 a, x, 4, a; mov.u32 y, x;\n"

// One loop around many branches, some of which leave it.
static unsigned branching_in_c(unsigned x) {
    unsigned y = x, stored = 0;
    for (unsigned round = 0; round < ROUNDS; round++) {
        for (unsigned i = 0; i < STEPS; i++) {
            x = x * 1664525 + i;
            if (x >> 31) stored = y ^= x;
            if (i % 50 == 0 && x < 1u << 27) return stored + y;
        }
    }
    return stored + y;
}

TEST(values_and_masks_pass_between_the_parts_of_a_loop) {
    char *text;
    size_t size;
    FILE *ptx = open_memstream(&text, &size);
    (void)fputs(PTX_HEADER BEGIN "mov.u32 n, 0; AGAIN:\n", ptx);
    for (int i = 0; i < STEPS; i++) {
        (void)fprintf(ptx,
                      "mad.lo.u32 x, x, 1664525, %d; setp.ge.s32 p, x, 0; @p bra L%d;\n"
                      "xor.b32 y, y, x; st.global.u32 [a], y; L%d:\n",
                      i, i, i);
        if (i % 50 == 0) (void)fputs("setp.lt.u32 p, x, 1 << 27; @p bra END;\n", ptx);
    }
    (void)fprintf(ptx,
                  "add.u32 n, n, 1; setp.lt.u32 p, n, %d; @p bra AGAIN;\n"
                  "END: ld.global.u32 t, [a]; add.u32 t, t, y; st.global.u32 [a], t; }",
                  ROUNDS);
    assert_int_equal(fclose(ptx), 0);
    unsigned results[THREADS];
    run(text, results);
    for (unsigned i = 0; i < THREADS; i++) assert_int_equal(results[i], branching_in_c(i));
    free(text);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_CONTEXT(values_and_masks_pass_between_the_parts_of_a_loop),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

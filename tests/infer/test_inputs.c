// Images, .npy files, the choice of a range, and the risk to a class.
#include "accuracy/calibration.h"
#include "accuracy/classes.h"
#include "support.h"
#include <math.h>
#include <png.h>
#include <turbojpeg.h>

static const Preparation AS_IT_IS = {{0, 0, 0}, {1, 1, 1}, 1};

static void read_file(const char *path, Shape shape, Preparation preparation, unsigned count,
                      float *values) {
    Arena arena = {0};
    Samples samples = {&arena, shape, preparation};
    samples_add(&samples, path);
    assert_int_equal(samples_read(&samples, 0, count, values), count);
    arena_free(&arena);
}

static void write_png(const char *path, unsigned format, int width, int height,
                      const void *pixels) {
    png_image image = {
        .version = PNG_IMAGE_VERSION, .width = width, .height = height, .format = format};
    assert_true(png_image_write_to_file(&image, path, 0, pixels, 0, NULL));
}

static void every_kind_of_png_gives_the_same_values(void **state) {
    (void)state;
    write_png("rgb.png", PNG_FORMAT_RGB, 2, 1, (uint8_t[]){51, 51, 51, 204, 204, 204});
    write_png("grey.png", PNG_FORMAT_GRAY, 2, 1, (uint8_t[]){51, 204});
    write_png("alpha.png", PNG_FORMAT_GA, 2, 1, (uint8_t[]){51, 255, 204, 9});
    write_png("deep.png", PNG_FORMAT_LINEAR_Y, 2, 1, (uint16_t[]){51 * 257, 204 * 257});
    const char *paths[] = {"rgb.png", "grey.png", "alpha.png", "deep.png"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        float values[6];
        read_file(paths[i], SHAPE(3, 1, 2), AS_IT_IS, 1, values);
        for (int k = 0; k < 6; k++) assert_near(values[k], k % 2 ? 0.8f : 0.2f, 1e-6f);
    }
}

static void an_image_is_centred_shrunk_and_normalised(void **state) {
    (void)state;
    uint8_t pixels[16][32][3];
    for (int y = 0; y < 16; y++)
        for (int x = 0; x < 32; x++)
            memcpy(pixels[y][x], (uint8_t[]){8 * x, 8 * y, x % 2 * 200}, 3);
    write_png("ramps.png", PNG_FORMAT_RGB, 32, 16, pixels);
    float values[4][4][3];
    read_file("ramps.png", SHAPE(4, 4, 3), (Preparation){{0, 0, 0.5f}, {1, 1, 2}, 0.5f}, 1,
              **values);
    for (int i = 0; i < 4; i++) {
        assert_near(values[0][i][0], 8 * (12.5f + 2 * i) / 255, 1e-5f);
        assert_near(values[i][0][1], 8 * (4.5f + 2 * i) / 255, 1e-5f);
        assert_near(values[i][i][2], (100.0f / 255 - 0.5f) / 2, 1e-5f);
    }
}

static void a_photograph_is_turned_upright(void **state) {
    (void)state;
    uint8_t quarters[16][16];
    for (int i = 0; i < 256; i++) quarters[i / 16][i % 16] = 80 * (i / 128 * 2 + i % 16 / 8);
    uint8_t *jpeg = NULL;
    unsigned long size = 0;
    tjhandle handle = tjInitCompress();
    assert_false(
        tjCompress2(handle, *quarters, 16, 0, 16, TJPF_GRAY, &jpeg, &size, TJSAMP_GRAY, 100, 0));
    // The stored quarters that end up at the top left and top right, for each EXIF orientation.
    static const int TOP[][2] = {{0, 1}, {1, 0}, {3, 2}, {2, 3}, {0, 2}, {2, 0}, {3, 1}, {1, 3}};
    for (int turn = 1; turn <= 8; turn++) {
        char exif[] = "\xff\xd8\xff\xe1\0\x22"
                      "Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0?\0\0\0\0\0\0";
        *(char *)memchr(exif, '?', sizeof exif) = turn;
        FILE *file = file_create("turned.jpg");
        fwrite(exif, 1, sizeof exif - 1, file);
        fwrite(jpeg + 2, 1, size - 2, file);
        file_finish(file, "turned.jpg");
        float values[256];
        read_file("turned.jpg", SHAPE(1, 16, 16), AS_IT_IS, 1, values);
        assert_near(values[0] * 255, 80 * TOP[turn - 1][0], 2);
        assert_near(values[15] * 255, 80 * TOP[turn - 1][1], 2);
    }
    tjFree(jpeg);
    tjDestroy(handle);
}

static void check_npy(const char *type, const char *by_columns, const void *data, size_t size) {
    FILE *file = file_create("array.npy");
    fwrite("\x93NUMPY\1\0\x76\0", 1, 10, file);
    int length =
        fprintf(file, "{'descr': '%s', 'fortran_order': %s, 'shape': (2, 2), }", type, by_columns);
    fprintf(file, "%*s\n", 0x75 - length, "");
    fwrite(data, 1, size, file);
    file_finish(file, "array.npy");
    float values[4];
    read_file("array.npy", SHAPE(2), AS_IT_IS, 2, values);
    assert_memory_equal(values, ((float[]){1, 2, 3, 4}), sizeof values);
}

static void every_kind_of_npy_gives_the_same_values(void **state) {
    (void)state;
    check_npy("<f4", "False", (float[]){1, 2, 3, 4}, 16);
    check_npy("<f8", "True", (double[]){1, 3, 2, 4}, 32);
    check_npy(">f2", "False", "\x3c\0\x40\0\x42\0\x44\0", 8);
}

static void percentile_and_entropy_drop_outliers_and_nothing_else(void **state) {
    (void)state;
    unsigned long long bins[HISTOGRAM_BINS];
    for (int i = 0; i < HISTOGRAM_BINS; i++) bins[i] = 1000;
    assert_int_equal(bins_by_percentile(bins, 100), HISTOGRAM_BINS);
    assert_int_equal(bins_by_percentile(bins, 75), HISTOGRAM_BINS * 3 / 4);
    assert_int_equal(bins_by_entropy(bins, 128), HISTOGRAM_BINS);

    for (int i = 0; i < HISTOGRAM_BINS; i++) bins[i] = 1e6 * exp(-i / 20.0);
    bins[HISTOGRAM_BINS - 1] = 1;
    assert_in_range(bins_by_percentile(bins, 99.9), 136, 141); // 20 ln 1000 is 138
    assert_in_range(bins_by_entropy(bins, 128), 128, 300);
}

static void the_risk_foretells_how_often_the_best_class_changes(void **state) {
    (void)state;
    enum { CLASSES = 10, PIXELS = 50, SAMPLES = 400, COUNT = SAMPLES * CLASSES * PIXELS };
    static float exact[COUNT], noisy[COUNT];
    unsigned short seed[3] = {0};
    for (size_t i = 0; i < COUNT; i++) {
        exact[i] = -log(1 - erand48(seed));
        noisy[i] = exact[i] + 7 + (erand48(seed) - 0.5) / 5; // what all classes gain is harmless
    }
    Scores all = {SHAPE(SAMPLES, CLASSES, 5, 10), exact, COUNT}, few = all;
    few.count = 10 * CLASSES * PIXELS;
    assert_int_equal(classes_picked(all), SAMPLES * PIXELS);
    double changed = 1 - (double)classes_shared(all, noisy) / (SAMPLES * PIXELS);
    Risk risk = risk_begin(few);
    risk_add(&risk, few, noisy);
    assert_near(risk_share(risk) / changed, 1, 0.2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_of_png_gives_the_same_values),
        cmocka_unit_test(an_image_is_centred_shrunk_and_normalised),
        cmocka_unit_test(a_photograph_is_turned_upright),
        cmocka_unit_test(every_kind_of_npy_gives_the_same_values),
        cmocka_unit_test(percentile_and_entropy_drop_outliers_and_nothing_else),
        cmocka_unit_test(the_risk_foretells_how_often_the_best_class_changes),
    };
    return cmocka_run_group_tests(tests, enter_folder, remove_folder);
}

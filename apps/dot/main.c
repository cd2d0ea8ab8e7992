// heddle-dot
#include "app.h"
#include "compare.h"
#include "table.h"
#include <cuda_runtime_api.h>
#include <getopt.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char HELP[] =
    "usage: heddle-dot [OPTION]...\n"
    "Computes a dot product exactly, and compares the result and the time with those of atomicAdd,\n"
    "one CPU thread and OpenMP.\n"
    "\n"
    "  --size N          elements in each vector (16777216)\n"
    "  --seed N          of the random elements, which lie between -1 and 1 (1)\n"
    "  --spread BITS     scales each by a random power of two, up to 2^BITS either way (0)\n"
    "  --input FILE      takes the columns x and y of a CSV instead; with no y, sums x\n"
    "  --sum             sums x\n"
    "  --precision NAME  single or double (single, or double for --input)\n"
    "  --no-times        compares only the results\n"
    "  --help, --version\n"
    "\n"
    "  heddle-dot --size 1e8\n"
    "  heddle-dot --input ledger.csv --no-times\n";

typedef struct {
    uint64_t size, seed, spread;
    const char *input, *precision;
    bool sum, no_times;
} Options;

static Options parse_options(int argc, char **argv) {
    static const struct option NAMES[] = {
        {"size", required_argument, NULL, 'n'},   {"seed", required_argument, NULL, 'r'},
        {"spread", required_argument, NULL, 'w'}, {"input", required_argument, NULL, 'i'},
        {"sum", no_argument, NULL, 's'},          {"precision", required_argument, NULL, 'p'},
        {"no-times", no_argument, NULL, 't'},     {"help", no_argument, NULL, 'h'},
        {"version", no_argument, NULL, 'v'},      {0}};
    Options options = {.size = 1 << 24, .seed = 1};
    const char *random_option = NULL;
    for (int option, place = 0; (option = getopt_long(argc, argv, "", NAMES, &place)) != -1;) {
        const char *name = NAMES[place].name;
        if (strchr("nrw", option)) random_option = name;
        switch (option) {
        case 'n': options.size = option_count(name, optarg, 1, 1ull << 40); break;
        case 'r': options.seed = option_count(name, optarg, 0, UINT32_MAX); break;
        case 'w': options.spread = option_count(name, optarg, 0, 1000); break;
        case 'i': options.input = optarg; break;
        case 's': options.sum = true; break;
        case 'p': options.precision = optarg; break;
        case 't': options.no_times = true; break;
        case 'h': fputs(HELP, stdout), exit(0);
        case 'v': puts("heddle-dot " HEDDLE_VERSION), exit(0);
        default: fail_usage("--help lists the options");
        }
    }
    if (optind < argc) fail_usage("'%s' is not an option. A CSV goes after --input.", argv[optind]);
    if (random_option && options.input) fail_usage("--%s cannot go with --input", random_option);
    return options;
}

static bool wants_doubles(const Options *options) {
    if (!options->precision) return options->input;
    if (!strcasecmp(options->precision, "double")) return true;
    if (!strcasecmp(options->precision, "single")) return false;
    fail_usage("--precision takes one of single, double, not '%s'", options->precision);
}

static Vectors new_vectors(bool wide, size_t count, bool has_y) {
    Vectors vectors = {wide, count};
    vectors.x = allocate(vector_bytes(vectors), 1);
    if (has_y) vectors.y = allocate(vector_bytes(vectors), 1);
    return vectors;
}

static void store(void *vector, bool wide, size_t i, double value) {
    if (wide) {
        ((double *)vector)[i] = value;
        return;
    }
    if (isinf((float)value) && !isinf(value))
        fail("%g is too large for a float. Add --precision double.", value);
    ((float *)vector)[i] = (float)value;
}

static double random_element(unsigned short state[3], uint64_t spread) {
    // erand48 alone leaves a double's last bits zero.
    const double coarse = 2 * erand48(state) - 1, fine = erand48(state) * 0x1p-47;
    if (!spread) return coarse + fine;
    return ldexp(coarse + fine, (int)(nrand48(state) % (2 * spread + 1)) - (int)spread);
}

static Vectors random_vectors(const Options *options) {
    const Vectors vectors = new_vectors(wants_doubles(options), options->size, !options->sum);
    unsigned short state[3] = {0x330e, options->seed & 0xffff, options->seed >> 16};
    for (size_t i = 0; i < vectors.count; i++) {
        store(vectors.x, vectors.wide, i, random_element(state, options->spread));
        if (vectors.y) store(vectors.y, vectors.wide, i, random_element(state, options->spread));
    }
    return vectors;
}

static Vectors read_vectors(const Options *options) {
    static const Column COLUMNS[] = {{"x"}, {"y", .optional = true}};
    const int columns = options->sum ? 1 : 2;
    const Table table = table_read(options->input, COLUMNS, columns);
    const Vectors vectors = new_vectors(wants_doubles(options), table.rows, table.present[1]);
    for (size_t i = 0; i < table.rows; i++) {
        store(vectors.x, vectors.wide, i, table.values[i * columns]);
        if (vectors.y) store(vectors.y, vectors.wide, i, table.values[i * columns + 1]);
    }
    free(table.values);
    return vectors;
}

int main(int argc, char **argv) {
    const Options options = parse_options(argc, argv);
    const Vectors host = options.input ? read_vectors(&options) : random_vectors(&options);
    struct cudaDeviceProp properties;
    CUDA(cudaGetDeviceProperties(&properties, 0));
    printf("%zu %s, on %s\n", host.count, host.wide ? "doubles" : "floats", properties.name);

    const Vectors device = vectors_allocate(host);
    vectors_upload(device, host);
    compare_results(host, device);
    if (!options.no_times) compare_times(host, device);
    vectors_free(device);
    free(host.x), free(host.y);
    finish_report();
}

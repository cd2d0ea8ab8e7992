#include "commands/options.h"

#include "accuracy/plan.h"
#include <getopt.h>
#include <math.h>
#include <stdarg.h>
#include <string.h>

enum { EXIT_USAGE = 2, RUN = 1, BENCH = 2, ACCURACY = 4, ALL = 7 };

static const char *const COMMAND_NAMES[] = {"run", "bench", "accuracy"};

static const char USAGE[] = "usage: heddle-infer run MODEL.onnx INPUT... [OPTIONS]\n"
                            "       heddle-infer bench MODEL.onnx [OPTIONS]\n"
                            "       heddle-infer accuracy MODEL.onnx INPUT... [OPTIONS]\n";

static const char HELP[] =
    "\nRuns a convolutional network, times it, or shows which layers lose accuracy in int8.\n"
    "An INPUT is a PNG, JPEG or .npy file, or a folder of them.\n\n"
    "Options:\n"
    "  --precision P       fp32, fp16, int8 (tensor cores) or dp4a (int8 without them);\n"
    "                      by default fp32 for run, all four for bench, int8 for accuracy\n"
    "  --plan FILE         take each layer's precision and range from a plan\n"
    "  --calibrate FOLDER  inputs on which to find the ranges for int8\n"
    "  --method M          max, percentile (the default) or entropy\n"
    "  --percentile X      of the magnitudes that are not 0; 99.9999 by default\n"
    "  --batch N           samples run at once, if the model leaves that open\n"
    "  --shape CxHxW       of one sample, if the model leaves that open\n"
    "  --json FILE         also write the results as JSON; with -, print only that\n"
    "  --mean R,G,B        taken from images, whose values are 0 to 1; ImageNet's by default\n"
    "  --std R,G,B         which are then divided by this; ImageNet's by default\n"
    "  --crop X            use this much of an image's centre; 1 by default\n"
    "  --help, --version\n"
    "run:\n"
    "  --output FILE.npy   save an output; once for each, in the model's order\n"
    "  --top K             classes to print; 5 by default\n"
    "  --labels FILE       their names, one on each line\n"
    "bench:\n"
    "  --seconds S         for each precision; 1 by default\n"
    "  --kernels           also time each kernel\n"
    "accuracy:\n"
    "  --agreement X       the least top-1 agreement to accept, in percent\n"
    "  --tolerance X       the most output error to accept, in percent\n"
    "  --int8-share X      find the best plan with at least X percent of its arithmetic in int8;\n"
    "                      with none of these three, the tolerance is 2\n"
    "  --write-plan FILE   save the mixed plan that meets them\n"
    "  --plot FILE.svg     draw each layer's error and clipping\n"
    "  --probe N           samples on which to measure each layer; 64 by default, 0 for none\n\n"
    "Examples:\n"
    "  heddle-infer run resnet18.onnx cat.jpg\n"
    "  heddle-infer accuracy resnet18.onnx photos --calibrate others --agreement 98 \\\n"
    "      --write-plan plan.json --plot layers.svg\n"
    "  heddle-infer bench resnet18.onnx --plan plan.json --batch 128\n";

static const struct {
    const char *name;
    int letter, commands;
} TABLE[] = {{"precision", 'p', ALL},
             {"plan", 'P', ALL},
             {"calibrate", 'c', ALL},
             {"method", 'm', ALL},
             {"percentile", '%', ALL},
             {"batch", 'b', ALL},
             {"shape", 's', ALL},
             {"json", 'j', ALL},
             {"mean", 'M', ALL},
             {"std", 'D', ALL},
             {"crop", 'C', ALL},
             {"output", 'o', RUN},
             {"top", 't', RUN},
             {"labels", 'l', RUN},
             {"seconds", 'S', BENCH},
             {"kernels", 'k', BENCH},
             {"agreement", 'a', ACCURACY},
             {"tolerance", 'T', ACCURACY},
             {"int8-share", 'i', ACCURACY},
             {"write-plan", 'w', ACCURACY},
             {"plot", 'g', ACCURACY},
             {"probe", 'n', ACCURACY},
             {"help", 'h', ALL},
             {"version", 'V', ALL}};

static const char WITHOUT_VALUE[] = "khV";

void misused(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vwarnx(format, arguments);
    va_end(arguments);
    fprintf(stderr, "%sSee `heddle-infer --help`.\n", USAGE);
    exit(EXIT_USAGE);
}

static void show_help(void) {
    printf("%s%s", USAGE, HELP);
    exit(EXIT_SUCCESS);
}

static void show_version(void) {
    puts("heddle-infer " HEDDLE_VERSION);
    exit(EXIT_SUCCESS);
}

static int one_of(const char *what, const char *word, const char *const *names, int count) {
    char list[80] = "";
    for (int i = 0; i < count; i++) {
        if (!strcmp(word, names[i])) return i;
        sprintf(list + strlen(list), "%s%s", !i ? "" : i + 1 < count ? ", " : " or ", names[i]);
    }
    misused("the %s is %s, not '%s'", what, list, word);
}

static double number(const char *option, double lowest, double highest) {
    char *end;
    double x = strtod(optarg, &end);
    if (end == optarg || *end || !(x >= lowest && x <= highest))
        misused("--%s takes a number from %g to %g, not '%s'", option, lowest, highest, optarg);
    return x;
}

static unsigned whole_number(const char *option, unsigned lowest) {
    double x = number(option, lowest, 1e6);
    if (x != floor(x)) misused("--%s takes a whole number, not '%s'", option, optarg);
    return x;
}

static void parse_colours(const char *option, float *x, bool is_divisor) {
    int one = 0, three = 0;
    sscanf(optarg, "%f%n,%f,%f%n", &x[0], &one, &x[1], &x[2], &three);
    if (!three) x[1] = x[2] = x[0];
    if (!one || optarg[three ? three : one] || !isfinite(x[0] + x[1] + x[2]))
        misused("--%s takes one number, or three with commas, not '%s'", option, optarg);
    if (is_divisor && !(x[0] > 0 && x[1] > 0 && x[2] > 0)) misused("--%s must be above 0", option);
}

static Shape parse_shape(void) {
    Shape shape = {0};
    for (char *text = optarg, *end;; text = end + 1) {
        long size = strtol(text, &end, 10);
        if (size < 1 || size > INT32_MAX || shape.rank == MAX_RANK - 1 ||
            (*end && !strchr("x,", *end)))
            misused("--shape takes sizes such as 3x224x224, not '%s'", optarg);
        shape.sizes[shape.rank++] = size;
        if (!*end) return shape;
    }
}

static void take(Arena *arena, Options *o, int letter, const char *name) {
    switch (letter) {
    case 'p': o->way = one_of(name, optarg, WAY_NAMES, WAY_COUNT); break;
    case 'P': o->plan = optarg; break;
    case 'c': o->calibration = optarg; break;
    case 'm': o->method = one_of(name, optarg, METHOD_NAMES, METHOD_COUNT); break;
    case '%': o->percentile = number(name, 50, 100); break;
    case 'b': o->batch = whole_number(name, 1); break;
    case 's': o->shape = parse_shape(); break;
    case 'j': o->json = optarg; break;
    case 'M': parse_colours(name, o->preparation.mean, false), o->has_mean = true; break;
    case 'D': parse_colours(name, o->preparation.deviation, true), o->has_deviation = true; break;
    case 'C': o->preparation.crop = number(name, 0.01, 1), o->has_crop = true; break;
    case 'o': ARRAY_PUSH(arena, o->outputs, optarg); break;
    case 't': o->top = whole_number(name, 0); break;
    case 'l': o->labels = optarg; break;
    case 'S': o->seconds = number(name, 0, 3600); break;
    case 'k': o->shows_nodes = true; break;
    case 'a': o->tolerance.agreement = number(name, 0, 100), o->has_tolerance = true; break;
    case 'T': o->tolerance.error = number(name, 0, 1000) / 100, o->has_tolerance = true; break;
    case 'i': o->tolerance.int8_share = number(name, 1, 100) / 100; break;
    case 'w': o->new_plan = optarg; break;
    case 'g': o->plot = optarg; break;
    case 'n': o->probe = whole_number(name, 0); break;
    default: break;
    }
}

static void check(Options *o) {
    if (!o->model) misused("name a model");
    if (o->command == COMMAND_BENCH && o->inputs.count)
        misused("unexpected argument '%s'", o->inputs.items[0]);
    if (o->command != COMMAND_BENCH && !o->inputs.count)
        misused("name an input, or a folder of them");
    if (o->plan && o->calibration)
        misused("a plan has its ranges, so --calibrate does not go with it");
    if (o->plan && !needs_ranges(o)) misused("with a plan, --precision can only be int8 or dp4a");
    if (o->way == WAY_COUNT && (o->plan || o->command == COMMAND_ACCURACY ||
                                (o->command == COMMAND_RUN && o->calibration)))
        o->way = WAY_INT8;
    if (o->way == WAY_COUNT && o->command == COMMAND_RUN) o->way = WAY_FP32;
    if (way_is_int8(o->way) && o->command != COMMAND_BENCH && !o->plan && !o->calibration)
        misused("int8 needs --calibrate FOLDER or --plan FILE");
    if (!o->probe && (o->plot || o->new_plan || o->tolerance.int8_share))
        misused("--plot, --write-plan and --int8-share need the layers measured, so --probe cannot "
                "be 0");
    if (!o->has_tolerance && !o->tolerance.int8_share) o->tolerance.error = 0.02;
}

Options options_parse(Arena *arena, int argc, char **argv) {
    if (argc < 2) misused("name a command");
    if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h")) show_help();
    if (!strcmp(argv[1], "--version")) show_version();
    Options o = {.command = one_of("command", argv[1], COMMAND_NAMES, COMMAND_COUNT),
                 .way = WAY_COUNT,
                 .method = METHOD_PERCENTILE,
                 .percentile = 99.9999,
                 .preparation = {{0.485f, 0.456f, 0.406f}, {0.229f, 0.224f, 0.225f}, 1},
                 .top = 5,
                 .probe = 64,
                 .seconds = 1,
                 .tolerance = {INFINITY, 0}};
    struct option known[COUNT_OF(TABLE) + 1] = {0};
    for (size_t i = 0; i < COUNT_OF(TABLE); i++)
        known[i] = (struct option){TABLE[i].name, !strchr(WITHOUT_VALUE, TABLE[i].letter), NULL,
                                   TABLE[i].letter};
    argc--, argv++;
    for (int letter, row; (letter = getopt_long(argc, argv, ":h", known, &row)) != -1;) {
        if (letter == 'h') show_help();
        if (letter == 'V') show_version();
        if (letter == '?' && optopt && !strchr(WITHOUT_VALUE, optopt))
            misused("unknown option '-%c'", optopt);
        if (letter == '?') misused("unknown option '%s'", argv[optind - 1]);
        if (letter == ':') misused("%s needs a value", argv[optind - 1]);
        if (!(TABLE[row].commands >> o.command & 1))
            misused("--%s is not an option of %s", TABLE[row].name, argv[0]);
        take(arena, &o, letter, TABLE[row].name);
    }
    if (optind < argc) o.model = argv[optind++];
    for (; optind < argc; optind++) ARRAY_PUSH(arena, o.inputs, argv[optind]);
    check(&o);
    return o;
}

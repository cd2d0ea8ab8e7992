#include "commands/session.h"

#include "accuracy/plan.h"
#include "base/bits.h"
#include "base/map.h"
#include <libgen.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { USUAL_BATCH = 16 };

static Shape sample_shape(Arena *arena, const Options *o, Shape declared) {
    Shape shape = shape_without(declared, 0);
    const char *text = shape_text(arena, shape);
    if (!o->shape.rank && !shape_count(shape))
        fail("%s leaves open the sizes shown as 0 in %s; give them with --shape", o->model, text);
    if (!o->shape.rank) return shape;
    for (unsigned axis = 0; axis < shape.rank; axis++)
        if (!shape.sizes[axis]) shape.sizes[axis] = o->shape.sizes[axis];
    if (!shape_equal(shape, o->shape))
        fail("--shape is %s, but %s takes %s", shape_text(arena, o->shape), o->model, text);
    return shape;
}

static unsigned batch_for(const Options *o, unsigned declared, size_t samples) {
    if (declared && o->batch && o->batch != declared)
        fail("%s is made for a batch of %u; export it with a dynamic first axis to use --batch %u",
             o->model, declared, o->batch);
    if (declared || o->batch) return declared ? declared : o->batch;
    return samples ? divide_up(samples, divide_up(samples, USUAL_BATCH)) : 1;
}

static bool is_file(const char *path, const struct stat *file) {
    struct stat other;
    return path && !stat(path, &other) && other.st_dev == file->st_dev &&
           other.st_ino == file->st_ino;
}

static bool holds_file(const Samples *samples, const struct stat *file) {
    ARRAY_EACH (sample, samples->list)
        if (!sample->row && is_file(sample->path, file)) return true;
    return false;
}

static void check_writable(const Session *s, const char *path) {
    const Options *o = s->options;
    struct stat file;
    if (!strcmp(path, "-")) misused("only --json can go to the standard output");
    bool exists = !stat(path, &file);
    if (exists && S_ISDIR(file.st_mode)) fail("cannot write %s: it is a folder", path);
    if (access(exists ? path : dirname(arena_format(s->arena, "%s", path)), W_OK))
        err(EXIT_FAILURE, "cannot write %s", path);
    if (exists && (is_file(o->model, &file) || is_file(o->labels, &file) ||
                   (path != o->new_plan && is_file(o->plan, &file)) ||
                   holds_file(&s->inputs, &file) || holds_file(&s->calibration, &file)))
        fail("%s is one of the files to read, and would be overwritten", path);
}

// The path with its folder resolved, since the file may not exist yet.
static const char *full_path(Arena *arena, const char *path) {
    char full[PATH_MAX];
    if (realpath(path, full)) return arena_format(arena, "%s", full);
    if (!realpath(dirname(arena_format(arena, "%s", path)), full)) return path;
    return arena_format(arena, "%s/%s", full, basename(arena_format(arena, "%s", path)));
}

static void check_files_to_write(const Session *s) {
    const Options *o = s->options;
    const char *others[] = {s->prints ? o->json : NULL, o->plot, o->new_plan};
    Map taken = {0};
    for (size_t i = 0; i < o->outputs.count + COUNT_OF(others); i++) {
        const char *path =
            i < o->outputs.count ? o->outputs.items[i] : others[i - o->outputs.count];
        if (!path) continue;
        check_writable(s, path);
        const char *full = full_path(s->arena, path);
        if (map_get(&taken, full, strlen(full)) && strcmp(full, "/dev/null") != 0)
            misused("two results would be written to %s", path);
        map_put(s->arena, &taken, full, strlen(full), (void *)path);
    }
}

static Plan open_plan(const Options *o, Preparation *preparation) {
    Plan plan = plan_open(o->plan, preparation);
    const Preparation *given = &o->preparation;
    if (o->has_mean) memcpy(preparation->mean, given->mean, sizeof given->mean);
    if (o->has_deviation) memcpy(preparation->deviation, given->deviation, sizeof given->deviation);
    if (o->has_crop) preparation->crop = given->crop;
    return plan;
}

Session session_open(Arena *arena, const Options *o) {
    Model *model = model_open(arena, o->model);
    Shape declared = model_input_shape(model);
    Samples none = {arena, sample_shape(arena, o, declared), o->preparation};
    Plan plan = o->plan ? open_plan(o, &none.preparation) : (Plan){0};
    Session s = {arena, o, none, none, .prints = !o->json || strcmp(o->json, "-") != 0};
    ARRAY_EACH (path, o->inputs) samples_add(&s.inputs, *path);
    if (o->calibration) samples_add(&s.calibration, o->calibration);
    check_files_to_write(&s);

    unsigned batch = batch_for(o, declared.sizes[0], s.inputs.list.count);
    s.network = model_import(model, shape_with(none.shape, 0, batch));
    if (o->outputs.count > s.network->outputs.count)
        misused("--output is given %zu times, but the model has %zu", o->outputs.count,
                s.network->outputs.count);
    s.choices = ARENA_NEW_ARRAY(arena, Choice, s.network->layers.count);
    for (size_t i = 0; i < s.network->layers.count; i++) s.choices[i].way = o->way;
    if (o->plan) plan_read(arena, plan, s.network, o->way, s.choices);

    s.engine = engine_create(arena, s.network);
    if (o->calibration && needs_ranges(o))
        calibrate(arena, s.engine, s.network, &s.calibration, o->method, o->percentile, s.choices);
    return s;
}

#include "paths.h"

#include "app.h"
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void make_folder(const char *path) {
    char *partial = format_text("%s/", path);
    for (char *slash = partial; (slash = strchr(slash + 1, '/'));) {
        *slash = 0;
        if (mkdir(partial, 0777) && errno != EEXIST)
            fail("cannot make %s: %s", partial, strerror(errno));
        *slash = '/';
    }
    if (access(partial, W_OK)) fail("cannot write in %s: %s", path, strerror(errno));
    free(partial);
}

static bool is_same_file(const char *a, const char *b) {
    struct stat first, second;
    if (!a || !b) return false;
    return !strcmp(a, b) || (!stat(a, &first) && !stat(b, &second) &&
                             first.st_dev == second.st_dev && first.st_ino == second.st_ino);
}

static bool is_among_snapshots(const Options *options) {
    const char *name = basename(options->input);
    char *path = format_text("%s/%s", options->snapshots, name);
    const bool among =
        !strncmp(name, "step-", strlen("step-")) && is_same_file(path, options->input);
    free(path);
    return among;
}

void paths_prepare(const Options *options) {
    if (is_same_file(options->output, options->input) ||
        is_same_file(options->output, options->resume) ||
        is_same_file(options->output, options->checkpoint) ||
        is_same_file(options->checkpoint, options->input))
        fail_usage("the input, the output and the checkpoint must be different files");
    if (options->checkpoint && !is_same_file(options->checkpoint, options->resume) &&
        !access(options->checkpoint, F_OK))
        fail_usage("%s exists. Go on from it with --resume, or remove it.", options->checkpoint);
    if (options->snapshots && options->input && is_among_snapshots(options))
        fail_usage("the snapshots would replace %s. Give them another folder.", options->input);
    if (options->snapshots) make_folder(options->snapshots);
    if (options->frames) make_folder(options->frames);
    if (options->output) require_writable(options->output);
    if (options->checkpoint) require_writable(options->checkpoint);
}

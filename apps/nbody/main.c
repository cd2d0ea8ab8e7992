// heddle-nbody. Rank 0 alone reads, writes and prints.
#include "app.h"
#include "checkpoint.h"
#include "diagnostics.h"
#include "options.h"
#include "paths.h"
#include "picture.h"
#include "progress.h"
#include "snapshot.h"
#include "team.h"
#include <math.h>
#include <signal.h>
#include <stdlib.h>

enum { MOST_BODIES_FOR_PAIRS = 20000, CHECKPOINT_SECONDS = 60 };

typedef struct {
    Options options;
    System system;
    Team *team;
    bool writes, prints;
    Progress progress;
    uint64_t bodies_step; // that the system's bodies are from
    double saved_at, stepping_seconds;
} Run;

static volatile sig_atomic_t interruption;

static void note_interruption(int number) { interruption = number; }

static void resume_system(const Options *options, System *system) {
    size_t size;
    char *bytes = read_file(options->resume, &size);
    const char *fault = checkpoint_parse(bytes, size, system);
    if (fault) fail("cannot resume %s: %s", options->resume, fault);
    free(bytes);
    if (options->steps_given) system->last_step = options->steps;
    if (system->last_step < system->step)
        fail_usage("--steps is the step to stop at, and %s is at %ju already", options->resume,
                   (uintmax_t)system->step);
}

static void start_system(const Options *options, System *system) {
    if (options->input) {
        snapshot_read(options->input, system);
    } else {
        system->count = options->bodies;
        system->bodies = allocate(system->count, sizeof(Body));
        model_fill(options->model, options->seed, system->bodies, system->count);
    }
    system->physics = options->physics;
    if (!options->method_given && system->count > MOST_BODIES_FOR_PAIRS)
        system->physics.method = METHOD_TREE;
    system->last_step = options->steps;
    system_choose_scale(system);
}

static void load_system(Run *run) {
    System *system = &run->system;
    if (run->writes) {
        (run->options.resume ? resume_system : start_system)(&run->options, system);
        if (run->options.view != 0) system->view = run->options.view;
        paths_prepare(&run->options);
    }
    Body *bodies = system->bodies;
    cluster_broadcast(system, sizeof *system);
    system->bodies = run->writes ? bodies : allocate(system->count, sizeof(Body));
    cluster_broadcast(system->bodies, system->count * sizeof(Body));
    run->bodies_step = system->step;
}

static void print_settings(const Run *run) {
    const Physics *physics = &run->system.physics;
    printf("%u bodies, ", run->system.count);
    if (physics->method == METHOD_TREE)
        printf("Barnes-Hut with theta %g, ", physics->opening_angle);
    else
        printf("all pairs, ");
    printf("%s precision, G %g, softening %g, dt %g\n",
           physics->double_precision ? "double" : "single", physics->gravity, physics->softening,
           physics->time_step);
    team_describe(run->team, stdout);
}

static void print_accuracy(const Run *run) {
    double *planes = allocate(run->system.count, 3 * sizeof *planes);
    team_get_accelerations(run->team, planes);
    const ForceErrors errors = diagnose_forces(&run->system, planes);
    printf("force errors of %d bodies: median %.2e, 99th percentile %.2e, worst %.2e\n",
           errors.sampled, errors.median, errors.percentile_99, errors.worst);
    free(planes);
}

static void print_speed(const Run *run, uint64_t steps) {
    const double seconds = run->stepping_seconds / (double)(steps > 1 ? steps - 1 : 1),
                 count = run->system.count;
    printf("%.3f ms a step", seconds * 1e3);
    if (run->system.physics.method == METHOD_PAIRS)
        printf(", %.4g G interactions/s", count * count / seconds * 1e-9);
    putchar('\n');
}

__attribute__((noreturn)) static void fail_overflow(const System *system) {
    fail("the numbers had overflowed by step %ju. Check the units, or try more --softening, a "
         "smaller --dt or --precision double.",
         (uintmax_t)system->step);
}

// No file is ever replaced by one with a broken state.
static const System *current_system(Run *run) {
    const System *system = &run->system;
    if (run->bodies_step == system->step) return system;
    team_update_bodies(run->team);
    run->bodies_step = system->step;
    for (const Body *body = system->bodies; body < system->bodies + system->count; body++)
        for (int axis = 0; axis < 3; axis++)
            if (!isfinite(body->position[axis] + body->velocity[axis])) fail_overflow(system);
    return system;
}

static void report(Run *run) {
    System *system = &run->system;
    double *potentials = allocate(system->count, sizeof *potentials);
    team_get_potentials(run->team, potentials);
    const Totals totals = diagnose_totals(current_system(run), potentials);
    free(potentials);
    const double energy = totals.kinetic + totals.potential;
    if (!isfinite(energy)) fail_overflow(system);
    if (system->step == 0) system->first_energy = energy;
    if (!run->prints) return;
    const double change = energy - system->first_energy;
    progress_hide(&run->progress);
    printf("%8ju %11.6g %16.9e %10.2e %10.3e %10.3e %16.9e\n", (uintmax_t)system->step,
           system_time(system), energy, change == 0 ? 0 : change / fabs(system->first_energy),
           totals.kinetic, totals.momentum, totals.angular_momentum);
    fflush(stdout);
}

static void write_series(Run *run) {
    const Options *options = &run->options;
    const uintmax_t step = run->system.step;
    if (options->snapshots) {
        char *path = format_text("%s/step-%08ju.csv", options->snapshots, step);
        snapshot_write(path, current_system(run));
        free(path);
    }
    if (options->frames) {
        char *path = format_text("%s/step-%08ju.png", options->frames, step);
        picture_write(path, current_system(run), options->pixels);
        free(path);
    }
}

static void save_checkpoint(Run *run) {
    const System *system = current_system(run);
    NewFile file = new_file_open(run->options.checkpoint);
    checkpoint_write(file.stream, system);
    new_file_finish(&file);
    run->saved_at = seconds_now();
}

// The checkpoint comes last, so that a resumed run leaves no gap in the other files.
static void record_step(Run *run, bool first, bool stopping) {
    const Options *options = &run->options;
    const uint64_t step = run->system.step, last_step = run->system.last_step;
    const uint64_t report_every =
        options->report_every ? options->report_every : last_step / 10 + !!(last_step % 10);
    const bool last = step == last_step;
    if (step == 0 || (!options->quiet && (first || last || step % report_every == 0))) report(run);
    if (!run->writes) return;
    if (last || step % options->every == 0) write_series(run);
    if (last && options->output) snapshot_write(options->output, current_system(run));
    const bool due = (options->checkpoint_every && step % options->checkpoint_every == 0) ||
                     seconds_now() - run->saved_at > CHECKPOINT_SECONDS;
    if (options->checkpoint && (first || last || stopping || due)) save_checkpoint(run);
}

static bool any_rank_interrupted(void) {
    double count = interruption != 0;
    cluster_sum(&count, 1);
    return count > 0;
}

static void simulate(Run *run) {
    System *system = &run->system;
    const uint64_t first_step = system->step;
    if (run->prints)
        printf("%8s %11s %16s %10s %10s %10s %16s\n", "step", "time", "energy", "change", "kinetic",
               "momentum", "angular momentum");
    record_step(run, true, false);
    run->progress = progress_start(first_step, system->last_step, run->prints);
    for (bool stopping = false; system->step < system->last_step && !stopping;) {
        const double start = seconds_now();
        team_step(run->team);
        // The first step may compile a kernel, so it counts only if it is the only one.
        if (system->step == first_step + 2) run->stepping_seconds = 0;
        run->stepping_seconds += seconds_now() - start;
        stopping = run->options.checkpoint && any_rank_interrupted();
        record_step(run, false, stopping);
        progress_show(&run->progress, system->step);
    }
    progress_hide(&run->progress);
    if (run->prints && system->step > first_step) print_speed(run, system->step - first_step);
    if (run->prints && system->step < system->last_step)
        printf("stopped at step %ju; go on with --resume %s\n", (uintmax_t)system->step,
               run->options.checkpoint);
}

int main(int argc, char **argv) {
    static Run run;
    run.options = options_parse(argc, argv);
    const Cluster cluster = cluster_join();
    run.writes = cluster.rank == 0, run.prints = run.writes && !run.options.quiet;
    signal(SIGXFSZ, SIG_IGN); // the write fails instead
    load_system(&run);
    run.team = team_open(&run.system, cluster, &run.options.shares);
    if (run.prints) print_settings(&run);
    if (run.writes && run.options.accuracy) print_accuracy(&run);

    // A second signal is not caught.
    const struct sigaction once = {.sa_handler = note_interruption,
                                   .sa_flags = SA_RESETHAND | SA_RESTART};
    if (run.options.checkpoint) sigaction(SIGINT, &once, NULL), sigaction(SIGTERM, &once, NULL);
    simulate(&run);

    team_close(run.team);
    free(run.system.bodies);
    cluster_leave();
    finish_report();
    return run.system.step == run.system.last_step ? 0
                                                   : 128 + (interruption ? interruption : SIGTERM);
}

// The report for a terminal.
#include "cli/check/report.h"

enum { MOST_PRINTED = 30 };

// Leaves out the dimensions that are 0.
static void print_index(FILE *out, const char *label, const json_t *index) {
    long at[3];
    for (size_t i = 0; i < COUNT_OF(at); i++) at[i] = json_integer_value(json_array_get(index, i));
    if (at[2])
        fprintf(out, "%s (%ld, %ld, %ld)", label, at[0], at[1], at[2]);
    else if (at[1])
        fprintf(out, "%s (%ld, %ld)", label, at[0], at[1]);
    else
        fprintf(out, "%s %ld", label, at[0]);
}

static void print_place(FILE *out, const json_t *place) {
    fputs("  ", out);
    if (*text_of(place, "file"))
        fprintf(out, "%s:%ld: ", text_of(place, "file"), number_of(place, "line"));
    else if (number_of(place, "ptx_line"))
        fprintf(out, "PTX line %ld (%s): ", number_of(place, "ptx_line"), text_of(place, "opcode"));
    fputs(text_of(place, "role"), out);
    if (json_object_get(place, "thread")) {
        print_index(out, " by thread", json_object_get(place, "thread"));
        print_index(out, " of block", json_object_get(place, "block"));
    }
    const char *name = text_of(place, json_object_get(place, "kernel") ? "kernel" : "function");
    fprintf(out, "%s%s\n", *name ? " in " : "", name);
    if (*text_of(place, "text")) fprintf(out, "      %s\n", text_of(place, "text"));
}

void print_findings(FILE *out, const json_t *findings, size_t suppressed, bool is_complete) {
    bool lacks_kernel_lines = false, lacks_host_lines = false;
    size_t count = json_array_size(findings);
    for (size_t i = 0; i < count && i < MOST_PRINTED; i++) {
        const json_t *finding = json_array_get(findings, i);
        fprintf(out, "\nheddle: %s: %s", text_of(finding, "kind"), text_of(finding, "message"));
        if (number_of(finding, "count") > 1 && number_of(finding, "bytes"))
            fprintf(out, " (%ld times, %ld bytes in all)", number_of(finding, "count"),
                    number_of(finding, "bytes"));
        else if (number_of(finding, "count") > 1)
            fprintf(out, " (%ld times)", number_of(finding, "count"));
        fputc('\n', out);
        EACH_ITEM (place, json_object_get(finding, "locations")) {
            print_place(out, place);
            if (!*text_of(place, "file"))
                *(json_object_get(place, "kernel") ? &lacks_kernel_lines : &lacks_host_lines) =
                    true;
        }
        fprintf(out, "  Cure: %s\n", text_of(finding, "cure"));
    }
    if (count) fputc('\n', out);
    if (lacks_kernel_lines)
        fputs("heddle: to see the lines in kernels, build with -lineinfo\n", out);
    if (lacks_host_lines) fputs("heddle: to see the lines of host code, build with -g\n", out);
    if (count)
        fprintf(out, "heddle: %zu finding%s", count, count > 1 ? "s" : "");
    else
        fputs("heddle: nothing found", out);
    if (!is_complete) fputs(" before checking stopped", out);
    if (count > MOST_PRINTED)
        fprintf(out, ", of which %d are shown; --json has them all", MOST_PRINTED);
    if (suppressed) fprintf(out, " (%zu suppressed)", suppressed);
    fputc('\n', out);
}

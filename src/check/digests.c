// For `heddle check --order`: a record of each launch, with a digest of the memory that it wrote.
#include "check/blocks.h"
#include <inttypes.h>
#include <pthread.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

typedef struct Digest {
    pthread_mutex_t lock;
    const CheckTable *table;
    const Region **regions;
    size_t region_count;
    const Region *_Atomic last[]; // for each site
} Digest;

Digest *digest_begin(const CheckTable *table) {
    Digest *digest = heap_allocate(1, sizeof *digest + table->site_count * sizeof *digest->last);
    if (!digest) return NULL;
    pthread_mutex_init(&digest->lock, NULL);
    digest->table = table;
    return digest;
}

void digest_note(Digest *digest, const Region *region, const CheckSite *site) {
    const Region *_Atomic *last = &digest->last[site - digest->table->sites];
    if (*last == region || region->of_kernel) return;
    *last = region;
    pthread_mutex_lock(&digest->lock);
    size_t i = 0;
    while (i < digest->region_count && digest->regions[i] != region) i++;
    if (i == digest->region_count) HEAP_APPEND(digest->regions, digest->region_count, region);
    pthread_mutex_unlock(&digest->lock);
}

void digest_end(const Grid *grid) {
    Digest *digest = grid->digest;
    uint64_t sum = 0;
    for (size_t i = 0; i < digest->region_count; i++)
        sum += XXH3_64bits((void *)digest->regions[i]->memory.address,
                           digest->regions[i]->memory.size);
    json_t *launch = json_pack("{ss sI so s[]}", "launch", grid->kernel->name, "issue",
                               (json_int_t)grid->command->tick, "digest",
                               json_sprintf("%016" PRIx64, sum), "locations");
    bool rounds = false;
    for (uint32_t i = 1; i < grid->table->site_count; i++) {
        const CheckSite *site = &grid->table->sites[i];
        if (!site->rounds || !(digest->last[i] || site->space != ABI_GLOBAL)) continue;
        finding_add_place(launch, grid->first_site + i,
                          "a floating-point atomic, which rounds differently in each order");
        rounds = true;
    }
    for (uint32_t i = 1; !rounds && i < grid->table->site_count; i++)
        if (grid->table->sites[i].opcode == ABI_ATOMIC &&
            (digest->last[i] || grid->table->sites[i].space != ABI_GLOBAL))
            finding_add_place(launch, grid->first_site + i,
                              "an atomic, which threads reach in any order");
    finding_add_place(launch, grid->span.issued, "launched");
    json_object_set_new(launch, "rounds", json_boolean(rounds));
    findings_write(launch);
    free(digest->regions);
    free(digest);
}

// Choosing between the CPU and NVIDIA's cards.
#pragma once
#include "base/settings.h"
#include "cli/command.h"

// Takes the value of --device, and passes it on to programs. Anything else ends the process.
void card_choose(const Command *command, const char *text);
// What --device, or else HEDDLE_DEVICE, has chosen.
DeviceChoice card_choice(const Command *command);

// Ends the process, with the reason, unless NVIDIA's driver is installed and has a card.
// `instead` is a sentence of advice.
void card_require(const char *instead);
#define USE_THE_CPU "Use --device cpu."

// Of the chosen cards, real or presented, as in sm_90. UINT_MAX if there are none.
unsigned card_lowest_capability(const Command *command);

// The model in the table that is most like the first card. The driver has been started.
const GpuModel *card_nearest_model(void);

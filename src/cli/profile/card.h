#pragma once
#include "cli/launch.h"
#include "profile/report/measured.h"

// Measures the card's peaks, then runs the program on it with the timer. Returns its exit status.
int profile_on_card(Measured *measured, const Launch *launch);

#pragma once
#include "profile/report/report.h"

// Replaces each kernel's estimated registers with ptxas's count, where ptxas is installed and takes
// the kernel's PTX.
void profile_ask_ptxas(Profile *profile);

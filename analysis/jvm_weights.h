/* A JVM's recording has other measures than tenure's, so weigh_process passes it over, and only a
 * view that can say so asks for them here. */
#pragma once

#include "analysis/weights.h"

/* The selection, ending at the latest of its chunks that has old-object samples: a JVM writes them
 * only at a dump. False if none has. */
bool select_latest_dump(const tenure_process *process, selection *chosen);

/* As weigh_process, but live amounts are numbers of samples. */
bool weigh_jvm(tenure_reader *reader, const tenure_process *process, const selection *chosen,
               measure by, process_weights *weights);

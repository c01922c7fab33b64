#include "cli/reading.h"

#include "cli/terminal.h"

void complain_of_nothing_read(const tenure_reader *reader) {
    size_t count = 1;
    while (tenure_reader_problem(reader, count)) {
        count++;
    }
    if (count == 1) {
        complain("%s", tenure_reader_problem(reader, 0));
    } else {
        complain("%s (the first of %zu problems)", tenure_reader_problem(reader, 0), count);
    }
}

void put_problems(const tenure_reader *reader, FILE *out) {
    for (size_t i = 0; tenure_reader_problem(reader, i); i++) {
        fputs("warning: ", out);
        put_text(out, tenure_reader_problem(reader, i));
        fputc('\n', out);
    }
}

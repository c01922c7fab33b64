// Three hundred vectors double in step, and all are written out and released every 1.3 seconds.
// Leaks: none
#include "tests/corpus/corpus.h"

#include <vector>

class Columns {
  public:
    NOINLINE void append(double value) {
        for (auto &column : columns) {
            column.push_back(value);
        }
    }

    void flush() {
        for (auto &column : columns) {
            use(column.data());
            column = std::vector<double>();
        }
    }

  private:
    std::vector<std::vector<double>> columns{300};
};

int main(int argc, char **argv) {
    struct run run = start_run(argc, argv);
    Columns columns;
    while (next_tick(&run)) {
        for (int i = 0; i < 20; i++) {
            columns.append(i);
        }
        if (run.tick % 130 == 129) {
            columns.flush();
        }
    }
}

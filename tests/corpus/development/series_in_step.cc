// Five hundred time series get their points together and are never trimmed, so their vectors double
// in step.
// Leaks: Metrics::record
#include "tests/corpus/corpus.h"

#include <string>
#include <vector>

class Metrics {
  public:
    NOINLINE void record(long time) {
        for (auto &points : series) {
            points.push_back({time, random_below(1000)});
        }
    }

  private:
    struct Point {
        long time;
        size_t value;
    };
    std::vector<std::vector<Point>> series{500};
};

NOINLINE static void render_dashboard() {
    std::string page(20 * KB, ' ');
    use(page.data());
}

int main(int argc, char **argv) {
    struct run run = start_run(argc, argv);
    auto *metrics = new Metrics;
    while (next_tick(&run)) {
        for (int i = 0; i < 3; i++) {
            metrics->record(run.tick);
        }
        render_dashboard();
    }
}

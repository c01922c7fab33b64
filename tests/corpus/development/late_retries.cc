// All is well until a backend goes down five seconds in. From then on, its requests pile up in a
// list.
// Leaks: Client::defer
// From: 10 s
#include "tests/corpus/corpus.h"

#include <list>
#include <string>
#include <vector>

class Client {
  public:
    NOINLINE void defer(const std::string &request) {
        retries.emplace_back(request.data(), request.size());
    }

    NOINLINE void answer(size_t slot) {
        answers[slot % answers.size()] = std::string(5 * KB, 'a');
    }

  private:
    std::list<std::string> retries;
    std::vector<std::string> answers{7000};
};

int main(int argc, char **argv) {
    struct run run = start_run(argc, argv);
    Client client;
    size_t sent = 0;
    while (next_tick(&run)) {
        for (int i = 0; i < 100; i++) {
            std::string request(random_between(300, 900), 'q');
            if (run.tick >= 500 && random_below(2) == 0) {
                client.defer(request);
            } else {
                client.answer(sent++);
            }
        }
    }
}

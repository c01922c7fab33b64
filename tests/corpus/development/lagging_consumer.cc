// A consumer thread takes three messages for every four that are sent, so the deque between them
// grows although no message stays for ever.
// Leaks: Mailbox::post
// Threads: yes
#include "tests/corpus/corpus.h"

#include <deque>
#include <mutex>
#include <string>
#include <thread>

class Mailbox {
  public:
    NOINLINE void post(size_t size) {
        std::lock_guard<std::mutex> guard(lock);
        messages.emplace_back(size, 'm');
    }

    void take(int count) {
        std::lock_guard<std::mutex> guard(lock);
        for (; count > 0 && !messages.empty(); count--) {
            messages.pop_front();
        }
    }

  private:
    std::mutex lock;
    std::deque<std::string> messages;
};

int main(int argc, char **argv) {
    struct run run = start_run(argc, argv);
    Mailbox mailbox;
    std::thread consumer([&mailbox, run]() mutable {
        while (next_tick(&run)) {
            mailbox.take(90);
        }
    });
    while (next_tick(&run)) {
        for (int i = 0; i < 120; i++) {
            mailbox.post(random_between(200, 1400));
        }
    }
    consumer.join();
}

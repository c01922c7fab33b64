// Each of 64 chat rooms appends to one string, so that they double at about the same times.
// Leaks: append_message
#include "tests/corpus/corpus.h"

#include <deque>
#include <map>
#include <string>
#include <vector>

static std::map<size_t, std::string> transcripts;
static std::deque<std::vector<char>> attachments;

NOINLINE static void append_message(size_t room, size_t length) {
    transcripts[room].append(length, 'm').append("\n");
    use(&transcripts);
}

NOINLINE static void cache_attachment() {
    attachments.emplace_back(random_between(50 * KB, 250 * KB));
    if (attachments.size() > 250) {
        attachments.pop_front();
    }
}

int main(int argc, char **argv) {
    struct run run = start_run(argc, argv);
    while (next_tick(&run)) {
        for (int i = 0; i < 120; i++) {
            append_message(random_below(64), random_between(20, 300));
        }
        for (int i = 0; i < 3; i++) {
            cache_attachment();
        }
    }
}

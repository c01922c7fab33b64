// A connection and its handler hold each other by shared_ptr, unless the close is clean.
// Leaks: accept_connection
#include "tests/corpus/corpus.h"

#include <array>
#include <deque>
#include <memory>
#include <string>

struct Handler;

struct Connection {
    std::shared_ptr<Handler> handler;
    std::array<char, 900> buffer{};
};

struct Handler {
    std::shared_ptr<Connection> connection;
    std::string peer;
};

static std::deque<std::string> responses;

NOINLINE static std::shared_ptr<Connection> accept_connection() {
    auto connection = std::make_shared<Connection>();
    connection->handler = std::make_shared<Handler>();
    connection->handler->connection = connection;
    connection->handler->peer.assign(48, 'p');
    return connection;
}

NOINLINE static void respond() {
    responses.emplace_back(random_between(2 * KB, 6 * KB), 'r');
    if (responses.size() > 6000) {
        responses.pop_front();
    }
}

int main(int argc, char **argv) {
    struct run run = start_run(argc, argv);
    while (next_tick(&run)) {
        for (int i = 0; i < 80; i++) {
            auto connection = accept_connection();
            respond();
            if (random_below(4) != 0) {
                connection->handler.reset();
            }
        }
    }
}

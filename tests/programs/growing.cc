// Standard containers that grow by 12,000 entries in three seconds, and are destroyed at the end.
// With an argument, SIGTERM comes first.
#include <csignal>
#include <list>
#include <map>
#include <set>
#include <string>
#include <unistd.h>
#include <unordered_map>
#include <vector>

#define SITE extern "C" __attribute__((noipa)) void

struct Session {
    char state[120];
};

std::map<int, std::string> names;
std::vector<Session *> sessions;
std::list<Session> recent;
std::unordered_map<int, std::list<Session>::iterator> by_id;

SITE name(int id) {
    names[id] = std::string(100, 'x');
}

SITE open_session() {
    sessions.push_back(new Session());
}

SITE touch() {
    recent.emplace_front();
}

SITE remember(std::set<long> &seen, int id) {
    seen.insert(id);
}

int main(int argc, char **) {
    std::set<long> seen;
    for (int id = 0; id < 12000; id++) {
        name(id);
        open_session();
        touch();
        by_id[id] = recent.begin();
        remember(seen, id);
        if (id % 40 == 0) {
            usleep(10000);
        }
    }
    return argc > 1 ? raise(SIGTERM) : 0;
}

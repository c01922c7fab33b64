// An editor pushes a command for each change onto a vector of unique_ptr, with no limit.
// Leaks: Editor::change
#include "tests/corpus/corpus.h"

#include <memory>
#include <string>
#include <vector>

class Editor {
  public:
    NOINLINE void change(size_t line) {
        undo.push_back(std::make_unique<Command>(
            Command{line, lines[line].substr(0, heavy_tailed(20, 2000))}));
        lines[line][0] = 'c';
    }

  private:
    struct Command {
        size_t line;
        std::string before;
    };
    std::vector<std::string> lines{15000, std::string(2 * KB, 'l')};
    std::vector<std::unique_ptr<Command>> undo;
};

int main(int argc, char **argv) {
    struct run run = start_run(argc, argv);
    Editor editor;
    while (next_tick(&run)) {
        for (size_t i = random_below(300); i > 0; i--) {
            editor.change(random_below(15000));
        }
    }
}

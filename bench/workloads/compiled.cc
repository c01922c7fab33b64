/* Something for the C++ compiler to work on. It is never run. */
#include <map>
#include <regex>
#include <string>

std::map<std::string, int> count_words(const std::string &text) {
    static const std::regex word("[a-z]+");
    std::map<std::string, int> counts;
    for (std::sregex_iterator each(text.begin(), text.end(), word), end; each != end; ++each) {
        counts[each->str()]++;
    }
    return counts;
}

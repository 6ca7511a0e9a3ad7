// Compares an output with the answer as the problem's first judge did. It is called as testlib's
// checkers are, with the input, the output and the answer, and needs no testlib.h.

#include <cctype>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <string>

// The white space that is ignored.
enum Spacing {
    Tokens,        // all of it
    TokensByLine,  // all within lines, and blank lines at the end
    Lines,         // that at the ends of lines, and blank lines at the end
    WholeLines,    // CRLF, and empty lines at the end
    LineEnds,      // CRLF, and the lack of a last line end
    Exact,         // none
};

const Spacing SPACING = @SPACING@;
const bool IGNORES_CASE = @IGNORES_CASE@;
const bool HAS_TOLERANCE = @HAS_TOLERANCE@;
const double ABSOLUTE_ERROR = @ABSOLUTE@, RELATIVE_ERROR = @RELATIVE@;
const int REJECTION_CODE = @REJECTION_CODE@;

static std::string contents(const char* path) {
    std::ifstream file(path, std::ios::binary);
    std::ostringstream text;
    text << file.rdbuf();
    return text.str();
}

static bool is_number(const std::string& word, double& number) {
    char* end;
    number = std::strtod(word.c_str(), &end);
    return *end == '\0' && std::isfinite(number) && word.find_first_of("xX") == std::string::npos;
}

static bool agree(std::string found, std::string expected) {
    if (IGNORES_CASE) {
        for (char& letter : found) letter = std::tolower(static_cast<unsigned char>(letter));
        for (char& letter : expected) letter = std::tolower(static_cast<unsigned char>(letter));
    }
    double ours, theirs;
    if (found == expected) return true;
    if (!HAS_TOLERANCE || !is_number(found, ours) || !is_number(expected, theirs)) return false;
    const double error = std::fabs(ours - theirs);
    return error <= ABSOLUTE_ERROR || error <= RELATIVE_ERROR * std::fabs(theirs);
}

// The text with # for each token, and without the white space that is ignored.
static std::string layout(const std::string& text) {
    std::string kept;
    auto trim = [&](const std::string& blanks) { kept.erase(kept.find_last_not_of(blanks) + 1); };
    bool in_token = false;
    const bool lacks_end = SPACING != Exact && !text.empty() && text.back() != '\n';
    for (const char byte : lacks_end ? text + '\n' : text) {
        const bool is_blank = std::isspace(static_cast<unsigned char>(byte));
        if (byte == '\n' && SPACING != Exact) trim(SPACING == Lines ? " \t\f\r" : "\r");
        if (!is_blank && !in_token) kept += '#';
        if (is_blank && (byte == '\n' || SPACING != TokensByLine)) kept += byte;
        in_token = !is_blank;
    }
    if (SPACING != Exact && SPACING != LineEnds) trim("\n");
    return kept;
}

static int reject(const std::string& cause) {
    std::fprintf(stderr, "wrong answer %s\n", cause.c_str());
    return REJECTION_CODE;
}

int main(int, char** arguments) {
    const std::string output = contents(arguments[2]), answer = contents(arguments[3]);
    std::istringstream found(output), expected(answer);
    std::string ours, theirs;
    for (long number = 1; expected >> theirs; number++) {
        if (!(found >> ours)) return reject("the output is too short");
        if (!agree(ours, theirs)) return reject("token " + std::to_string(number) + " differs");
    }
    if (found >> ours) return reject("the output is too long");
    if (SPACING != Tokens && layout(output) != layout(answer)) return reject("white space differs");
    std::fprintf(stderr, "ok the output agrees with the answer\n");
    return 0;
}

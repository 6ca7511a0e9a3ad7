// Lets CMS call a checker that was written for testlib. Before that checker's main starts, this
// puts the arguments in its order. It then waits for it, and prints the credit that it gave.

#include <cstdio>
#include <cstring>
#include <sys/wait.h>
#include <unistd.h>

__attribute__((constructor)) static void answer_as_for_cms(int, char** arguments) {
    char* const answer = arguments[2];
    arguments[2] = arguments[3];
    arguments[3] = answer;

    int ends[2];
    const pid_t checker = pipe(ends) == 0 ? fork() : -1;
    if (checker < 0) _exit(1);
    if (checker == 0) {
        dup2(ends[1], STDOUT_FILENO);
        dup2(ends[1], STDERR_FILENO);
        return;
    }
    close(ends[1]);
    char said[500] = "";
    FILE* const messages = fdopen(ends[0], "r");
    if (std::fgets(said, sizeof said, messages)) {
        while (std::fgetc(messages) != EOF) {}
    }
    int status;
    if (waitpid(checker, &status, 0) < 0 || !WIFEXITED(status)) _exit(1);

    double credit = 0;
    if (std::sscanf(said, "points %lf", &credit) == 1) {
        if (@POINTS_ARE_PERCENT@ || credit > 1) credit /= 100;
    } else if (std::sscanf(said, "partially correct (%lf", &credit) == 1) {
        credit /= 100;
    } else if (std::strncmp(said, "wrong ", 6) != 0 && std::strncmp(said, "unexpected eof", 14) != 0) {
        if (WEXITSTATUS(status) > 2 || std::strncmp(said, "FAIL", 4) == 0) _exit(1);
        credit = WEXITSTATUS(status) == 0;
    }
    std::printf("%f\n", credit);
    std::fputs(said, stderr);
    std::fflush(nullptr);
    _exit(0);
}

#include "@CHECKER@"

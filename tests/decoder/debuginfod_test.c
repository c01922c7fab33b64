/* Debug files from a server, which this test runs on the loopback address. */
#include <arpa/inet.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/sendfile.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/support/harness.h"

#define BUILD_ID "0123456789abcdef"

static void serve(int listener) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (int client; (client = accept(listener, NULL, NULL)) >= 0; close(client)) {
        char request[4096] = "";
        bool is_known = read(client, request, sizeof request - 1) > 0 &&
                        strstr(request, "GET /buildid/" BUILD_ID "/debuginfo ");
        int file = is_known ? open("served", O_RDONLY) : -1;
        dprintf(client, "HTTP/1.0 %s\r\n\r\n", file < 0 ? "404 Not Found" : "200 OK");
        sendfile(client, file, NULL, 1 << 20);
        close(file);
    }
    _exit(1);
}

static const char *report_from(int port) {
    return output_of("rm -rf cache && no_proxy=127.0.0.1 DEBUGINFOD_CACHE_PATH=$PWD/cache "
                     "DEBUGINFOD_URLS=http://127.0.0.1:%d $TENURE report recording",
                     port);
}

static void a_server_gives_the_lines_or_the_warning_says_why_not(void **state) {
    if (!dlopen("libdebuginfod.so.1", RTLD_LAZY)) {
        skip();
    }
    output_of("cc -O2 -g -Wl,--build-id=0x" BUILD_ID " -o app $ROOT/tests/programs/symbols.c && "
              "objcopy --only-keep-debug app aside && strip app && "
              "$TENURE run --no-report -o recording ./app");
    int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    struct sockaddr_in address = {AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    assert_int_equal(bind(listener, (struct sockaddr *)&address, sizeof address), 0);
    getsockname(listener, (struct sockaddr *)&address, &(socklen_t){sizeof address});
    int port = ntohs(address.sin_port);
    assert_contains(report_from(port), "(debuginfod: Connection refused)");

    assert_int_equal(listen(listener, 8), 0);
    pid_t server = fork();
    if (server == 0) {
        serve(listener);
    }
    assert_contains(report_from(port), "(debuginfod: no server has it)");
    output_of("cp /bin/true served");
    assert_contains(report_from(port), "(debuginfod: it sent another file)");
    output_of("mv aside served");
    const char *report = report_from(port);
    assert_contains(report, "inlined_helper  symbols.c:7");
    assert_lacks(report, "warning");
    kill(server, SIGKILL);
    waitpid(server, NULL, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_server_gives_the_lines_or_the_warning_says_why_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Debian's own units under a real systemd, with the drop-in that the manual gives. */
#include <stdio.h>

#include "tests/support/harness.h"

#define UNPACKED "/usr/local/lib/tenure-tests"

/* Starts the unit as service.service, and then runs `script` as root beside it. */
static void boot(const char *unit, const char *drop_in, const char *script) {
    if (run("[[ $EUID -eq 0 ]] && findmnt -t cgroup2 && unshare --cgroup --pid --fork true")
            .status != 0) {
        skip();
    }
    install_in("prefix");
    output_of("mkdir -p units/service.service.d root/usr && chmod 755 . && "
              "cp " UNPACKED "/lib/systemd/system/%s units/service.service && "
              "(cd " UNPACKED " && cp -a --parents etc/redis usr/bin/{redis-server,memcached} "
              "usr/share/memcached \"$OLDPWD/root\") && "
              "for name in passwd group; do grep -v '^redis:\\|^memcache:' /etc/$name "
              ">root/etc/$name; done && "
              "printf '%%s:x:%%s:%%s::/:/bin/false\\n' redis 901 901 memcache 902 902 "
              ">>root/etc/passwd && printf '%%s:x:%%s:\\n' redis 901 memcache 902 >>root/etc/group",
              unit);
    output_of("{ %s; printf '[Unit]\\nDefaultDependencies=no\\n[Service]\\nRestart=no\\n"
              "ProcSubset=pid\\nStandardOutput=append:/var/out/log\\n'; } "
              ">units/service.service.d/tenure.conf",
              drop_in);
    output_of("cat >check.sh <<'END'\n%s\nEND\n"
              "printf '[Unit]\\nDefaultDependencies=no\\nSuccessAction=exit-force\\n"
              "FailureAction=exit-force\\n[Service]\\nType=oneshot\\nWorkingDirectory=/var/out\\n"
              "StandardOutput=append:/var/out/log\\nExecStart=/bin/bash -e check.sh\\n' "
              ">units/check.service",
              script);
    outcome result = run("bash $ROOT/tests/real/programs/systemd.sh");
    printf("%s%s", result.err, run("cat log").out);
    assert_int_equal(result.status, 0);
}

static json_t *process_after_kill(void) {
    json_t *report = parse_json(output_of("cat report.json"));
    json_t *process = process_in(report, size_of(report, "processes") - 1);
    assert_string_equal(string_of(process, "conclusion"), "growing");
    return process;
}

#define MAIN_PID "$(systemctl show -P MainPID service)"

static void redis_is_recorded_under_its_hardening(void **state) {
    boot("redis-server.service",
         "sed -n '/^```ini/,/^```$/p' $ROOT/docs/production.md | grep -v '^```'",
         "install -d -o redis -g redis /var/lib/redis /var/log/redis\n"
         "systemctl start service\n"
         "for round in {1..40}; do\n"
         "  redis-benchmark -t set -n 5000 -P 16 -r 1000000000 -d 1000 >/dev/null; sleep 0.2\n"
         "done\n"
         "tenure dump " MAIN_PID " --paths\n"
         "redis-cli bgsave && sleep 1 && redis-cli ping\n"
         "tenure report /var/lib/tenure/redis | tee running.txt\n"
         "server=" MAIN_PID "\n"
         "systemctl kill -s KILL service && sleep 1\n"
         "tenure report /var/lib/tenure/redis --json --pid $server >report.json");
    assert_contains(output_of("cat running.txt"), "running");
    assert_contains(output_of("cat running.txt"), "held by server");
    assert_string_equal(string_of(item_of(process_after_kill(), "sites", 0), "site"),
                        "createStringObject");
}

/* Its wrapper is a Perl script, and the server gives up root by itself. */
static void memcached_is_recorded_under_its_hardening(void **state) {
    boot("memcached.service",
         "printf '[Service]\\nStateDirectory=tenure\\nExecStart=\\nExecStart=/usr/local/bin/tenure "
         "run --no-report -o /var/lib/tenure -- /usr/share/memcached/scripts/"
         "systemd-memcached-wrapper /usr/share/memcached/memcached.conf.default\\n'",
         "install -d -o memcache /run/memcached\n"
         "systemctl start service && sleep 1\n"
         "for key in {1..400}; do\n"
         "  printf 'set %s 0 0 100000 noreply\\r\\n%100000s\\r\\n' $key; sleep 0.02\n"
         "done >/dev/tcp/127.0.0.1/11211\n"
         "tenure dump " MAIN_PID " --paths\n"
         "systemctl kill -s KILL service && sleep 1\n"
         "tenure report /var/lib/tenure; tenure report /var/lib/tenure --json >report.json");
    assert_near(number_of(process_after_kill(), "live_bytes"), 45e6, 0.25);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(redis_is_recorded_under_its_hardening),
        TEST(memcached_is_recorded_under_its_hardening),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

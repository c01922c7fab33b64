/* The Lua module, in the stock interpreter and in an embedder. */
#include "tests/support/harness.h"

#define LUA "LUA_CPATH=\"$ROOT/dist/lib/lua/5.4/?.so\" "
#define SERVER "$ROOT/examples/leaky_server.lua"

static const char *place_of(json_t *site) {
    json_t *frame = item_of(site, "stack", 0);
    return text("%s:%.0f", string_of(frame, "file"), number_of(frame, "line"));
}

static json_t *check_server(const char *command) {
    output_of(LUA DRIVEN_BY_WORK(50) "TENURE_OPTIONS=interval=32k,seed=1 %s", command);
    json_t *process = only_process_in("recording");
    assert_only_leak(process, "open_session", 20000 * 1030);
    assert_string_equal(place_of(site_in(process, "open_session")), "leaky_server.lua:10");
    assert_string_equal(string_of(site_in(process, "open_session"), "type"), "string");
    return process;
}

static void the_leak_alone_is_growing_under_either_collector(void **state) {
    check_server("lua5.4 -e 'collectgarbage(\"generational\")' " SERVER);
    check_server("bash -c 'rm -r recording && lua5.4 -e \"collectgarbage([[incremental]])\" " SERVER
                 "'");
}

static void under_tenure_run_nothing_is_counted_twice(void **state) {
    json_t *process =
        check_server("$TENURE run -o recording lua5.4 -e 'early = (\"x\"):rep(240000)' "
                     "-e \"dofile([[" SERVER "]]) os.exit(0)\"");
    assert_true(number_of(item_of(process, "heaps", 1), "allocated_bytes") > 500e6);
    assert_between(number_of(item_of(process, "heaps", 0), "allocated_bytes"), 0, 1e6);
    assert_string_equal(string_of(site_in(process, "open_session"), "reach"), "held");
}

/* With no garbage, Lua collects only as its heap doubles. */
static void a_leak_is_found_though_collections_are_rare(void **state) {
    for (int rounds = 30; rounds <= 50; rounds += 10) {
        output_of("rm -rf recording; " LUA DRIVEN_BY_WORK(
                      1000) "lua5.4 -l tenure -e 'leak = {} "
                            "tenure.start({directory = [[recording]], interval = [[16k]], rotate = "
                            "[[1h]]}) "
                            "for _ = 1, %d do for i = 1, 5000 do leak = {leak, i} end "
                            "if os.getenv([[REAL_CLOCK]]) then os.execute([[sleep 0.06]]) end "
                            "tenure.rotate() end'",
                  rounds);
        assert_int_equal(run("$TENURE report --fail-on growing recording").status, 1);
    }
}

static json_t *record(const char *script) {
    output_of(
        "cat > script.lua <<'END'\n"
        "local tenure = require('tenure') tenure.start({directory = 'recording', interval = 1})\n"
        "%s\ncollectgarbage()\nEND\n" LUA "lua5.4 script.lua",
        script);
    return only_process_in("recording");
}

static void holders_go_by_their_names_in_lua(void **state) {
    output_of("cat > script.lua <<'END'\n"
              "local tenure = require('tenure')\n"
              "tenure.start({directory = 'recording', interval = 1, paths = true})\n"
              "local sessions, weak = {}, setmetatable({}, {__mode = 'v'})\n"
              "Cache = {by_user = {}}\n"
              "package.loaded.store = {rows = {}}\n"
              "do local seen = {} function remember(x) seen[#seen + 1] = x end end\n"
              "local function in_local(i) sessions[i] = ('s'):rep(99) .. i end\n"
              "local function in_field(i) Cache.by_user[i] = ('f'):rep(99) .. i end\n"
              "local function in_module(i) require('store').rows[i] = ('m'):rep(99) .. i end\n"
              "local function in_upvalue(i) remember(('u'):rep(99) .. i) end\n"
              "local function in_weak(i) weak[i] = {i} return weak[i] end\n"
              "do local strong = {} for i = 1, 100 do\n"
              "  in_local(i) in_field(i) in_module(i) in_upvalue(i) strong[i] = in_weak(i) end\n"
              "collectgarbage() collectgarbage('stop') strong = nil end\n"
              "tenure.stop()\nEND\n" LUA "lua5.4 script.lua");
    json_t *process = only_process_in("recording");
    assert_held(site_in(process, "in_local"), "runtime", "the local sessions of main chunk");
    assert_held(site_in(process, "in_module"), "runtime", "store.rows");
    assert_true(number_of(site_in(process, "in_weak"), "garbage_bytes") > 5000);
    const char *report = output_of("$TENURE report --all recording | tr -s ' \\n' ' '");
    assert_contains(report, "held by Cache → table.by_user → table → 100 × string");
    assert_contains(report, "held by remember → function.seen → table → 100 × string");
}

static void each_kind_of_object_has_its_type(void **state) {
    json_t *process = record("local function a_table() local _ = #arg return {} end\n"
                             "local function a_function() return function() end end\n"
                             "local function a_thread() return (coroutine.create(print)) end\n"
                             "local function a_userdata() return (io.tmpfile()) end\n"
                             "kept = {a_table(), a_function(), a_userdata(), a_thread()}");
    assert_string_equal(string_of(site_in(process, "a_table"), "type"), "table");
    assert_string_equal(string_of(site_in(process, "a_function"), "type"), "function");
    assert_string_equal(string_of(site_in(process, "a_userdata"), "type"), "userdata");
    assert_string_equal(place_of(site_in(process, "a_thread")), "script.lua:4");
    assert_string_equal(string_of(process, "end"), "exited"); /* closing the state stops it */
}

static void nested_coroutines_have_their_resumers_frames(void **state) {
    json_t *site =
        site_in(record("local function inner() kept = ('x'):rep(5000) end\n"
                       "local function middle() coroutine.wrap(function() inner() end)() end\n"
                       "coroutine.resume(coroutine.create(function() middle() end))"),
                "inner");
    const char *functions = "";
    for (size_t i = 0; i < size_of(site, "stack"); i++) {
        functions = text("%s%s; ", functions, string_of(item_of(site, "stack", i), "function"));
    }
    assert_string_equal(functions,
                        "inner; function <script.lua:3>; middle; function <script.lua:4>; "
                        "resume; main chunk; ");
}

/* With every allocation sampled, the walk meets every state that the interpreter allocates in. */
static void a_hard_working_script_gets_the_same_result(void **state) {
    const char *script =
        "local function deep(n) if n == 0 then return 0 end return 1 + deep(n - 1) end "
        "local sum = 0 for i = 1, 300 do "
        "  local co = coroutine.wrap(function(...) local t = {...} "
        "    for j = 1, 20 do t[#t + 1] = deep(i * 3) .. j coroutine.yield(#table.concat(t)) end "
        "end) "
        "  for j = 1, 20 do sum = sum + co(i, j) end "
        "  sum = sum + #select(2, pcall(error, ([[x]]):rep(i))) + load([[return ]] .. i)() "
        "  setmetatable({}, {__gc = function() kept = {i} end}) "
        "  sum = sum + #([[ab]]):rep(50):gsub([[a]], function(c) return c .. i end) "
        "end print(sum)";
    assert_string_equal(
        output_of(LUA "lua5.4 -e 'require([[tenure]]).start({interval = 1})' -e '%s'", script),
        output_of("lua5.4 -e '%s'", script));
    assert_int_equal(number_of(only_process_in("tenure-recording"), "dropped_samples"), 0);
}

static void wrong_calls_get_a_message(void **state) {
    const char *printed = output_of(
        LUA "lua5.4 -l tenure -e 'print(tenure.stop()) print(tenure.rotate()) "
            "print(tenure.start({interval = [[lots]]})) print(pcall(tenure.start, {true})) "
            "print(tenure.start({directory = [[a \"b\", c]], max_disk = [[1 MB]], rotate = 0.5})) "
            "print(tenure.rotate(), tenure.stop())'");
    assert_contains(printed,
                    "nil\tthis state has not started a recording\nnil\tthis process is not");
    assert_contains(printed, "nil\tinterval is 'lots'");
    assert_contains(printed, "options need names");
    assert_contains(printed, "\ntrue\ntrue\ttrue\n");
    assert_int_equal(number_of(only_process_in("'a \"b\", c'"), "chunks"), 2);
}

static void an_embedder_attaches_its_states(void **state) {
    install_in("moved");
    output_of(
        "cc $ROOT/tests/programs/lua_host.c $(pkg-config --cflags --libs tenure-lua lua5.4) && "
        "./a.out");
    json_t *process = only_process_in("tenure-recording");
    assert_string_equal(place_of(site_in(process, "keep_text")), "handler.lua:2");
    assert_between(number_of(process, "live_bytes"), 5000, 9000); /* the closed state's are gone */
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(the_leak_alone_is_growing_under_either_collector),
        TEST(under_tenure_run_nothing_is_counted_twice),
        TEST(a_leak_is_found_though_collections_are_rare),
        TEST(holders_go_by_their_names_in_lua),
        TEST(each_kind_of_object_has_its_type),
        TEST(nested_coroutines_have_their_resumers_frames),
        TEST(a_hard_working_script_gets_the_same_result),
        TEST(wrong_calls_get_a_message),
        TEST(an_embedder_attaches_its_states),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

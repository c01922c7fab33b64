#include <dlfcn.h>
#include <pthread.h>
#include <sys/auxv.h>

#include "platform/libc.h"
#include "platform/lock.h"
#include "platform/process.h"
#include "tests/support/harness.h"

static void a_stuck_lock_is_given_up_until_its_release(void **state) {
    timed_lock lock = {0};
    assert_true(lock_try(&lock, LOCK_SAMPLER));
    assert_false(lock_is_free_within(&lock, NS_PER_MS));
    assert_false(lock_is_free_within(&lock, 3600 * NS_PER_S));
    lock_release(&lock);
    assert_true(lock_is_free_within(&lock, NS_PER_MS));
}

static timed_lock shared_lock;
static long shared_count;

static void *count_under_lock(void *unused) {
    for (int i = 0; i < 50000 && lock_acquire(&shared_lock, LOCK_ROTATION); i++) {
        shared_count++;
        lock_release(&shared_lock);
    }
    return unused;
}

static void a_lock_excludes_other_threads(void **state) {
    pthread_t threads[4];
    for (size_t i = 0; i < COUNT(threads); i++) {
        assert_int_equal(pthread_create(&threads[i], NULL, count_under_lock, NULL), 0);
    }
    for (size_t i = 0; i < COUNT(threads); i++) {
        pthread_join(threads[i], NULL);
    }
    assert_int_equal(shared_count, 200000);
}

static void unmapped_memory_can_be_probed(void **state) {
    uint32_t *page = os_map(os_page_size());
    *page = 7;
    assert_true(os_is_readable((uintptr_t)page));
    assert_true(os_word_equals(page, 7));
    assert_false(os_word_equals(page, 8));
    os_unmap(page, os_page_size());
    assert_false(os_is_readable((uintptr_t)page));
    assert_false(os_word_equals(page, 7));
}

static void a_reused_process_id_is_another_process(void **state) {
    process_identity self = process_identify_self();
    assert_true(process_is_running(self));
    self.start_ticks--;
    assert_false(process_is_running(self));
}

static void the_loader_s_list_gives_what_a_newer_glibc_would(void **state) {
    void *plugin = dlopen("libresolv.so.2", RTLD_NOW);
    const void *in_plugin = dlsym(plugin, "ns_get16");
    const void *addresses[] = {&shared_count, libc_own_address(), in_plugin,
                               (const void *)getauxval(AT_SYSINFO_EHDR)};
    for (size_t i = 0; i < COUNT(addresses); i++) {
        loaded_module listed = libc_listed_module_at(addresses[i]);
        assert_true(range_contains(listed.range, (uintptr_t)addresses[i]));
        assert_ptr_equal(listed.link_map, libc_module_at(addresses[i]).link_map);
    }
    assert_null(libc_listed_module_at(&plugin).link_map);
    dlclose(plugin);
    assert_ptr_equal(libc_listed_module_at(in_plugin).link_map, libc_module_at(in_plugin).link_map);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_stuck_lock_is_given_up_until_its_release),
        cmocka_unit_test(a_lock_excludes_other_threads),
        cmocka_unit_test(unmapped_memory_can_be_probed),
        cmocka_unit_test(a_reused_process_id_is_another_process),
        cmocka_unit_test(the_loader_s_list_gives_what_a_newer_glibc_would),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* The part of libc.h that is too short or too hot for a call. */
#pragma once

#include <gnu/libc-version.h>
#include <linux/futex.h>
#include <pthread.h>
#include <stdbool.h>
#include <string.h>

#include "platform/glibc/newer.h"

/* The first keys' values lie in the thread's descriptor, and setting any other may allocate. */
enum { LIBC_KEYS_WITHOUT_MALLOC = 32 };

extern void *__tls_get_addr(void *) __attribute__((weak));
extern int __cxa_thread_atexit_impl(void (*)(void *), void *, void *);

/* Nothing but a sanitizer replaces this function of the loader's. */
#define LIBC_TLS_LOOKUP __tls_get_addr

/* As for a C++ thread_local: exit runs these first of all. It allocates. */
#define LIBC_AT_THREAD_EXIT(function, in_module) __cxa_thread_atexit_impl(function, NULL, in_module)

static inline const void *libc_own_address(void) {
    return gnu_get_libc_version();
}

/* Whether the links of malloc's caches are, as since 2.32. */
static inline bool libc_scrambles_links(void) {
    return &newer_single_threaded != NULL;
}

/* False also where that is not known. */
static inline bool libc_is_single_threaded(void) {
    return &newer_single_threaded && newer_single_threaded;
}

/* Such as "KILL", or NULL. */
static inline const char *libc_signal_name(int signal) {
    return newer_signal_name ? newer_signal_name(signal) : older_signal_names[signal];
}

static inline bool libc_mutex_is_plain(const pthread_mutex_t *mutex) {
    enum { ROBUST_OR_WITH_PRIORITY = 0x70 };
    return !(mutex->__data.__kind & ROBUST_OR_WITH_PRIORITY);
}

static inline bool libc_mutex_is_held(const pthread_mutex_t *mutex) {
    enum { WITH_CEILING = 0x40, STATE_BELOW_CEILING = 3 };
    int held_bits = mutex->__data.__kind & WITH_CEILING ? STATE_BELOW_CEILING : FUTEX_TID_MASK;
    return __atomic_load_n(&mutex->__data.__lock, __ATOMIC_RELAXED) & held_bits;
}

/* The kernel's id of the thread that holds it. */
static inline int libc_mutex_owner(const pthread_mutex_t *mutex) {
    return mutex->__data.__owner;
}

#include "analysis/wrappers.h"

#include "analysis/selection.h"

/* clang-format off */
static const char *const wrapper_functions[] = {
    /* The C library */
    "malloc", "calloc", "realloc", "reallocarray", "memalign", "aligned_alloc", "posix_memalign",
    "valloc", "pvalloc", "strdup", "strndup", "wcsdup", "asprintf", "vasprintf", "getline",
    "getdelim", "__strdup", "__strndup", "__asprintf*", "___asprintf*", "__vasprintf*",
    "__libc_dynarray_*", "__libc_scratch_buffer_*", "_obstack_*",
    /* Common C helpers */
    "x[mcz]alloc", "xrealloc", "xreallocarray", "xnmalloc", "xnrealloc", "x2realloc", "x2nrealloc",
    "xpalloc", "xmallocz", "xmemdup*", "xstrdup", "xstrndup", "xasprintf", "xvasprintf",
    "do_xmalloc*", "sh_xmalloc", "sh_xrealloc", "e[mc]alloc", "erealloc", "estrdup",
    "safe_[mc]alloc", "safe_realloc", "checked_[mc]alloc",
    /* Libraries and servers */
    "g_malloc*", "g_realloc*", "g_try_malloc*", "g_try_realloc*", "g_slice_alloc*", "g_strdup*",
    "g_strndup", "g_memdup*", "g_vasprintf",
    "z[mc]alloc*", "zrealloc*", "ztry[mc]alloc*", "ztryrealloc*", "zstrdup", "sdsnew*", "_sdsnewlen",
    "sdstrynewlen", "sdsempty", "sdsdup", "sdsMakeRoomFor*", "_sdsMakeRoomFor",
    "PyMem_*", "_PyMem_*", "PyObject_[MC]alloc", "PyObject_Realloc", "_PyObject_[MC]alloc",
    "_PyObject_Realloc", "_PyObject_New*", "_PyObject_GC_New*", "_PyObject_GC_Resize",
    "PyType_GenericAlloc", "_PyType_AllocNoTrack", "gc_alloc",
    "l_alloc", "luaM_*", "luaC_newobj*", "Perl_safesys*", "ruby_x*alloc*", "objspace_x*alloc*",
    "sqlite3_malloc*", "sqlite3_realloc*", "sqlite3Malloc*", "sqlite3Realloc", "sqlite3MemMalloc",
    "sqlite3MemRealloc", "sqlite3DbMalloc*", "sqlite3DbRealloc*", "dbMallocRawFinish",
    "dbReallocFinish", "mallocWithAlarm",
    "CRYPTO_[mz]alloc", "CRYPTO_realloc", "CRYPTO_clear_realloc", "CRYPTO_str*dup", "CRYPTO_memdup",
    "ngx_alloc", "ngx_calloc", "ngx_memalign", "ngx_palloc*", "ngx_pnalloc", "ngx_pcalloc",
    "apr_palloc", "apr_pcalloc", "uv__[mc]alloc", "uv__realloc", "av_malloc*", "av_calloc",
    "av_realloc*", "GC_*", "scm_gc_malloc*", "scm_gc_calloc", "scm_inline_gc_*", "scm_inline_cons", "scm_cons", "ecl_alloc*", "ecl_cons", "ecl_list1",
    "os::malloc", "os::realloc", "AllocateHeap",
    /* Mappings and threads */
    "_PyObject_ArenaMmap", "xmmap*", "std::thread::*", "std::jthread::*", "__gthread_*", "g_thread_*new*",
    "uv_thread_create*", "PyThread_start_new_thread", "std::sys::*thread*",
    /* Locks */
    "g_mutex_lock*", "g_rec_mutex_lock", "g_rw_lock_*", "uv_mutex_lock", "uv_rwlock_*", "sqlite3_mutex_enter",
    "pthreadMutexEnter", "CRYPTO_THREAD_*_lock", "apr_thread_mutex_lock", "std::*mutex*::*lock*", "std::lock_guard*",
    "std::unique_lock*", "std::shared_lock*", "std::scoped_lock*", "std::__glibcxx_rwlock_*",
    /* C++ */
    "operator new*", "__gnu_cxx::*", "std::allocator*", "std::__new_allocator*", "std::pmr::*",
    "std::make_unique*", "std::make_shared*", "std::allocate_shared*", "std::shared_ptr<*",
    "std::__shared_*", "std::__allocate_*", "std::vector<*", "std::_Vector_*", "std::deque<*",
    "std::_Deque_*", "std::list<*", "std::_List_*", "std::forward_list<*", "std::_Fwd_list*",
    "std::map<*", "std::multimap<*", "std::set<*", "std::multiset<*", "std::_Rb_tree*",
    "std::unordered_*", "std::_Hashtable*", "std::__detail::_Hashtable*", "std::__detail::_Map_base*",
    "std::__detail::_Insert*", "std::basic_string*", "std::string::*", "std::__cxx11::*",
    "std::operator+*", "std::__uninitialized_*", "std::__do_uninit_*", "std::__1::*alloc*",
    "std::__1::vector<*", "std::__1::basic_string*", "std::__1::deque<*", "std::__1::list<*",
    "std::__1::__tree<*", "std::__1::__hash_table<*", "std::__1::__split_buffer<*",
    /* Rust */
    "alloc::*", "<alloc::*", "<* as alloc::*", "<* as core::alloc::*", "std::alloc::*",
    "core::fmt::*", "<core::fmt::*", "core::iter::*", "<core::iter::*",
    "std::sys::*alloc*", "std::collections::*", "hashbrown::*", "__rust_*alloc*", "__rdl_*",
    "__rg_*", "__rustc*::__r*alloc*",
    NULL,
};

/* Java's collections, strings and boxes. */
static const char *const java_wrappers[] = {
    "java.util.*", "java.lang.String*", "java.lang.AbstractStringBuilder.*", "java.lang.*.valueOf",
    "java.lang.Object.clone", "java.lang.reflect.Array.*", "java.lang.invoke.*",
    "java.nio.*Buffer.allocate", "java.nio.Heap*Buffer.<init>",
    "jdk.internal.misc.Unsafe.allocate*",
    NULL,
};
/* clang-format on */

/* Inlined code has no qualified name at times, but its file gives it away. */
static const char *const library_sources[] = {"*/include/c++/*",      "*library/core/src/*",
                                              "*library/alloc/src/*", "*library/std/src/*",
                                              "/rust/deps/*",         NULL};

/* A stripped wrapper's own helpers have no names. */
enum { MAX_UNNAMED_HELPERS = 3 };

static bool matches_any(const char *text, const char *const *patterns) {
    for (; text && patterns && *patterns; patterns++) {
        if (matches_pattern(*patterns, text)) {
            return true;
        }
    }
    return false;
}

bool is_in_standard_library(const tenure_location *location) {
    return matches_any(location->path, library_sources);
}

static bool is_wrapper(wrapper_filter *filter, const tenure_location *location) {
    bool *answer = DICTIONARY_FIND(&filter->known, location);
    if (!answer) {
        answer = DICTIONARY_ADD(&filter->known, location, bool);
        *answer = matches_any(location->function,
                              location->is_language ? java_wrappers : wrapper_functions) ||
                  matches_any(location->function, filter->extra_patterns) ||
                  is_in_standard_library(location);
    }
    return *answer;
}

void wrapper_filter_free(wrapper_filter *filter) {
    dictionary_free(&filter->known);
}

static bool is_or_serves_wrapper(wrapper_filter *filter, trace_position position) {
    const tenure_module *module = position_module(position);
    for (int helpers = 0; position.location && position_module(position) == module; helpers++) {
        if (is_wrapper(filter, position.location)) {
            return true;
        }
        if (position.location->has_symbol || helpers == MAX_UNNAMED_HELPERS) {
            break;
        }
        position = trace_caller(filter->symbolizer, position);
    }
    return false;
}

trace_position find_site(wrapper_filter *filter, const tenure_trace *trace) {
    trace_position site = trace_innermost(filter->symbolizer, trace);
    while (site.location && is_or_serves_wrapper(filter, site)) {
        trace_position caller = trace_caller(filter->symbolizer, site);
        if (!caller.location) {
            break;
        }
        site = caller;
    }
    return site;
}

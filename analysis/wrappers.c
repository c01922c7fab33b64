#include "analysis/wrappers.h"

#include <string.h>

#include "analysis/generated_code.h"
#include "analysis/selection.h"
#include "analysis/standard_library.h"

/* clang-format off */
static const char *const wrapper_functions[] = {
    /* The C and C++ libraries, also where they are linked into the program */
    "malloc", "calloc", "realloc", "reallocarray", "memalign", "aligned_alloc", "posix_memalign",
    "valloc", "pvalloc", "strdup", "strndup", "wcsdup", "asprintf", "vasprintf", "getline",
    "getdelim", "__strdup", "__strndup", "_obstack_*", "operator new*",
    /* Common C helpers */
    "x[mcz]alloc", "xrealloc", "xreallocarray", "xnmalloc", "xnrealloc", "x2realloc", "x2nrealloc",
    "xpalloc", "xmallocz", "xmemdup*", "xstrdup", "xstrndup", "xasprintf", "xvasprintf",
    "do_xmalloc*", "sh_xmalloc", "sh_xrealloc", "e[mc]alloc", "erealloc", "estrdup",
    "safe_[mc]alloc", "safe_realloc", "checked_[mc]alloc",
    /* Libraries and servers */
    "g_malloc*", "g_realloc*", "g_try_malloc*", "g_try_realloc*", "g_slice_alloc*", "g_strdup*",
    "g_strndup", "g_memdup*", "g_vasprintf",
    "z[mc]alloc*", "zrealloc*", "ztry[mc]alloc*", "ztryrealloc*", "zstrdup", "sds*", "_sds*",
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
    "_PyObject_ArenaMmap", "xmmap*", "g_thread_*new*", "uv_thread_create*", "PyThread_start_new_thread",
    /* Locks */
    "g_mutex_lock*", "g_rec_mutex_lock", "g_rw_lock_*", "uv_mutex_lock", "uv_rwlock_*", "sqlite3_mutex_enter",
    "pthreadMutexEnter", "CRYPTO_THREAD_*_lock", "apr_thread_mutex_lock",
    /* Rust's allocator */
    "alloc::alloc::*", "<* as core::alloc::*", "std::alloc::*", "std::sys::*alloc*", "__rust_*alloc*",
    "__rdl_*", "__rg_*", "__rustc*::__r*alloc*",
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

/* A thread's function is inlined into one of these, and without debug information has no other
 * name. */
static const char *const thread_bodies[] = {"std::thread::_State_impl<*", "*::__thread_proxy*",
                                            "*::__rust_begin_short_backtrace*", NULL};

/* A stripped wrapper's own helpers have no names. */
enum { MAX_UNNAMED_HELPERS = 3 };

typedef struct known_location {
    bool is_named_wrapper, is_library;
} known_location;

static known_location know(wrapper_filter *filter, trace_position position) {
    const tenure_location *location = position.location;
    known_location *known = DICTIONARY_FIND(&filter->known, location);
    if (!known) {
        known = DICTIONARY_ADD(&filter->known, location, known_location);
        known->is_named_wrapper =
            matches_any(location->is_language ? java_wrappers : wrapper_functions,
                        location->function) ||
            matches_any(filter->extra_patterns, location->function) ||
            dictionary_find(&filter->learned, location->function, strlen(location->function));
        known->is_library = is_in_standard_library(position);
    }
    return *known;
}

void add_wrapper(wrapper_filter *filter, const char *function) {
    intern(&filter->learned, function, strlen(function));
    dictionary_free(&filter->known);
}

void wrapper_filter_free(wrapper_filter *filter) {
    dictionary_free(&filter->known);
    dictionary_free(&filter->learned);
}

bool is_wrapper(wrapper_filter *filter, trace_position position) {
    const tenure_module *module = position_module(position);
    for (int helpers = 0; position.location && position_module(position) == module; helpers++) {
        if (know(filter, position).is_named_wrapper) {
            return true;
        }
        if (position.location->has_symbol || helpers == MAX_UNNAMED_HELPERS) {
            break;
        }
        position = trace_caller(filter->symbolizer, position);
    }
    return false;
}

static trace_position find_site_from(wrapper_filter *filter, trace_position at) {
    trace_position outermost = at;
    trace_position in_library = {0};
    for (; at.location; at = trace_caller(filter->symbolizer, at)) {
        outermost = at;
        if (is_wrapper(filter, at)) {
            continue;
        }
        if (!know(filter, at).is_library && !(in_library.location && is_entry_point(at))) {
            return at;
        }
        if (!in_library.location ||
            (!at.location->path && matches_any(thread_bodies, at.location->function))) {
            in_library = at;
        }
    }
    return in_library.location ? in_library : outermost;
}

trace_position find_site(wrapper_filter *filter, const tenure_trace *trace) {
    trace_position site = find_site_from(filter, trace_innermost(filter->symbolizer, trace));
    trace_position script = find_script_caller(filter->symbolizer, site);
    return script.frame == site.frame ? site : find_site_from(filter, script);
}

#include "format/schema.h"

const char *const process_end_names[PROCESS_ENDS] = {
    [END_NONE] = "", [END_EXIT] = "exit", [END_EXEC] = "exec", [END_STOP] = "stop"};

const char *const sample_reach_names[SAMPLE_REACHES] = {[REACH_HELD] = "held",
                                                        [REACH_LOST] = "lost",
                                                        [REACH_UNSURE] = "unsure",
                                                        [REACH_GARBAGE] = "garbage"};

const char *const root_kind_names[ROOT_KINDS] = {[ROOT_GLOBAL] = "global",
                                                 [ROOT_THREAD_LOCAL] = "thread-local",
                                                 [ROOT_STACK] = "stack",
                                                 [ROOT_MAPPING] = "mapping",
                                                 [ROOT_RUNTIME] = "runtime"};

/* clang-format off */
#define FIELDS(...) .fields = (const field_schema[]){__VA_ARGS__, {.name = NULL}}
#define NO_FIELDS .fields = (const field_schema[]){{.name = NULL}}
#define AT(record, member) ((int)offsetof(record##_record, member))

#define VALUE(name, type, member) {name, TYPE_##type, FIELD_INLINE, member, 0}
#define KEY(name, type, member) {name, TYPE_##type, FIELD_KEY, member, 0}
#define LONG_IN(unit, name, member) {name, TYPE_LONG, FIELD_INLINE, member, TYPE_##unit}
#define BYTES(name, member) LONG_IN(DATA_AMOUNT, name, member)

#define PRIMITIVE(name) {name, NO_FIELDS}
#define UNIT(name, value) {name, JFR_ANNOTATION_TYPE, FIELDS(VALUE("value", STRING, NO_MEMBER)), \
                           .is_unit = true, .unit_value = (value)}
#define WRAPPER(name, field, member) {name, FIELDS(VALUE(field, STRING, member)), .is_simple = true}
#define EVENT(name, time, ...) {name, JFR_EVENT_TYPE, \
                                FIELDS(LONG_IN(TIMESTAMP, "startTime", time), __VA_ARGS__)}

/* Other readers rely on the JDK's types, and on the order of their fields, even where tenure
 * leaves them empty. */
const type_schema chunk_schema[TYPE_ID_LIMIT] = {
    [TYPE_BOOLEAN] = PRIMITIVE("boolean"),
    [TYPE_CHAR] = PRIMITIVE("char"),
    [TYPE_FLOAT] = PRIMITIVE("float"),
    [TYPE_DOUBLE] = PRIMITIVE("double"),
    [TYPE_BYTE] = PRIMITIVE("byte"),
    [TYPE_SHORT] = PRIMITIVE("short"),
    [TYPE_INT] = PRIMITIVE("int"),
    [TYPE_LONG] = PRIMITIVE("long"),
    [TYPE_STRING] = PRIMITIVE("java.lang.String"),

    [TYPE_CONTENT_TYPE] = {"jdk.jfr.ContentType", JFR_ANNOTATION_TYPE, NO_FIELDS},
    [TYPE_TIMESTAMP] = UNIT("jdk.jfr.Timestamp", "TICKS"),
    [TYPE_TIMESPAN] = UNIT("jdk.jfr.Timespan", "TICKS"),
    [TYPE_DATA_AMOUNT] = UNIT("jdk.jfr.DataAmount", "BYTES"),
    [TYPE_MEMORY_ADDRESS] = {"jdk.jfr.MemoryAddress", JFR_ANNOTATION_TYPE, NO_FIELDS,
                             .is_unit = true},

    [TYPE_SYMBOL] = WRAPPER("jdk.types.Symbol", "string", AT(text, text)),
    [TYPE_CLASS_LOADER] = {"jdk.types.ClassLoader", FIELDS(
        KEY("type", CLASS, NO_MEMBER),
        KEY("name", SYMBOL, AT(loader, name)))},
    [TYPE_PACKAGE] = {"jdk.types.Package", FIELDS(
        KEY("name", SYMBOL, NO_MEMBER))},
    [TYPE_CLASS] = {"java.lang.Class", FIELDS(
        KEY("classLoader", CLASS_LOADER, AT(class, loader)),
        KEY("name", SYMBOL, AT(class, name)),
        KEY("package", PACKAGE, NO_MEMBER),
        VALUE("modifiers", INT, NO_MEMBER),
        VALUE("hidden", BOOLEAN, NO_MEMBER))},
    [TYPE_METHOD] = {"jdk.types.Method", FIELDS(
        KEY("type", CLASS, AT(method, module)),
        KEY("name", SYMBOL, AT(method, name)),
        KEY("descriptor", SYMBOL, AT(method, descriptor)),
        VALUE("modifiers", INT, NO_MEMBER),
        VALUE("hidden", BOOLEAN, NO_MEMBER))},
    [TYPE_FRAME_TYPE] = WRAPPER("jdk.types.FrameType", "description", AT(text, text)),
    [TYPE_STACK_FRAME] = {"jdk.types.StackFrame", FIELDS(
        KEY("method", METHOD, AT(frame, method)),
        VALUE("lineNumber", INT, AT(frame, line)),
        VALUE("bytecodeIndex", INT, AT(frame, address)),
        KEY("type", FRAME_TYPE, AT(frame, frame_type)))},
    [TYPE_STACK_TRACE] = {"jdk.types.StackTrace", FIELDS(
        VALUE("truncated", BOOLEAN, NO_MEMBER),
        {"frames", TYPE_STACK_FRAME, FIELD_ARRAY, NO_MEMBER, 0})},
    [TYPE_THREAD_GROUP] = {"jdk.types.ThreadGroup", FIELDS(
        KEY("parent", THREAD_GROUP, NO_MEMBER),
        VALUE("name", STRING, NO_MEMBER))},
    [TYPE_THREAD] = {"java.lang.Thread", FIELDS(
        VALUE("osName", STRING, AT(thread, name)),
        VALUE("osThreadId", LONG, AT(thread, os_id)),
        VALUE("javaName", STRING, AT(thread, name)),
        VALUE("javaThreadId", LONG, AT(thread, os_id)),
        KEY("group", THREAD_GROUP, NO_MEMBER))},
    [TYPE_THREAD_STATE] = WRAPPER("jdk.types.ThreadState", "name", NO_MEMBER),
    [TYPE_OLD_OBJECT] = {"jdk.types.OldObject", FIELDS(
        LONG_IN(MEMORY_ADDRESS, "address", AT(object, address)),
        KEY("type", CLASS, AT(object, type)),
        VALUE("description", STRING, NO_MEMBER),
        KEY("referrer", REFERENCE, AT(object, referrer)))},
    [TYPE_REFERENCE] = {"jdk.types.Reference", FIELDS(
        KEY("array", OLD_OBJECT_ARRAY, NO_MEMBER),
        KEY("field", OLD_OBJECT_FIELD, AT(reference, field)),
        KEY("object", OLD_OBJECT, AT(reference, holder)),
        VALUE("skip", INT, AT(reference, skipped)))},
    [TYPE_OLD_OBJECT_FIELD] = {"jdk.types.OldObjectField", FIELDS(
        VALUE("name", STRING, AT(text, text)),
        VALUE("modifiers", SHORT, NO_MEMBER))},
    [TYPE_OLD_OBJECT_ARRAY] = {"jdk.types.OldObjectArray", FIELDS(
        VALUE("size", INT, NO_MEMBER),
        VALUE("index", INT, NO_MEMBER))},
    [TYPE_ROOT] = {"jdk.types.OldObjectGcRoot", FIELDS(
        VALUE("description", STRING, AT(root, name)),
        KEY("system", ROOT_SYSTEM, AT(root, system)),
        KEY("type", ROOT_TYPE, AT(root, kind)))},
    [TYPE_ROOT_SYSTEM] = WRAPPER("jdk.types.OldObjectRootSystem", "system", AT(text, text)),
    [TYPE_ROOT_TYPE] = WRAPPER("jdk.types.OldObjectRootType", "type", AT(text, text)),

    [EVENT_SAMPLE] = EVENT("jdk.OldObjectSample", AT(sample, time),
        LONG_IN(TIMESPAN, "duration", NO_MEMBER),
        KEY("eventThread", THREAD, AT(sample, thread)),
        KEY("stackTrace", STACK_TRACE, AT(sample, stack)),
        LONG_IN(TIMESTAMP, "allocationTime", AT(sample, born)),
        BYTES("objectSize", AT(sample, size)),
        LONG_IN(TIMESPAN, "objectAge", AT(sample, age)),
        BYTES("lastKnownHeapUsage", AT(sample, heap_bytes_at_birth)),
        KEY("object", OLD_OBJECT, AT(sample, object)),
        VALUE("arrayElements", INT, AT(sample, array_elements)),
        KEY("root", ROOT, AT(sample, root)),
        BYTES("weight", AT(sample, weight)),
        VALUE("probability", FLOAT, AT(sample, probability)),
        VALUE("ticket", FLOAT, AT(sample, ticket)),
        VALUE("collections", INT, AT(sample, collections)),
        VALUE("reach", STRING, AT(sample, reach))),
    [EVENT_PROCESS] = EVENT("tenure.Process", AT(process, time),
        VALUE("formatVersion", INT, AT(process, format_version)),
        VALUE("pid", INT, AT(process, pid)),
        VALUE("startTicks", LONG, AT(process, start_ticks)),
        VALUE("bootId", STRING, AT(process, boot_id)),
        VALUE("command", STRING, AT(process, command)),
        KEY("program", CLASS, AT(process, program)),
        VALUE("canUnwind", BOOLEAN, AT(process, can_unwind))),
    [EVENT_SNAPSHOT] = EVENT("tenure.Snapshot", AT(snapshot, time),
        VALUE("end", STRING, AT(snapshot, end)),
        BYTES("liveBytes", AT(snapshot, live_bytes)),
        VALUE("liveSamples", LONG, AT(snapshot, live_samples)),
        BYTES("residentBytes", AT(snapshot, resident_bytes)),
        BYTES("anonymousBytes", AT(snapshot, anonymous_bytes)),
        BYTES("untestedBytes", AT(snapshot, untested_bytes)),
        LONG_IN(TIMESTAMP, "testedUntil", AT(snapshot, tested_until)),
        VALUE("interval", DOUBLE, AT(snapshot, interval)),
        VALUE("intervalIntegral", DOUBLE, AT(snapshot, interval_integral)),
        VALUE("droppedSamples", LONG, AT(snapshot, dropped_samples)),
        VALUE("cutStacks", LONG, AT(snapshot, cut_stacks)),
        VALUE("lostStacks", LONG, AT(snapshot, lost_stacks)),
        VALUE("failedChunks", LONG, AT(snapshot, failed_chunks)),
        VALUE("hasSearch", BOOLEAN, AT(snapshot, has_search))),
    [EVENT_THINNING] = EVENT("tenure.Thinning", AT(thinning, time),
        VALUE("interval", DOUBLE, AT(thinning, interval))),
    [EVENT_MODULE] = EVENT("tenure.Module", AT(module, time),
        KEY("module", CLASS, AT(module, module)),
        VALUE("path", STRING, AT(module, path)),
        VALUE("buildId", STRING, AT(module, build_id)),
        VALUE("unloaded", BOOLEAN, AT(module, unloaded)),
        VALUE("source", BOOLEAN, AT(module, is_source))),
    [EVENT_EXITED_THREAD] = EVENT("tenure.ExitedThread", AT(exited_thread, time),
        KEY("thread", THREAD, AT(exited_thread, thread))),
    [EVENT_STACK_TOTAL] = EVENT("tenure.StackTotal", AT(stack_total, time),
        KEY("stackTrace", STACK_TRACE, AT(stack_total, stack)),
        KEY("heap", CLASS, AT(stack_total, heap)),
        KEY("type", CLASS, AT(stack_total, type)),
        BYTES("allocatedBytes", AT(stack_total, allocated_bytes)),
        VALUE("allocatedObjects", LONG, AT(stack_total, allocated_objects))),
    [EVENT_HEAP_TOTAL] = EVENT("tenure.HeapTotal", AT(heap_total, time),
        KEY("heap", CLASS, AT(heap_total, heap)),
        KEY("parent", CLASS, AT(heap_total, parent)),
        BYTES("allocatedBytes", AT(heap_total, allocated_bytes)),
        BYTES("liveBytes", AT(heap_total, live_bytes)),
        BYTES("untestedBytes", AT(heap_total, untested_bytes)),
        LONG_IN(TIMESTAMP, "testedUntil", AT(heap_total, tested_until)),
        BYTES("usedBytes", AT(heap_total, used_bytes)),
        BYTES("committedBytes", AT(heap_total, committed_bytes)),
        VALUE("collected", BOOLEAN, AT(heap_total, is_collected)),
        VALUE("collections", LONG, AT(heap_total, collections)),
        VALUE("ownPolicy", BOOLEAN, AT(heap_total, has_own_policy))),
    [EVENT_SEARCH] = EVENT("tenure.Search", AT(search, time),
        KEY("heap", CLASS, AT(search, heap)),
        VALUE("problem", STRING, AT(search, problem)),
        VALUE("heldObjects", LONG, AT(search, objects)),
        LONG_IN(TIMESPAN, "pause", AT(search, pause)),
        LONG_IN(TIMESPAN, "searchTime", AT(search, duration)),
        VALUE("missesMemory", BOOLEAN, AT(search, misses_memory))),
    [EVENT_HOLDER] = EVENT("tenure.Holder", AT(holder, time),
        KEY("object", OLD_OBJECT, AT(holder, object)),
        BYTES("objectSize", AT(holder, size)),
        KEY("allocatedAt", STACK_TRACE, AT(holder, stack)),
        VALUE("typed", BOOLEAN, AT(holder, is_typed)),
        VALUE("cut", BOOLEAN, AT(holder, is_cut))),
    [EVENT_GLOBAL] = EVENT("tenure.Global", AT(global, time),
        KEY("root", ROOT, AT(global, root)),
        VALUE("path", STRING, AT(global, path)),
        VALUE("buildId", STRING, AT(global, build_id)),
        LONG_IN(MEMORY_ADDRESS, "address", AT(global, address)),
        VALUE("hasSymbol", BOOLEAN, AT(global, has_symbol))),
    [EVENT_CHECKSUM] = EVENT("tenure.Checksum", NO_MEMBER,
        VALUE("xxh3", LONG, NO_MEMBER)),
};
/* clang-format on */

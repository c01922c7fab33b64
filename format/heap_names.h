/* The heaps whose names mean something to a reader. The adapters open the first two. */
#pragma once

#define MALLOC_HEAP "malloc"
#define PYTHON_HEAP "python"
#define MAPPING_HEAP "mmap"
#define STACK_HEAP "thread-stack"

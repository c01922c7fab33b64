/* Prints each live sample in each process's last chunk: the bytes that it stands for, and where it
 * was allocated.
 *
 *     cc list_samples.c $(pkg-config --cflags --libs tenure-reader) && ./a.out recording */
#include <stdio.h>
#include <tenure_reader.h>

static void list_samples(const tenure_chunk *chunk, tenure_symbolizer *symbolizer) {
    const tenure_sample *sample = NULL;
    for (size_t i = 0; (sample = tenure_chunk_sample(chunk, i)); i++) {
        printf("%.0f bytes in %s", (double)sample->size / sample->probability, sample->trace->heap);
        const tenure_frame *frame = NULL;
        for (size_t depth = 0; (frame = tenure_trace_frame(sample->trace, depth)); depth++) {
            const tenure_location *at = tenure_symbolize(symbolizer, frame);
            for (; at; at = at->inlined_into) {
                printf(" < %s", at->function);
            }
        }
        putchar('\n');
    }
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fputs("Usage: list_samples PATH\n", stderr);
        return 2;
    }
    tenure_reader *reader = tenure_reader_open(argv[1]);
    tenure_symbolizer *symbolizer = tenure_symbolizer_open(NULL);
    const tenure_process *process = NULL;
    for (size_t i = 0; (process = tenure_reader_process(reader, i)); i++) {
        const tenure_chunk_info *last = tenure_process_chunk(process, process->chunk_count - 1);
        tenure_chunk *chunk = process->is_tenure ? tenure_chunk_open(reader, last) : NULL;
        if (chunk) {
            list_samples(chunk, symbolizer);
            tenure_chunk_close(chunk);
        }
    }
    for (size_t i = 0; tenure_reader_problem(reader, i); i++) {
        fprintf(stderr, "%s\n", tenure_reader_problem(reader, i));
    }
    int status = tenure_reader_process(reader, 0) ? 0 : 1;
    tenure_symbolizer_close(symbolizer);
    tenure_reader_close(reader);
    return status;
}

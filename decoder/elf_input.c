#include "decoder/elf_input.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <lzma.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

#include "decoder/limits.h"

enum { COMPRESSED_BY_ZSTD = 2 }; /* ELFCOMPRESS_ZSTD, which older headers lack */

Elf_Scn *next_section(Elf *elf, Elf_Scn *previous, GElf_Word type, GElf_Shdr *header) {
    Elf_Scn *section = previous;
    while ((section = elf_nextscn(elf, section)) &&
           !(gelf_getshdr(section, header) && header->sh_type == type)) {
    }
    return section;
}

static Elf_Scn *section_named(Elf *elf, const char *pattern) {
    size_t names = 0;
    elf_getshdrstrndx(elf, &names);
    GElf_Shdr header;
    for (Elf_Scn *at = NULL; (at = next_section(elf, at, SHT_PROGBITS, &header));) {
        const char *name = elf_strptr(elf, names, header.sh_name);
        if (name && fnmatch(pattern, name, FNM_EXTMATCH) == 0) {
            return at;
        }
    }
    return NULL;
}

/* libelf does this itself from 0.189 on. */
static bool unpack_zstd(elf_input *input, Elf_Scn *section, GElf_Shdr *header) {
    GElf_Chdr packing;
    if (!(header->sh_flags & SHF_COMPRESSED) || !gelf_getchdr(section, &packing) ||
        packing.ch_type != COMPRESSED_BY_ZSTD || elf_compress(section, 0, 0) >= 0) {
        return true;
    }
    Elf_Data *data = elf_getdata(section, NULL);
    size_t skipped = gelf_fsize(input->elf, ELF_T_CHDR, 1, EV_CURRENT);
    void *bytes = own(&input->unpacked, malloc(packing.ch_size));
    if (!bytes || ZSTD_decompress(bytes, packing.ch_size, (const char *)data->d_buf + skipped,
                                  data->d_size - skipped) != packing.ch_size) {
        return false;
    }
    data->d_buf = bytes;
    data->d_size = packing.ch_size;
    data->d_type = ELF_T_BYTE;
    header->sh_flags &= ~(GElf_Xword)SHF_COMPRESSED;
    return gelf_update_shdr(section, header);
}

static void open_dwarf(elf_input *input) {
    if (!section_named(input->elf, ".?(z)debug_info")) {
        return;
    }
    GElf_Shdr header;
    for (Elf_Scn *at = NULL; (at = next_section(input->elf, at, SHT_PROGBITS, &header));) {
        if (!unpack_zstd(input, at, &header)) {
            input->dwarf_error = "zstd cannot unpack it";
            return;
        }
    }
    input->dwarf = dwarf_begin_elf(input->elf, DWARF_C_READ, NULL);
    Dwarf_CU *first = NULL;
    if (!input->dwarf || dwarf_get_units(input->dwarf, NULL, &first, NULL, NULL, NULL, NULL) != 0) {
        input->dwarf_error = dwarf_errmsg(-1);
        dwarf_end(input->dwarf);
        input->dwarf = NULL;
    }
}

static void open_mini_debug_info(elf_input *input) {
    Elf_Data *packed = elf_getdata(section_named(input->elf, ".gnu_debugdata"), NULL);
    lzma_ret result = packed ? LZMA_BUF_ERROR : LZMA_DATA_ERROR;
    for (size_t room = 1 << 16; result == LZMA_BUF_ERROR && room <= LARGEST_UNPACKED_FILE;
         room *= 4) {
        uint8_t *bytes = allocate(room, 1);
        size_t size = 0;
        result =
            lzma_stream_buffer_decode(&(uint64_t){LARGEST_UNPACKED_FILE}, 0, NULL, packed->d_buf,
                                      &(size_t){0}, packed->d_size, bytes, &size, room);
        if (result == LZMA_OK) {
            input->mini_debug_info = elf_memory(own(&input->unpacked, bytes), size);
        } else {
            free(bytes);
        }
    }
}

/* The path comes from a recording, so it may name a device or a pipe. Sets errno, to 0 for those.
 */
static int open_regular_file(const char *path) {
    struct stat status;
    errno = 0;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode)
               ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)
               : -1;
}

static build_id_text build_id_in(Elf *elf) {
    const void *bytes = NULL;
    ssize_t size = elf ? dwelf_elf_gnu_build_id(elf, &bytes) : 0;
    return build_id_as_text((build_id){bytes, size > 0 && size <= BUILD_ID_MAX ? (size_t)size : 0});
}

build_id_text build_id_of_file(const char *path) {
    int descriptor = open_regular_file(path);
    if (descriptor < 0) {
        return (build_id_text){""};
    }
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    build_id_text found = build_id_in(elf);
    elf_end(elf);
    close(descriptor);
    return found;
}

int elf_input_open(elf_input *input, const char *path, const char *wanted_id) {
    int descriptor = open_regular_file(path);
    if (descriptor < 0) {
        return errno ? errno : OF_ANOTHER_BUILD;
    }
    elf_version(EV_CURRENT);
    *input = (elf_input){.path = copy_string(path),
                         .elf = elf_begin(descriptor, ELF_C_READ_MMAP_PRIVATE, NULL)};
    bool is_wanted = strcmp(build_id_in(input->elf).text, wanted_id) == 0;
    if (is_wanted) {
        open_dwarf(input);
        open_mini_debug_info(input);
        elf_cntl(input->elf, ELF_C_FDREAD); /* a program can have more modules than descriptors */
    } else {
        elf_input_close(input);
    }
    close(descriptor);
    return is_wanted ? 0 : OF_ANOTHER_BUILD;
}

void elf_input_close(elf_input *input) {
    elf_end(input->mini_debug_info);
    dwarf_end(input->dwarf);
    elf_end(input->elf);
    free_owned(&input->unpacked);
    free(input->path);
}

#include "decoder/imported_call.h"

#include "platform/call_instruction.h"

static uint32_t code_at(void *elf, uint64_t address, size_t size) {
    GElf_Shdr header;
    uint32_t bytes = 0;
    for (Elf_Scn *at = NULL; (at = next_section(elf, at, SHT_PROGBITS, &header));) {
        uint64_t offset = address - header.sh_addr;
        const Elf_Data *data = (header.sh_flags & SHF_EXECINSTR) ? elf_rawdata(at, NULL) : NULL;
        if (data && offset < data->d_size && size <= data->d_size - offset) {
            memcpy(&bytes, (const char *)data->d_buf + offset, size);
        }
    }
    return bytes;
}

static const char *import_in_slot(Elf *elf, uint64_t slot) {
    GElf_Shdr header;
    for (Elf_Scn *at = NULL; (at = next_section(elf, at, SHT_RELA, &header));) {
        Elf_Data *relocations = elf_getdata(at, NULL);
        Elf_Scn *table = elf_getscn(elf, header.sh_link);
        GElf_Rela relocation;
        for (int i = 0; gelf_getrela(relocations, i, &relocation); i++) {
            GElf_Sym symbol;
            if (relocation.r_offset == slot && gelf_getshdr(table, &header) &&
                gelf_getsym(elf_getdata(table, NULL), (int)GELF_R_SYM(relocation.r_info),
                            &symbol)) {
                return elf_strptr(elf, header.sh_link, symbol.st_name);
            }
        }
    }
    return NULL;
}

const char *imported_call_at(const debug_file *file, uint64_t address) {
    for (size_t i = 0; i < file->inputs.count; i++) {
        Elf *elf = file->inputs.items[i].elf;
        GElf_Ehdr header = {0};
        gelf_getehdr(elf, &header);
        uint64_t slot = import_slot_of_call(header.e_machine, code_at, elf, address + 1);
        if (slot) {
            return import_in_slot(elf, slot);
        }
    }
    return NULL;
}

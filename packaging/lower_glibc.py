"""Usage: lower_glibc.py FILE...

Rewrites 64-bit ELF files in place, so that the oldest supported glibc can load them.

The linker ties a function to its newest version, though most of those only mark a move from
libpthread or libdl into libc, or a faster way to report errors. An import that names no version
gets the first one. Fails for an import that the old glibc lacks, unless it is weak, or the file
libtenure_stat.so stands in for it.

One new version does differ: with the old __libc_start_main, a program's constructors do not run.
"""

import re
import struct
import subprocess
import sys
from collections import Counter
from pathlib import Path

OLDEST = (2, 28)
STAND_INS = "libtenure_stat.so"

SECTION = struct.Struct("<IIQQQQIIQQ")
SYMBOL = struct.Struct("<IBBHQQ")
NEEDED_FILE = struct.Struct("<HHIII")
NEEDED_VERSION = struct.Struct("<IHHII")
DYNAMIC = struct.Struct("<QQ")
SHT_DYNAMIC, SHT_DYNSYM, SHT_VERNEED, SHT_VERSYM = 6, 11, 0x6FFFFFFE, 0x6FFFFFFF
DT_VERNEEDNUM, STB_WEAK, NO_VERSION, SH_INFO_AT = 0x6FFFFFFF, 2, 1, 44

# Since 2.38, strtol and its kin have twins that also read binary numbers.
TWIN_PREFIX = "__isoc23_"


def is_too_new(version: str) -> bool:
    numbers = re.fullmatch(r"GLIBC_(\d+)\.(\d+)[.\d]*", version)
    return (int(numbers[1]), int(numbers[2])) > OLDEST if numbers else False


def old_definitions(paths: list[str]) -> set[str]:
    """Without those of several versions, whose first may take other arguments."""
    listing = subprocess.check_output(["nm", "-D", "--defined-only", *paths], text=True)
    symbols = re.findall(r"^\w+ \w (\w+)@*(\S*)$", listing, re.MULTILINE)
    counts = Counter(name for name, version in set(symbols) if not is_too_new(version))
    return {name for name, count in counts.items() if count == 1}


class Elf:
    def __init__(self, path: str) -> None:
        self.data = bytearray(Path(path).read_bytes())
        table, count = struct.unpack_from("<Q12xH", self.data, 40)
        places = [table + SECTION.size * i for i in range(count)]
        headers = [SECTION.unpack_from(self.data, place) for place in places]
        self.header_at = {header[1]: place for header, place in zip(headers, places)}
        self.sections = {header[1]: range(header[4], header[4] + header[5]) for header in headers}
        self.strings = next(headers[h[6]][4] for h in headers if h[1] == SHT_DYNSYM)

    def text(self, offset: int) -> str:
        start = self.strings + offset
        return self.data[start : self.data.index(0, start)].decode()

    def chain(self, layout: struct.Struct, place: int) -> list[tuple[int, tuple[int, ...]]]:
        """Entries with their places. The last field of each is the distance to the next."""
        entry = layout.unpack_from(self.data, place)
        return [(place, entry)] + (self.chain(layout, place + entry[-1]) if entry[-1] else [])

    def drop_new_versions(self) -> dict[int, str]:
        """Returns their names, by the numbers with which symbols refer to them."""
        dropped, files = {}, []
        start = self.sections[SHT_VERNEED].start
        for place, (_, _, file, versions_at, _) in self.chain(NEEDED_FILE, start):
            versions = [entry for _, entry in self.chain(NEEDED_VERSION, place + versions_at)]
            dropped.update({v[2]: self.text(v[3]) for v in versions if is_too_new(self.text(v[3]))})
            if kept := [version for version in versions if version[2] not in dropped]:
                files.append((file, kept))
        table = b""
        for file, kept in files:
            size = NEEDED_FILE.size + NEEDED_VERSION.size * len(kept) if file != files[-1][0] else 0
            table += NEEDED_FILE.pack(1, len(kept), file, NEEDED_FILE.size, size)
            for version in kept:
                size = NEEDED_VERSION.size if version != kept[-1] else 0
                table += NEEDED_VERSION.pack(*version[:-1], size)
        self.data[start : start + len(table)] = table
        struct.pack_into("<I", self.data, self.header_at[SHT_VERNEED] + SH_INFO_AT, len(files))
        for place in self.sections[SHT_DYNAMIC][:: DYNAMIC.size]:
            if DYNAMIC.unpack_from(self.data, place)[0] == DT_VERNEEDNUM:
                DYNAMIC.pack_into(self.data, place, DT_VERNEEDNUM, len(files))
        return dropped

    def lower(self, available: set[str]) -> list[str]:
        """Returns the imports that cannot be had."""
        dropped, missing = self.drop_new_versions(), []
        symbols = self.sections[SHT_DYNSYM][:: SYMBOL.size]
        for place, version_at in zip(symbols, self.sections[SHT_VERSYM][::2]):
            (version,) = struct.unpack_from("<H", self.data, version_at)
            if version in dropped:
                name, kind = SYMBOL.unpack_from(self.data, place)[:2]
                name += len(TWIN_PREFIX) if self.text(name).startswith(TWIN_PREFIX) else 0
                struct.pack_into("<I", self.data, place, name)
                struct.pack_into("<H", self.data, version_at, NO_VERSION)
                if self.text(name) not in available and kind >> 4 != STB_WEAK:
                    missing.append(f"{self.text(name)} of {dropped[version]}")
        return missing


def main(paths: list[str]) -> None:
    glibc = [
        subprocess.check_output(["cc", f"-print-file-name={name}"], text=True).strip()
        for name in ["libc.so.6", "libm.so.6"]
    ]
    available = old_definitions(glibc + [path for path in paths if Path(path).name == STAND_INS])
    for path in paths:
        elf = Elf(path)
        if missing := elf.lower(available):
            sys.exit(f"{Path(path).name} would not run on an old glibc: it needs {', '.join(missing)}")
        Path(path).write_bytes(elf.data)


if __name__ == "__main__":
    main(sys.argv[1:])

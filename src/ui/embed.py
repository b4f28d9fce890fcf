#!/usr/bin/env python3
"""usage: embed.py OUTPUT FILE...

Writes the C++ file that defines `embedded_files` of ui/embedded_files.hpp."""

import hashlib
import sys
from pathlib import Path

MEDIA_TYPES = {".css": "text/css", ".html": "text/html", ".js": "text/javascript", ".svg": "image/svg+xml"}


def entry(file: Path) -> str:
    content = file.read_bytes()
    literal = "".join(f"\\{byte:03o}" for byte in content)
    version = hashlib.sha256(content).hexdigest()[:16]
    return f'{{"{file.name}", "{MEDIA_TYPES[file.suffix]}", "{version}", {{"{literal}", {len(content)}}}}},\n'


def main(output: str, *files: str) -> None:
    Path(output).write_text(
        '#include "ui/embedded_files.hpp"\n'
        "std::span<const millrace::ui::EmbeddedFile> millrace::ui::embedded_files() {\n"
        f"static constexpr EmbeddedFile files[] = {{\n{''.join(entry(Path(file)) for file in files)}}};\n"
        "return files;\n}\n"
    )


if __name__ == "__main__":
    main(*sys.argv[1:])

"""Builds the wheel: the package, the functions generated for it, and the program. It needs Go and nothing from PyPI.

pip calls this as a build back end. A release runs it with a program that it has already built:

    python krr_build.py FOLDER OS/ARCH PROGRAM THIRD_PARTY_LICENSES
"""

import base64
import hashlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from krr_generate import PACKAGE, ROOT, generate, go

# The program is static, so one Linux wheel serves glibc and musl. Go 1.26 needs macOS 12.
PLATFORMS = {
    "linux/amd64": "manylinux2014_x86_64.musllinux_1_1_x86_64",
    "linux/arm64": "manylinux2014_aarch64.musllinux_1_1_aarch64",
    "darwin/amd64": "macosx_12_0_x86_64",
    "darwin/arm64": "macosx_12_0_arm64",
    "windows/amd64": "win_amd64",
    "windows/arm64": "win_arm64",
}


def version() -> str:
    """The tag v1.2.3 gives 1.2.3. A later commit adds its hash, and with no tag the version is 0."""
    described = ""
    if shutil.which("git"):
        git = ["git", "describe", "--tags", "--always", "--dirty"]
        described = subprocess.run(git, cwd=ROOT, capture_output=True, text=True).stdout.strip()
    tag = re.match(r"v(\d+(?:\.\d+)*)", described)
    local = ".".join(re.findall(r"[a-z0-9]+", described[tag.end() if tag else 0 :].lower()))
    return (tag[1] if tag else "0") + (f"+{local}" if local else "")


def write_wheel(folder: Path, target: str, program: Path, licences: Sequence[Path] = ()) -> str:
    project = tomllib.loads((ROOT / "python/pyproject.toml").read_text())["project"]
    release, platforms = version(), PLATFORMS[target]
    info, script = f"krr-{release}.dist-info", f"krr-{release}.data/scripts/{program.name}"
    metadata = [
        "Metadata-Version: 2.4",
        "Name: krr",
        f"Version: {release}",
        f"Summary: {project['description']}",
        f"License-Expression: {project['license']}",
        f"Requires-Python: {project['requires-python']}",
        *(f"Requires-Dist: {dependency}" for dependency in project["dependencies"]),
    ]
    wheel = ["Wheel-Version: 1.0", "Generator: krr_build", "Root-Is-Purelib: false"]
    wheel += [f"Tag: py3-none-{platform}" for platform in platforms.split(".")]

    files = {f"krr/{path.name}": path.read_bytes() for path in sorted(PACKAGE.glob("*.py")) + [PACKAGE / "py.typed"]}
    files |= {f"krr/{name}": text.encode() for name, text in generate().items()}
    files[script] = program.read_bytes()
    files |= {f"{info}/licenses/{path.name}": path.read_bytes() for path in [ROOT / "LICENSE", *licences]}
    files[f"{info}/METADATA"], files[f"{info}/WHEEL"] = lines(metadata), lines(wheel)
    record = [f"{path},sha256={digest(data)},{len(data)}" for path, data in files.items()]
    files[f"{info}/RECORD"] = lines([*record, f"{info}/RECORD,,"])

    name = f"krr-{release}-py3-none-{platforms}.whl"
    with zipfile.ZipFile(folder / name, "w") as archive:
        for path, data in files.items():
            entry = zipfile.ZipInfo(path)
            entry.external_attr = (0o100755 if path == script else 0o100644) << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return name


def lines(texts: Sequence[str]) -> bytes:
    return "".join(f"{text}\n" for text in texts).encode()


def digest(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")


def build_wheel(
    wheel_directory: str, config_settings: Mapping[str, object] | None = None, metadata_directory: str | None = None
) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        program = Path(scratch, "krr.exe" if os.name == "nt" else "krr")
        go("build", "-trimpath", "-ldflags=-s -w", "-o", str(program), "./cmd/krr")
        return write_wheel(Path(wheel_directory), "/".join(go("env", "GOOS", "GOARCH").split()), program)


def build_sdist(sdist_directory: str, config_settings: Mapping[str, object] | None = None) -> str:
    raise SystemExit("krr's source is its whole repository, so it has no sdist; build a wheel, as with pip wheel ./python")


if __name__ == "__main__":
    folder, target, program, *licences = sys.argv[1:]
    print(Path(folder, write_wheel(Path(folder), target, Path(program), [Path(path) for path in licences])))

"""Other office formats (.doc, .wps, .rtf, .odt, .ppt, .dps, .odp), read through LibreOffice."""

import io
import os
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType

import olefile

from app.document.reading import Reading
from app.errors import OverLimit, UnreadableFile, UnsupportedFormat
from app.formats import slides, word
from app.formats.ooxml.package import Package, damaged, encrypted
from app.formats.registry import choose_format
from app.formats.source import Source
from app.formats.word.legacy_fields import with_fields_kept
from app.formats.word.legacy_odt import as_saved

TIMEOUT_SECONDS = 120

_USUAL_PLACES = (
    "soffice",
    "libreoffice",
    "/Applications/LibreOffice.app/Contents/MacOS/soffice",
    r"C:\Program Files\LibreOffice\program\soffice.com",
)
# The server's keys and database address are none of LibreOffice's business.
_INHERITED = ("PATH", "LANG", "LC_ALL", "SYSTEMROOT")
_SETTINGS = (
    ("Common/Security/Scripting", "DisableMacrosExecution", "true"),
    ("Common/Security/Scripting", "MacroSecurityLevel", "3"),
    ("Common/Security/Scripting", "DisableActiveContent", "true"),
    ("Common/Security/Scripting", "BlockUntrustedRefererLinks", "true"),
)


@dataclass(frozen=True, slots=True)
class _Conversion:
    filter: str  # named, or LibreOffice would read a damaged file as plain text
    target: str
    reader: ModuleType


_CONVERSIONS = {
    "doc": _Conversion("MS Word 97", "docx", word),
    "rtf": _Conversion("Rich Text Format", "docx", word),
    "odt": _Conversion("writer8", "docx", word),
    "ppt": _Conversion("MS PowerPoint 97", "pptx", slides),
    "odp": _Conversion("impress8", "pptx", slides),
}


def read(source: Source) -> Reading:
    kind = choose_format(source).name
    conversion = _CONVERSIONS[kind]
    _check(source, kind)
    program = find_libreoffice()
    if program is None:
        raise UnsupportedFormat(
            f"Reading {source.name} needs LibreOffice, which is not installed. Save the file as "
            f".{conversion.target} or PDF, or install LibreOffice so that `soffice` is on the PATH "
            "and add the file again.",
            code="needs_libreoffice",
        )
    with TemporaryDirectory(prefix="mulu-") as folder:
        converted = _convert(program, source, kind, Path(folder))
    reading: Reading = conversion.reader.read(replace(source, data=converted))
    return reading


def find_libreoffice() -> str | None:
    return next(filter(None, map(shutil.which, _USUAL_PLACES)), None)


def _check(source: Source, kind: str) -> None:
    """Refuse what LibreOffice would take seconds to fail on, without saying why."""
    if kind in ("odt", "odp"):
        if b"encryption-data" in Package(source).read("META-INF/manifest.xml"):
            raise encrypted(source)
    elif kind == "rtf":
        if not source.data.rstrip(b"\0\x1a \t\r\n").endswith(b"}"):
            raise damaged(source, "it ends in the middle of its text")
    elif _has_password(source, kind):
        raise encrypted(source)


def _has_password(source: Source, kind: str) -> bool:
    """Tell whether a .doc or .ppt file is encrypted.

    It goes by the fEncrypted bit of [MS-DOC] 2.5.2, or the header token of [MS-PPT] 2.3.2.
    """
    try:
        with olefile.OleFileIO(io.BytesIO(source.data)) as container:
            name = "WordDocument" if kind == "doc" else "Current User"
            header = container.openstream(name).read(16).ljust(16, b"\0")
    except OSError as error:
        raise damaged(source, "its main stream cannot be read") from error
    return bool(header[11] & 1) if kind == "doc" else header[12:16] == b"\xdf\xc4\xd1\xf3"


def _convert(program: str, source: Source, kind: str, folder: Path) -> bytes:
    """Convert a file with LibreOffice in ``folder``, and return the result's bytes.

    A profile of its own keeps the settings ours, and lets conversions run side by side.
    """
    conversion = _CONVERSIONS[kind]
    original = folder / f"input.{kind}"
    original.write_bytes(
        as_saved(Package(source)) if kind == "odt" else with_fields_kept(kind, source.data)
    )
    _write_profile(folder / "profile")
    command = [
        program,
        f"-env:UserInstallation={(folder / 'profile').as_uri()}",
        *("--headless", "--norestore", "--nolockcheck", f"--infilter={conversion.filter}"),
        *("--convert-to", conversion.target, "--outdir", str(folder), str(original)),
    ]
    try:
        _run(command, folder)
    except subprocess.TimeoutExpired as error:
        raise OverLimit(
            f"LibreOffice did not convert {source.name} within {TIMEOUT_SECONDS} seconds. Save it "
            f"as .{conversion.target} or PDF.",
            code="conversion_timeout",
        ) from error
    result = original.with_suffix(f".{conversion.target}")
    if not result.exists():
        raise UnreadableFile(
            f"LibreOffice could not convert {source.name}. The file may be cut off or damaged, or "
            f"LibreOffice may lack Writer or Impress. Save it as .{conversion.target} or PDF.",
            code="conversion_failed",
        )
    return result.read_bytes()


def _write_profile(profile: Path) -> None:
    items = "".join(
        f'<item oor:path="/org.openoffice.Office.{path}">'
        f'<prop oor:name="{name}" oor:op="fuse"><value>{value}</value></prop></item>'
        for path, name, value in _SETTINGS
    )
    (profile / "user").mkdir(parents=True)
    (profile / "user" / "registrymodifications.xcu").write_text(
        f'<oor:items xmlns:oor="http://openoffice.org/2001/registry">{items}</oor:items>',
        encoding="utf-8",
    )


def _run(command: list[str], folder: Path) -> None:
    environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    environment |= dict.fromkeys(("HOME", "TMPDIR", "TEMP"), str(folder))
    quiet = subprocess.DEVNULL
    with subprocess.Popen(
        command, stdin=quiet, stdout=quiet, stderr=quiet, env=environment, start_new_session=True
    ) as process:
        try:
            process.wait(TIMEOUT_SECONDS)
        except BaseException:
            # `soffice` only launches the real program, which killing it would leave running.
            if sys.platform != "win32":
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
            process.kill()
            raise

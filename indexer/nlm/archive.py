"""Where NLM's files come from: its own site, a mirror of it, or a folder in its layout."""

import hashlib
import re
from pathlib import Path
from typing import NamedTuple, Protocol

from indexer.errors import UserError
from indexer.held_files import patiently
from indexer.nlm.connection import QUICK_RETRIES, Connection, RefusedError, ServiceError, TransientError

NLM_PUBMED = "https://ftp.ncbi.nlm.nih.gov/pubmed/"
NLM_MESH = "https://nlmpubs.nlm.nih.gov/projects/mesh/MESH_FILES/xmlmesh/"
MAX_FILE_BYTES = 2 << 30  # NLM's largest, the supplementary MeSH file unpacked, is 0.8 GB
_MAX_LISTING_BYTES = 16 << 20
_MAX_CHECKSUM_BYTES = 64 << 10
_CHECKSUM_RETRIES = 2  # each costs a whole download

_LINK = re.compile(r"""href=["']?(?:[^"'\s>]{0,500}/)?([\w.-]{1,100})["'\s>]""", re.IGNORECASE)
_SIZE = re.compile(r"\d\d:\d\d\s+(\d+(?:\.\d+)?)([KMG]?)(?:\s|$)")  # follows the time, in Apache and nginx
_UNITS = {"": 1, "K": 1 << 10, "M": 1 << 20, "G": 1 << 30}
_MD5 = re.compile(rb"(?:^|= ?)([0-9a-fA-F]{32})\b")  # NLM's form, or md5sum's


class Listed(NamedTuple):
    folder: str  # empty, or ends in a slash
    name: str
    size: int | None  # rounded in a web listing, and absent from some

    @property
    def path(self) -> str:
        return self.folder + self.name


class Archive(Protocol):
    address: str

    @property
    def trouble(self) -> str:
        """Why a request is being repeated, if one is."""

    def listing(self, folder: str) -> list[Listed] | None:
        """The folder's files, or None if there is no such folder."""

    def obtain(self, file: Listed, downloads: Path, *, checksum: bool = True) -> Path:
        """The checked file on this machine: in `downloads` if it had to be downloaded."""

    def close(self) -> None:
        """Also makes `obtain` give up, in any thread."""


def open_archive(address: str) -> Archive:
    return WebArchive(address) if "://" in address else FolderArchive(Path(address).expanduser().absolute())


class FolderArchive:
    """Files are read where they lie, and never changed."""

    trouble = ""

    def __init__(self, root: Path) -> None:
        if not root.is_dir():
            raise UserError(f"The mirror {root} is neither a folder nor an address that starts with https://")
        self._root = root
        self.address = str(root)

    def listing(self, folder: str) -> list[Listed] | None:
        if not (self._root / folder).is_dir():
            return None
        paths = (self._root / folder).iterdir()
        return [Listed(folder, path.name, path.stat().st_size) for path in paths if path.is_file()]

    def obtain(self, file: Listed, downloads: Path, *, checksum: bool = True) -> Path:
        path = self._root / file.path
        stated = path.with_name(f"{path.name}.md5")
        # Without a checksum file, gzip's own check still finds damage when the file is read.
        if checksum and stated.exists() and _stated_md5(stated.read_bytes()) != _md5(path):
            raise ServiceError(f"{path} does not match its MD5 checksum")
        return path

    def close(self) -> None:
        pass


class WebArchive:
    def __init__(self, address: str) -> None:
        self._connection = Connection(address)
        self.address = self._connection.address

    @property
    def trouble(self) -> str:
        return self._connection.trouble

    def listing(self, folder: str) -> list[Listed] | None:
        try:
            return self._connection.retrying(lambda: self._read_listing(folder), QUICK_RETRIES)
        except RefusedError as error:
            if error.status == 404:
                return None
            raise

    def obtain(self, file: Listed, downloads: Path, *, checksum: bool = True) -> Path:
        path = downloads / file.name
        if not checksum:
            _remove(path)  # nothing could tell whether what an earlier run left is sound
        self._connection.retrying(lambda: self._download_checked(file, path, checksum))
        return path

    def close(self) -> None:
        self._connection.close()

    def _read_listing(self, folder: str) -> list[Listed]:
        page = self._connection.read(folder, _MAX_LISTING_BYTES).decode(errors="replace")
        files = parse_listing(page, folder)
        # An error page with status 200, or a listing cut short, must not pass for "nothing new".
        is_listing = re.search("index of|directory listing", page, re.IGNORECASE) or any(
            file.name.endswith((".gz", ".xml")) for file in files
        )
        if not is_listing or ("<html" in page.lower() and "</html" not in page.lower()):
            raise TransientError(f"{self.address}{folder}: the reply is not a whole list of files")
        return files

    def _download_checked(self, file: Listed, path: Path, checksum: bool) -> None:
        if not checksum:
            self._download(file, path)
            return
        stated = _stated_md5(self._connection.read(f"{file.path}.md5", _MAX_CHECKSUM_BYTES))
        if stated is None:
            raise TransientError(f"{self.address}{file.path}.md5: the reply is not a checksum")
        if path.exists() and _md5(path) == stated:
            return
        self._download(file, path)
        if _md5(path) != stated:
            _remove(path)
            message = f"{self.address}{file.path} does not match its MD5 checksum"
            raise TransientError(message, retries=_CHECKSUM_RETRIES)

    def _download(self, file: Listed, path: Path) -> None:
        """Download the file, or the rest of it if `path` holds its start."""
        start = path.stat().st_size if path.exists() else 0
        headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={start}-"} if start else {})
        try:
            with self._connection.open(file.path, headers=headers) as response:
                if response.headers.get("Content-Type", "").startswith("text/html"):
                    raise TransientError(f"{self.address}{file.path}: the reply is a web page, not the file")
                with path.open("ab" if response.status_code == 206 else "wb") as saved:
                    for chunk in response.iter_raw():
                        self._connection.pause(0)
                        saved.write(chunk)
                        if saved.tell() > MAX_FILE_BYTES:
                            raise ServiceError(f"{file.name} is past the limit of {MAX_FILE_BYTES >> 30} GB")
        except RefusedError as error:
            if error.status != 416 or not start:
                raise
            _remove(path)  # as long as the file, or longer, yet not the file
            self._download(file, path)


def _remove(path: Path) -> None:
    patiently(lambda: path.unlink(missing_ok=True))


def parse_listing(page: str, folder: str) -> list[Listed]:
    """The files that a web server's folder listing links to. Only their names are taken from the links."""
    files = {}
    for row in re.split(r"<a\s", page, flags=re.IGNORECASE):
        if link := _LINK.search(row[:1000]):
            size = _SIZE.search(re.sub("<[^>]*>|&nbsp;", " ", row[:1000]))
            files[link[1]] = Listed(folder, link[1], int(float(size[1]) * _UNITS[size[2]]) if size else None)
    return list(files.values())


def _stated_md5(text: bytes) -> str | None:
    match = _MD5.search(text)
    return match[1].decode().lower() if match else None


def _md5(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: hashlib.md5(usedforsecurity=False)).hexdigest()

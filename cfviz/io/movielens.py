"""MovieLens, downloaded from GroupLens on request: its terms keep it out of the package."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from cfviz.errors import CfvizError

_SITE = "https://files.grouplens.org/datasets/movielens"
_TIMEOUT = 10  # seconds of silence

TERMS = (
    "MovieLens comes from GroupLens Research at the University of Minnesota, for research use. "
    "Cite Harper and Konstan, The MovieLens Datasets: History and Context (2015), imply no "
    "endorsement, and get their permission before any commercial use. The README in each zip has "
    "the full terms, including those for passing the data on."
)


@dataclass(frozen=True)
class Download:
    name: str
    about: str
    url: str
    checksum: str

    @property
    def file(self) -> str:
        return self.url.rpartition("/")[2]

    def fetch(self, folder: Path, report: Callable[[float], object] = lambda share: None) -> Path:
        """The checked zip in this folder, downloaded unless it is there. Reports the share done."""
        import pooch  # a slow import that few runs need

        downloader = pooch.HTTPDownloader(_Progress(report), chunk_size=1 << 16, timeout=_TIMEOUT)
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            path = pooch.retrieve(self.url, self.checksum, self.file, folder, downloader=downloader)
        except OSError as error:  # network errors are of this kind too
            raise CfvizError(
                f"{self.name} could not be downloaded. On a computer that is online, get "
                f"{self.url}. Then upload the zip here, or save it as {folder / self.file} and "
                "try again."
            ) from error
        except ValueError as error:
            raise CfvizError(
                f"What came from {self.url} does not match the checksum of {self.name}, so it was "
                "discarded. Try again, or upload a copy of the zip that you trust."
            ) from error
        return Path(path)


MOVIELENS = (
    Download(
        "MovieLens 100K",
        "100,000 ratings from 1998, the classic benchmark",
        f"{_SITE}/ml-100k.zip",
        "md5:0e33842e24a9c977be4e0107933c0723",
    ),
    Download(
        "MovieLens latest-small",
        "About 100,000 half-star ratings, of films up to 2018",
        f"{_SITE}/ml-latest-small.zip",
        "sha256:696d65a3dfceac7c45750ad32df2c259311949efec81f0f144fdfb91ebc9e436",
    ),
    Download(
        "MovieLens 1M",
        "A million ratings, of films up to 2000",
        f"{_SITE}/ml-1m.zip",
        "md5:c4d9eecfca2ab87c1945afe126590906",
    ),
)


@dataclass
class _Progress:
    """As much of a tqdm bar as pooch uses."""

    report: Callable[[float], object]
    total: int = 0
    done: int = 0

    def update(self, size: int) -> None:
        self.done += size
        if self.total:
            self.report(min(self.done / self.total, 1))

    def reset(self) -> None:
        self.done = 0

    def close(self) -> None:
        self.report(1)

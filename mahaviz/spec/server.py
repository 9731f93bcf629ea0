"""The settings of a server, from flags or the environment."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from platformdirs import user_data_path

from mahaviz.errors import DataError
from mahaviz.spec.limits import Limits, environment_number


@dataclass(frozen=True)
class ServerConfig:
    """Each setting is read from the environment variable MAHAVIZ_ plus its name in capitals."""

    host: str = "127.0.0.1"
    port: int = 8050
    allowed_hosts: tuple[str, ...] = field(
        default=(),
        metadata={"help": ("NAMES", "further names to answer to, such as a proxy's, with commas")},
    )
    url_prefix: str = "/"
    upload_dir: Path = field(default_factory=lambda: user_data_path("mahaviz") / "uploads")
    upload_hours: int | None = field(
        default=None,
        metadata={
            "help": (
                "N",
                "how long an upload and its decisions are kept after the last change (default:"
                " until deleted if it has decisions, and else a week)",
            )
        },
    )
    upload_disk_mb: int = 2000
    cache_mb: int = 800
    workers: int = field(
        default=min(os.cpu_count() or 1, 4),
        metadata={"help": ("N", "the processes for quick requests; 1 keeps all work in one")},
    )
    limits: Limits = field(default_factory=Limits)

    def __post_init__(self) -> None:
        if not 0 <= self.port <= 65535:
            raise DataError(f"There is no port {self.port}. Choose one from 1 to 65535.")
        for name in self.allowed_hosts:
            if not re.fullmatch(r"\*|\.?[\w-][\w.-]*|[\da-fA-F]*:[\da-fA-F:.]*:[\da-fA-F.]*", name):
                raise DataError(
                    f"--allowed-hosts has {name!r}. Give names without a scheme or port, such as"
                    " data.example.org, or .example.org for all under it."
                )
        if not re.fullmatch(r"[\w/.~-]*", self.url_prefix, re.ASCII):
            raise DataError(
                f"The URL prefix {self.url_prefix!r} must be a path, such as /mahaviz/."
            )

    @property
    def root(self) -> str:
        """The URL prefix, with a slash at each end."""
        return re.sub("/+", "/", f"/{self.url_prefix}/")

    @classmethod
    def from_environment(cls, **overrides: Any) -> Self:
        """The environment's settings, except where an override is not None."""
        values: dict[str, Any] = {"limits": Limits.from_environment()}
        for name in ("port", "upload_hours", "upload_disk_mb", "cache_mb", "workers"):
            if f"MAHAVIZ_{name.upper()}" in os.environ:
                values[name] = environment_number(name, None)
        for name in ("host", "allowed_hosts", "url_prefix", "upload_dir"):
            if text := os.environ.get(f"MAHAVIZ_{name.upper()}"):
                values[name] = text
        values |= {name: value for name, value in overrides.items() if value is not None}
        if isinstance(names := values.get("allowed_hosts"), str):
            values["allowed_hosts"] = tuple(names.replace(",", " ").split())
        if "upload_dir" in values:
            values["upload_dir"] = Path(values["upload_dir"]).expanduser().absolute()
        return cls(**values)

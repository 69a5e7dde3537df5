"""Fills an HTML template. Users' text is escaped, and the page loads nothing from the network."""

import gzip
from base64 import b64encode
from collections.abc import Sequence
from hashlib import sha256
from importlib.metadata import version
from importlib.resources import files

import msgspec
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from faultrank.output.terminal import cell_text, printable


def render(name: str, styles: Sequence[str], scripts: Sequence[str] = (), **values: object) -> str:
    """Returns the page made from the template `name`, with its styles and scripts inside it.

    `styles` and `scripts` name files in static/. The scripts are joined in order, and share one scope.
    """
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=lambda value: printable(value) if type(value) is str else value,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(cell=cell_text, grouped="{:,.0f}".format, percent=_percent)
    script = _joined(scripts, ".js")
    return environment.get_template(f"{name}.html").render(
        style=_joined(["base", *styles], ".css"),
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
        version=version("faultrank"),
        **values,
    )


def pack_for_script(data: object) -> str:
    """Returns data for a page's scripts as gzipped JSON in base64, which is small and cannot be read as markup."""
    return b64encode(gzip.compress(msgspec.json.encode(data), compresslevel=6, mtime=0)).decode()


def _joined(names: Sequence[str], suffix: str) -> Markup:
    folder = files(__package__) / "static"
    return Markup("\n".join((folder / f"{name}{suffix}").read_text(encoding="utf-8") for name in names))


def _percent(share: float) -> str:
    return f"{share:.1%}" if 0 < share < 0.0095 else f"{share:.0%}"

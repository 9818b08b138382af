"""Methods that lay out text. Users ask the object for them, but the layout belongs to `render/`."""

from collections.abc import Callable
from pkgutil import resolve_name


def presenter(name: str) -> Callable[[object], str]:
    """A method that calls `file:function` of `render/`, which is imported on first use."""
    return lambda self: str(resolve_name(f"boundcalc.render.{name}")(self))

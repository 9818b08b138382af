"""What a command can mean."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, Literal, TypeVar

from ...syntax.latex.commands import command_set
from .tokens import Sign, Token

Action = TypeVar("Action", bound=Callable[..., None])
# What a built-in command is: it may open a display, hide an environment's body, or be expanded.
Role = Literal["command", "display", "hides", "expands", "if", "else", "or", "fi"]


class CannotFollow(Exception):
    """What TeX does here is not known."""


class Broken(CannotFollow):
    """TeX itself would stop here, so anything may be lost."""


@dataclass(frozen=True)
class Parameter:
    """How a macro takes one argument.

    | kind | `signs` | takes |
    |---|---|---|
    | plain | | a token or a group |
    | prefix | what must follow the macro's name | nothing |
    | until | the delimiter | all up to it |
    | option | the two brackets | what they hold, or else `default` |
    | flag | a token, such as a star | whether it follows |
    | body | | the environment up to its end |
    """

    kind: Literal["plain", "prefix", "until", "option", "flag", "body"] = "plain"
    signs: tuple[Sign, ...] = ()
    default: tuple[Sign, ...] = ()


@dataclass(frozen=True)
class Macro:
    body: tuple[Sign, ...]
    parameters: tuple[Parameter, ...] = ()
    long: bool = False
    protected: bool = False
    # An environment's stored body stays on its own lines, where a macro's goes to that of the call.
    typed: tuple[Token, ...] = field(default=(), compare=False)


@dataclass(frozen=True)
class Builtin:
    # Takes the `Typesetter`, of which a command that expands uses only the `Expander`.
    run: Callable[[Any, Token], None]
    role: Role = "command"

    @property
    def expands(self) -> bool:
        return self.role not in ("command", "display", "hides")


@dataclass(frozen=True)
class Character:
    sign: Sign


@dataclass(frozen=True)
class Count:
    value: int


@dataclass(frozen=True)
class External:
    """A command that the paper does not define: one of LaTeX or of a package, or none at all."""

    name: str
    # `\csname` makes an undefined command equal to `\relax`.
    relaxed: bool = False


@dataclass(frozen=True)
class Unfollowed:
    """A command that the paper defines, perhaps as one of the `candidates`."""

    reason: str
    candidates: tuple["Meaning", ...] = ()


Meaning = Macro | Builtin | Character | Count | External | Unfollowed


class Builtins(dict[str, Builtin]):
    def add(self, names: str, role: Role = "command") -> Callable[[Action], Action]:
        def register(run: Action) -> Action:
            self.update(dict.fromkeys(command_set(names), Builtin(run, role)))
            return run

        return register


@cache
def standard_commands() -> frozenset[str]:
    """The commands of LaTeX and of the AMS packages that a paper might also want to define."""
    return command_set(Path(__file__).with_name("standard.txt").read_text(encoding="utf-8"))

"""Best-first search of an and/or graph of tasks.

A task offers steps lazily, and is proved when all the parts of one step are. Tasks with equal keys
are one node, so nothing is proved twice. The order of the search has no bearing on soundness.
"""

from collections.abc import Callable, Hashable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from heapq import heappop, heappush
from itertools import count
from typing import Any, NamedTuple, Protocol

from ..algebra.poly import Unrepresentable
from ..algebra.symbolic import symbolic
from ..core.budget import Budget
from ..terms.evidence import Proof

# The number of offers that may be drawn, by effort.
_WORK = (30, 250, 8000)
_COST_OF_AN_OFFER = 0.4
_INHERITED = 0.25  # the part of the cost of a task's earlier offers that a subgoal carries


class Task(Protocol):
    @property
    def key(self) -> Hashable: ...

    @property
    def statement(self) -> Any: ...

    @property
    def weight(self) -> float:
        """How hard it looks."""

    def at_a_glance(self) -> bool | None:
        """True if signs alone prove it, False if a sample breaks it."""


class Part(NamedTuple):
    task: Task
    # What the outline says before the task's statement, with a `{}` for each of `formulas`.
    label: str = ""
    formulas: tuple[Any, ...] = ()
    routine: bool = False  # left out of the outline if signs alone prove it

    def called(self, label: str, *formulas: Any) -> "Part":
        return self._replace(label=f"{label}: ", formulas=formulas)

    def where(self, *conditions: Any) -> "Part":
        """The part, as a case."""
        slots = " and ".join(["{}"] * len(conditions))
        return self.called(f"Where {slots}", *conditions) if conditions else self


class Step(NamedTuple):
    """If all the parts hold then so does the task, for the reason in `template`.

    A step without a template only restates the task, and is left out of the outline.
    """

    template: str
    formulas: tuple[Any, ...] = ()
    parts: tuple[Part, ...] = ()
    cost: float = 1.0
    final: bool = False  # no later step of the task would do better


# A number in place of a step says that the next offer is that much dearer.
Offers = Iterator[Step | float]

_BY_SIGNS = Step("follows from the signs of its terms and the hypotheses")


@dataclass(eq=False)
class _Node:
    task: Task
    depth: float
    offers: Offers | None = None
    spent: float = 0.0
    proof: "_Attempt | None" = None
    failed: bool = False
    active: bool = False
    exhausted: bool = False
    attempts: list["_Attempt"] = field(default_factory=list)
    users: list["_Attempt"] = field(default_factory=list)


@dataclass(eq=False)
class _Attempt:
    owner: _Node
    step: Step
    parts: list[_Node]

    @property
    def alive(self) -> bool:
        return not (self.owner.proof or self.owner.failed or any(p.failed for p in self.parts))


class _Search:
    def __init__(self, expand: Callable[[Any, Budget], Offers], budget: Budget) -> None:
        self.expand, self.budget = expand, budget
        self.nodes: dict[Hashable, _Node] = {}
        self.queue: list[tuple[float, int, _Node]] = []
        self.parked: list[_Node] = []
        self.tickets = count()

    def run(self, task: Task) -> Proof | None:
        root, work = self.node(task, 0), 0.0
        self.activate(root)
        while self.queue and not (root.proof or root.failed) and work < _WORK[self.budget.effort]:
            self.budget.check()
            node = heappop(self.queue)[2]
            if node.proof or node.failed:
                continue
            if _serves(node, root, set()):
                work += self.draw(node)
            else:
                self.parked.append(node)
        return _outline(root, Part(task), set()) if root.proof else None

    def node(self, task: Task, depth: float) -> _Node:
        if task.key not in self.nodes:
            self.nodes[task.key] = node = _Node(task, depth)
            verdict = task.at_a_glance()
            node.proof, node.failed = (
                _Attempt(node, _BY_SIGNS, []) if verdict else None,
                verdict is False,
            )
        return self.nodes[task.key]

    def activate(self, node: _Node) -> None:
        if node.active:
            # It may have been set aside, with what it rests on, while nothing needed it.
            while self.parked:
                self.enqueue(self.parked.pop())
        elif not (node.proof or node.failed):
            node.active = True
            self.enqueue(node)

    def enqueue(self, node: _Node) -> None:
        heappush(self.queue, (node.depth + node.spent + node.task.weight, next(self.tickets), node))

    def draw(self, node: _Node) -> float:
        """Take a node's next offer, and return the work that it counts for."""
        node.offers = node.offers or self.expand(node.task, self.budget)
        offer = next(node.offers, None)
        if isinstance(offer, Step):
            try:
                self.attempt(node, offer)
            except Unrepresentable:
                offer = 0.0
        if offer is None or (isinstance(offer, Step) and offer.final):
            node.exhausted = True
            self.give_up_if_stuck(node)
            return 0.0
        node.spent += _COST_OF_AN_OFFER if isinstance(offer, Step) else offer
        self.enqueue(node)
        return 1.0

    def attempt(self, owner: _Node, step: Step) -> None:
        attempt = _Attempt(owner, step, [])
        for part in step.parts:
            attempt.parts.append(
                self.node(part.task, owner.depth + step.cost + owner.spent * _INHERITED)
            )
            if attempt.parts[-1].failed or attempt.parts[-1] is owner:
                return
        owner.attempts.append(attempt)
        self.advance(attempt)

    def advance(self, attempt: _Attempt) -> None:
        """Work on an attempt's first open part or, if none is left, record the proof."""
        if not attempt.alive:
            self.give_up_if_stuck(attempt.owner)
        elif waiting := next((part for part in attempt.parts if not part.proof), None):
            waiting.users.append(attempt)
            self.activate(waiting)
        else:
            attempt.owner.proof = attempt
            for user in attempt.owner.users:
                self.advance(user)

    def give_up_if_stuck(self, node: _Node) -> None:
        if node.exhausted and not (
            node.proof or node.failed or any(a.alive for a in node.attempts)
        ):
            node.failed = True
            for user in node.users:
                self.give_up_if_stuck(user.owner)


def _serves(node: _Node, root: _Node, seen: set[_Node]) -> bool:
    seen.add(node)
    owners = (user.owner for user in node.users if user.alive)
    return node is root or any(owner not in seen and _serves(owner, root, seen) for owner in owners)


def _outline(node: _Node, role: Part, shown: set[_Node]) -> Proof:
    assert node.proof is not None
    step, children = node.proof.step, node.proof.parts
    if not step.template:
        return _outline(children[0], role, shown)
    if node in shown and children:
        step, children = Step("was shown above"), []
    shown.add(node)
    parts = tuple(
        _outline(child, part, shown)
        for part, child in zip(step.parts, children, strict=False)
        if not (part.routine and child.proof and child.proof.step is _BY_SIGNS)
    )
    statement = symbolic(role.task.statement)
    plain = step is _BY_SIGNS and all(side.is_Rational for side in statement.args)
    reason = step.template if step is not _BY_SIGNS or statement.free_symbols else "by evaluation"
    template = f"{role.label}{{}}{'' if plain else ' ' + reason}{':' if parts else '.'}"
    formulas = (*map(symbolic, role.formulas), statement, *map(symbolic, step.formulas))
    return Proof(template, formulas, parts)


def search(task: Task, expand: Callable[[Any, Budget], Offers], budget: Budget) -> Proof | None:
    return _Search(expand, budget).run(task)


def guarded(offers: Offers) -> Offers:
    """The offers, up to the first that cannot be written in normal form."""
    with suppress(Unrepresentable):
        yield from offers

"""Best-first search of an and/or graph of tasks.

A task offers steps lazily, and is proved when all the parts of one step are. Tasks with equal keys
are one node, so nothing is proved twice. Only when a proof has been found are its steps asked for
their theorems. If the kernel rejects one, the search starts again without that step.

A step that rests on an oracle only guides the search. If the proof goes through it, a checked step
is sought in its place, and then another proof of its task. The oracle stands if neither is found.
"""

from collections.abc import Callable, Hashable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from heapq import heappop, heappush
from itertools import count
from math import inf
from typing import Any, NamedTuple, Protocol

from ..algebra.inequalities import Inequality, stated
from ..algebra.reasons import CONCLUSION, Later, Reason
from ..algebra.region import Region
from ..core.budget import Budget, Effort, OutOfTime
from ..kernel.polynomials import Atom, Poly, Unrepresentable
from ..kernel.rules.connectives import remark
from ..kernel.statements import TRUE
from ..kernel.theorems import Rejected, Theorem
from .wording import Words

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

    def by_signs(self) -> Theorem: ...

    def signs_in_words(self, theorem: Theorem) -> Words: ...

    def received(self, part: "Subtask", theorem: Theorem) -> Theorem:
        """A part's theorem, in the task's own terms."""

    def finished(self, theorem: Theorem) -> Theorem:
        """A step's theorem, as one of the task's statement from its hypotheses."""


class Subtask(NamedTuple):
    task: Task
    # What the outline says before the task's statement, with a `{}` for each of `formulas`.
    label: str = ""
    formulas: tuple[Any, ...] = ()
    routine: bool = False  # left out of the outline if signs alone prove it
    base: Region | None = None  # whose facts its theorem is to rest on, if not those of its task

    def called(self, label: str, *formulas: Any) -> "Subtask":
        return self._replace(label=f"{label}: ", formulas=formulas)

    def where(self, *conditions: Any) -> "Subtask":
        """The part, as a case."""
        slots = " and ".join(["{}"] * len(conditions))
        return self.called(f"Where {slots}", *conditions) if conditions else self


class Reduction(NamedTuple):
    """`justify` makes the task's theorem from those of the parts, and `template` says how.

    A step without a template only restates the task, and is left out of the outline.
    """

    justify: Callable[..., Theorem]
    template: str
    formulas: tuple[Any, ...] = ()
    parts: tuple[Subtask, ...] = ()
    cost: float = 1.0
    final: bool = False  # no later step of the task would do better
    # Only for a step that rests on an oracle: the search for one that does not.
    checked: Callable[[Budget], "Reduction | None"] | None = None


# A number in place of a step says that the next offer is that much dearer.
Offers = Iterator[Reduction | float]

_AT_A_GLANCE = -1
_MOST_RETRIES = 4
Expand = Callable[[Any, Budget], Offers]
# A task's key, and the number of one of its offers.
Choice = tuple[Hashable, int]


@dataclass(eq=False)
class _Node:
    task: Task
    depth: float
    offers: Offers | None = None
    drawn: int = 0
    spent: float = 0.0
    proof: "_Try | None" = None
    failed: bool = False
    active: bool = False
    exhausted: bool = False
    attempts: list["_Try"] = field(default_factory=list)
    users: list["_Try"] = field(default_factory=list)


@dataclass(eq=False)
class _Try:
    owner: _Node
    step: Reduction | None  # None if signs alone prove the task
    parts: list[_Node]
    number: int

    @property
    def alive(self) -> bool:
        return not (self.owner.proof or self.owner.failed or any(p.failed for p in self.parts))


class _Search:
    def __init__(
        self, expand: Expand, budget: Budget, barred: set[Choice], trusting: bool = True
    ) -> None:
        self.expand, self.budget, self.barred, self.trusting = expand, budget, barred, trusting
        self.detours: dict[_Node, tuple[_Search, _Node] | None] = {}
        self.theorems: dict[_Node, Theorem] = {}
        self.nodes: dict[Hashable, _Node] = {}
        self.queue: list[tuple[float, int, _Node]] = []
        self.parked: list[_Node] = []
        self.tickets = count()

    def run(self, task: Task) -> _Node | None:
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
        return root if root.proof else None

    def node(self, task: Task, depth: float) -> _Node:
        if task.key not in self.nodes:
            self.nodes[task.key] = node = _Node(task, depth)
            verdict = task.at_a_glance()
            node.failed = verdict is False
            if verdict and (task.key, _AT_A_GLANCE) not in self.barred:
                node.proof = _Try(node, None, [], _AT_A_GLANCE)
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
        offer, node.drawn = next(node.offers, None), node.drawn + 1
        if offer is not None and self.barred and (node.task.key, node.drawn) in self.barred:
            offer = 0.0
        if isinstance(offer, Reduction) and offer.checked and not self.trusting:
            offer = offer.checked(self.budget) or 0.0
        if isinstance(offer, Reduction):
            try:
                self.attempt(node, offer)
            except Unrepresentable:
                offer = 0.0
        if offer is None or (isinstance(offer, Reduction) and offer.final):
            node.exhausted = True
            self.give_up_if_stuck(node)
            return 0.0
        node.spent += _COST_OF_AN_OFFER if isinstance(offer, Reduction) else offer
        self.enqueue(node)
        return 1.0

    def attempt(self, owner: _Node, step: Reduction) -> None:
        attempt = _Try(owner, step, [], owner.drawn)
        for part in step.parts:
            attempt.parts.append(
                self.node(part.task, owner.depth + step.cost + owner.spent * _INHERITED)
            )
            if attempt.parts[-1].failed or attempt.parts[-1] is owner:
                return
        owner.attempts.append(attempt)
        self.advance(attempt)

    def advance(self, attempt: _Try) -> None:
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

    def theorem(self, node: _Node, role: Subtask) -> Theorem:
        """The theorem of a proved node, marked with its line of the explanation."""
        assert node.proof is not None
        if (step := node.proof.step) and step.checked and (detour := self._detour(node, step)):
            return detour[0].theorem(detour[1], role)
        try:
            if step is None:
                # Tasks that signs prove share a node whatever their hypotheses are.
                theorem = role.task.finished(role.task.by_signs())
                if role.routine:
                    return theorem
                return _remarked(theorem, role, *role.task.signs_in_words(theorem))
            if not step.template:
                inner = step.parts[0]._replace(label=role.label, formulas=role.formulas)
                return self._by_step(node, step._replace(parts=(inner,)))
            if node not in self.theorems:
                self.theorems[node] = self._by_step(node, step)
            return _remarked(self.theorems[node], role, step.template, step.formulas)
        except _Barred:
            raise
        except Rejected as complaint:
            self.barred.add((node.task.key, node.proof.number))
            raise _Barred(str(complaint), self.trusting) from complaint

    def _detour(self, node: _Node, step: Reduction) -> "tuple[_Search, _Node] | None":
        """A proof that takes the place of an oracle's step."""
        assert step.checked
        assert node.proof
        if node not in self.detours:
            self.detours[node] = None
            other = _Search(self.expand, self.budget, self.barred, trusting=False)
            with suppress(OutOfTime):
                if better := step.checked(Budget(inf, Effort.NORMAL)):
                    root = _Node(node.task, 0)
                    root.proof = _Try(root, better, [], node.proof.number)
                    self.detours[node] = other, root
                elif found := other.run(node.task):
                    self.detours[node] = other, found
        return self.detours[node]

    def _by_step(self, node: _Node, step: Reduction) -> Theorem:
        assert node.proof is not None
        pairs = zip(step.parts, node.proof.parts, strict=True)
        theorems = [node.task.received(part, self.theorem(child, part)) for part, child in pairs]
        return node.task.finished(step.justify(*theorems))


class _Barred(Rejected):
    """A step was rejected, and will not be taken again."""

    def __init__(self, complaint: str, trusting: bool) -> None:
        super().__init__(complaint)
        # An oracle never makes up for the rejection of what was to replace one.
        self.trusting = trusting


def _serves(node: _Node, root: _Node, seen: set[_Node]) -> bool:
    seen.add(node)
    owners = (user.owner for user in node.users if user.alive)
    return node is root or any(owner not in seen and _serves(owner, root, seen) for owner in owners)


def _remarked(theorem: Theorem, role: Subtask, reason: str, formulas: tuple[Any, ...]) -> Theorem:
    statement, words = role.task.statement, f"{CONCLUSION} {reason}"
    if isinstance(statement, Inequality) and statement.poly.rational is not None:
        if theorem.statement == TRUE:
            words = "the sides differ by {}" if statement.poly else "the sides are equal"
            formulas = (statement.poly,) if statement.poly else ()
        else:
            words = f"no point meets the hypotheses, which {reason}"
    return remark(theorem, role.label + words, tuple(map(_shown, (*role.formulas, *formulas))))


def _shown(item: Any) -> Any:
    if isinstance(item, Atom):
        return Poly.of(item)
    return stated(item) if isinstance(item, Inequality) else item


def search(task: Task, expand: Expand, budget: Budget) -> Reason | None:
    barred: set[Choice] = set()
    first, allowance = _Search(expand, budget, barred), budget.remaining / 2
    if (found := first.run(task)) is None:
        return None

    def reason() -> Theorem:
        # It may be asked for long after the deadline, and is bounded by counts of work instead.
        current, root = first, found
        # A proof in hand is not to be lost to the caller's deadline for the sake of a better one.
        first.budget = Budget.of(allowance, Effort.NORMAL)
        for _ in range(_MOST_RETRIES):
            try:
                return current.theorem(root, Subtask(task))
            except _Barred as fault:
                current = _Search(expand, Budget(inf, Effort.NORMAL), barred, fault.trusting)
                if (again := current.run(task)) is None:
                    raise
                root = again
        return current.theorem(root, Subtask(task))

    return Later(reason)


def guarded(offers: Offers) -> Offers:
    """The offers, up to the first that cannot be written in normal form."""
    with suppress(Unrepresentable):
        yield from offers

"""The search for a proof: best first, in a graph of tasks and the steps that reduce them.

A *task* is something to prove: an inequality between polynomials (`goal`), a formula about numbers
(`problem`), or one about sums, vectors and expectations (`structure/`). The engine knows nothing of
their subjects. It asks `expand` for a task's *offers*, which tactics make one at a time:

1. Take the cheapest task that the root still needs, and draw its next offer. A task's price is how
   hard it looks, with the cost of the steps that led to it and of the offers that it has had.
2. An offer is a `Reduction` to parts. Drop it if a sample breaks one of them, and otherwise put the
   first part that is not yet proved on the agenda.
3. A task is proved when all the parts of one offer are. It fails when its offers have run out and
   each has a part that failed. Tasks with equal keys are one node, so nothing is tried twice.
4. Stop when the root is settled, or when the work that the effort allows is done.

Take Σₜ log(1 + a[t]) ≤ Σₜ a[t], given a[t] ≥ 0. The first offers, from facts about the two sums,
fail. The next is to compare the terms, at any t. There a[t] is just a variable x ≥ 0, and the
difference x − log(1 + x) is offered as rising in x. That leaves two parts, which signs show at
once: it is 0 at x = 0, and its derivative x/(1 + x) is not negative.

A tactic may itself ask the search for a proof, as of a side condition. That runs on an agenda of
its own, with the same nodes and the same count of work.

Only when a proof has been found are its steps asked for their theorems. If the kernel rejects one,
the search starts again without that step. A step that rests on an oracle only guides the search.
If the proof goes through it, a checked step is sought in its place, and then another proof of its
task. The oracle stands if neither is found.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from heapq import heappop, heappush
from itertools import count
from math import inf
from typing import NamedTuple

from ..algebra.reasons import Later, Reason
from ..core.budget import Budget, Effort, OutOfTime
from ..kernel.polynomials import Unrepresentable
from ..kernel.sequents import Rejected, Sequent
from .wording import Shown, Words, said

# Reasons are asked for long after the deadline of the search that found them.
UNHURRIED = Budget(inf, Effort.NORMAL)

# The number of offers that may be drawn, by effort.
_WORK = (30, 250, 8000)
_COST_OF_AN_OFFER = 0.4
_INHERITED = 0.25  # the part of the cost of a task's earlier offers that a part carries
_MOST_RETRIES = 4
_EVIDENT = -1  # in place of the number of an offer


class Task(ABC):
    @property
    @abstractmethod
    def key(self) -> Hashable: ...

    @property
    def weight(self) -> float:
        """How hard it looks."""
        return 0.0

    @property
    def work(self) -> float:
        """What each of its offers counts for."""
        return 1.0

    def evident(self) -> "Reduction | None":
        """A step without parts, if it takes no search to find one."""
        return None

    def seems_false(self) -> bool:
        return False

    def received(self, part: "Task", theorem: Sequent) -> Sequent:
        """A part's theorem, in the task's own terms."""
        return theorem

    @abstractmethod
    def finished(self, theorem: Sequent) -> Sequent:
        """A step's theorem, as one of the task's statement from its hypotheses."""

    def explained(self, theorem: Sequent, words: Words, label: Words) -> Sequent:
        return said(theorem, words[0], *words[1], label=label)


class Subtask(NamedTuple):
    task: Task
    # What the explanation says first: on the task's own line if it ends in ": ", or else above it.
    label: Words = ("", ())
    routine: bool = False  # left out of the explanation if it is evident
    lift: Callable[[Sequent], Sequent] | None = None  # in place of `Task.received`

    def called(self, label: str, *formulas: Shown) -> "Subtask":
        return self._replace(label=(f"{label}: ", formulas))

    def under(self, heading: str, *formulas: Shown) -> "Subtask":
        return self._replace(label=(heading, formulas))

    def where(self, *conditions: Shown) -> "Subtask":
        """The part, as a case."""
        slots = " and ".join(["{}"] * len(conditions))
        return self.called(f"Where {slots}", *conditions) if conditions else self


class Reduction(NamedTuple):
    """`justify` makes the task's theorem from those of the parts, and `template` says how.

    That may depend on the theorem. A step without a template is left out of the explanation.
    """

    justify: Callable[..., Sequent]
    template: str | Callable[[Sequent], Words] = ""
    formulas: tuple[Shown, ...] = ()
    parts: tuple[Subtask, ...] = ()
    cost: float = 1.0
    final: bool = False  # no later step of the task would do better
    # Only for a step that rests on an oracle: the search for one that does not.
    checked: Callable[[Budget], "Reduction | None"] | None = None


# A number in place of a step says that the next offer is that much dearer.
Offers = Iterator[Reduction | float]
Expand = Callable[[Task, Budget], Offers]
# A task's key, and the number of one of its offers.
_Offer = tuple[Hashable, int]


def guarded(offers: Offers) -> Offers:
    """The offers, up to the first that cannot be written in normal form."""
    with suppress(Unrepresentable):
        yield from offers


@dataclass(eq=False)
class _Node:
    task: Task
    depth: float
    proof: "_Try | None" = None
    failed: bool = False
    theorem: Reason | None = None
    is_taken: bool = False  # by an agenda that is running


@dataclass(eq=False)
class _Try:
    owner: _Node
    step: Reduction
    number: int
    parts: list[_Node] = field(default_factory=list)
    circular: bool = False  # it needs a task that is waiting for this search

    @property
    def alive(self) -> bool:
        settled = self.owner.proof or self.owner.failed
        return not (settled or self.circular or any(part.failed for part in self.parts))


@dataclass(eq=False)
class _Progress:
    """How far the work on a task has come."""

    offers: Offers | None  # None once they have run out
    drawn: int = 0
    spent: float = 0.0
    tries: list[_Try] = field(default_factory=list)
    users: list[_Try] = field(default_factory=list)


class _OutOfWork(Exception):
    pass


class _Barred(Rejected):
    """A step was rejected, and will not be taken again."""

    def __init__(self, complaint: str, offer: _Offer, trusting: bool) -> None:
        super().__init__(complaint)
        # An oracle never makes up for the rejection of what was to replace one.
        self.offer, self.trusting = offer, trusting


@dataclass(eq=False)
class Search:
    """The nodes, the work that is left, and the way from a proved node to its theorem."""

    expand: Expand
    budget: Budget
    barred: frozenset[_Offer] = frozenset()
    trusting: bool = True
    work_left: float = 0  # by default, what the effort allows

    def __post_init__(self) -> None:
        self.work_left = self.work_left or _WORK[self.budget.effort]
        self._nodes: dict[Hashable, _Node] = {}
        self._running = 0
        # A proof in hand is not to be lost to the caller's deadline for the sake of a better one.
        self._detour_budget = Later(partial(Budget.of, self.budget.remaining / 2, Effort.NORMAL))
        self._detours: dict[_Node, tuple[Search, _Node] | None] = {}

    def prove(self, task: Task) -> Reason | None:
        root = self._run(task)
        return Later(partial(self._assembled, root)) if root else None

    def node(self, task: Task, depth: float) -> _Node:
        if (node := self._nodes.get(task.key)) is None:
            self._nodes[task.key] = node = _Node(task, depth)
            if (step := task.evident()) is None:
                node.failed = task.seems_false()
            elif (task.key, _EVIDENT) not in self.barred:
                node.proof = _Try(node, step, _EVIDENT)
        return node

    def _run(self, task: Task) -> _Node | None:
        root = self.node(task, 0)
        if not (root.proof or root.failed or root.is_taken):
            self._running += 1
            try:
                _Agenda(self, root).run()
            except _OutOfWork:
                if self._running > 1:
                    raise
            finally:
                self._running -= 1
        return root if root.proof else None

    def _assembled(self, root: _Node) -> Sequent:
        search = self
        for _ in range(_MOST_RETRIES + 1):
            try:
                return search._explained(root, Subtask(root.task))
            except _Barred as barred:
                fault = barred
            search = Search(self.expand, UNHURRIED, search.barred | {fault.offer}, fault.trusting)
            if (again := search._run(root.task)) is None:
                break
            root = again
        raise Rejected(*fault.args) from fault

    def _explained(self, node: _Node, role: Subtask) -> Sequent:
        """The theorem of a proved node, marked with its line of the explanation."""
        assert node.proof
        step, (label, shown) = node.proof.step, role.label
        if label and not label.endswith(": "):
            return said(self._explained(node, Subtask(node.task)), label, *shown)
        if step.checked and node not in self._detours:
            self._detours[node] = self._detour(node)
        if detour := self._detours.get(node):
            return detour[0]._explained(detour[1], role)
        try:
            if label and not step.template:
                return self._by_step(node.proof, (step.parts[0]._replace(label=role.label),))
            node.theorem = node.theorem or Later(partial(self._by_step, node.proof, step.parts))
            theorem = node.theorem()
            if not step.template or (role.routine and node.proof.number == _EVIDENT):
                return theorem
            words = step.template
            said_how = (words, step.formulas) if isinstance(words, str) else words(theorem)
            return node.task.explained(theorem, said_how, role.label)
        except _Barred:
            raise
        except Rejected as complaint:
            offer = (node.task.key, node.proof.number)
            raise _Barred(str(complaint), offer, self.trusting) from complaint

    def _by_step(self, proof: _Try, roles: tuple[Subtask, ...]) -> Sequent:
        task, theorems = proof.owner.task, []
        for role, part in zip(roles, proof.parts, strict=True):
            lift = role.lift or partial(task.received, role.task)
            theorems.append(lift(self._explained(part, role)))
        return task.finished(proof.step.justify(*theorems))

    def _detour(self, node: _Node) -> "tuple[Search, _Node] | None":
        """A proof that takes the place of an oracle's step."""
        assert node.proof
        assert node.proof.step.checked
        other = Search(self.expand, self._detour_budget(), self.barred, trusting=False)
        with suppress(OutOfTime):
            if better := node.proof.step.checked(UNHURRIED):
                root = _Node(node.task, 0)
                root.proof = _Try(root, better, node.proof.number)
                return other, root
            if found := other._run(node.task):
                return other, found
        return None


class _Agenda:
    """The tasks that one root needs, by price."""

    def __init__(self, search: Search, root: _Node) -> None:
        self.search, self.root = search, root
        self.progress: dict[_Node, _Progress] = {}
        self.queue: list[tuple[float, int, _Node]] = []
        self.parked: list[_Node] = []
        self.tickets = count()

    def run(self) -> None:
        root = self.root
        try:
            self._activate(root)
            while self.queue and not (root.proof or root.failed):
                self.search.budget.check()
                if self.search.work_left <= 0:
                    raise _OutOfWork
                node = heappop(self.queue)[2]
                if node.proof or node.failed:
                    continue
                if self._serves(node, set()):
                    self._draw(node)
                else:
                    self.parked.append(node)
        finally:
            for node in self.progress:
                node.is_taken = False

    def _serves(self, node: _Node, seen: set[_Node]) -> bool:
        seen.add(node)
        owners = (user.owner for user in self.progress[node].users if user.alive)
        return node is self.root or any(n not in seen and self._serves(n, seen) for n in owners)

    def _activate(self, node: _Node) -> _Progress:
        if node in self.progress:
            # It may have been set aside, with what it rests on, while nothing needed it.
            while self.parked:
                self._enqueue(self.parked.pop())
        else:
            node.is_taken = True
            self.progress[node] = _Progress(self.search.expand(node.task, self.search.budget))
            self._enqueue(node)
        return self.progress[node]

    def _enqueue(self, node: _Node) -> None:
        price = node.depth + self.progress[node].spent + node.task.weight
        heappush(self.queue, (price, next(self.tickets), node))

    def _draw(self, node: _Node) -> None:
        search, progress = self.search, self.progress[node]
        offer, progress.drawn = next(progress.offers or iter(()), None), progress.drawn + 1
        if offer is not None and search.barred and (node.task.key, progress.drawn) in search.barred:
            offer = 0.0
        if isinstance(offer, Reduction) and offer.checked and not search.trusting:
            offer = offer.checked(search.budget) or 0.0
        if isinstance(offer, Reduction):
            try:
                self._try(_Try(node, offer, progress.drawn))
            except Unrepresentable:
                offer = 0.0
        if offer is None or (isinstance(offer, Reduction) and offer.final):
            progress.offers = None
            self._give_up_if_stuck(node)
        else:
            search.work_left -= node.task.work
            progress.spent += _COST_OF_AN_OFFER if isinstance(offer, Reduction) else offer
            self._enqueue(node)

    def _try(self, attempt: _Try) -> None:
        owner, progress = attempt.owner, self.progress[attempt.owner]
        depth = owner.depth + attempt.step.cost + progress.spent * _INHERITED
        for part in attempt.step.parts:
            attempt.parts.append(node := self.search.node(part.task, depth))
            if node.failed or node is owner:
                return
        progress.tries.append(attempt)
        self._advance(attempt)

    def _advance(self, attempt: _Try) -> None:
        """Work on the first open part or, if none is left, record the proof."""
        waiting = next((part for part in attempt.parts if not part.proof), None)
        attempt.circular = bool(waiting and waiting.is_taken and waiting not in self.progress)
        if not attempt.alive:
            self._give_up_if_stuck(attempt.owner)
        elif waiting:
            self._activate(waiting).users.append(attempt)
        else:
            attempt.owner.proof = attempt
            for user in self.progress[attempt.owner].users:
                self._advance(user)

    def _give_up_if_stuck(self, node: _Node) -> None:
        progress = self.progress[node]
        if not (
            progress.offers or node.proof or node.failed or any(t.alive for t in progress.tries)
        ):
            node.failed = True
            for user in progress.users:
                self._give_up_if_stuck(user.owner)

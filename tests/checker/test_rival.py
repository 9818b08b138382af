"""A race between two workers changes when a verdict comes, and never what it is."""

from itertools import count

import pytest

import boundcalc as bc
from boundcalc.checker import decide, rival
from boundcalc.core import budget
from boundcalc.core.budget import Budget, CalledOff
from boundcalc.syntax.reader import read_claim
from boundcalc.terms.claims import Names
from tests.checker.test_worker_isolation import on_linux, printed

JOBS = """
        import time
        from boundcalc.checker import rival, worker
        from boundcalc.core.budget import Budget
        rival.usable_cores = lambda: 2

        def searching(budget):
            yield os.getpid()
            while True:
                budget.check()

        def stuck(budget):
            yield os.getpid()
            time.sleep(100)

        def late(budget):
            time.sleep(0.5)
            yield "late"

        def failing(budget):
            raise ValueError

        def dying(budget):
            os._exit(1)

        def race(job, other):
            budget = Budget.of(60)
            return list(rival.raced(job, other, budget, deadline=budget.deadline))
"""


@on_linux
@pytest.mark.parametrize(("job", "is_kept"), [("searching", True), ("stuck", False)])
def test_an_overtaken_worker_is_kept_if_it_stops(tmp_path, job, is_kept):
    script = f"""{JOBS}
        worker._WINDING_DOWN = 2
        pid, answer = race({job}, late)
        print(answer, worker.call(os.getpid, deadline=time.monotonic() + 60) == pid)
    """
    assert printed(script, tmp_path) == ["late", str(is_kept)]


@on_linux
@pytest.mark.parametrize("other", ["failing", "dying"])
def test_a_rival_that_breaks_costs_nothing(tmp_path, other):
    script = f"""{JOBS}
        print(*race(late, {other}), race(searching, late)[-1])
    """
    assert printed(script, tmp_path) == ["late", "late"]


@on_linux
def test_the_answer_to_one_race_is_not_taken_for_that_to_the_next(tmp_path):
    script = f"""{JOBS}
        def early(budget):
            yield "early"

        def later(budget):
            time.sleep(1)
            yield "later"

        print(*race(early, late))
        time.sleep(1.5)
        print(*race(later, failing))
    """
    assert printed(script, tmp_path) == ["early", "later"]


@pytest.mark.parametrize(
    ("claim", "given", "names"),
    [
        ("Pr(X + Y >= s) <= Pr(X >= s) + Pr(Y >= s)", ["s > 0"], Names(random=frozenset("XY"))),
        ("norm(x - nabla_f(x)) <= norm(x)", ["smooth(f, 1)"], Names()),
        ("log(1 + x) <= x - x^2/2", ["x > -1"], Names()),
    ],
)
def test_the_rival_finds_the_witness_that_the_whole_search_does(claim, given, names):
    read = read_claim(claim, given, names)
    [found] = decide.refutations(read, Budget.of(60))
    assert found.evidence == decide.decide(read, Budget.of(60)).evidence


def test_a_search_that_is_called_off_remembers_no_failure(monkeypatch):
    given = ["T >= 1", "0 < rho < 1", "r[t+1] <= rho*r[t] + beta for t in 0..T-1", "beta > 0"]
    claim = read_claim("r[T] <= rho^T*r[0] + beta/(1 - rho)", given)
    for limit in count():
        looks = count()

        def watch(now, looks=looks, limit=limit):
            if next(looks) > limit**2:
                raise CalledOff

        monkeypatch.setattr(budget, "watchers", [watch])
        try:
            verdict = decide.decide(claim, Budget.of(60))
        except CalledOff:
            continue
        break
    assert limit > 3
    assert verdict.status == "proved"


def test_one_core_starts_no_rival(monkeypatch):
    monkeypatch.setattr(rival, "usable_cores", lambda: 1)
    monkeypatch.setattr(rival, "_spare", [])
    assert bc.check("x^2 >= x").status == "refuted"
    assert rival._spare == []

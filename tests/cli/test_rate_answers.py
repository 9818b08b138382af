"""What the rate commands say about the limits of their answers."""


def test_solve_does_not_go_on_past_the_domain(run):
    assert run("solve sqrt(100-T) --for T --target 3").out == (
        "T = 91\nFrom there to T = 100 the bound is at most 3; its value is 3.\n"
        "Past 100 it is undefined.\n"
    )
    assert run("solve sqrt(100-T) --for T --target 3 --json").json["until"] == "100"
    assert run("solve 1/T --for T --target 0.1 --json").json["until"] is None


def test_balance_keeps_an_integer_at_one_or_more(run):
    found = run("balance 1/T+d*T --over T --given d>=1,T>0 --integer T --json").json
    assert (found["argmin"], found["value"], found["where"]) == ("1", "d", [])


def test_compare_names_a_tie(run):
    assert "they tie where a > 0" in run("compare a*T+1 T --given T>=1,a>=0 --constant a").out

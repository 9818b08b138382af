"""Plots under Matplotlib's `text.usetex`, which hands every label to LaTeX."""

import os
import shutil
import subprocess

import matplotlib as mpl
import pytest
from matplotlib.texmanager import TexManager

import boundcalc as bc
from boundcalc.render.lettering import lettered

VALUES = {"L": 1, "n": 10**6, "delta": "0.05"}


@pytest.fixture(autouse=True)
def _usetex(tmp_path, monkeypatch):
    tools = all(map(shutil.which, ("latex", "dvipng", "kpsewhich")))
    if not tools or subprocess.run(["kpsewhich", "type1ec.sty"], capture_output=True).returncode:
        pytest.skip("needs LaTeX (Debian: texlive-latex-recommended, cm-super, dvipng)")
    # It only makes fonts scalable, and is all that Matplotlib needs of a very large collection.
    (tmp_path / "type1cm.sty").touch()
    monkeypatch.setenv("TEXINPUTS", f"{tmp_path}{os.pathsep}")
    with mpl.rc_context({"text.usetex": True}):
        yield


def test_terms_and_awkward_words_are_set(awkward_paper, tmp_path):
    theorem = bc.theorem(f"{awkward_paper}:4.1")
    figure = bc.plot(theorem, "T", VALUES, p=1, best=True, output=tmp_path / "plot.png")
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")
    labels = figure.axes[0].get_legend().get_texts()
    assert all(label.get_usetex() for label in labels)
    assert any(r"\frac" in label.get_text() for label in labels)


def test_every_kind_of_formula_is_set_without_a_package():
    as_mathematics = [
        "abs(x) + norm(g)^2/dot(g, g) + Expect(abs(y))",
        "erf(x)^2 + loggamma(x) + Gamma(x) + atan(x) + tanh(x) + exp(x) + log(x)^2",
        "floor(x/2) + ceil(x) + max(x, 1) + min(x, 2) + sqrt(x) + x^(1/3) + factorial(n)",
        "Sum(1/t, (t, 1, n)) + Product(t, (t, 1, n)) + Indicator(x <= 1)",
        "b_prime + sigma_hat + eta_max + x_bar + step_size + a_tilde",
    ]
    others = ["binomial(n, 2)", "cases((1, x > 0), (2, otherwise))", "varkappa*Omega"]
    labels = [lettered((bc.parse(formula),)) for formula in (*as_mathematics, *others)]
    assert all(label.startswith("$") for label in labels[: len(as_mathematics)])
    assert TexManager().get_text_width_height_descent(" ".join(labels), 10)[0] > 0

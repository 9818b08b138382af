r"""Read a paper as TeX does, to find what it typesets.

There is one stream of tokens, each with the line on which it was typed. The next token is either
expanded, which replaces it by other tokens, or carried out: it makes a definition, opens a group,
inputs a file, or joins the formula that is being collected. So in

    \def\ba#1\ea{\begin{align}#1\end{align}}  \ba x \le 1 \ea

`\ba` is replaced by its body, whose `\begin{align}` opens a display like any other.

LaTeX and its packages are not loaded. What bears on displays is built in, partly in `latex.tex`,
and every other command passes through for the formula reader to know or refuse. A conditional that
cannot be decided without them has all its branches read *in doubt*: a display there, or one that
uses a command that they define in two ways, carries a fault and is not checked.
"""

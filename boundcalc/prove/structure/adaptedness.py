"""An iterate is known at its own time if the first is, and so is all that its update rule adds."""

from dataclasses import replace
from functools import partial

import sympy as sp

from ...terms.nodes import ForAll, has_space
from .contexts.context import Context
from .contexts.matrix_forms import cited
from .contexts.measurability import states_knowledge
from .gathering.citing_laws import law_at


def with_adapted_iterates(ctx: Context) -> Context:
    if not ctx.work.once("knowledge", partial(states_knowledge, ctx)):
        return ctx
    rules = [h for h in ctx.given if isinstance(h, ForAll) and not has_space(h)]
    for rule in (*rules, *rules):  # one iterate may be made from another
        for lag in (sp.S.Zero, sp.S.One):
            if (fact := law_at(ctx, "adapted", rule, lag)) is not None:
                reason = ctx.later(partial(cited, ctx, "adapted", rule, lag), fact)
                ctx = replace(ctx, given={fact: reason, **ctx.given}, parent=None, _memory={})
                break
    return ctx

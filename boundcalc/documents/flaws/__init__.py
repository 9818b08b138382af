"""Signs of a slip that show in a link's form, also where no correction of it can be proved.

A link may be ill-formed by itself (`ill_formed.py`), or scale otherwise than the rest of its proof
(`scaling.py`). `flaw_search.py` asks both of each link that a paper claims.
"""

"""What the words in and around a display say: a condition, a reason, or nothing that matters."""

import re

# These state a condition wherever they stand.
_CONDITION = (
    r"\b(?:iff?|when(?:ever)?|unless|provided|assuming|eventually|for (?:all|any|each|every|some)"
    r"|as long as|such that|subject to|s\.t|w\.(?:h\.)?p|a\.[se])\b"
)
# These often do, and so may any mathematics among the words.
_QUALIFIER = (
    r"[$<>=]|\\[(lg]|\b(?:where(?:ver)?|with|for|on|almost|otherwise|case|whp|large|small|enough"
    r"|asymptotic\w*|sufficiently)\b"
)

QUANTIFIES = re.compile(r"(?i)exists?\b|forall|\bfor\b")
RESTRICTS = re.compile(rf"(?i){_CONDITION}|\b(?:probability|implies)\b")
MAY_RESTRICT = re.compile(
    rf"(?i){_QUALIFIER}|\b(?:suppos\w*|assume|given|under|only|or|not|else|until|once|while|then"
    r"|in|as|at|holds?)\b"
)
# A tag, a note or prose between rows that may state a condition.
ASIDE = re.compile(rf"(?i){_CONDITION}|[<>=]|\\(?:[lg]eq?(?:slant)?|in|forall)\b")
# Words before a statement that are no part of its left side.
LEAD_IN = re.compile(
    r"(?i)(?:\b(?:so|hence|thus|therefore|then|and|but|also|that|have|get|gives?|yields?|with"
    r"|implies|let|define|set|recall|namely|i\.e|s\.t|subject to)"
    r"|[:)]|\\therefore|\\because)[\s.,~\\}]*$"
)
# Words that give the reason for a row, not a condition on it.
REASON = re.compile(
    r"\s*(?P<open>\(|\\left\()?\s*(?:\\(?:eq|[cC])?ref\b|\\(?:text[a-z]*|mbox)\s*\{[\s~]*(?i:"
    r"(?P<cause>[(\[]?\s*(?:by|since|using|because|from|due to|via)\b)"
    rf"|(?![^{{}}]*(?:{_CONDITION}|{_QUALIFIER}))"
    r"(?:[(\[][^{}]*[)\]]|[^{}]*(?:inequality|lemma|theorem|assumption|definition)"
    r"|(?(open)[^{}]{4,}\}\s*(?:\\right)?\)\s*[.,]?\s*(?:$|\\\\|\\end\b)|(?!)))))"
)

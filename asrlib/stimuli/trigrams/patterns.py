"""The tri-gram patterns."""

Trigram = tuple[int, int, int]

PATTERNS = ("AAB", "ABA", "ABB")
PROBE_PATTERNS = (*PATTERNS, "ABC")
TOKEN_COLUMNS = ["token1", "token2", "token3"]


def spell(pattern: str, **tokens: int) -> Trigram:
    """`spell("ABA", A=5, B=7)` is `(5, 7, 5)`."""
    return tokens[pattern[0]], tokens[pattern[1]], tokens[pattern[2]]


def pattern_of(trigram: Trigram) -> str:
    """`pattern_of((5, 7, 5))` is `"ABA"`."""
    letters = dict(zip(dict.fromkeys(trigram), "ABC", strict=False))
    return "".join(letters[token] for token in trigram)

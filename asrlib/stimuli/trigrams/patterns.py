"""The tri-gram patterns."""

Trigram = tuple[int, int, int]

PATTERNS = ("AAB", "ABA", "ABB")
PROBE_PATTERNS = (*PATTERNS, "ABC")
TOKEN_COLUMNS = ["token1", "token2", "token3"]


def spell(pattern: str, **tokens: int) -> Trigram:
    """`spell("ABA", A=5, B=7)` is `(5, 7, 5)`."""
    first, second, third = pattern
    return tokens[first], tokens[second], tokens[third]


def pattern_of(trigram: Trigram) -> str:
    """`pattern_of((5, 7, 5))` is `"ABA"`."""
    letters = dict(zip(dict.fromkeys(trigram), "ABC", strict=False))
    return "".join(letters[token] for token in trigram)

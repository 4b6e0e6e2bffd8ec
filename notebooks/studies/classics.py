"""The classic experiments, beside what people did in them."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
from pandas.io.formats.style import Styler

from asrlib.analysis.intervals import Interval
from asrlib.files import paths
from asrlib.stimuli.grammars.grammar import Group, Word, spelt_out
from asrlib.stimuli.grammars.reading import read_grammar

# For each row of book/figures/human_rule_learning.csv that has a verdict: its name here, and the design set beside it.
_COUNTERPARTS = [
    ("Marcus 1: ABA against ABB", "marcus-1"),
    ("Marcus 2: ABA against ABB", "marcus-2"),
    ("Marcus 3: AAB against ABB", "marcus-3"),
    ("Geambașu: ABA against ABB", "marcus-2"),
    ("ManyBabies 3: ABA against ABB", "manybabies-3"),
    ("Gerken: four B words", "gerken-varied"),
    ("Gerken: one B word", "gerken-constant"),
    ("Gerken: one B word, kept at test", "gerken-constant-kept"),
]


def human_results() -> pd.DataFrame:
    return pd.read_csv(paths.book_root() / "book" / "figures" / "human_rule_learning.csv")


def scorecard(effects: Mapping[tuple[str, str], Interval], models: list[str]) -> Styler:
    """`effects` are by (model, design), with the difference that variety makes in Gómez's as "gomez variety"."""
    human = human_results()
    infants, adults = human.dropna(subset="learned"), human[human["participants"] == "adults"]
    rows = [
        (label, design, row.learned == "yes", f"{row.learned} ({row.n:.0f} infants)")
        for (label, design), row in zip(_COUNTERPARTS, infants.itertuples(), strict=True)
    ]
    fewest, *_, most = adults["consistent"] - adults["inconsistent"]
    rows.append(
        (
            "Gómez: 24 middle words against 2",
            "gomez variety",
            most > fewest,
            f"{'yes' if most > fewest else 'no'} (adults)",
        )
    )
    texts, shades = pd.DataFrame(dtype="str"), pd.DataFrame(dtype="str")
    for label, design, learned, people in rows:
        texts.loc[label, "an effect in people?"], shades.loc[label, "an effect in people?"] = people, ""
        for model in models:
            effect = effects.get((model, design))
            texts.loc[label, model] = str(effect) if effect else "not run"
            shades.loc[label, model] = "asr-consistent" if effect and (effect.verdict == "positive") == learned else ""
    return texts.style.set_td_classes(shades)


def with_random_words(name: str) -> dict[str, Any]:
    """The design with a random word in place of each of its syllables. What stands with what stays as it was."""
    grammar = read_grammar(name)
    syllables = dict.fromkeys(text for each in grammar.classes for text in each.listed)
    stand_ins = {text: Word(f"W{number}", ()) for number, text in enumerate(syllables, 1)}
    words = {each.name: [stand_ins[text] for text in each.listed] for each in grammar.classes}

    def strings(group: Group) -> list[str]:
        return [" ".join(word.text for word in string) for string in spelt_out(grammar, group, words)]

    return {
        "title": f"{grammar.title}, random words",
        "words": {word.text: {"random": 1} for word in stand_ins.values()},
        "primes": {group.name: {"strings": strings(group), "repeats": group.repeats} for group in grammar.primes},
        "probes": {group.name: {"strings": strings(group)} for group in grammar.probes},
    }

"""What a grammar must be as a whole. Each check counts before the next one spells anything out."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from graphlib import CycleError, TopologicalSorter

from asrlib.stimuli.grammars.drawing import choose_strings
from asrlib.stimuli.grammars.grammar import Grammar, Group
from asrlib.stimuli.grammars.yaml_entries import listed

MAX_STRINGS = 10_000  # of a cycle, primes and probes together
MAX_WORDS = 50_000  # of a cycle: in its primes, and again in its table
MAX_RANDOM_WORDS = 250_000


def check(grammar: Grammar) -> None:
    _check_namesakes(grammar)
    _check_classes(grammar)
    _check_rules_end(grammar)
    _check_numbered_rules(grammar)
    for group in grammar.groups:
        _check_group(grammar, group)
    _check_size(grammar)
    _check_first_cycle(grammar)


def _check_namesakes(grammar: Grammar) -> None:
    primes, probes = ([group.name for group in groups] for groups in (grammar.primes, grammar.probes))
    if not primes:
        grammar.refuse("primes", "there is no group of primes.")
    if len(probes) < 2:
        grammar.refuse("probes", "an effect needs at least two groups of probes.")
    but_for_case = not set(map(str.lower, primes)).isdisjoint(map(str.lower, probes))
    if but_for_case and len(grammar.namesakes) < 2:
        grammar.refuse(
            "probes",
            "at least two groups of probes need a group of primes with the very same name, or none of them for one "
            f"training language. The primes are {listed(primes)}, and the probes {listed(probes)}.",
        )


def _check_classes(grammar: Grammar) -> None:
    if sum(each.random for each in grammar.classes) > MAX_RANDOM_WORDS:
        grammar.refuse("words", f"there are more than the limit of {MAX_RANDOM_WORDS:,} random words.")
    for each in grammar.classes:
        if each.pieces > 1 and grammar.vocabulary != "words":
            grammar.refuse(f"words.{each.name}", "words of several pieces need the vocabulary `words`.")


def _check_rules_end(grammar: Grammar) -> None:
    endless = {rule.name: [set(each.split()) for each in rule.alternatives] for rule in grammar.rules}
    while ending := [name for name, forms in endless.items() if any(map(endless.keys().isdisjoint, forms))]:
        for name in ending:
            del endless[name]
    if culprit := _recurring({name: set().union(*forms) for name, forms in endless.items()}):
        grammar.refuse(f"rules.{culprit}", "this rule never ends. Give it an alternative that does not recur.")


def _check_numbered_rules(grammar: Grammar) -> None:
    """Beside the rules S1 and S2, S3 is a rule that is missing, and no word."""
    numbered = {stem for rule in grammar.rules if (stem := re.sub(r"\d+$", "#", rule.name)) != rule.name}
    for place, symbols in [
        *((f"rules.{name}", symbols) for name, symbols in grammar.rule_symbols.items()),
        *((grammar.place_of(group), " ".join(group.templates).split()) for group in grammar.groups),
    ]:
        for symbol in symbols:
            known = symbol in grammar.rule_symbols or symbol in grammar.class_numbers
            if not known and symbol[-1].isdigit() and re.sub(r"\d+$", "#", symbol) in numbered:
                grammar.refuse(place, f"there is no rule {symbol}. If it is a word, give it a class under `words`.")


def _recurring(leads_to: Mapping[str, Iterable[str]]) -> str | None:
    """A rule that leads back to itself, if there is one."""
    try:
        TopologicalSorter({name: sorted(others) for name, others in leads_to.items()}).prepare()
    except CycleError as error:
        return error.args[1][0]
    return None


def _check_group(grammar: Grammar, group: Group) -> None:
    reached = {name: grammar.rule_symbols[name] for name in grammar.rules_of(group)}
    if not group.length and (name := _recurring(reached)):
        grammar.refuse(group, f"the rule {name} recurs, so this group needs `length: {{most: N}}`.")
    for classes in map(grammar.classes_in, group.templates if group.paired else ()):
        if len(set(map(len, classes))) > 1:
            sizes = listed([f"{each.name} has {len(each)}" for each in classes])
            grammar.refuse(group, f"paired classes must have equally many words, but {sizes}.")
    unchanged = group.like and not (group.violate or group.rename or group.rename_at_random)
    if unchanged and grammar.chain(group)[-2] in grammar.probes:
        grammar.refuse(group, f"it would be the same as {group.like}. Add `violate`, `rename` or both.")


def _check_size(grammar: Grammar) -> None:
    strings = 0
    for group in grammar.groups:
        if not (size := sum(grammar.sizes(first := grammar.chain(group)[0]).values())):
            grammar.refuse(first, "it has no string of this length." if first.length else "it has no string.")
        if group.sample > size:
            grammar.refuse(group, f"it cannot sample {group.sample:,} of its {size:,} distinct strings.")
        if (strings := strings + grammar.count(group)) > MAX_STRINGS:
            grammar.refuse(
                group,
                f"this takes a cycle past the limit of {MAX_STRINGS:,} strings. Take a `sample`, pair the classes, or "
                "cut them.",
            )
    primed = sum(grammar.count(group, words=True) for group in grammar.primes)
    probed = sum(grammar.count(group, words=True) for group in grammar.probes)
    if grammar.score_pause:
        probed += sum(map(grammar.count, grammar.probes))
    if max(primed, probed := probed * len(grammar.primes)) > MAX_WORDS:
        grammar.refuse(
            "primes" if primed > MAX_WORDS else "probes",
            f"a cycle can have {primed:,} words of primes and {probed:,} probe words to score, and the limit for each "
            f"is {MAX_WORDS:,}.",
        )
    if gap := grammar.gap:
        needed = gap.most * max(map(grammar.count, grammar.primes))
        if (held := len(set(grammar.words_of(gap.words)))) < needed:
            grammar.refuse("gap", f"no filler may occur twice, so {gap.words} needs {needed:,} words. It has {held:,}.")


def _check_first_cycle(grammar: Grammar) -> None:
    primes, _ = choose_strings(grammar, seed=0, cycle=0)  # which refuses what only the strings themselves can show
    for group in (each for each in grammar.primes if each.no_repeats):
        [(string, times)] = (counts := Counter(primes[group.name] * group.repeats)).most_common(1)
        if 2 * times > counts.total() + 1:
            grammar.refuse(
                group, f"no order is free of repeats, as {times} of its {counts.total()} are {' '.join(string)!r}."
            )

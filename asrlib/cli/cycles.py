"""`asrlib priming` and `asrlib grammar`."""

from __future__ import annotations

import logging
import sys
from typing import TYPE_CHECKING, Any

import asrlib
from asrlib.cli.options import (
    Command,
    add_cycle_options,
    subjects,
)
from asrlib.cli.summaries import by_model, by_term, report
from asrlib.errors import UserError

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger("asrlib")


def declare(command: Command) -> None:
    add = command("priming", priming, "Run the thesis's priming experiment.")
    add("--setting", help="random/random (default), seen/random, random/seen, seen/seen, random/same or seen/same")
    add("--protocol", help="corrected (default) or thesis")
    add("--prime-design", help="the random primes: thesis (default), marcus or varied")
    add("--varied-primes", type=int, metavar="N", help="how many primes the design varied has (default: 16)")
    add("--neutral-primes", action="store_true", help="add a fourth priming sequence, of ABC tri-grams")
    add("--prime-tokens", type=int, metavar="N", help="A tokens, and B tokens, of the random primes (default: 2)")
    add("--probe-tokens", type=int, metavar="N", help="A tokens, and B tokens, of the random probes (default: 4)")
    add("--repeats", type=int, metavar="N", help="how often each random prime occurs (default: 4)")
    add("--pause", metavar="TOKEN", help="follows each prime (default: .)")
    add("--vocabulary", help="unreserved (default), all or words")
    add("--ranking", metavar="FILE", help="seen tri-grams from `asrlib mine` (default: the thesis's own)")
    add("--text", action="store_true", help="add the stimuli as text, beside their token ids")
    add_cycle_options(add)

    add = command("grammar", grammar, "Run an artificial grammar, and print its effects and choices.")
    add("file", metavar="FILE", help="a grammar file, or the name of one in book/grammars, such as marcus-1")
    add(
        "--show", action="store_true", default=False, help="print one cycle as the model will see it, and score nothing"
    )
    add("--from-position", type=int, metavar="N", help="score a probe's words from this one on (default: 1)")
    add("--figure", metavar="FILE", default=None, help="draw the effects into an .svg, .pdf or .png file")
    add_cycle_options(add)


def priming(models: list[str], out: str | None, **options: Any) -> None:
    from asrlib.analysis.effects import effect_breakdown
    from asrlib.files.outputs import check_destination, write_table

    check_destination(out, [options["ranking"]] if "ranking" in options else [])
    scores = asrlib.run_priming(subjects(models), **options)
    write_table(scores, out)
    for whose, rows in by_model(scores):
        report(f"Consistency effect{whose}", effect_breakdown(rows), by_term(asrlib.choices(rows)))


def grammar(file: str, models: list[str], out: str | None, figure: str | None, show: bool, **options: Any) -> None:
    from asrlib.files.outputs import FIGURE_KINDS, check_destination, write_table

    if show:
        if out or figure:
            raise UserError("--show scores nothing, so it cannot go with --out or --figure.")
        return _show(file, models, **options)
    check_destination(out, [file])
    check_destination(figure, [file], FIGURE_KINDS)
    scores = asrlib.run_grammar(subjects(models), file, **options)
    write_table(scores, out)
    for whose, rows in by_model(scores):
        _summarize(whose, asrlib.effects(rows), asrlib.choices(rows))
    if figure:
        from asrlib.publish import drawing, names, plots

        drawing.save_figure(plots.terms(names.with_short_names(asrlib.effects(scores))), figure)
    return None


def _summarize(whose: str, effects: pd.DataFrame, choices: pd.DataFrame) -> None:
    if "prime" not in effects:
        report(f"Consistency effect{whose}", by_term(effects), by_term(choices))
        return
    for prime, rows in effects.groupby("prime", sort=False):
        shares = by_term(choices[choices["prime"] == prime])
        report(f"Lead of the first group after the primes “{prime}”{whose}", by_term(rows), shares)


def _show(file: str, models: list[str], seed: int = 0, cycles: int = 32, **options: Any) -> None:
    from asrlib.experiments.preview import first_cycle
    from asrlib.stimuli.grammars.cautions import cautions
    from asrlib.stimuli.grammars.reading import read_grammar
    from asrlib.subjects.checkpoint import name_checkpoint

    design = read_grammar(file)
    for caution in cautions(design):
        log.warning(caution)
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    for model in models:
        checkpoint = name_checkpoint(
            model, **{name: options[name] for name in options.keys() & {"revision", "padding"}}
        )
        cycle = first_cycle(design, checkpoint, seed, cycles)
        print(f"{design.title}: cycle 0 of seed {seed}, for {model}")
        for (role, group), rows in cycle.groupby(["role", "group"], sort=False):
            print(f"\n{role} {group}")
            for words, pieces in rows[["words", "pieces"]].to_numpy():
                print(f"  {words}\n  {pieces}")

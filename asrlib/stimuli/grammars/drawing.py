"""The strings of one cycle."""

from asrlib.stimuli.grammars.grammar import draw_gaps

__all__ = ["draw_gaps"]

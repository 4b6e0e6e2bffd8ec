"""Importing this makes the library's own kinds of run known to the store."""

from asrlib.experiments.grammar import GrammarRun
from asrlib.experiments.history_run import HistoryRun
from asrlib.experiments.priming_run import PrimingRun
from asrlib.experiments.sentence_run import SentenceRun
from asrlib.experiments.word_run import WordRun
from asrlib.store.tables import TableRun

__all__ = ["GrammarRun", "HistoryRun", "PrimingRun", "SentenceRun", "TableRun", "WordRun"]

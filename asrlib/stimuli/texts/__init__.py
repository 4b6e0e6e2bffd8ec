"""Sentences, words, targets and suites."""

"""From a grammar file to a cycle's strings."""

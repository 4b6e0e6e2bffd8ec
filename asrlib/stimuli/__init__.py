"""What all stimuli share: the vocabulary, spacing and a cycle's random streams. Nothing here needs torch."""

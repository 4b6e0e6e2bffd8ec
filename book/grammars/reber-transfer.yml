# The grammar of Reber (1967), second-hand: we have not read the original. The test is ours: the same strings and foils
# come once in the letters of the training, and once in random words. Transfer is the last two groups' term.
title: Reber's grammar, with transfer to new words
score_pause: true
rules:
  S0: [T S1, V S2]
  S1: [P S1, T S3]
  S2: [X S2, V S4]
  S3: [X S2, S]
  S4: [P S3, S]
primes:
  training: {strings: S0, length: {least: 3, most: 8}, sample: 20, repeats: 2}
probes:
  grammatical: {strings: S0, length: {least: 6, most: 8}, sample: 10, unseen: true}
  ungrammatical: {like: grammatical, violate: replace}
  renamed grammatical: {like: grammatical, rename: random}
  renamed ungrammatical: {like: ungrammatical, rename: random}

# So many A words, and then as many B words. The contrast with (AB)n is that of Fitch and Hauser (2004), second-hand: we
# have not read the original. Words, sizes and the wrong count are ours. Only the wrong count asks a learner to count.
title: AnBn
score_pause: true
words:
  A: {random: 2}
  B: {random: 2}
rules:
  Nested: [A B, A Nested B]
  Alternating: [A B, A B Alternating]
  Miscounted: [A A A A B B, A A B B B B]
primes:
  training: {strings: Nested, length: {least: 4, most: 6}, sample: 40}
probes:
  AnBn: {strings: Nested, length: 6, sample: 8, unseen: true}
  (AB)n: {strings: Alternating, length: 6, sample: 8}
  wrong count: {strings: Miscounted, sample: 8}

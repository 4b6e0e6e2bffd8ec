# The second experiment of Saffran, Aslin and Newport (1996). The design is second-hand: we have not read the original.
# A probe follows the stream with no pause, so its first syllable says how well it goes on from the last word heard.
# To score only the steps within a probe, add --from-position 2.
title: Saffran et al. 1996, experiment 2
pause: ""
primes:
  stream: {strings: [pa bi ku, ti bu do, go la tu, da ro pi], repeats: 45, order: no-repeats}
probes:
  word: {strings: [pa bi ku, ti bu do]}
  part-word: {strings: [tu da ro, pi go la]}

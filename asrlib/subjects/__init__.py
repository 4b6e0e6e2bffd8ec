"""Log-probabilities of tokens in contexts: one small class a model family."""

import os

# Linux then gives large tensors huge pages. In small ones, a model of billions of weights spends 5% of its time on
# mapping memory. torch reads this when it makes its first tensor.
os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")

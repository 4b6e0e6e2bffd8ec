"""Times the miner against tokenizing alone, and on the same corpus read several times. Run it on a quiet machine."""

import argparse
import time

from measuring import peak_gigabytes

from asrlib.stimuli.trigrams.corpus import line_batches
from asrlib.stimuli.trigrams.miner import mine
from asrlib.subjects.checkpoint import name_checkpoint
from asrlib.subjects.loading import load_tokenizer
from asrlib.subjects.machine import hardware


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", nargs="+")
    parser.add_argument("--model", default="openai-community/gpt2")
    parser.add_argument("--copies", type=int, default=10)
    options = parser.parse_args()
    tokenizer = load_tokenizer(name_checkpoint(options.model))
    print(hardware("cpu"))

    # The strictest baseline: the tokenizer's fastest call, without the time to read the files.
    tokenizing, tokens = 0.0, 0
    for lines in line_batches(options.corpus):
        start = time.perf_counter()
        encodings = tokenizer.backend_tokenizer.encode_batch_fast(lines, add_special_tokens=False)
        tokens += sum(len(encoding.ids) for encoding in encodings)
        del encodings
        tokenizing += time.perf_counter() - start
    print(f"Tokenizing {tokens:,} tokens alone: {tokenizing:.1f} s")

    for copies in sorted({1, options.copies}):
        start = time.perf_counter()
        mine(line_batches(options.corpus * copies), tokenizer)
        seconds = time.perf_counter() - start
        ratio = seconds / (tokenizing * copies)
        print(f"Mining {copies} copies: {seconds:.1f} s, {ratio:.2f} times tokenizing, peak {peak_gigabytes():.2f} GB")


if __name__ == "__main__":
    main()

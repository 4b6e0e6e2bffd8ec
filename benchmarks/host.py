"""The host's time for a priming cycle, against that of an earlier commit. It needs no GPU, but a git checkout.

The model lies on torch's meta device, which computes nothing, and the time inside its forward pass is left out. What
remains is what a GPU could have to wait for: drawing the stimuli, laying out batches, and making the table.
"""

import io
import os
import subprocess
import sys
import tarfile
import tempfile
from contextlib import nullcontext
from pathlib import Path
from statistics import median
from time import process_time

EARLIER = "4bdcd44"
MODELS = {"openai-community/gpt2": "AutoModelForCausalLM", "google-bert/bert-base-uncased": "AutoModelForMaskedLM"}
CYCLES, ROUNDS = 768, 3


def serve() -> None:
    """For each model that is named on the standard input, the milliseconds a cycle of whichever asrlib is imported."""
    import torch
    import transformers

    import asrlib

    torch.autocast = lambda *_, **__: nullcontext()  # the meta device has none
    torch.Tensor.cpu = lambda tensor: torch.zeros(tensor.shape)
    inside: list[float] = []
    for name in map(str.strip, sys.stdin):
        config = transformers.AutoConfig.from_pretrained(name, num_hidden_layers=1)
        with torch.device("meta"):
            model = getattr(transformers, MODELS[name]).from_config(config)
        subject = asrlib.load_subject(model, tokenizer=transformers.AutoTokenizer.from_pretrained(name))
        asrlib.run_priming(subject, cycles=8, store=False)  # imports what the run needs
        model.register_forward_pre_hook(lambda *_: inside.append(-process_time()))
        model.register_forward_hook(lambda *_: inside.append(process_time()))
        inside.clear()
        start = process_time()
        asrlib.run_priming(subject, cycles=CYCLES, store=False)
        print(1000 * (process_time() - start - sum(inside)) / CYCLES, flush=True)


def server(code: Path | str) -> subprocess.Popen[str]:
    settings = os.environ | {"PYTHONPATH": str(code), "OMP_NUM_THREADS": "1", "TQDM_DISABLE": "1"}
    command = [sys.executable, __file__, "serve"]
    return subprocess.Popen(command, env=settings, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def milliseconds(process: subprocess.Popen[str], model: str) -> float:
    print(model, file=process.stdin, flush=True)
    return float(process.stdout.readline())


def main() -> None:
    from measuring import record

    root, rows = Path(__file__).parents[1], []
    archive = subprocess.check_output(["git", "archive", EARLIER, "asrlib"], cwd=root)
    with tempfile.TemporaryDirectory() as earlier, tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(earlier, filter="data")
        with server(earlier) as old, server(root) as new:
            for model in MODELS:
                rounds = [(milliseconds(old, model), milliseconds(new, model)) for _ in range(ROUNDS)]
                before, now = map(median, zip(*rounds, strict=True))
                rows.append(
                    {"model": model, "earlier": EARLIER, "earlier ms": before, "ms": now, "share": now / before}
                )
    record(rows)


if __name__ == "__main__":
    serve() if sys.argv[1:] == ["serve"] else main()

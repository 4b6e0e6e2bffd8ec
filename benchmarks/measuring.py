"""What the benchmarks share: clocks, models that need no download, and the record that the book shows."""

import json
import resource
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import pandas as pd
import torch
import transformers
from tokenizers import Tokenizer, models, pre_tokenizers

from asrlib.files import paths
from asrlib.subjects.machine import hardware, library_versions

Result = TypeVar("Result")


def timed(work: Callable[[], Result]) -> tuple[float, Result]:
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def peak_gigabytes() -> float:
    """The most memory that this process has held so far."""
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9


def save_random_model(folder: Path, model_type: str, **sizes: int) -> Path:
    """A model with random weights, and a tokenizer whose words are w5, w6, ..."""
    config = transformers.AutoConfig.for_model(model_type, bos_token_id=1, eos_token_id=2, **sizes)
    kind = transformers.AutoModelForMaskedLM if model_type == "bert" else transformers.AutoModelForCausalLM
    torch.manual_seed(0)
    kind.from_config(config).save_pretrained(folder)
    special = {f"{role}_token": f"<{role}>" for role in ("unk", "bos", "eos", "mask")}
    words = [*special.values(), ".", *(f"w{index}" for index in range(5, config.vocab_size))]
    backend = Tokenizer(models.WordLevel({word: index for index, word in enumerate(words)}, "<unk>"))
    backend.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    transformers.PreTrainedTokenizerFast(tokenizer_object=backend, **special).save_pretrained(folder)
    return folder


def record(rows: list[dict[str, object]], device: str = "cpu") -> None:
    """Print the results, and write them where the book's page on speed reads them."""
    name = Path(sys.argv[0]).stem
    print(pd.DataFrame(rows).to_string(index=False))
    # Processors of one name differ in their vector instructions, and the ratios with them.
    machine = (
        f"{hardware(device)} using {torch.backends.cpu.get_cpu_capability()}" if device == "cpu" else hardware(device)
    )
    about = {"command": f"python benchmarks/{name}.py", "hardware": machine, "versions": library_versions()}
    file = paths.book_root() / "book" / "benchmarks" / f"{name}.json"
    file.parent.mkdir(exist_ok=True)
    file.write_text(json.dumps(about | {"rows": rows}, indent=1) + "\n")

import json
import re

import asrlib
from studies.explorer import explorer


def test_two_seeds_and_two_versions_of_a_model_each_get_an_entry(tiny_folder, tmp_path):
    for seed, folder in [(0, "one"), (1, "one"), (0, "two")]:
        subject = asrlib.load_subject(tiny_folder("gpt2"), "cpu")
        if not (saved := tmp_path / folder / "model").exists():
            subject.model.transformer.wte.weight.data *= 1 + (folder == "two")
            subject.model.save_pretrained(saved)
            subject.tokenizer.save_pretrained(saved)
        asrlib.run_priming(saved, cycles=2, seed=seed, store=tmp_path / "store")
    runs = json.loads(re.search(r'json">(.*)</script>', explorer(tmp_path / "store", 0).data)[1])["runs"]
    assert len({tuple(run["keys"]) for run in runs}) == 3
    assert len({run["effects"]["overall"] + str(run["cells"]) for run in runs}) == 3
    assert all(run["tokens"] for run in runs)
    (tmp_path / "one").rename(tmp_path / "moved")
    runs = json.loads(re.search(r'json">(.*)</script>', explorer(tmp_path / "store", 0).data)[1])["runs"]
    assert sum(run["tokens"] is None for run in runs) == 2

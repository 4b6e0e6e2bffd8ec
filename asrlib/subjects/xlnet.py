"""XLNet, which predicts a hidden token through a second stream of attention."""

from collections.abc import Sequence

import torch

from asrlib.errors import UserError
from asrlib.subjects.framing import HiddenTarget
from asrlib.subjects.narrowing import Spots
from asrlib.subjects.network import NetworkSubject
from asrlib.subjects.rows import Row


class XLNetSubject(NetworkSubject):
    family = "xlnet"

    def make_framing(self) -> HiddenTarget:
        return HiddenTarget(self.tokenizer, self.checkpoint)

    def logits(self, ids: torch.Tensor, batch: Sequence[Row], spots: Spots) -> torch.Tensor:
        rows, width = ids.shape
        hidden = [column == width - 1 for row in batch for column in row.reads]
        if not any(hidden):
            return self.run_narrowed(spots, input_ids=ids, use_mems=False)
        if not all(hidden):
            raise UserError("XLNet scores one protocol at a time.")
        last = torch.zeros(rows, 1, width, dtype=self.model.dtype, device=ids.device)
        last[:, :, -1].fill_(1)
        output = self.model(ids, perm_mask=last.expand(rows, width, width), target_mapping=last, use_mems=False)
        return output.logits[spots.rows, 0]

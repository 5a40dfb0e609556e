"""One stream of ticks, as it passes through the layers."""

from typing import NamedTuple

from torch import Tensor


class Channel(NamedTuple):
    # [batch, ticks, ...]
    values: Tensor
    # [batch, ticks]: 1 where the channel's part is in view. Only those ticks are attended to.
    present: Tensor
    # [ticks], seconds, evenly spaced.
    times: Tensor
    # [batch, ticks]: 0 on padding.
    within: Tensor

    def holding(self, values: Tensor) -> "Channel":
        return self._replace(values=values)

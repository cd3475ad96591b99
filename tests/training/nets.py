"""Networks as a user would write them."""

from torch import nn


class Mlp(nn.Module):
    def __init__(self, observation_size, actions, width=16):
        super().__init__()
        self.body = nn.Sequential(nn.Linear(observation_size, width), nn.BatchNorm1d(width), nn.ReLU(), nn.Dropout(0.1))
        self.register_buffer("causal", nn.Transformer.generate_square_subsequent_mask(2))  # it holds -inf
        self.logits, self.value = nn.Linear(width, actions), nn.Linear(width, 1)

    def forward(self, observation):
        hidden = self.body(observation)
        return self.logits(hidden), self.value(hidden)

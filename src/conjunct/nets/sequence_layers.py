"""Networks that map word numbers, shape (batch, length), to a state after each word."""

from conjunct.nets._torch import torch
from conjunct.nets.settings import Rnn, Transformer


class Recurrent(torch.nn.Module):
    """Elman's network."""

    def __init__(self, net: Rnn, n_words: int) -> None:
        super().__init__()
        nn, width = torch.nn, net.width
        self.embedding = nn.Embedding(n_words, width)
        self.input = nn.Identity() if net.one_hot else nn.Linear(width, width)
        self.recurrence = nn.Linear(width, width)
        self.readout = nn.Linear(width, n_words)
        if net.one_hot:
            nn.init.uniform_(self.embedding.weight, -(width**-0.5), width**-0.5)

    def forward(self, words: torch.Tensor) -> torch.Tensor:
        inputs = self.input(self.embedding(words)).unbind(1)
        states = [torch.zeros_like(inputs[0])]
        for word in inputs:
            states.append(torch.tanh(word + self.recurrence(states[-1])))
        return torch.stack(states[1:], dim=1)


class Attentive(torch.nn.Module):
    """One GPT-2 block with one head: learned positions, normalisation first, tied embeddings."""

    def __init__(self, net: Transformer, n_words: int, max_length: int) -> None:
        super().__init__()
        nn, width = torch.nn, net.width
        self.embedding = nn.Embedding(n_words, width)
        self.position = nn.Embedding(max_length, width)
        self.query_key_value = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 3 * width))
        self.projection = nn.Linear(width, width)
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(width),
            nn.Linear(width, net.feed_forward),
            nn.GELU(),
            nn.Linear(net.feed_forward, width),
        )
        self.norm = nn.LayerNorm(width)
        self.dropout = net.dropout
        self.readout = nn.Linear(width, n_words, bias=False)
        for layer in self.modules():
            if isinstance(layer, nn.Linear | nn.Embedding):
                nn.init.normal_(layer.weight, std=net.spread)
            if isinstance(layer, nn.Linear) and layer.bias is not None:
                nn.init.zeros_(layer.bias)
        self.readout.weight = self.embedding.weight

    def forward(self, words: torch.Tensor) -> torch.Tensor:
        length = words.shape[1]
        state = self._drop(self.embedding(words) + self.position.weight[:length])
        query, key, value = self.query_key_value(state).chunk(3, dim=-1)
        future = state.new_full((length, length), -torch.inf).triu(1)
        attention = torch.baddbmm(future, query, key.mT, alpha=key.shape[-1] ** -0.5).softmax(-1)
        state = state + self._drop(self.projection(self._drop(attention) @ value))
        state = state + self._drop(self.feed_forward(state))
        normalized: torch.Tensor = self.norm(state)
        return normalized

    def _drop(self, values: torch.Tensor) -> torch.Tensor:
        if not self.training:
            return values
        # On a CPU, this is several times faster than the Bernoulli draws of `nn.Dropout`.
        return values * torch.rand_like(values).ge_(self.dropout).div_(1 - self.dropout)

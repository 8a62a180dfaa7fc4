import numpy as np
import pytest
import torch

from conjunct._core.errors import InputError
from conjunct.analysis.instruments import score_instruments
from conjunct.corpora.corpus import Corpus
from conjunct.corpora.language import artificial_corpus
from conjunct.nets.language_models import train_language_model
from conjunct.nets.sequence_layers import Attentive, Recurrent
from conjunct.nets.settings import Rnn, Transformer, Word2Vec
from conjunct.nets.word2vec import train_word2vec

# After "a b", x is three times as likely as y; after "c b" it is always y.
TINY = Corpus.from_trees(
    [("a", "b", "x")] * 24 + [("a", "b", "y")] * 8 + [("c", "b", "y", "z")] * 32
)


@pytest.mark.parametrize(
    "net", [Rnn(epochs=150), Rnn(epochs=150, one_hot=True), Transformer(epochs=200, dropout=0)]
)
def test_scores_are_the_corpus_own_next_word_probabilities(net):
    model = train_language_model(TINY, net)
    after_a = np.exp(model.log_scores(["a", "b"], ["x", "y", "unknown"]))
    np.testing.assert_allclose(after_a, [0.75, 0.25, 0], atol=0.05)
    after_c = np.exp(model.framed(["c"], ["b"]).log_scores([], ["y"]))
    np.testing.assert_allclose(after_c, 1, atol=0.05)


def test_the_recurrent_layer_is_pytorchs():
    ours, theirs = Recurrent(Rnn(width=8), 5), torch.nn.RNN(8, 8, batch_first=True)
    layers = {"ih": ours.input, "hh": ours.recurrence}
    theirs.load_state_dict(
        {f"{p}_{k}_l0": v for k, layer in layers.items() for p, v in layer.state_dict().items()}
    )
    words = torch.tensor([[0, 3, 1, 4], [0, 2, 2, 1]])
    torch.testing.assert_close(ours(words), theirs(ours.embedding(words))[0])


def test_the_transformer_is_one_block_of_gpt2():
    from transformers import GPT2Config, GPT2LMHeadModel

    ours = Attentive(Transformer(spread=0.3), n_words=7, max_length=6).eval()
    sizes = {"vocab_size": 7, "n_positions": 6, "n_embd": 32, "n_layer": 1, "n_head": 1}
    config = GPT2Config(**sizes, activation_function="gelu", bos_token_id=0, eos_token_id=0)
    theirs = GPT2LMHeadModel(config).eval()
    block = theirs.transformer.h[0]
    with torch.no_grad():
        theirs.transformer.wte.weight.copy_(ours.embedding.weight)
        theirs.transformer.wpe.weight.copy_(ours.position.weight)
        block.attn.c_attn.weight.copy_(ours.query_key_value[1].weight.T)
        block.attn.c_proj.weight.copy_(ours.projection.weight.T)
        block.mlp.c_fc.weight.copy_(ours.feed_forward[1].weight.T)
        block.mlp.c_proj.weight.copy_(ours.feed_forward[3].weight.T)
    words = torch.tensor([[0, 3, 1, 6, 2]])
    expected = theirs(words).logits
    torch.testing.assert_close(ours.readout(ours(words)), expected, atol=1e-4, rtol=1e-4)


def test_the_rnn_learns_the_instruments_that_it_has_seen():
    model = train_language_model(artificial_corpus(blocks=100), Rnn(epochs=6))
    scores = score_instruments(model.framed(["john"]))
    assert scores.exp1_control == 1
    assert scores.exp2_control > 0.9


def test_word2vec_ranks_by_cosine_with_the_product_of_the_phrase():
    model = train_word2vec(artificial_corpus(blocks=200), Word2Vec())
    preserve, pepper, vinegar, cucumber, horse = model.vectors(
        ["preserve", "pepper", "vinegar", "cucumber", "horse"]
    )

    def cosine(a, b):
        return a @ b / np.linalg.norm(a) / np.linalg.norm(b)

    scores = model.log_scores(["preserve", "pepper"], ["unknown", "vinegar"])
    np.testing.assert_allclose(scores, [-np.inf, cosine(preserve * pepper, vinegar)], rtol=1e-5)
    assert cosine(pepper, cucumber) > cosine(pepper, horse)


@pytest.mark.parametrize(
    ("train", "net"), [(train_language_model, Transformer(epochs=2)), (train_word2vec, Word2Vec())]
)
def test_the_seed_decides_the_model(train, net):
    first, again, other = (train(TINY, net, seed=seed).vectors(["a"]) for seed in (1, 1, 2))
    np.testing.assert_array_equal(first, again)
    assert not np.allclose(first, other)


def test_an_empty_corpus_and_an_unknown_word_are_refused():
    with pytest.raises(InputError, match="no words"):
        train_language_model(Corpus.from_trees([]), Rnn())
    with pytest.raises(InputError, match=r"never seen 'aa'\. Did you mean 'a'"):
        train_language_model(TINY, Rnn(epochs=1)).log_scores(["aa"], ["x"])


def test_a_very_long_sentence_is_trained_on_up_to_the_limit():
    model = train_language_model(Corpus.from_trees([("a", "b") * 200]), Transformer(epochs=60))
    assert np.argmax(model.log_scores(["a", "b", "a"], ["a", "b"])) == 1

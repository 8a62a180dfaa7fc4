"""Small treebanks, and binarisation by plain recursion."""


def conllu(*sentences):
    """CoNLL-U from sentences of ``form/lemma/UPOS/head/relation`` tokens."""
    blocks = []
    for sentence in sentences:
        rows = [token.split("/") for token in sentence.split()]
        blocks.append(
            "".join(
                f"{n}\t{form}\t{lemma}\t{tag}\t_\t_\t{head}\t{relation}\t_\t_\n"
                for n, (form, lemma, tag, head, relation) in enumerate(rows, start=1)
            )
        )
    return "\n".join(blocks) + "\n"


CHEF = (
    "The/the/DET/2/det chef/chef/NOUN/3/nsubj cuts/cut/VERB/0/root onions/onion/NOUN/3/obj "
    "with/with/ADP/6/case knives/knife/NOUN/3/obl ././PUNCT/3/punct"
)
CUTS = "Deep/deep/ADJ/2/amod cuts/cut/NOUN/3/nsubj hurt/hurt/VERB/0/root"


def collapsed(children):
    """A node without its empty children; that child, if one is left."""
    kept = tuple(child for child in children if child != ())
    return kept[0] if len(kept) == 1 else kept


def dependency_tree(words, heads, relations, head):
    """The phrase of a 1-based head, joined to its object, the right, the left, its subject."""

    def turn(dependent):
        relation = relations[dependent - 1].split(":")[0]
        rank = {"obj": 0, "nsubj": 2, "csubj": 2}.get(relation, 1)
        return rank, dependent < head, abs(dependent - head)

    tree = words[head - 1]
    for dependent in sorted((n + 1 for n, h in enumerate(heads) if h == head), key=turn):
        branch = dependency_tree(words, heads, relations, dependent)
        tree = (branch, tree) if dependent < head else (tree, branch)
    return tree

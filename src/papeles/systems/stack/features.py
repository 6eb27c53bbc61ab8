"""Model 1's binary features: of the candidate, of the predicate, and of the path between them."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, pairwise

from scipy.sparse import csr_array

from papeles.document import Constituent, Token
from papeles.learners.sparse import to_matrix
from papeles.syntax.head_rules import CLAUSES, VERB_GROUPS
from papeles.syntax.node import Pos, Relation
from papeles.systems.stack.candidates import CandidatePhrase, HeadedTree, PredicateInstance

# The features that the paper's Model 1 lacks: those of the clause's functions, and our conjunctions of others.
EXTRA_FEATURES = frozenset({"rule", "has", "verbfunction", "voicefunction", "near", "phrase", "phraset", "length"})


def get_full_label(node: Constituent) -> str:
    return f"{node.category}-{node.function}" if node.function else node.category


def get_fine_tag(token: Token) -> str:
    return token.pos + token.feats.get("postype", "") + token.feats.get("mood", "") + token.feats.get("case", "")


def _extract_word_features(name: str, token: Token) -> list[str]:
    word = token.text.lower()
    return [
        f"{name}w {word}", f"{name}l {token.lemma}", f"{name}t {get_fine_tag(token)}", f"{name}p {token.pos}",
        f"{name}2 {word[-2:]}", f"{name}3 {word[-3:]}", f"{name}4 {word[-4:]}",
    ]  # fmt: skip


def _extract_phrase_features(tree: HeadedTree, parent: Constituent, position: int) -> list[str]:
    node = parent.children[position]
    head, content = tree.get_head(node), tree.get_content_head(node)
    first, last = tree.tokens[node.first - 1], tree.tokens[node.last - 1]
    inside = Counter(inner.category for child in node.children for inner in (child, *child.children))
    features = [
        f"label {get_full_label(node)}", f"category {node.category}", f"function {node.function}",
        "children " + " ".join([child.category for child in node.children]), *_extract_word_features("head", head),
        *_extract_word_features("content", content), f"first {first.text.lower()}", f"firstt {get_fine_tag(first)}",
        f"last {last.text.lower()}", f"lastt {get_fine_tag(last)}", f"parent {parent.category}",
        f"parentt {tree.get_head(parent).pos}", f"length {min(node.last - node.first, 6)}",
        f"phrase {node.function} {head.lemma} {content.lemma}",
        f"phraset {node.function} {head.lemma} {get_fine_tag(content)}",
        *[f"inside {category} {min(count, 3)}" for category, count in inside.items()],
    ]  # fmt: skip
    if position:
        left = parent.children[position - 1]
        features += f"left {get_full_label(left)}", f"leftt {tree.get_head(left).pos}"
    if position + 1 < len(parent.children):
        right = parent.children[position + 1]
        right_head = tree.get_head(right)
        features += f"right {get_full_label(right)}", f"rightw {right_head.text.lower()}", f"rightt {right_head.pos}"
    return features


def get_syntactic_path(instance: PredicateInstance, candidate: CandidatePhrase) -> str:
    return (
        candidate.node.category + "^" + "v".join([node.category for node in instance.path[candidate.height : 0 : -1]])
    )


def _extract_path_features(
    instance: PredicateInstance, candidate: CandidatePhrase, counts: Sequence[Sequence[int]]
) -> list[str]:
    node, height, position = candidate
    down = [step.category for step in instance.path[height:0:-1]]
    side = "before" if node.last < instance.number else "after"
    start, end = (node.last, instance.number - 1) if side == "before" else (instance.number, node.first - 1)
    features = [
        f"path {get_syntactic_path(instance, candidate)}", f"depth {height}", side,
        f"clauses {sum([step in CLAUSES for step in down])}", f"groups {sum([step in VERB_GROUPS for step in down])}",
        f"tokens {min(end - start, 6)}",
        *[f"between{kind} {min(cumulative[end] - cumulative[start], 3)}" for kind, cumulative in enumerate(counts)],
        *[f"via {node.category} {down[0]} {step} {down[-1]}" for step in dict.fromkeys(down[1:-1])],
    ]  # fmt: skip
    if height == instance.clause_height:
        head, lemma = instance.tree.get_head(node), instance.verb.lemma
        marker = f"{node.function} {head.lemma if node.category == 'sp' else ''}"
        frame = [
            "V" if child is instance.path[height - 1] else "@" if index == position else child.category
            for index, child in enumerate(instance.clause.children)
            if index == position or child is instance.path[height - 1] or child.category in ("sn", "sp")
        ]
        pattern = " ".join(frame)
        features += f"frame {pattern} {node.category}", f"frame@ {pattern}", f"framel {pattern} {lemma}"
        has_object = Relation.DIRECT_OBJECT in instance.functions
        features += f"verbfunction {lemma} {marker}", f"voicefunction {instance.voice} {marker} {has_object}", "near"
    return features


def extract_binary_features(instances: Sequence[PredicateInstance]) -> Iterator[list[str]]:
    """Yield a row for each candidate of each instance. Instances of one sentence share their phrases' features."""
    tree, phrases, counts = None, dict[int, list[str]](), list[list[int]]()
    for instance in instances:
        if instance.tree is not tree:
            tree, phrases = instance.tree, {}
            kinds = (
                [t.pos == Pos.VERB for t in tree.tokens],
                [t.text == "," for t in tree.tokens],
                [t.relation == Relation.COORDINATOR for t in tree.tokens],
            )
            counts = [[0, *accumulate(flags)] for flags in kinds]
        verb = instance.verb
        rule = " ".join([get_full_label(child) for child in instance.clause.children if child.category != "f"])
        predicate_features = [f"verb {verb.text.lower()}", f"lemma {verb.lemma}", f"voice {instance.voice}"]
        predicate_features += f"verbt {get_fine_tag(verb)}", f"rule {rule}"
        predicate_features += {f"has {child.function or child.category}": None for child in instance.clause.children}
        for candidate in instance.candidates:
            node, height, position = candidate
            if id(node) not in phrases:
                phrases[id(node)] = _extract_phrase_features(instance.tree, instance.path[height], position)
            yield phrases[id(node)] + predicate_features + _extract_path_features(instance, candidate, counts)


def build_feature_matrix(instances: Sequence[PredicateInstance], feature_index: Mapping[str, int]) -> csr_array:
    return to_matrix(list(extract_binary_features(instances)), feature_index)


def get_row_ranges(instances: Sequence[PredicateInstance]) -> list[slice]:
    """Return the slice of the feature rows that belongs to each instance."""
    return [slice(*ends) for ends in pairwise([0, *accumulate(len(instance.candidates) for instance in instances)])]

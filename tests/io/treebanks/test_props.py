"""CoNLL-2005 props."""

from treebank_samples import to_tab_separated


def test_props_name_a_participle_as_the_treebank_does(cli, write):
    content = to_tab_separated(
        "1 Acuerdo acuerdo _ n _ _ _ 0 _ sentence _ _ _\n2 firmado firmado _ a _ _ _ 1 _ S _ Y _\n"
        "3 ayer ayer _ r _ _ _ 2 _ cc _ _ _\n\n"
    )
    assert cli("parse", write("a.conll09", content), "--to", "props").out.splitlines()[1] == "firmado\t(V*)"

"""Small treebank files that several test modules share."""

import json

CESS = """\
( (S (sn.e-SUJ *0*) (grup.verb (vaip3s0 Va anar) (vmn0000 signar signar))
     (sn-CD (espec.fs (da0cs0 l' el)) (grup.nom.fs (ncfs000 ordre ordre)
        (S.NF.P (participi (aq0fsp redactada redactat)) (sadv-CCT (grup.adv (rg ahir ahir))))))
     (sp-CCL (prep (sps00 a a)) (snl (Fpa -Fpa- -Fpa-) (grup.nom (np0000l Mataró Mataró)) (Fpt -Fpt- -Fpt-)))
     (Fp . .)) )
"""

ARGTEM = """\
#~sent_id~=~1
1 Ana Ana PROPN _ _ 3 nsubj _ ArgTem=arg1:tem
2 es ser AUX _ _ 3 cop _ _
3 jueza juez NOUN _ _ 0 root _ ArgTem=arg2:atr|Other=1 unknown

0.1 _ _ PRON p _ _ _ 1:nsubj ArgTem=arg0:agt
1 Habla hablar VERB _ _ 0 root 0:root _
2-3 del _ _ _ _ _ _ _ _
2 de de ADP _ _ 4 case 4:case _
3 el el DET _ _ 4 det 4:det _
4 caso caso NOUN _ _ 1 obl 1:obl ArgTem=arg1:

""".replace(" ", "\t").replace("~", " ")

UP = """\
1 We we PRON _ _ 2 nsubj _ _ _ ARG0 ARG0
2 tried try VERB _ _ 0 root _ _ try.01 V _
3 leaving leave VERB _ _ 2 xcomp _ _ leave.11 ARG1 V

""".replace(" ", "\t")

FINNISH = """\
1 Hän hän PRON _ _ 2 nsubj 2:PBArg_0|3:PBArg_0|3:nsubj _
2 tuli tulla VERB _ _ 0 root _ PBSENSE=tulla.1
3 söi syödä VERB _ _ 2 conj _ PBSENSE=syödä.1

""".replace(" ", "\t")


def to_tab_separated(text):
    """Replace spaces with tabs, and `~` with spaces."""
    return text.replace(" ", "\t").replace("~", " ")


def run_evaluate(cli, *arguments):
    return json.loads(cli("evaluate", *arguments, "--json").out)


SUBJECT_SENTENCE = "1 Ella _ _ p p _ _ 2 _ suj _ _ _ arg0-agt\n2 vino _ _ v v _ _ 0 _ sentence _ Y venir.a _\n\n"


MARKER_SENTENCE = "1 Se _ _ p p _ _ 2 _ pass _ _ _ _\n2 fue _ _ v v _ _ 0 _ sentence _ Y ir.a _\n\n"


SHORT_ARGTEM = to_tab_separated("""\
#~sent_id~=~1
1 Ana Ana PROPN _ _ 2 nsubj _ ArgTem=arg0:agt
2 firmó firmar VERB _ _ 0 root _ _
3 el el DET _ _ 4 det _ _
4 acuerdo acuerdo NOUN _ _ 2 obj _ ArgTem=arg1:pat

""")

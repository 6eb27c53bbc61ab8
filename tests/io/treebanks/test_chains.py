import papeles
from papeles import Entity, Layer, Mention


def test_ancoras_chains_are_read(write):
    xml = """<article lng="es"><sentence>
      <sn func="suj" arg="arg0" tem="agt" entity="e1"><grup.nom><n wd="Ana_Gil" ne="person"/></grup.nom></sn>
      <grup.verb><v wd="habló" lss="D21"/></grup.verb></sentence><sentence>
      <sn func="suj" arg="arg0" tem="agt" entity="e1" elliptic="yes"/>
      <grup.verb><v wd="Calló" lss="D21"/></grup.verb></sentence></article>"""
    [gold] = papeles.read_documents(write("a.xml", xml))
    assert gold.entities == (Entity(1, "Ana Gil", "person", (Mention(0, 7), Mention(14, 14))),)
    assert [frame.arguments[0].entity for frame in gold.frames] == [1, 1]
    assert all(Layer.ENTITIES in sentence.layers for sentence in gold.sentences)

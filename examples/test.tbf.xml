<?xml version="1.0" encoding="UTF-8"?>
<!-- Sentences written for papeles, model-labelled in the style of AnCora. -->
<article lng="es">
  <sentence>
    <sn func="suj" arg="arg0" tem="agt"><spec><d wd="La" lem="el" postype="article" gen="f" num="s"/></spec><grup.nom><n wd="alcaldesa" lem="alcalde" postype="common" gen="f" num="s"/></grup.nom></sn>
    <grup.verb><v wd="firmó" lem="firmar" postype="main" num="s" person="3" mood="indicative" tense="past" lss="A21"/></grup.verb>
    <sadv func="cc" arg="argM" tem="tmp"><grup.adv><r wd="ayer" lem="ayer"/></grup.adv></sadv>
    <sn func="cd" arg="arg1" tem="pat"><spec><d wd="el" lem="el" postype="article" gen="m" num="s"/></spec><grup.nom><n wd="contrato" lem="contrato" postype="common" gen="m" num="s"/></grup.nom></sn>
    <sp func="cc" arg="argM" tem="loc"><prep><s wd="en" lem="en" postype="preposition"/></prep><sn><grup.nom><n wd="Girona" lem="Girona" postype="proper"/></grup.nom></sn></sp>
    <f wd="." lem="." punct="period"/>
  </sentence>
  <sentence>
    <sn func="suj" arg="arg0" tem="agt"><spec><d wd="El" lem="el" postype="article" gen="m" num="s"/></spec><grup.nom><n wd="banco" lem="banco" postype="common" gen="m" num="s"/></grup.nom></sn>
    <grup.verb><v wd="compró" lem="comprar" postype="main" num="s" person="3" mood="indicative" tense="past" lss="A21"/></grup.verb>
    <sn func="cd" arg="arg1" tem="pat"><spec><d wd="la" lem="el" postype="article" gen="f" num="s"/></spec><grup.nom><n wd="nave" lem="nave" postype="common" gen="f" num="s"/></grup.nom></sn>
    <sp func="cc" arg="argM" tem="loc"><prep><s wd="en" lem="en" postype="preposition"/></prep><sn><grup.nom><n wd="Madrid" lem="Madrid" postype="proper"/></grup.nom></sn></sp>
    <f wd="." lem="." punct="period"/>
  </sentence>
  <sentence>
    <sn func="suj" arg="arg0" tem="agt" elliptic="yes"></sn>
    <grup.verb><v wd="Vendió" lem="vender" postype="main" num="s" person="3" mood="indicative" tense="past" lss="A32"/></grup.verb>
    <sn func="cd" arg="arg1" tem="pat"><spec><d wd="el" lem="el" postype="article" gen="m" num="s"/></spec><grup.nom><n wd="piso" lem="piso" postype="common" gen="m" num="s"/></grup.nom></sn>
    <sp func="ci" arg="arg2" tem="ben"><prep><s wd="a" lem="a" postype="preposition"/></prep><sn><grup.nom><n wd="Marta" lem="Marta" postype="proper"/></grup.nom></sn></sp>
    <f wd="." lem="." punct="period"/>
  </sentence>
</article>

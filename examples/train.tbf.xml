<?xml version="1.0" encoding="UTF-8"?>
<!-- Sentences written for papeles, model-labelled in the style of AnCora. -->
<article lng="es">
  <sentence>
    <sn func="suj" arg="arg0" tem="agt"><spec><d wd="El" lem="el" postype="article" gen="m" num="s"/></spec><grup.nom><n wd="juez" lem="juez" postype="common" gen="m" num="s"/></grup.nom></sn>
    <grup.verb><v wd="firmó" lem="firmar" postype="main" num="s" person="3" mood="indicative" tense="past" lss="A21"/></grup.verb>
    <sn func="cd" arg="arg1" tem="pat"><spec><d wd="la" lem="el" postype="article" gen="f" num="s"/></spec><grup.nom><n wd="orden" lem="orden" postype="common" gen="f" num="s"/></grup.nom></sn>
    <sp func="cc" arg="argM" tem="loc"><prep><s wd="en" lem="en" postype="preposition"/></prep><sn><grup.nom><n wd="Madrid" lem="Madrid" postype="proper"/></grup.nom></sn></sp>
    <f wd="." lem="." punct="period"/>
  </sentence>
  <sentence>
    <sn func="suj" arg="arg0" tem="agt"><spec><d wd="El" lem="el" postype="article" gen="m" num="s"/></spec><grup.nom><n wd="banco" lem="banco" postype="common" gen="m" num="s"/></grup.nom></sn>
    <grup.verb><v wd="vendió" lem="vender" postype="main" num="s" person="3" mood="indicative" tense="past" lss="A32"/></grup.verb>
    <sn func="cd" arg="arg1" tem="pat"><spec><d wd="un" lem="uno" postype="indefinite" gen="m" num="s"/></spec><grup.nom><n wd="edificio" lem="edificio" postype="common" gen="m" num="s"/></grup.nom></sn>
    <sp func="ci" arg="arg2" tem="ben"><prep><s wd="a" lem="a" postype="preposition"/></prep><sn><spec><d wd="la" lem="el" postype="article" gen="f" num="s"/></spec><grup.nom><n wd="empresa" lem="empresa" postype="common" gen="f" num="s"/></grup.nom></sn></sp>
    <f wd="." lem="." punct="period"/>
  </sentence>
  <sentence>
    <sn func="suj" arg="arg0" tem="agt"><spec><d wd="La" lem="el" postype="article" gen="f" num="s"/></spec><grup.nom><n wd="empresa" lem="empresa" postype="common" gen="f" num="s"/></grup.nom></sn>
    <grup.verb><v wd="compró" lem="comprar" postype="main" num="s" person="3" mood="indicative" tense="past" lss="A21"/></grup.verb>
    <sadv func="cc" arg="argM" tem="tmp"><grup.adv><r wd="hoy" lem="hoy"/></grup.adv></sadv>
    <sn func="cd" arg="arg1" tem="pat"><spec><d wd="una" lem="uno" postype="indefinite" gen="f" num="s"/></spec><grup.nom><n wd="fábrica" lem="fábrica" postype="common" gen="f" num="s"/></grup.nom></sn>
    <f wd="." lem="." punct="period"/>
  </sentence>
  <sentence>
    <sn func="suj" arg="arg0" tem="agt" elliptic="yes"></sn>
    <grup.verb><v wd="Firmó" lem="firmar" postype="main" num="s" person="3" mood="indicative" tense="past" lss="A21"/></grup.verb>
    <sn func="cd" arg="arg1" tem="pat"><spec><d wd="el" lem="el" postype="article" gen="m" num="s"/></spec><grup.nom><n wd="acuerdo" lem="acuerdo" postype="common" gen="m" num="s"/></grup.nom></sn>
    <sp func="cc" arg="argM" tem="loc"><prep><s wd="en" lem="en" postype="preposition"/></prep><sn><grup.nom><n wd="Lugo" lem="Lugo" postype="proper"/></grup.nom></sn></sp>
    <f wd="." lem="." punct="period"/>
  </sentence>
  <sentence>
    <sn func="suj" arg="arg1" tem="tem"><spec><d wd="La" lem="el" postype="article" gen="f" num="s"/></spec><grup.nom><n wd="situación" lem="situación" postype="common" gen="f" num="s"/></grup.nom></sn>
    <grup.verb><v wd="es" lem="ser" postype="semiauxiliary" num="s" person="3" mood="indicative" tense="present" lss="C21"/></grup.verb>
    <sa func="atr" arg="arg2" tem="atr"><grup.a><a wd="grave" lem="grave" postype="qualificative" num="s"/></grup.a></sa>
    <f wd="." lem="." punct="period"/>
  </sentence>
  <sentence>
    <sn func="suj" arg="arg1" tem="tem"><spec><d wd="El" lem="el" postype="article" gen="m" num="s"/></spec><grup.nom><n wd="puente" lem="puente" postype="common" gen="m" num="s"/></grup.nom></sn>
    <grup.verb><v wd="es" lem="ser" postype="semiauxiliary" num="s" person="3" mood="indicative" tense="present" lss="C21"/></grup.verb>
    <sa func="atr" arg="arg2" tem="atr"><grup.a><a wd="enorme" lem="enorme" postype="qualificative" num="s"/></grup.a></sa>
    <f wd="." lem="." punct="period"/>
  </sentence>
  <sentence>
    <sn func="suj" arg="arg1" tem="pat"><spec><d wd="El" lem="el" postype="article" gen="m" num="s"/></spec><grup.nom><n wd="contrato" lem="contrato" postype="common" gen="m" num="s"/></grup.nom></sn>
    <grup.verb><v wd="fue" lem="ser" postype="semiauxiliary" num="s" person="3" mood="indicative" tense="past"/><v wd="firmado" lem="firmar" postype="main" gen="m" num="s" mood="participle" lss="B22"/></grup.verb>
    <sp func="cag" arg="arg0" tem="agt"><prep><s wd="por" lem="por" postype="preposition"/></prep><sn><spec><d wd="la" lem="el" postype="article" gen="f" num="s"/></spec><grup.nom><n wd="ministra" lem="ministro" postype="common" gen="f" num="s"/></grup.nom></sn></sp>
    <f wd="." lem="." punct="period"/>
  </sentence>
  <sentence>
    <sn func="suj" arg="arg0" tem="agt"><grup.nom><n wd="Ana_Ruiz" lem="Ana_Ruiz" postype="proper"/></grup.nom></sn>
    <neg func="mod"><r wd="no" lem="no" postype="negative"/></neg>
    <grup.verb><v wd="compró" lem="comprar" postype="main" num="s" person="3" mood="indicative" tense="past" lss="A21"/></grup.verb>
    <sn func="cd" arg="arg1" tem="pat"><spec><d wd="el" lem="el" postype="article" gen="m" num="s"/></spec><grup.nom><n wd="piso" lem="piso" postype="common" gen="m" num="s"/></grup.nom></sn>
    <f wd="." lem="." punct="period"/>
  </sentence>
  <sentence>
    <sadv func="cc" arg="argM" tem="tmp"><grup.adv><r wd="Ayer" lem="ayer"/></grup.adv></sadv>
    <grup.verb><v wd="llegó" lem="llegar" postype="main" num="s" person="3" mood="indicative" tense="past" lss="B11"/></grup.verb>
    <sn func="suj" arg="arg1" tem="tem"><spec><d wd="el" lem="el" postype="article" gen="m" num="s"/></spec><grup.nom><n wd="tren" lem="tren" postype="common" gen="m" num="s"/></grup.nom></sn>
    <f wd="." lem="." punct="period"/>
  </sentence>
  <sentence>
    <sn func="suj" arg="arg1" tem="tem"><spec><d wd="La" lem="el" postype="article" gen="f" num="s"/></spec><grup.nom><n wd="carta" lem="carta" postype="common" gen="f" num="s"/></grup.nom></sn>
    <grup.verb><v wd="llegó" lem="llegar" postype="main" num="s" person="3" mood="indicative" tense="past" lss="B11"/></grup.verb>
    <sadv func="cc" arg="argM" tem="tmp"><grup.adv><r wd="hoy" lem="hoy"/></grup.adv></sadv>
    <f wd="." lem="." punct="period"/>
  </sentence>
  <sentence>
    <sn func="suj" arg="arg0" tem="agt"><spec><d wd="El" lem="el" postype="article" gen="m" num="s"/></spec><grup.nom><n wd="ministro" lem="ministro" postype="common" gen="m" num="s"/></grup.nom></sn>
    <grup.verb><v wd="dijo" lem="decir" postype="main" num="s" person="3" mood="indicative" tense="past" lss="A32"/></grup.verb>
    <S func="cd" arg="arg1" tem="pat"><conj><c wd="que" lem="que" postype="subordinating"/></conj><sn func="suj" arg="arg0" tem="agt"><spec><d wd="el" lem="el" postype="article" gen="m" num="s"/></spec><grup.nom><n wd="banco" lem="banco" postype="common" gen="m" num="s"/></grup.nom></sn><grup.verb><v wd="compró" lem="comprar" postype="main" num="s" person="3" mood="indicative" tense="past" lss="A21"/></grup.verb><sn func="cd" arg="arg1" tem="pat"><spec><d wd="la" lem="el" postype="article" gen="f" num="s"/></spec><grup.nom><n wd="deuda" lem="deuda" postype="common" gen="f" num="s"/></grup.nom></sn></S>
    <f wd="." lem="." punct="period"/>
  </sentence>
  <sentence>
    <sn func="suj" arg="arg0" tem="agt"><spec><d wd="La" lem="el" postype="article" gen="f" num="s"/></spec><grup.nom><n wd="jueza" lem="juez" postype="common" gen="f" num="s"/></grup.nom></sn>
    <grup.verb><v wd="dijo" lem="decir" postype="main" num="s" person="3" mood="indicative" tense="past" lss="A32"/></grup.verb>
    <S func="cd" arg="arg1" tem="pat"><conj><c wd="que" lem="que" postype="subordinating"/></conj><sn func="suj" arg="arg0" tem="agt" elliptic="yes"></sn><grup.verb><v wd="firmó" lem="firmar" postype="main" num="s" person="3" mood="indicative" tense="past" lss="A21"/></grup.verb><sn func="cd" arg="arg1" tem="pat"><spec><d wd="el" lem="el" postype="article" gen="m" num="s"/></spec><grup.nom><n wd="auto" lem="auto" postype="common" gen="m" num="s"/></grup.nom></sn></S>
    <f wd="." lem="." punct="period"/>
  </sentence>
  <sentence>
    <sn func="suj" arg="arg0" tem="agt"><spec><d wd="La" lem="el" postype="article" gen="f" num="s"/></spec><grup.nom><n wd="empresa" lem="empresa" postype="common" gen="f" num="s"/><S><relatiu func="suj" arg="arg0" tem="agt"><p wd="que" lem="que" postype="relative"/></relatiu><grup.verb><v wd="compró" lem="comprar" postype="main" num="s" person="3" mood="indicative" tense="past" lss="A21"/></grup.verb><sn func="cd" arg="arg1" tem="pat"><spec><d wd="el" lem="el" postype="article" gen="m" num="s"/></spec><grup.nom><n wd="solar" lem="solar" postype="common" gen="m" num="s"/></grup.nom></sn></S></grup.nom></sn>
    <grup.verb><v wd="vendió" lem="vender" postype="main" num="s" person="3" mood="indicative" tense="past" lss="A32"/></grup.verb>
    <sn func="cd" arg="arg1" tem="pat"><spec><d wd="la" lem="el" postype="article" gen="f" num="s"/></spec><grup.nom><n wd="nave" lem="nave" postype="common" gen="f" num="s"/></grup.nom></sn>
    <f wd="." lem="." punct="period"/>
  </sentence>
  <sentence>
    <S><sn func="suj" arg="arg0" tem="agt"><spec><d wd="El" lem="el" postype="article" gen="m" num="s"/></spec><grup.nom><n wd="alcalde" lem="alcalde" postype="common" gen="m" num="s"/></grup.nom></sn><grup.verb><v wd="firmó" lem="firmar" postype="main" num="s" person="3" mood="indicative" tense="past" lss="A21"/></grup.verb><sn func="cd" arg="arg1" tem="pat"><spec><d wd="el" lem="el" postype="article" gen="m" num="s"/></spec><grup.nom><n wd="bando" lem="bando" postype="common" gen="m" num="s"/></grup.nom></sn></S>
    <conj conjunctiontype="coordinating"><c wd="y" lem="y" postype="coordinating"/></conj>
    <S><sn func="suj" arg="arg0" tem="agt" elliptic="yes"></sn><grup.verb><v wd="vendió" lem="vender" postype="main" num="s" person="3" mood="indicative" tense="past" lss="A32"/></grup.verb><sn func="cd" arg="arg1" tem="pat"><spec><d wd="el" lem="el" postype="article" gen="m" num="s"/></spec><grup.nom><n wd="coche" lem="coche" postype="common" gen="m" num="s"/></grup.nom></sn></S>
    <f wd="." lem="." punct="period"/>
  </sentence>
  <sentence>
    <sn func="suj" arg="arg0" tem="agt"><spec><d wd="El" lem="el" postype="article" gen="m" num="s"/></spec><grup.nom><n wd="club" lem="club" postype="common" gen="m" num="s"/></grup.nom></sn>
    <grup.verb><v wd="decidió" lem="decidir" postype="main" num="s" person="3" mood="indicative" tense="past" lss="A21"/></grup.verb>
    <S func="cd" arg="arg1" tem="pat"><infinitiu><v wd="vender" lem="vender" postype="main" mood="infinitive" lss="A32"/></infinitiu><sn func="cd" arg="arg1" tem="pat"><spec><d wd="el" lem="el" postype="article" gen="m" num="s"/></spec><grup.nom><n wd="estadio" lem="estadio" postype="common" gen="m" num="s"/></grup.nom></sn></S>
    <f wd="." lem="." punct="period"/>
  </sentence>
  <sentence>
    <sn func="suj" arg="arg0" tem="agt"><grup.nom><n wd="Marta" lem="Marta" postype="proper"/></grup.nom></sn>
    <grup.verb><v wd="entregó" lem="entregar" postype="main" num="s" person="3" mood="indicative" tense="past" lss="A32"/></grup.verb>
    <sn func="cd" arg="arg1" tem="pat"><spec><d wd="la" lem="el" postype="article" gen="f" num="s"/></spec><grup.nom><n wd="llave" lem="llave" postype="common" gen="f" num="s"/></grup.nom></sn>
    <sp func="ci" arg="arg2" tem="ben"><prep><s wd="a" lem="a" postype="preposition"/></prep><sn><grup.nom><n wd="Luis" lem="Luis" postype="proper"/></grup.nom></sn></sp>
    <f wd="." lem="." punct="period"/>
  </sentence>
  <sentence>
    <sn func="suj" arg="arg0" tem="agt"><spec><d wd="El" lem="el" postype="article" gen="m" num="s"/></spec><grup.nom><n wd="gobierno" lem="gobierno" postype="common" gen="m" num="s"/></grup.nom></sn>
    <grup.verb><v wd="aprobó" lem="aprobar" postype="main" num="s" person="3" mood="indicative" tense="past" lss="A21"/></grup.verb>
    <sadv func="cc" arg="argM" tem="tmp"><grup.adv><r wd="ayer" lem="ayer"/></grup.adv></sadv>
    <sn func="cd" arg="arg1" tem="pat"><spec><d wd="la" lem="el" postype="article" gen="f" num="s"/></spec><grup.nom><n wd="reforma" lem="reforma" postype="common" gen="f" num="s"/><sp func="cn" arg="arg1" tem="tem"><prep><s wd="de" lem="de" postype="preposition"/></prep><sn><spec><d wd="la" lem="el" postype="article" gen="f" num="s"/></spec><grup.nom><n wd="ley" lem="ley" postype="common" gen="f" num="s"/></grup.nom></sn></sp></grup.nom></sn>
    <f wd="." lem="." punct="period"/>
  </sentence>
  <sentence>
    <sn func="suj" arg="arg0" tem="agt"><spec><d wd="El" lem="el" postype="article" gen="m" num="s"/></spec><grup.nom><n wd="pleno" lem="pleno" postype="common" gen="m" num="s"/></grup.nom></sn>
    <grup.verb><v wd="ha" lem="haber" postype="auxiliary" num="s" person="3" mood="indicative" tense="present"/><v wd="aprobado" lem="aprobar" postype="main" gen="m" num="s" mood="participle" lss="A21"/></grup.verb>
    <sn func="cd" arg="arg1" tem="pat"><spec><d wd="el" lem="el" postype="article" gen="m" num="s"/></spec><grup.nom><n wd="plan" lem="plan" postype="common" gen="m" num="s"/></grup.nom></sn>
    <sp func="cc" arg="argM" tem="loc"><prep><s wd="en" lem="en" postype="preposition"/></prep><sn><grup.nom><n wd="Soria" lem="Soria" postype="proper"/></grup.nom></sn></sp>
    <f wd="." lem="." punct="period"/>
  </sentence>
  <sentence>
    <sn func="suj" arg="arg0" tem="agt" elliptic="yes"></sn>
    <grup.verb><v wd="Compró" lem="comprar" postype="main" num="s" person="3" mood="indicative" tense="past" lss="A21"/></grup.verb>
    <sadv func="cc" arg="argM" tem="tmp"><grup.adv><r wd="ayer" lem="ayer"/></grup.adv></sadv>
    <sn func="cd" arg="arg1" tem="pat"><spec><d wd="un" lem="uno" postype="indefinite" gen="m" num="s"/></spec><grup.nom><n wd="billete" lem="billete" postype="common" gen="m" num="s"/></grup.nom></sn>
    <sp func="cc" arg="argM" tem="loc"><prep><s wd="en" lem="en" postype="preposition"/></prep><sn><grup.nom><n wd="Vigo" lem="Vigo" postype="proper"/></grup.nom></sn></sp>
    <f wd="." lem="." punct="period"/>
  </sentence>
</article>

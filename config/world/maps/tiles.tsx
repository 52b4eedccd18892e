<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.8" name="tiles" tilewidth="16" tileheight="16" tilecount="1144" columns="26">
 <image source="../art/tiles.png" width="416" height="704"/>
 <tile id="0"><animation><frame tileid="0" duration="420"/><frame tileid="1" duration="420"/><frame tileid="2" duration="420"/><frame tileid="3" duration="420"/></animation></tile>
 <tile id="4"><animation><frame tileid="4" duration="420"/><frame tileid="5" duration="420"/><frame tileid="6" duration="420"/><frame tileid="7" duration="420"/></animation></tile>
 <tile id="8"><animation><frame tileid="8" duration="420"/><frame tileid="9" duration="420"/><frame tileid="10" duration="420"/><frame tileid="11" duration="420"/></animation></tile>
 <tile id="12"><animation><frame tileid="12" duration="420"/><frame tileid="13" duration="420"/><frame tileid="14" duration="420"/><frame tileid="15" duration="420"/></animation></tile>
 <tile id="16"><animation><frame tileid="16" duration="420"/><frame tileid="17" duration="420"/><frame tileid="18" duration="420"/><frame tileid="19" duration="420"/></animation></tile>
 <tile id="20"><animation><frame tileid="20" duration="420"/><frame tileid="21" duration="420"/><frame tileid="22" duration="420"/><frame tileid="23" duration="420"/></animation></tile>
 <tile id="78"><animation><frame tileid="78" duration="450"/><frame tileid="130" duration="450"/><frame tileid="182" duration="450"/><frame tileid="182" duration="450"/><frame tileid="130" duration="450"/><frame tileid="78" duration="450"/></animation></tile>
 <tile id="79"><animation><frame tileid="79" duration="450"/><frame tileid="131" duration="450"/><frame tileid="183" duration="450"/><frame tileid="183" duration="450"/><frame tileid="131" duration="450"/><frame tileid="79" duration="450"/></animation></tile>
 <tile id="80"><animation><frame tileid="80" duration="450"/><frame tileid="132" duration="450"/><frame tileid="184" duration="450"/><frame tileid="184" duration="450"/><frame tileid="132" duration="450"/><frame tileid="80" duration="450"/></animation></tile>
 <tile id="81"><animation><frame tileid="81" duration="450"/><frame tileid="133" duration="450"/><frame tileid="185" duration="450"/><frame tileid="185" duration="450"/><frame tileid="133" duration="450"/><frame tileid="81" duration="450"/></animation></tile>
 <tile id="82"><animation><frame tileid="82" duration="450"/><frame tileid="134" duration="450"/><frame tileid="186" duration="450"/><frame tileid="186" duration="450"/><frame tileid="134" duration="450"/><frame tileid="82" duration="450"/></animation></tile>
 <tile id="83"><animation><frame tileid="83" duration="450"/><frame tileid="135" duration="450"/><frame tileid="187" duration="450"/><frame tileid="187" duration="450"/><frame tileid="135" duration="450"/><frame tileid="83" duration="450"/></animation></tile>
 <tile id="84"><animation><frame tileid="84" duration="450"/><frame tileid="136" duration="450"/><frame tileid="188" duration="450"/><frame tileid="188" duration="450"/><frame tileid="136" duration="450"/><frame tileid="84" duration="450"/></animation></tile>
 <tile id="85"><animation><frame tileid="85" duration="450"/><frame tileid="137" duration="450"/><frame tileid="189" duration="450"/><frame tileid="189" duration="450"/><frame tileid="137" duration="450"/><frame tileid="85" duration="450"/></animation></tile>
 <tile id="86"><animation><frame tileid="86" duration="450"/><frame tileid="138" duration="450"/><frame tileid="190" duration="450"/><frame tileid="190" duration="450"/><frame tileid="138" duration="450"/><frame tileid="86" duration="450"/></animation></tile>
 <tile id="87"><animation><frame tileid="87" duration="450"/><frame tileid="139" duration="450"/><frame tileid="191" duration="450"/><frame tileid="191" duration="450"/><frame tileid="139" duration="450"/><frame tileid="87" duration="450"/></animation></tile>
 <tile id="88"><animation><frame tileid="88" duration="450"/><frame tileid="140" duration="450"/><frame tileid="192" duration="450"/><frame tileid="192" duration="450"/><frame tileid="140" duration="450"/><frame tileid="88" duration="450"/></animation></tile>
 <tile id="89"><animation><frame tileid="89" duration="450"/><frame tileid="141" duration="450"/><frame tileid="193" duration="450"/><frame tileid="193" duration="450"/><frame tileid="141" duration="450"/><frame tileid="89" duration="450"/></animation></tile>
 <tile id="90"><animation><frame tileid="90" duration="450"/><frame tileid="142" duration="450"/><frame tileid="194" duration="450"/><frame tileid="194" duration="450"/><frame tileid="142" duration="450"/><frame tileid="90" duration="450"/></animation></tile>
 <tile id="91"><animation><frame tileid="91" duration="450"/><frame tileid="143" duration="450"/><frame tileid="195" duration="450"/><frame tileid="195" duration="450"/><frame tileid="143" duration="450"/><frame tileid="91" duration="450"/></animation></tile>
 <tile id="92"><animation><frame tileid="92" duration="450"/><frame tileid="144" duration="450"/><frame tileid="196" duration="450"/><frame tileid="196" duration="450"/><frame tileid="144" duration="450"/><frame tileid="92" duration="450"/></animation></tile>
 <tile id="93"><animation><frame tileid="93" duration="450"/><frame tileid="145" duration="450"/><frame tileid="197" duration="450"/><frame tileid="197" duration="450"/><frame tileid="145" duration="450"/><frame tileid="93" duration="450"/></animation></tile>
 <tile id="94"><animation><frame tileid="94" duration="450"/><frame tileid="146" duration="450"/><frame tileid="198" duration="450"/><frame tileid="198" duration="450"/><frame tileid="146" duration="450"/><frame tileid="94" duration="450"/></animation></tile>
 <tile id="95"><animation><frame tileid="95" duration="450"/><frame tileid="147" duration="450"/><frame tileid="199" duration="450"/><frame tileid="199" duration="450"/><frame tileid="147" duration="450"/><frame tileid="95" duration="450"/></animation></tile>
 <tile id="96"><animation><frame tileid="96" duration="450"/><frame tileid="148" duration="450"/><frame tileid="200" duration="450"/><frame tileid="200" duration="450"/><frame tileid="148" duration="450"/><frame tileid="96" duration="450"/></animation></tile>
 <tile id="97"><animation><frame tileid="97" duration="450"/><frame tileid="149" duration="450"/><frame tileid="201" duration="450"/><frame tileid="201" duration="450"/><frame tileid="149" duration="450"/><frame tileid="97" duration="450"/></animation></tile>
 <tile id="98"><animation><frame tileid="98" duration="450"/><frame tileid="150" duration="450"/><frame tileid="202" duration="450"/><frame tileid="202" duration="450"/><frame tileid="150" duration="450"/><frame tileid="98" duration="450"/></animation></tile>
 <tile id="99"><animation><frame tileid="99" duration="450"/><frame tileid="151" duration="450"/><frame tileid="203" duration="450"/><frame tileid="203" duration="450"/><frame tileid="151" duration="450"/><frame tileid="99" duration="450"/></animation></tile>
 <tile id="100"><animation><frame tileid="100" duration="450"/><frame tileid="152" duration="450"/><frame tileid="204" duration="450"/><frame tileid="204" duration="450"/><frame tileid="152" duration="450"/><frame tileid="100" duration="450"/></animation></tile>
 <tile id="101"><animation><frame tileid="101" duration="450"/><frame tileid="153" duration="450"/><frame tileid="205" duration="450"/><frame tileid="205" duration="450"/><frame tileid="153" duration="450"/><frame tileid="101" duration="450"/></animation></tile>
 <tile id="102"><animation><frame tileid="102" duration="450"/><frame tileid="154" duration="450"/><frame tileid="206" duration="450"/><frame tileid="206" duration="450"/><frame tileid="154" duration="450"/><frame tileid="102" duration="450"/></animation></tile>
 <tile id="103"><animation><frame tileid="103" duration="450"/><frame tileid="155" duration="450"/><frame tileid="207" duration="450"/><frame tileid="207" duration="450"/><frame tileid="155" duration="450"/><frame tileid="103" duration="450"/></animation></tile>
 <tile id="104"><animation><frame tileid="104" duration="450"/><frame tileid="156" duration="450"/><frame tileid="208" duration="450"/><frame tileid="208" duration="450"/><frame tileid="156" duration="450"/><frame tileid="104" duration="450"/></animation></tile>
 <tile id="105"><animation><frame tileid="105" duration="450"/><frame tileid="157" duration="450"/><frame tileid="209" duration="450"/><frame tileid="209" duration="450"/><frame tileid="157" duration="450"/><frame tileid="105" duration="450"/></animation></tile>
 <tile id="106"><animation><frame tileid="106" duration="450"/><frame tileid="158" duration="450"/><frame tileid="210" duration="450"/><frame tileid="210" duration="450"/><frame tileid="158" duration="450"/><frame tileid="106" duration="450"/></animation></tile>
 <tile id="107"><animation><frame tileid="107" duration="450"/><frame tileid="159" duration="450"/><frame tileid="211" duration="450"/><frame tileid="211" duration="450"/><frame tileid="159" duration="450"/><frame tileid="107" duration="450"/></animation></tile>
 <tile id="108"><animation><frame tileid="108" duration="450"/><frame tileid="160" duration="450"/><frame tileid="212" duration="450"/><frame tileid="212" duration="450"/><frame tileid="160" duration="450"/><frame tileid="108" duration="450"/></animation></tile>
 <tile id="109"><animation><frame tileid="109" duration="450"/><frame tileid="161" duration="450"/><frame tileid="213" duration="450"/><frame tileid="213" duration="450"/><frame tileid="161" duration="450"/><frame tileid="109" duration="450"/></animation></tile>
 <tile id="110"><animation><frame tileid="110" duration="450"/><frame tileid="162" duration="450"/><frame tileid="214" duration="450"/><frame tileid="214" duration="450"/><frame tileid="162" duration="450"/><frame tileid="110" duration="450"/></animation></tile>
 <tile id="111"><animation><frame tileid="111" duration="450"/><frame tileid="163" duration="450"/><frame tileid="215" duration="450"/><frame tileid="215" duration="450"/><frame tileid="163" duration="450"/><frame tileid="111" duration="450"/></animation></tile>
 <tile id="112"><animation><frame tileid="112" duration="450"/><frame tileid="164" duration="450"/><frame tileid="216" duration="450"/><frame tileid="216" duration="450"/><frame tileid="164" duration="450"/><frame tileid="112" duration="450"/></animation></tile>
 <tile id="113"><animation><frame tileid="113" duration="450"/><frame tileid="165" duration="450"/><frame tileid="217" duration="450"/><frame tileid="217" duration="450"/><frame tileid="165" duration="450"/><frame tileid="113" duration="450"/></animation></tile>
 <tile id="114"><animation><frame tileid="114" duration="450"/><frame tileid="166" duration="450"/><frame tileid="218" duration="450"/><frame tileid="218" duration="450"/><frame tileid="166" duration="450"/><frame tileid="114" duration="450"/></animation></tile>
 <tile id="115"><animation><frame tileid="115" duration="450"/><frame tileid="167" duration="450"/><frame tileid="219" duration="450"/><frame tileid="219" duration="450"/><frame tileid="167" duration="450"/><frame tileid="115" duration="450"/></animation></tile>
 <tile id="116"><animation><frame tileid="116" duration="450"/><frame tileid="168" duration="450"/><frame tileid="220" duration="450"/><frame tileid="220" duration="450"/><frame tileid="168" duration="450"/><frame tileid="116" duration="450"/></animation></tile>
 <tile id="117"><animation><frame tileid="117" duration="450"/><frame tileid="169" duration="450"/><frame tileid="221" duration="450"/><frame tileid="221" duration="450"/><frame tileid="169" duration="450"/><frame tileid="117" duration="450"/></animation></tile>
 <tile id="118"><animation><frame tileid="118" duration="450"/><frame tileid="170" duration="450"/><frame tileid="222" duration="450"/><frame tileid="222" duration="450"/><frame tileid="170" duration="450"/><frame tileid="118" duration="450"/></animation></tile>
 <tile id="119"><animation><frame tileid="119" duration="450"/><frame tileid="171" duration="450"/><frame tileid="223" duration="450"/><frame tileid="223" duration="450"/><frame tileid="171" duration="450"/><frame tileid="119" duration="450"/></animation></tile>
 <tile id="120"><animation><frame tileid="120" duration="450"/><frame tileid="172" duration="450"/><frame tileid="224" duration="450"/><frame tileid="224" duration="450"/><frame tileid="172" duration="450"/><frame tileid="120" duration="450"/></animation></tile>
 <tile id="121"><animation><frame tileid="121" duration="450"/><frame tileid="173" duration="450"/><frame tileid="225" duration="450"/><frame tileid="225" duration="450"/><frame tileid="173" duration="450"/><frame tileid="121" duration="450"/></animation></tile>
 <tile id="122"><animation><frame tileid="122" duration="450"/><frame tileid="174" duration="450"/><frame tileid="226" duration="450"/><frame tileid="226" duration="450"/><frame tileid="174" duration="450"/><frame tileid="122" duration="450"/></animation></tile>
 <tile id="123"><animation><frame tileid="123" duration="450"/><frame tileid="175" duration="450"/><frame tileid="227" duration="450"/><frame tileid="227" duration="450"/><frame tileid="175" duration="450"/><frame tileid="123" duration="450"/></animation></tile>
 <tile id="436" type="cobbles"/>
 <tile id="488" type="soil"/>
 <tile id="790" type="rose_bush"/>
 <tile id="811" type="side_fence"/>
 <tile id="816" type="fence"/>
 <tile id="855"><animation><frame tileid="855" duration="160"/><frame tileid="856" duration="160"/><frame tileid="857" duration="160"/></animation></tile>
 <tile id="899"><animation><frame tileid="899" duration="180"/><frame tileid="901" duration="180"/><frame tileid="903" duration="180"/></animation></tile>
 <tile id="900"><animation><frame tileid="900" duration="180"/><frame tileid="902" duration="180"/><frame tileid="904" duration="180"/></animation></tile>
 <tile id="925"><animation><frame tileid="925" duration="180"/><frame tileid="927" duration="180"/><frame tileid="929" duration="180"/></animation></tile>
 <tile id="926"><animation><frame tileid="926" duration="180"/><frame tileid="928" duration="180"/><frame tileid="930" duration="180"/></animation></tile>
 <wangsets>
  <wangset name="Shallows" type="mixed" tile="72">
   <wangcolor name="Shallows" color="#ff7700" tile="-1" probability="1"/>
   <wangtile tileid="27" wangid="0,0,0,0,0,0,1,0"/>
   <wangtile tileid="28" wangid="0,0,0,0,1,0,0,0"/>
   <wangtile tileid="29" wangid="0,0,0,0,1,0,1,0"/>
   <wangtile tileid="30" wangid="0,0,0,0,1,1,1,0"/>
   <wangtile tileid="31" wangid="0,0,1,0,0,0,0,0"/>
   <wangtile tileid="32" wangid="0,0,1,0,0,0,1,0"/>
   <wangtile tileid="33" wangid="0,0,1,0,1,0,0,0"/>
   <wangtile tileid="34" wangid="0,0,1,0,1,0,1,0"/>
   <wangtile tileid="35" wangid="0,0,1,0,1,1,1,0"/>
   <wangtile tileid="36" wangid="0,0,1,1,1,0,0,0"/>
   <wangtile tileid="37" wangid="0,0,1,1,1,0,1,0"/>
   <wangtile tileid="38" wangid="0,0,1,1,1,1,1,0"/>
   <wangtile tileid="39" wangid="1,0,0,0,0,0,0,0"/>
   <wangtile tileid="40" wangid="1,0,0,0,0,0,1,0"/>
   <wangtile tileid="41" wangid="1,0,0,0,0,0,1,1"/>
   <wangtile tileid="42" wangid="1,0,0,0,1,0,0,0"/>
   <wangtile tileid="43" wangid="1,0,0,0,1,0,1,0"/>
   <wangtile tileid="44" wangid="1,0,0,0,1,0,1,1"/>
   <wangtile tileid="45" wangid="1,0,0,0,1,1,1,0"/>
   <wangtile tileid="46" wangid="1,0,0,0,1,1,1,1"/>
   <wangtile tileid="47" wangid="1,0,1,0,0,0,0,0"/>
   <wangtile tileid="48" wangid="1,0,1,0,0,0,1,0"/>
   <wangtile tileid="49" wangid="1,0,1,0,0,0,1,1"/>
   <wangtile tileid="50" wangid="1,0,1,0,1,0,0,0"/>
   <wangtile tileid="51" wangid="1,0,1,0,1,0,1,0"/>
   <wangtile tileid="52" wangid="1,0,1,0,1,0,1,1"/>
   <wangtile tileid="53" wangid="1,0,1,0,1,1,1,0"/>
   <wangtile tileid="54" wangid="1,0,1,0,1,1,1,1"/>
   <wangtile tileid="55" wangid="1,0,1,1,1,0,0,0"/>
   <wangtile tileid="56" wangid="1,0,1,1,1,0,1,0"/>
   <wangtile tileid="57" wangid="1,0,1,1,1,0,1,1"/>
   <wangtile tileid="58" wangid="1,0,1,1,1,1,1,0"/>
   <wangtile tileid="59" wangid="1,0,1,1,1,1,1,1"/>
   <wangtile tileid="60" wangid="1,1,1,0,0,0,0,0"/>
   <wangtile tileid="61" wangid="1,1,1,0,0,0,1,0"/>
   <wangtile tileid="62" wangid="1,1,1,0,0,0,1,1"/>
   <wangtile tileid="63" wangid="1,1,1,0,1,0,0,0"/>
   <wangtile tileid="64" wangid="1,1,1,0,1,0,1,0"/>
   <wangtile tileid="65" wangid="1,1,1,0,1,0,1,1"/>
   <wangtile tileid="66" wangid="1,1,1,0,1,1,1,0"/>
   <wangtile tileid="67" wangid="1,1,1,0,1,1,1,1"/>
   <wangtile tileid="68" wangid="1,1,1,1,1,0,0,0"/>
   <wangtile tileid="69" wangid="1,1,1,1,1,0,1,0"/>
   <wangtile tileid="70" wangid="1,1,1,1,1,0,1,1"/>
   <wangtile tileid="71" wangid="1,1,1,1,1,1,1,0"/>
   <wangtile tileid="72" wangid="1,1,1,1,1,1,1,1"/>
   <wangtile tileid="73" wangid="1,1,1,1,1,1,1,1"/>
   <wangtile tileid="74" wangid="1,1,1,1,1,1,1,1"/>
   <wangtile tileid="75" wangid="1,1,1,1,1,1,1,1"/>
   <wangtile tileid="76" wangid="1,1,1,1,1,1,1,1"/>
   <wangtile tileid="77" wangid="1,1,1,1,1,1,1,1"/>
  </wangset>
  <wangset name="Beach" type="mixed" tile="124">
   <wangcolor name="Beach" color="#ff7700" tile="-1" probability="1"/>
   <wangtile tileid="79" wangid="0,0,0,0,0,0,1,0"/>
   <wangtile tileid="80" wangid="0,0,0,0,1,0,0,0"/>
   <wangtile tileid="81" wangid="0,0,0,0,1,0,1,0"/>
   <wangtile tileid="82" wangid="0,0,0,0,1,1,1,0"/>
   <wangtile tileid="83" wangid="0,0,1,0,0,0,0,0"/>
   <wangtile tileid="84" wangid="0,0,1,0,0,0,1,0"/>
   <wangtile tileid="85" wangid="0,0,1,0,1,0,0,0"/>
   <wangtile tileid="86" wangid="0,0,1,0,1,0,1,0"/>
   <wangtile tileid="87" wangid="0,0,1,0,1,1,1,0"/>
   <wangtile tileid="88" wangid="0,0,1,1,1,0,0,0"/>
   <wangtile tileid="89" wangid="0,0,1,1,1,0,1,0"/>
   <wangtile tileid="90" wangid="0,0,1,1,1,1,1,0"/>
   <wangtile tileid="91" wangid="1,0,0,0,0,0,0,0"/>
   <wangtile tileid="92" wangid="1,0,0,0,0,0,1,0"/>
   <wangtile tileid="93" wangid="1,0,0,0,0,0,1,1"/>
   <wangtile tileid="94" wangid="1,0,0,0,1,0,0,0"/>
   <wangtile tileid="95" wangid="1,0,0,0,1,0,1,0"/>
   <wangtile tileid="96" wangid="1,0,0,0,1,0,1,1"/>
   <wangtile tileid="97" wangid="1,0,0,0,1,1,1,0"/>
   <wangtile tileid="98" wangid="1,0,0,0,1,1,1,1"/>
   <wangtile tileid="99" wangid="1,0,1,0,0,0,0,0"/>
   <wangtile tileid="100" wangid="1,0,1,0,0,0,1,0"/>
   <wangtile tileid="101" wangid="1,0,1,0,0,0,1,1"/>
   <wangtile tileid="102" wangid="1,0,1,0,1,0,0,0"/>
   <wangtile tileid="103" wangid="1,0,1,0,1,0,1,0"/>
   <wangtile tileid="104" wangid="1,0,1,0,1,0,1,1"/>
   <wangtile tileid="105" wangid="1,0,1,0,1,1,1,0"/>
   <wangtile tileid="106" wangid="1,0,1,0,1,1,1,1"/>
   <wangtile tileid="107" wangid="1,0,1,1,1,0,0,0"/>
   <wangtile tileid="108" wangid="1,0,1,1,1,0,1,0"/>
   <wangtile tileid="109" wangid="1,0,1,1,1,0,1,1"/>
   <wangtile tileid="110" wangid="1,0,1,1,1,1,1,0"/>
   <wangtile tileid="111" wangid="1,0,1,1,1,1,1,1"/>
   <wangtile tileid="112" wangid="1,1,1,0,0,0,0,0"/>
   <wangtile tileid="113" wangid="1,1,1,0,0,0,1,0"/>
   <wangtile tileid="114" wangid="1,1,1,0,0,0,1,1"/>
   <wangtile tileid="115" wangid="1,1,1,0,1,0,0,0"/>
   <wangtile tileid="116" wangid="1,1,1,0,1,0,1,0"/>
   <wangtile tileid="117" wangid="1,1,1,0,1,0,1,1"/>
   <wangtile tileid="118" wangid="1,1,1,0,1,1,1,0"/>
   <wangtile tileid="119" wangid="1,1,1,0,1,1,1,1"/>
   <wangtile tileid="120" wangid="1,1,1,1,1,0,0,0"/>
   <wangtile tileid="121" wangid="1,1,1,1,1,0,1,0"/>
   <wangtile tileid="122" wangid="1,1,1,1,1,0,1,1"/>
   <wangtile tileid="123" wangid="1,1,1,1,1,1,1,0"/>
   <wangtile tileid="124" wangid="1,1,1,1,1,1,1,1"/>
   <wangtile tileid="125" wangid="1,1,1,1,1,1,1,1"/>
   <wangtile tileid="126" wangid="1,1,1,1,1,1,1,1"/>
   <wangtile tileid="127" wangid="1,1,1,1,1,1,1,1"/>
   <wangtile tileid="128" wangid="1,1,1,1,1,1,1,1"/>
   <wangtile tileid="129" wangid="1,1,1,1,1,1,1,1"/>
  </wangset>
  <wangset name="Grass" type="mixed" tile="280">
   <wangcolor name="Grass" color="#ff7700" tile="-1" probability="1"/>
   <wangtile tileid="235" wangid="0,0,0,0,0,0,1,0"/>
   <wangtile tileid="236" wangid="0,0,0,0,1,0,0,0"/>
   <wangtile tileid="237" wangid="0,0,0,0,1,0,1,0"/>
   <wangtile tileid="238" wangid="0,0,0,0,1,1,1,0"/>
   <wangtile tileid="239" wangid="0,0,1,0,0,0,0,0"/>
   <wangtile tileid="240" wangid="0,0,1,0,0,0,1,0"/>
   <wangtile tileid="241" wangid="0,0,1,0,1,0,0,0"/>
   <wangtile tileid="242" wangid="0,0,1,0,1,0,1,0"/>
   <wangtile tileid="243" wangid="0,0,1,0,1,1,1,0"/>
   <wangtile tileid="244" wangid="0,0,1,1,1,0,0,0"/>
   <wangtile tileid="245" wangid="0,0,1,1,1,0,1,0"/>
   <wangtile tileid="246" wangid="0,0,1,1,1,1,1,0"/>
   <wangtile tileid="247" wangid="1,0,0,0,0,0,0,0"/>
   <wangtile tileid="248" wangid="1,0,0,0,0,0,1,0"/>
   <wangtile tileid="249" wangid="1,0,0,0,0,0,1,1"/>
   <wangtile tileid="250" wangid="1,0,0,0,1,0,0,0"/>
   <wangtile tileid="251" wangid="1,0,0,0,1,0,1,0"/>
   <wangtile tileid="252" wangid="1,0,0,0,1,0,1,1"/>
   <wangtile tileid="253" wangid="1,0,0,0,1,1,1,0"/>
   <wangtile tileid="254" wangid="1,0,0,0,1,1,1,1"/>
   <wangtile tileid="255" wangid="1,0,1,0,0,0,0,0"/>
   <wangtile tileid="256" wangid="1,0,1,0,0,0,1,0"/>
   <wangtile tileid="257" wangid="1,0,1,0,0,0,1,1"/>
   <wangtile tileid="258" wangid="1,0,1,0,1,0,0,0"/>
   <wangtile tileid="259" wangid="1,0,1,0,1,0,1,0"/>
   <wangtile tileid="260" wangid="1,0,1,0,1,0,1,1"/>
   <wangtile tileid="261" wangid="1,0,1,0,1,1,1,0"/>
   <wangtile tileid="262" wangid="1,0,1,0,1,1,1,1"/>
   <wangtile tileid="263" wangid="1,0,1,1,1,0,0,0"/>
   <wangtile tileid="264" wangid="1,0,1,1,1,0,1,0"/>
   <wangtile tileid="265" wangid="1,0,1,1,1,0,1,1"/>
   <wangtile tileid="266" wangid="1,0,1,1,1,1,1,0"/>
   <wangtile tileid="267" wangid="1,0,1,1,1,1,1,1"/>
   <wangtile tileid="268" wangid="1,1,1,0,0,0,0,0"/>
   <wangtile tileid="269" wangid="1,1,1,0,0,0,1,0"/>
   <wangtile tileid="270" wangid="1,1,1,0,0,0,1,1"/>
   <wangtile tileid="271" wangid="1,1,1,0,1,0,0,0"/>
   <wangtile tileid="272" wangid="1,1,1,0,1,0,1,0"/>
   <wangtile tileid="273" wangid="1,1,1,0,1,0,1,1"/>
   <wangtile tileid="274" wangid="1,1,1,0,1,1,1,0"/>
   <wangtile tileid="275" wangid="1,1,1,0,1,1,1,1"/>
   <wangtile tileid="276" wangid="1,1,1,1,1,0,0,0"/>
   <wangtile tileid="277" wangid="1,1,1,1,1,0,1,0"/>
   <wangtile tileid="278" wangid="1,1,1,1,1,0,1,1"/>
   <wangtile tileid="279" wangid="1,1,1,1,1,1,1,0"/>
   <wangtile tileid="280" wangid="1,1,1,1,1,1,1,1"/>
   <wangtile tileid="281" wangid="1,1,1,1,1,1,1,1"/>
   <wangtile tileid="282" wangid="1,1,1,1,1,1,1,1"/>
   <wangtile tileid="283" wangid="1,1,1,1,1,1,1,1"/>
   <wangtile tileid="284" wangid="1,1,1,1,1,1,1,1"/>
   <wangtile tileid="285" wangid="1,1,1,1,1,1,1,1"/>
  </wangset>
  <wangset name="Lush grass" type="mixed" tile="332">
   <wangcolor name="Lush grass" color="#ff7700" tile="-1" probability="1"/>
   <wangtile tileid="287" wangid="0,0,0,0,0,0,1,0"/>
   <wangtile tileid="288" wangid="0,0,0,0,1,0,0,0"/>
   <wangtile tileid="289" wangid="0,0,0,0,1,0,1,0"/>
   <wangtile tileid="290" wangid="0,0,0,0,1,1,1,0"/>
   <wangtile tileid="291" wangid="0,0,1,0,0,0,0,0"/>
   <wangtile tileid="292" wangid="0,0,1,0,0,0,1,0"/>
   <wangtile tileid="293" wangid="0,0,1,0,1,0,0,0"/>
   <wangtile tileid="294" wangid="0,0,1,0,1,0,1,0"/>
   <wangtile tileid="295" wangid="0,0,1,0,1,1,1,0"/>
   <wangtile tileid="296" wangid="0,0,1,1,1,0,0,0"/>
   <wangtile tileid="297" wangid="0,0,1,1,1,0,1,0"/>
   <wangtile tileid="298" wangid="0,0,1,1,1,1,1,0"/>
   <wangtile tileid="299" wangid="1,0,0,0,0,0,0,0"/>
   <wangtile tileid="300" wangid="1,0,0,0,0,0,1,0"/>
   <wangtile tileid="301" wangid="1,0,0,0,0,0,1,1"/>
   <wangtile tileid="302" wangid="1,0,0,0,1,0,0,0"/>
   <wangtile tileid="303" wangid="1,0,0,0,1,0,1,0"/>
   <wangtile tileid="304" wangid="1,0,0,0,1,0,1,1"/>
   <wangtile tileid="305" wangid="1,0,0,0,1,1,1,0"/>
   <wangtile tileid="306" wangid="1,0,0,0,1,1,1,1"/>
   <wangtile tileid="307" wangid="1,0,1,0,0,0,0,0"/>
   <wangtile tileid="308" wangid="1,0,1,0,0,0,1,0"/>
   <wangtile tileid="309" wangid="1,0,1,0,0,0,1,1"/>
   <wangtile tileid="310" wangid="1,0,1,0,1,0,0,0"/>
   <wangtile tileid="311" wangid="1,0,1,0,1,0,1,0"/>
   <wangtile tileid="312" wangid="1,0,1,0,1,0,1,1"/>
   <wangtile tileid="313" wangid="1,0,1,0,1,1,1,0"/>
   <wangtile tileid="314" wangid="1,0,1,0,1,1,1,1"/>
   <wangtile tileid="315" wangid="1,0,1,1,1,0,0,0"/>
   <wangtile tileid="316" wangid="1,0,1,1,1,0,1,0"/>
   <wangtile tileid="317" wangid="1,0,1,1,1,0,1,1"/>
   <wangtile tileid="318" wangid="1,0,1,1,1,1,1,0"/>
   <wangtile tileid="319" wangid="1,0,1,1,1,1,1,1"/>
   <wangtile tileid="320" wangid="1,1,1,0,0,0,0,0"/>
   <wangtile tileid="321" wangid="1,1,1,0,0,0,1,0"/>
   <wangtile tileid="322" wangid="1,1,1,0,0,0,1,1"/>
   <wangtile tileid="323" wangid="1,1,1,0,1,0,0,0"/>
   <wangtile tileid="324" wangid="1,1,1,0,1,0,1,0"/>
   <wangtile tileid="325" wangid="1,1,1,0,1,0,1,1"/>
   <wangtile tileid="326" wangid="1,1,1,0,1,1,1,0"/>
   <wangtile tileid="327" wangid="1,1,1,0,1,1,1,1"/>
   <wangtile tileid="328" wangid="1,1,1,1,1,0,0,0"/>
   <wangtile tileid="329" wangid="1,1,1,1,1,0,1,0"/>
   <wangtile tileid="330" wangid="1,1,1,1,1,0,1,1"/>
   <wangtile tileid="331" wangid="1,1,1,1,1,1,1,0"/>
   <wangtile tileid="332" wangid="1,1,1,1,1,1,1,1"/>
   <wangtile tileid="333" wangid="1,1,1,1,1,1,1,1"/>
   <wangtile tileid="334" wangid="1,1,1,1,1,1,1,1"/>
   <wangtile tileid="335" wangid="1,1,1,1,1,1,1,1"/>
   <wangtile tileid="336" wangid="1,1,1,1,1,1,1,1"/>
   <wangtile tileid="337" wangid="1,1,1,1,1,1,1,1"/>
  </wangset>
  <wangset name="Path" type="mixed" tile="384">
   <wangcolor name="Path" color="#ff7700" tile="-1" probability="1"/>
   <wangtile tileid="339" wangid="0,0,0,0,0,0,1,0"/>
   <wangtile tileid="340" wangid="0,0,0,0,1,0,0,0"/>
   <wangtile tileid="341" wangid="0,0,0,0,1,0,1,0"/>
   <wangtile tileid="342" wangid="0,0,0,0,1,1,1,0"/>
   <wangtile tileid="343" wangid="0,0,1,0,0,0,0,0"/>
   <wangtile tileid="344" wangid="0,0,1,0,0,0,1,0"/>
   <wangtile tileid="345" wangid="0,0,1,0,1,0,0,0"/>
   <wangtile tileid="346" wangid="0,0,1,0,1,0,1,0"/>
   <wangtile tileid="347" wangid="0,0,1,0,1,1,1,0"/>
   <wangtile tileid="348" wangid="0,0,1,1,1,0,0,0"/>
   <wangtile tileid="349" wangid="0,0,1,1,1,0,1,0"/>
   <wangtile tileid="350" wangid="0,0,1,1,1,1,1,0"/>
   <wangtile tileid="351" wangid="1,0,0,0,0,0,0,0"/>
   <wangtile tileid="352" wangid="1,0,0,0,0,0,1,0"/>
   <wangtile tileid="353" wangid="1,0,0,0,0,0,1,1"/>
   <wangtile tileid="354" wangid="1,0,0,0,1,0,0,0"/>
   <wangtile tileid="355" wangid="1,0,0,0,1,0,1,0"/>
   <wangtile tileid="356" wangid="1,0,0,0,1,0,1,1"/>
   <wangtile tileid="357" wangid="1,0,0,0,1,1,1,0"/>
   <wangtile tileid="358" wangid="1,0,0,0,1,1,1,1"/>
   <wangtile tileid="359" wangid="1,0,1,0,0,0,0,0"/>
   <wangtile tileid="360" wangid="1,0,1,0,0,0,1,0"/>
   <wangtile tileid="361" wangid="1,0,1,0,0,0,1,1"/>
   <wangtile tileid="362" wangid="1,0,1,0,1,0,0,0"/>
   <wangtile tileid="363" wangid="1,0,1,0,1,0,1,0"/>
   <wangtile tileid="364" wangid="1,0,1,0,1,0,1,1"/>
   <wangtile tileid="365" wangid="1,0,1,0,1,1,1,0"/>
   <wangtile tileid="366" wangid="1,0,1,0,1,1,1,1"/>
   <wangtile tileid="367" wangid="1,0,1,1,1,0,0,0"/>
   <wangtile tileid="368" wangid="1,0,1,1,1,0,1,0"/>
   <wangtile tileid="369" wangid="1,0,1,1,1,0,1,1"/>
   <wangtile tileid="370" wangid="1,0,1,1,1,1,1,0"/>
   <wangtile tileid="371" wangid="1,0,1,1,1,1,1,1"/>
   <wangtile tileid="372" wangid="1,1,1,0,0,0,0,0"/>
   <wangtile tileid="373" wangid="1,1,1,0,0,0,1,0"/>
   <wangtile tileid="374" wangid="1,1,1,0,0,0,1,1"/>
   <wangtile tileid="375" wangid="1,1,1,0,1,0,0,0"/>
   <wangtile tileid="376" wangid="1,1,1,0,1,0,1,0"/>
   <wangtile tileid="377" wangid="1,1,1,0,1,0,1,1"/>
   <wangtile tileid="378" wangid="1,1,1,0,1,1,1,0"/>
   <wangtile tileid="379" wangid="1,1,1,0,1,1,1,1"/>
   <wangtile tileid="380" wangid="1,1,1,1,1,0,0,0"/>
   <wangtile tileid="381" wangid="1,1,1,1,1,0,1,0"/>
   <wangtile tileid="382" wangid="1,1,1,1,1,0,1,1"/>
   <wangtile tileid="383" wangid="1,1,1,1,1,1,1,0"/>
   <wangtile tileid="384" wangid="1,1,1,1,1,1,1,1"/>
   <wangtile tileid="385" wangid="1,1,1,1,1,1,1,1"/>
   <wangtile tileid="386" wangid="1,1,1,1,1,1,1,1"/>
   <wangtile tileid="387" wangid="1,1,1,1,1,1,1,1"/>
   <wangtile tileid="388" wangid="1,1,1,1,1,1,1,1"/>
   <wangtile tileid="389" wangid="1,1,1,1,1,1,1,1"/>
  </wangset>
  <wangset name="Cobbles" type="mixed" tile="436">
   <wangcolor name="Cobbles" color="#ff7700" tile="-1" probability="1"/>
   <wangtile tileid="391" wangid="0,0,0,0,0,0,1,0"/>
   <wangtile tileid="392" wangid="0,0,0,0,1,0,0,0"/>
   <wangtile tileid="393" wangid="0,0,0,0,1,0,1,0"/>
   <wangtile tileid="394" wangid="0,0,0,0,1,1,1,0"/>
   <wangtile tileid="395" wangid="0,0,1,0,0,0,0,0"/>
   <wangtile tileid="396" wangid="0,0,1,0,0,0,1,0"/>
   <wangtile tileid="397" wangid="0,0,1,0,1,0,0,0"/>
   <wangtile tileid="398" wangid="0,0,1,0,1,0,1,0"/>
   <wangtile tileid="399" wangid="0,0,1,0,1,1,1,0"/>
   <wangtile tileid="400" wangid="0,0,1,1,1,0,0,0"/>
   <wangtile tileid="401" wangid="0,0,1,1,1,0,1,0"/>
   <wangtile tileid="402" wangid="0,0,1,1,1,1,1,0"/>
   <wangtile tileid="403" wangid="1,0,0,0,0,0,0,0"/>
   <wangtile tileid="404" wangid="1,0,0,0,0,0,1,0"/>
   <wangtile tileid="405" wangid="1,0,0,0,0,0,1,1"/>
   <wangtile tileid="406" wangid="1,0,0,0,1,0,0,0"/>
   <wangtile tileid="407" wangid="1,0,0,0,1,0,1,0"/>
   <wangtile tileid="408" wangid="1,0,0,0,1,0,1,1"/>
   <wangtile tileid="409" wangid="1,0,0,0,1,1,1,0"/>
   <wangtile tileid="410" wangid="1,0,0,0,1,1,1,1"/>
   <wangtile tileid="411" wangid="1,0,1,0,0,0,0,0"/>
   <wangtile tileid="412" wangid="1,0,1,0,0,0,1,0"/>
   <wangtile tileid="413" wangid="1,0,1,0,0,0,1,1"/>
   <wangtile tileid="414" wangid="1,0,1,0,1,0,0,0"/>
   <wangtile tileid="415" wangid="1,0,1,0,1,0,1,0"/>
   <wangtile tileid="416" wangid="1,0,1,0,1,0,1,1"/>
   <wangtile tileid="417" wangid="1,0,1,0,1,1,1,0"/>
   <wangtile tileid="418" wangid="1,0,1,0,1,1,1,1"/>
   <wangtile tileid="419" wangid="1,0,1,1,1,0,0,0"/>
   <wangtile tileid="420" wangid="1,0,1,1,1,0,1,0"/>
   <wangtile tileid="421" wangid="1,0,1,1,1,0,1,1"/>
   <wangtile tileid="422" wangid="1,0,1,1,1,1,1,0"/>
   <wangtile tileid="423" wangid="1,0,1,1,1,1,1,1"/>
   <wangtile tileid="424" wangid="1,1,1,0,0,0,0,0"/>
   <wangtile tileid="425" wangid="1,1,1,0,0,0,1,0"/>
   <wangtile tileid="426" wangid="1,1,1,0,0,0,1,1"/>
   <wangtile tileid="427" wangid="1,1,1,0,1,0,0,0"/>
   <wangtile tileid="428" wangid="1,1,1,0,1,0,1,0"/>
   <wangtile tileid="429" wangid="1,1,1,0,1,0,1,1"/>
   <wangtile tileid="430" wangid="1,1,1,0,1,1,1,0"/>
   <wangtile tileid="431" wangid="1,1,1,0,1,1,1,1"/>
   <wangtile tileid="432" wangid="1,1,1,1,1,0,0,0"/>
   <wangtile tileid="433" wangid="1,1,1,1,1,0,1,0"/>
   <wangtile tileid="434" wangid="1,1,1,1,1,0,1,1"/>
   <wangtile tileid="435" wangid="1,1,1,1,1,1,1,0"/>
   <wangtile tileid="436" wangid="1,1,1,1,1,1,1,1"/>
   <wangtile tileid="437" wangid="1,1,1,1,1,1,1,1"/>
   <wangtile tileid="438" wangid="1,1,1,1,1,1,1,1"/>
   <wangtile tileid="439" wangid="1,1,1,1,1,1,1,1"/>
   <wangtile tileid="440" wangid="1,1,1,1,1,1,1,1"/>
   <wangtile tileid="441" wangid="1,1,1,1,1,1,1,1"/>
  </wangset>
  <wangset name="Soil" type="mixed" tile="488">
   <wangcolor name="Soil" color="#ff7700" tile="-1" probability="1"/>
   <wangtile tileid="443" wangid="0,0,0,0,0,0,1,0"/>
   <wangtile tileid="444" wangid="0,0,0,0,1,0,0,0"/>
   <wangtile tileid="445" wangid="0,0,0,0,1,0,1,0"/>
   <wangtile tileid="446" wangid="0,0,0,0,1,1,1,0"/>
   <wangtile tileid="447" wangid="0,0,1,0,0,0,0,0"/>
   <wangtile tileid="448" wangid="0,0,1,0,0,0,1,0"/>
   <wangtile tileid="449" wangid="0,0,1,0,1,0,0,0"/>
   <wangtile tileid="450" wangid="0,0,1,0,1,0,1,0"/>
   <wangtile tileid="451" wangid="0,0,1,0,1,1,1,0"/>
   <wangtile tileid="452" wangid="0,0,1,1,1,0,0,0"/>
   <wangtile tileid="453" wangid="0,0,1,1,1,0,1,0"/>
   <wangtile tileid="454" wangid="0,0,1,1,1,1,1,0"/>
   <wangtile tileid="455" wangid="1,0,0,0,0,0,0,0"/>
   <wangtile tileid="456" wangid="1,0,0,0,0,0,1,0"/>
   <wangtile tileid="457" wangid="1,0,0,0,0,0,1,1"/>
   <wangtile tileid="458" wangid="1,0,0,0,1,0,0,0"/>
   <wangtile tileid="459" wangid="1,0,0,0,1,0,1,0"/>
   <wangtile tileid="460" wangid="1,0,0,0,1,0,1,1"/>
   <wangtile tileid="461" wangid="1,0,0,0,1,1,1,0"/>
   <wangtile tileid="462" wangid="1,0,0,0,1,1,1,1"/>
   <wangtile tileid="463" wangid="1,0,1,0,0,0,0,0"/>
   <wangtile tileid="464" wangid="1,0,1,0,0,0,1,0"/>
   <wangtile tileid="465" wangid="1,0,1,0,0,0,1,1"/>
   <wangtile tileid="466" wangid="1,0,1,0,1,0,0,0"/>
   <wangtile tileid="467" wangid="1,0,1,0,1,0,1,0"/>
   <wangtile tileid="468" wangid="1,0,1,0,1,0,1,1"/>
   <wangtile tileid="469" wangid="1,0,1,0,1,1,1,0"/>
   <wangtile tileid="470" wangid="1,0,1,0,1,1,1,1"/>
   <wangtile tileid="471" wangid="1,0,1,1,1,0,0,0"/>
   <wangtile tileid="472" wangid="1,0,1,1,1,0,1,0"/>
   <wangtile tileid="473" wangid="1,0,1,1,1,0,1,1"/>
   <wangtile tileid="474" wangid="1,0,1,1,1,1,1,0"/>
   <wangtile tileid="475" wangid="1,0,1,1,1,1,1,1"/>
   <wangtile tileid="476" wangid="1,1,1,0,0,0,0,0"/>
   <wangtile tileid="477" wangid="1,1,1,0,0,0,1,0"/>
   <wangtile tileid="478" wangid="1,1,1,0,0,0,1,1"/>
   <wangtile tileid="479" wangid="1,1,1,0,1,0,0,0"/>
   <wangtile tileid="480" wangid="1,1,1,0,1,0,1,0"/>
   <wangtile tileid="481" wangid="1,1,1,0,1,0,1,1"/>
   <wangtile tileid="482" wangid="1,1,1,0,1,1,1,0"/>
   <wangtile tileid="483" wangid="1,1,1,0,1,1,1,1"/>
   <wangtile tileid="484" wangid="1,1,1,1,1,0,0,0"/>
   <wangtile tileid="485" wangid="1,1,1,1,1,0,1,0"/>
   <wangtile tileid="486" wangid="1,1,1,1,1,0,1,1"/>
   <wangtile tileid="487" wangid="1,1,1,1,1,1,1,0"/>
   <wangtile tileid="488" wangid="1,1,1,1,1,1,1,1"/>
   <wangtile tileid="489" wangid="1,1,1,1,1,1,1,1"/>
   <wangtile tileid="490" wangid="1,1,1,1,1,1,1,1"/>
   <wangtile tileid="491" wangid="1,1,1,1,1,1,1,1"/>
   <wangtile tileid="492" wangid="1,1,1,1,1,1,1,1"/>
   <wangtile tileid="493" wangid="1,1,1,1,1,1,1,1"/>
  </wangset>
  <wangset name="Highland" type="mixed" tile="540">
   <wangcolor name="Highland" color="#ff7700" tile="-1" probability="1"/>
   <wangtile tileid="495" wangid="0,0,0,0,0,0,1,0"/>
   <wangtile tileid="496" wangid="0,0,0,0,1,0,0,0"/>
   <wangtile tileid="497" wangid="0,0,0,0,1,0,1,0"/>
   <wangtile tileid="498" wangid="0,0,0,0,1,1,1,0"/>
   <wangtile tileid="499" wangid="0,0,1,0,0,0,0,0"/>
   <wangtile tileid="500" wangid="0,0,1,0,0,0,1,0"/>
   <wangtile tileid="501" wangid="0,0,1,0,1,0,0,0"/>
   <wangtile tileid="502" wangid="0,0,1,0,1,0,1,0"/>
   <wangtile tileid="503" wangid="0,0,1,0,1,1,1,0"/>
   <wangtile tileid="504" wangid="0,0,1,1,1,0,0,0"/>
   <wangtile tileid="505" wangid="0,0,1,1,1,0,1,0"/>
   <wangtile tileid="506" wangid="0,0,1,1,1,1,1,0"/>
   <wangtile tileid="507" wangid="1,0,0,0,0,0,0,0"/>
   <wangtile tileid="508" wangid="1,0,0,0,0,0,1,0"/>
   <wangtile tileid="509" wangid="1,0,0,0,0,0,1,1"/>
   <wangtile tileid="510" wangid="1,0,0,0,1,0,0,0"/>
   <wangtile tileid="511" wangid="1,0,0,0,1,0,1,0"/>
   <wangtile tileid="512" wangid="1,0,0,0,1,0,1,1"/>
   <wangtile tileid="513" wangid="1,0,0,0,1,1,1,0"/>
   <wangtile tileid="514" wangid="1,0,0,0,1,1,1,1"/>
   <wangtile tileid="515" wangid="1,0,1,0,0,0,0,0"/>
   <wangtile tileid="516" wangid="1,0,1,0,0,0,1,0"/>
   <wangtile tileid="517" wangid="1,0,1,0,0,0,1,1"/>
   <wangtile tileid="518" wangid="1,0,1,0,1,0,0,0"/>
   <wangtile tileid="519" wangid="1,0,1,0,1,0,1,0"/>
   <wangtile tileid="520" wangid="1,0,1,0,1,0,1,1"/>
   <wangtile tileid="521" wangid="1,0,1,0,1,1,1,0"/>
   <wangtile tileid="522" wangid="1,0,1,0,1,1,1,1"/>
   <wangtile tileid="523" wangid="1,0,1,1,1,0,0,0"/>
   <wangtile tileid="524" wangid="1,0,1,1,1,0,1,0"/>
   <wangtile tileid="525" wangid="1,0,1,1,1,0,1,1"/>
   <wangtile tileid="526" wangid="1,0,1,1,1,1,1,0"/>
   <wangtile tileid="527" wangid="1,0,1,1,1,1,1,1"/>
   <wangtile tileid="528" wangid="1,1,1,0,0,0,0,0"/>
   <wangtile tileid="529" wangid="1,1,1,0,0,0,1,0"/>
   <wangtile tileid="530" wangid="1,1,1,0,0,0,1,1"/>
   <wangtile tileid="531" wangid="1,1,1,0,1,0,0,0"/>
   <wangtile tileid="532" wangid="1,1,1,0,1,0,1,0"/>
   <wangtile tileid="533" wangid="1,1,1,0,1,0,1,1"/>
   <wangtile tileid="534" wangid="1,1,1,0,1,1,1,0"/>
   <wangtile tileid="535" wangid="1,1,1,0,1,1,1,1"/>
   <wangtile tileid="536" wangid="1,1,1,1,1,0,0,0"/>
   <wangtile tileid="537" wangid="1,1,1,1,1,0,1,0"/>
   <wangtile tileid="538" wangid="1,1,1,1,1,0,1,1"/>
   <wangtile tileid="539" wangid="1,1,1,1,1,1,1,0"/>
   <wangtile tileid="540" wangid="1,1,1,1,1,1,1,1"/>
   <wangtile tileid="541" wangid="1,1,1,1,1,1,1,1"/>
   <wangtile tileid="542" wangid="1,1,1,1,1,1,1,1"/>
   <wangtile tileid="543" wangid="1,1,1,1,1,1,1,1"/>
   <wangtile tileid="544" wangid="1,1,1,1,1,1,1,1"/>
   <wangtile tileid="545" wangid="1,1,1,1,1,1,1,1"/>
  </wangset>
  <wangset name="Summit" type="mixed" tile="592">
   <wangcolor name="Summit" color="#ff7700" tile="-1" probability="1"/>
   <wangtile tileid="547" wangid="0,0,0,0,0,0,1,0"/>
   <wangtile tileid="548" wangid="0,0,0,0,1,0,0,0"/>
   <wangtile tileid="549" wangid="0,0,0,0,1,0,1,0"/>
   <wangtile tileid="550" wangid="0,0,0,0,1,1,1,0"/>
   <wangtile tileid="551" wangid="0,0,1,0,0,0,0,0"/>
   <wangtile tileid="552" wangid="0,0,1,0,0,0,1,0"/>
   <wangtile tileid="553" wangid="0,0,1,0,1,0,0,0"/>
   <wangtile tileid="554" wangid="0,0,1,0,1,0,1,0"/>
   <wangtile tileid="555" wangid="0,0,1,0,1,1,1,0"/>
   <wangtile tileid="556" wangid="0,0,1,1,1,0,0,0"/>
   <wangtile tileid="557" wangid="0,0,1,1,1,0,1,0"/>
   <wangtile tileid="558" wangid="0,0,1,1,1,1,1,0"/>
   <wangtile tileid="559" wangid="1,0,0,0,0,0,0,0"/>
   <wangtile tileid="560" wangid="1,0,0,0,0,0,1,0"/>
   <wangtile tileid="561" wangid="1,0,0,0,0,0,1,1"/>
   <wangtile tileid="562" wangid="1,0,0,0,1,0,0,0"/>
   <wangtile tileid="563" wangid="1,0,0,0,1,0,1,0"/>
   <wangtile tileid="564" wangid="1,0,0,0,1,0,1,1"/>
   <wangtile tileid="565" wangid="1,0,0,0,1,1,1,0"/>
   <wangtile tileid="566" wangid="1,0,0,0,1,1,1,1"/>
   <wangtile tileid="567" wangid="1,0,1,0,0,0,0,0"/>
   <wangtile tileid="568" wangid="1,0,1,0,0,0,1,0"/>
   <wangtile tileid="569" wangid="1,0,1,0,0,0,1,1"/>
   <wangtile tileid="570" wangid="1,0,1,0,1,0,0,0"/>
   <wangtile tileid="571" wangid="1,0,1,0,1,0,1,0"/>
   <wangtile tileid="572" wangid="1,0,1,0,1,0,1,1"/>
   <wangtile tileid="573" wangid="1,0,1,0,1,1,1,0"/>
   <wangtile tileid="574" wangid="1,0,1,0,1,1,1,1"/>
   <wangtile tileid="575" wangid="1,0,1,1,1,0,0,0"/>
   <wangtile tileid="576" wangid="1,0,1,1,1,0,1,0"/>
   <wangtile tileid="577" wangid="1,0,1,1,1,0,1,1"/>
   <wangtile tileid="578" wangid="1,0,1,1,1,1,1,0"/>
   <wangtile tileid="579" wangid="1,0,1,1,1,1,1,1"/>
   <wangtile tileid="580" wangid="1,1,1,0,0,0,0,0"/>
   <wangtile tileid="581" wangid="1,1,1,0,0,0,1,0"/>
   <wangtile tileid="582" wangid="1,1,1,0,0,0,1,1"/>
   <wangtile tileid="583" wangid="1,1,1,0,1,0,0,0"/>
   <wangtile tileid="584" wangid="1,1,1,0,1,0,1,0"/>
   <wangtile tileid="585" wangid="1,1,1,0,1,0,1,1"/>
   <wangtile tileid="586" wangid="1,1,1,0,1,1,1,0"/>
   <wangtile tileid="587" wangid="1,1,1,0,1,1,1,1"/>
   <wangtile tileid="588" wangid="1,1,1,1,1,0,0,0"/>
   <wangtile tileid="589" wangid="1,1,1,1,1,0,1,0"/>
   <wangtile tileid="590" wangid="1,1,1,1,1,0,1,1"/>
   <wangtile tileid="591" wangid="1,1,1,1,1,1,1,0"/>
   <wangtile tileid="592" wangid="1,1,1,1,1,1,1,1"/>
   <wangtile tileid="593" wangid="1,1,1,1,1,1,1,1"/>
   <wangtile tileid="594" wangid="1,1,1,1,1,1,1,1"/>
   <wangtile tileid="595" wangid="1,1,1,1,1,1,1,1"/>
   <wangtile tileid="596" wangid="1,1,1,1,1,1,1,1"/>
   <wangtile tileid="597" wangid="1,1,1,1,1,1,1,1"/>
  </wangset>
  <wangset name="Cave rock" type="mixed" tile="644">
   <wangcolor name="Cave rock" color="#ff7700" tile="-1" probability="1"/>
   <wangtile tileid="599" wangid="0,0,0,0,0,0,1,0"/>
   <wangtile tileid="600" wangid="0,0,0,0,1,0,0,0"/>
   <wangtile tileid="601" wangid="0,0,0,0,1,0,1,0"/>
   <wangtile tileid="602" wangid="0,0,0,0,1,1,1,0"/>
   <wangtile tileid="603" wangid="0,0,1,0,0,0,0,0"/>
   <wangtile tileid="604" wangid="0,0,1,0,0,0,1,0"/>
   <wangtile tileid="605" wangid="0,0,1,0,1,0,0,0"/>
   <wangtile tileid="606" wangid="0,0,1,0,1,0,1,0"/>
   <wangtile tileid="607" wangid="0,0,1,0,1,1,1,0"/>
   <wangtile tileid="608" wangid="0,0,1,1,1,0,0,0"/>
   <wangtile tileid="609" wangid="0,0,1,1,1,0,1,0"/>
   <wangtile tileid="610" wangid="0,0,1,1,1,1,1,0"/>
   <wangtile tileid="611" wangid="1,0,0,0,0,0,0,0"/>
   <wangtile tileid="612" wangid="1,0,0,0,0,0,1,0"/>
   <wangtile tileid="613" wangid="1,0,0,0,0,0,1,1"/>
   <wangtile tileid="614" wangid="1,0,0,0,1,0,0,0"/>
   <wangtile tileid="615" wangid="1,0,0,0,1,0,1,0"/>
   <wangtile tileid="616" wangid="1,0,0,0,1,0,1,1"/>
   <wangtile tileid="617" wangid="1,0,0,0,1,1,1,0"/>
   <wangtile tileid="618" wangid="1,0,0,0,1,1,1,1"/>
   <wangtile tileid="619" wangid="1,0,1,0,0,0,0,0"/>
   <wangtile tileid="620" wangid="1,0,1,0,0,0,1,0"/>
   <wangtile tileid="621" wangid="1,0,1,0,0,0,1,1"/>
   <wangtile tileid="622" wangid="1,0,1,0,1,0,0,0"/>
   <wangtile tileid="623" wangid="1,0,1,0,1,0,1,0"/>
   <wangtile tileid="624" wangid="1,0,1,0,1,0,1,1"/>
   <wangtile tileid="625" wangid="1,0,1,0,1,1,1,0"/>
   <wangtile tileid="626" wangid="1,0,1,0,1,1,1,1"/>
   <wangtile tileid="627" wangid="1,0,1,1,1,0,0,0"/>
   <wangtile tileid="628" wangid="1,0,1,1,1,0,1,0"/>
   <wangtile tileid="629" wangid="1,0,1,1,1,0,1,1"/>
   <wangtile tileid="630" wangid="1,0,1,1,1,1,1,0"/>
   <wangtile tileid="631" wangid="1,0,1,1,1,1,1,1"/>
   <wangtile tileid="632" wangid="1,1,1,0,0,0,0,0"/>
   <wangtile tileid="633" wangid="1,1,1,0,0,0,1,0"/>
   <wangtile tileid="634" wangid="1,1,1,0,0,0,1,1"/>
   <wangtile tileid="635" wangid="1,1,1,0,1,0,0,0"/>
   <wangtile tileid="636" wangid="1,1,1,0,1,0,1,0"/>
   <wangtile tileid="637" wangid="1,1,1,0,1,0,1,1"/>
   <wangtile tileid="638" wangid="1,1,1,0,1,1,1,0"/>
   <wangtile tileid="639" wangid="1,1,1,0,1,1,1,1"/>
   <wangtile tileid="640" wangid="1,1,1,1,1,0,0,0"/>
   <wangtile tileid="641" wangid="1,1,1,1,1,0,1,0"/>
   <wangtile tileid="642" wangid="1,1,1,1,1,0,1,1"/>
   <wangtile tileid="643" wangid="1,1,1,1,1,1,1,0"/>
   <wangtile tileid="644" wangid="1,1,1,1,1,1,1,1"/>
   <wangtile tileid="645" wangid="1,1,1,1,1,1,1,1"/>
   <wangtile tileid="646" wangid="1,1,1,1,1,1,1,1"/>
   <wangtile tileid="647" wangid="1,1,1,1,1,1,1,1"/>
   <wangtile tileid="648" wangid="1,1,1,1,1,1,1,1"/>
   <wangtile tileid="649" wangid="1,1,1,1,1,1,1,1"/>
  </wangset>
  <wangset name="Cave pool" type="mixed" tile="696">
   <wangcolor name="Cave pool" color="#ff7700" tile="-1" probability="1"/>
   <wangtile tileid="651" wangid="0,0,0,0,0,0,1,0"/>
   <wangtile tileid="652" wangid="0,0,0,0,1,0,0,0"/>
   <wangtile tileid="653" wangid="0,0,0,0,1,0,1,0"/>
   <wangtile tileid="654" wangid="0,0,0,0,1,1,1,0"/>
   <wangtile tileid="655" wangid="0,0,1,0,0,0,0,0"/>
   <wangtile tileid="656" wangid="0,0,1,0,0,0,1,0"/>
   <wangtile tileid="657" wangid="0,0,1,0,1,0,0,0"/>
   <wangtile tileid="658" wangid="0,0,1,0,1,0,1,0"/>
   <wangtile tileid="659" wangid="0,0,1,0,1,1,1,0"/>
   <wangtile tileid="660" wangid="0,0,1,1,1,0,0,0"/>
   <wangtile tileid="661" wangid="0,0,1,1,1,0,1,0"/>
   <wangtile tileid="662" wangid="0,0,1,1,1,1,1,0"/>
   <wangtile tileid="663" wangid="1,0,0,0,0,0,0,0"/>
   <wangtile tileid="664" wangid="1,0,0,0,0,0,1,0"/>
   <wangtile tileid="665" wangid="1,0,0,0,0,0,1,1"/>
   <wangtile tileid="666" wangid="1,0,0,0,1,0,0,0"/>
   <wangtile tileid="667" wangid="1,0,0,0,1,0,1,0"/>
   <wangtile tileid="668" wangid="1,0,0,0,1,0,1,1"/>
   <wangtile tileid="669" wangid="1,0,0,0,1,1,1,0"/>
   <wangtile tileid="670" wangid="1,0,0,0,1,1,1,1"/>
   <wangtile tileid="671" wangid="1,0,1,0,0,0,0,0"/>
   <wangtile tileid="672" wangid="1,0,1,0,0,0,1,0"/>
   <wangtile tileid="673" wangid="1,0,1,0,0,0,1,1"/>
   <wangtile tileid="674" wangid="1,0,1,0,1,0,0,0"/>
   <wangtile tileid="675" wangid="1,0,1,0,1,0,1,0"/>
   <wangtile tileid="676" wangid="1,0,1,0,1,0,1,1"/>
   <wangtile tileid="677" wangid="1,0,1,0,1,1,1,0"/>
   <wangtile tileid="678" wangid="1,0,1,0,1,1,1,1"/>
   <wangtile tileid="679" wangid="1,0,1,1,1,0,0,0"/>
   <wangtile tileid="680" wangid="1,0,1,1,1,0,1,0"/>
   <wangtile tileid="681" wangid="1,0,1,1,1,0,1,1"/>
   <wangtile tileid="682" wangid="1,0,1,1,1,1,1,0"/>
   <wangtile tileid="683" wangid="1,0,1,1,1,1,1,1"/>
   <wangtile tileid="684" wangid="1,1,1,0,0,0,0,0"/>
   <wangtile tileid="685" wangid="1,1,1,0,0,0,1,0"/>
   <wangtile tileid="686" wangid="1,1,1,0,0,0,1,1"/>
   <wangtile tileid="687" wangid="1,1,1,0,1,0,0,0"/>
   <wangtile tileid="688" wangid="1,1,1,0,1,0,1,0"/>
   <wangtile tileid="689" wangid="1,1,1,0,1,0,1,1"/>
   <wangtile tileid="690" wangid="1,1,1,0,1,1,1,0"/>
   <wangtile tileid="691" wangid="1,1,1,0,1,1,1,1"/>
   <wangtile tileid="692" wangid="1,1,1,1,1,0,0,0"/>
   <wangtile tileid="693" wangid="1,1,1,1,1,0,1,0"/>
   <wangtile tileid="694" wangid="1,1,1,1,1,0,1,1"/>
   <wangtile tileid="695" wangid="1,1,1,1,1,1,1,0"/>
   <wangtile tileid="696" wangid="1,1,1,1,1,1,1,1"/>
   <wangtile tileid="697" wangid="1,1,1,1,1,1,1,1"/>
   <wangtile tileid="698" wangid="1,1,1,1,1,1,1,1"/>
   <wangtile tileid="699" wangid="1,1,1,1,1,1,1,1"/>
   <wangtile tileid="700" wangid="1,1,1,1,1,1,1,1"/>
   <wangtile tileid="701" wangid="1,1,1,1,1,1,1,1"/>
  </wangset>
  <wangset name="Flagstones" type="mixed" tile="748">
   <wangcolor name="Flagstones" color="#ff7700" tile="-1" probability="1"/>
   <wangtile tileid="703" wangid="0,0,0,0,0,0,1,0"/>
   <wangtile tileid="704" wangid="0,0,0,0,1,0,0,0"/>
   <wangtile tileid="705" wangid="0,0,0,0,1,0,1,0"/>
   <wangtile tileid="706" wangid="0,0,0,0,1,1,1,0"/>
   <wangtile tileid="707" wangid="0,0,1,0,0,0,0,0"/>
   <wangtile tileid="708" wangid="0,0,1,0,0,0,1,0"/>
   <wangtile tileid="709" wangid="0,0,1,0,1,0,0,0"/>
   <wangtile tileid="710" wangid="0,0,1,0,1,0,1,0"/>
   <wangtile tileid="711" wangid="0,0,1,0,1,1,1,0"/>
   <wangtile tileid="712" wangid="0,0,1,1,1,0,0,0"/>
   <wangtile tileid="713" wangid="0,0,1,1,1,0,1,0"/>
   <wangtile tileid="714" wangid="0,0,1,1,1,1,1,0"/>
   <wangtile tileid="715" wangid="1,0,0,0,0,0,0,0"/>
   <wangtile tileid="716" wangid="1,0,0,0,0,0,1,0"/>
   <wangtile tileid="717" wangid="1,0,0,0,0,0,1,1"/>
   <wangtile tileid="718" wangid="1,0,0,0,1,0,0,0"/>
   <wangtile tileid="719" wangid="1,0,0,0,1,0,1,0"/>
   <wangtile tileid="720" wangid="1,0,0,0,1,0,1,1"/>
   <wangtile tileid="721" wangid="1,0,0,0,1,1,1,0"/>
   <wangtile tileid="722" wangid="1,0,0,0,1,1,1,1"/>
   <wangtile tileid="723" wangid="1,0,1,0,0,0,0,0"/>
   <wangtile tileid="724" wangid="1,0,1,0,0,0,1,0"/>
   <wangtile tileid="725" wangid="1,0,1,0,0,0,1,1"/>
   <wangtile tileid="726" wangid="1,0,1,0,1,0,0,0"/>
   <wangtile tileid="727" wangid="1,0,1,0,1,0,1,0"/>
   <wangtile tileid="728" wangid="1,0,1,0,1,0,1,1"/>
   <wangtile tileid="729" wangid="1,0,1,0,1,1,1,0"/>
   <wangtile tileid="730" wangid="1,0,1,0,1,1,1,1"/>
   <wangtile tileid="731" wangid="1,0,1,1,1,0,0,0"/>
   <wangtile tileid="732" wangid="1,0,1,1,1,0,1,0"/>
   <wangtile tileid="733" wangid="1,0,1,1,1,0,1,1"/>
   <wangtile tileid="734" wangid="1,0,1,1,1,1,1,0"/>
   <wangtile tileid="735" wangid="1,0,1,1,1,1,1,1"/>
   <wangtile tileid="736" wangid="1,1,1,0,0,0,0,0"/>
   <wangtile tileid="737" wangid="1,1,1,0,0,0,1,0"/>
   <wangtile tileid="738" wangid="1,1,1,0,0,0,1,1"/>
   <wangtile tileid="739" wangid="1,1,1,0,1,0,0,0"/>
   <wangtile tileid="740" wangid="1,1,1,0,1,0,1,0"/>
   <wangtile tileid="741" wangid="1,1,1,0,1,0,1,1"/>
   <wangtile tileid="742" wangid="1,1,1,0,1,1,1,0"/>
   <wangtile tileid="743" wangid="1,1,1,0,1,1,1,1"/>
   <wangtile tileid="744" wangid="1,1,1,1,1,0,0,0"/>
   <wangtile tileid="745" wangid="1,1,1,1,1,0,1,0"/>
   <wangtile tileid="746" wangid="1,1,1,1,1,0,1,1"/>
   <wangtile tileid="747" wangid="1,1,1,1,1,1,1,0"/>
   <wangtile tileid="748" wangid="1,1,1,1,1,1,1,1"/>
   <wangtile tileid="749" wangid="1,1,1,1,1,1,1,1"/>
   <wangtile tileid="750" wangid="1,1,1,1,1,1,1,1"/>
   <wangtile tileid="751" wangid="1,1,1,1,1,1,1,1"/>
   <wangtile tileid="752" wangid="1,1,1,1,1,1,1,1"/>
   <wangtile tileid="753" wangid="1,1,1,1,1,1,1,1"/>
  </wangset>
 </wangsets>
</tileset>

<?xml version="1.0" encoding="UTF-8"?>
<annotation-spec>
  <head>
    <valuetype-def>
      <valueset name="det">
        <value-el>the</value-el>
        <value-el>a</value-el>
        <value-el>that</value-el>
        <value-el>none</value-el>
      </valueset>
      <valueset name="head">
        <value-el>noun</value-el>
        <value-el>one</value-el>
        <value-el>it</value-el>
        <value-el>that</value-el>
        <value-el>none</value-el>
      </valueset>
      <valueset name="mod">
        <value-el>+</value-el>
        <value-el>-</value-el>
      </valueset>
      <valueset name="role">
        <value-el>AGENT</value-el>
        <value-el>PATIENT</value-el>
        <value-el>COMP</value-el>
        <value-el>ADJUNCT</value-el>
      </valueset>
    </valuetype-def>
  </head>
  <body>
    <group name="f">
      <track-spec name="words" type="primary">
        <attribute name="token" valuetype="String" display="true"/>
      </track-spec>
      <track-spec name="mentions" type="span" ref="f.words">
        <attribute name="referent" valuetype="String" display="true"/>
        <attribute name="det" valuetype="det"/>
        <attribute name="head" valuetype="head"/>
        <attribute name="mod" valuetype="mod"/>
        <attribute name="role" valuetype="role"/>
        <attribute name="subject" valuetype="Boolean"/>
        <attribute name="exclude" valuetype="String"/>
        <attribute name="status">
          <value-el>by hand</value-el>
          <value-el>accepted</value-el>
          <value-el>corrected</value-el>
          <value-el>proposed</value-el>
          <value-el>rejected</value-el>
        </attribute>
        <attribute name="proposal" valuetype="String"/>
        <attribute name="parsed" valuetype="String"/>
      </track-spec>
      <track-spec name="mentions.2" type="span" ref="f.words">
        <attribute name="referent" valuetype="String" display="true"/>
        <attribute name="det" valuetype="det"/>
        <attribute name="head" valuetype="head"/>
        <attribute name="mod" valuetype="mod"/>
        <attribute name="role" valuetype="role"/>
        <attribute name="subject" valuetype="Boolean"/>
        <attribute name="exclude" valuetype="String"/>
        <attribute name="status">
          <value-el>by hand</value-el>
          <value-el>accepted</value-el>
          <value-el>corrected</value-el>
          <value-el>proposed</value-el>
          <value-el>rejected</value-el>
        </attribute>
        <attribute name="proposal" valuetype="String"/>
        <attribute name="parsed" valuetype="String"/>
      </track-spec>
      <track-spec name="mentions.3" type="span" ref="f.words">
        <attribute name="referent" valuetype="String" display="true"/>
        <attribute name="det" valuetype="det"/>
        <attribute name="head" valuetype="head"/>
        <attribute name="mod" valuetype="mod"/>
        <attribute name="role" valuetype="role"/>
        <attribute name="subject" valuetype="Boolean"/>
        <attribute name="exclude" valuetype="String"/>
        <attribute name="status">
          <value-el>by hand</value-el>
          <value-el>accepted</value-el>
          <value-el>corrected</value-el>
          <value-el>proposed</value-el>
          <value-el>rejected</value-el>
        </attribute>
        <attribute name="proposal" valuetype="String"/>
        <attribute name="parsed" valuetype="String"/>
      </track-spec>
      <track-spec name="mentions.4" type="span" ref="f.words">
        <attribute name="referent" valuetype="String" display="true"/>
        <attribute name="det" valuetype="det"/>
        <attribute name="head" valuetype="head"/>
        <attribute name="mod" valuetype="mod"/>
        <attribute name="role" valuetype="role"/>
        <attribute name="subject" valuetype="Boolean"/>
        <attribute name="exclude" valuetype="String"/>
        <attribute name="status">
          <value-el>by hand</value-el>
          <value-el>accepted</value-el>
          <value-el>corrected</value-el>
          <value-el>proposed</value-el>
          <value-el>rejected</value-el>
        </attribute>
        <attribute name="proposal" valuetype="String"/>
        <attribute name="parsed" valuetype="String"/>
      </track-spec>
      <track-spec name="mentions.5" type="span" ref="f.words">
        <attribute name="referent" valuetype="String" display="true"/>
        <attribute name="det" valuetype="det"/>
        <attribute name="head" valuetype="head"/>
        <attribute name="mod" valuetype="mod"/>
        <attribute name="role" valuetype="role"/>
        <attribute name="subject" valuetype="Boolean"/>
        <attribute name="exclude" valuetype="String"/>
        <attribute name="status">
          <value-el>by hand</value-el>
          <value-el>accepted</value-el>
          <value-el>corrected</value-el>
          <value-el>proposed</value-el>
          <value-el>rejected</value-el>
        </attribute>
        <attribute name="proposal" valuetype="String"/>
        <attribute name="parsed" valuetype="String"/>
      </track-spec>
      <track-spec name="units" type="span" ref="f.words"/>
    </group>
    <group name="g">
      <track-spec name="words" type="primary">
        <attribute name="token" valuetype="String" display="true"/>
      </track-spec>
      <track-spec name="mentions" type="span" ref="g.words">
        <attribute name="referent" valuetype="String" display="true"/>
        <attribute name="det" valuetype="det"/>
        <attribute name="head" valuetype="head"/>
        <attribute name="mod" valuetype="mod"/>
        <attribute name="role" valuetype="role"/>
        <attribute name="subject" valuetype="Boolean"/>
        <attribute name="exclude" valuetype="String"/>
        <attribute name="status">
          <value-el>by hand</value-el>
          <value-el>accepted</value-el>
          <value-el>corrected</value-el>
          <value-el>proposed</value-el>
          <value-el>rejected</value-el>
        </attribute>
        <attribute name="proposal" valuetype="String"/>
        <attribute name="parsed" valuetype="String"/>
      </track-spec>
      <track-spec name="mentions.2" type="span" ref="g.words">
        <attribute name="referent" valuetype="String" display="true"/>
        <attribute name="det" valuetype="det"/>
        <attribute name="head" valuetype="head"/>
        <attribute name="mod" valuetype="mod"/>
        <attribute name="role" valuetype="role"/>
        <attribute name="subject" valuetype="Boolean"/>
        <attribute name="exclude" valuetype="String"/>
        <attribute name="status">
          <value-el>by hand</value-el>
          <value-el>accepted</value-el>
          <value-el>corrected</value-el>
          <value-el>proposed</value-el>
          <value-el>rejected</value-el>
        </attribute>
        <attribute name="proposal" valuetype="String"/>
        <attribute name="parsed" valuetype="String"/>
      </track-spec>
      <track-spec name="mentions.3" type="span" ref="g.words">
        <attribute name="referent" valuetype="String" display="true"/>
        <attribute name="det" valuetype="det"/>
        <attribute name="head" valuetype="head"/>
        <attribute name="mod" valuetype="mod"/>
        <attribute name="role" valuetype="role"/>
        <attribute name="subject" valuetype="Boolean"/>
        <attribute name="exclude" valuetype="String"/>
        <attribute name="status">
          <value-el>by hand</value-el>
          <value-el>accepted</value-el>
          <value-el>corrected</value-el>
          <value-el>proposed</value-el>
          <value-el>rejected</value-el>
        </attribute>
        <attribute name="proposal" valuetype="String"/>
        <attribute name="parsed" valuetype="String"/>
      </track-spec>
      <track-spec name="mentions.4" type="span" ref="g.words">
        <attribute name="referent" valuetype="String" display="true"/>
        <attribute name="det" valuetype="det"/>
        <attribute name="head" valuetype="head"/>
        <attribute name="mod" valuetype="mod"/>
        <attribute name="role" valuetype="role"/>
        <attribute name="subject" valuetype="Boolean"/>
        <attribute name="exclude" valuetype="String"/>
        <attribute name="status">
          <value-el>by hand</value-el>
          <value-el>accepted</value-el>
          <value-el>corrected</value-el>
          <value-el>proposed</value-el>
          <value-el>rejected</value-el>
        </attribute>
        <attribute name="proposal" valuetype="String"/>
        <attribute name="parsed" valuetype="String"/>
      </track-spec>
      <track-spec name="mentions.5" type="span" ref="g.words">
        <attribute name="referent" valuetype="String" display="true"/>
        <attribute name="det" valuetype="det"/>
        <attribute name="head" valuetype="head"/>
        <attribute name="mod" valuetype="mod"/>
        <attribute name="role" valuetype="role"/>
        <attribute name="subject" valuetype="Boolean"/>
        <attribute name="exclude" valuetype="String"/>
        <attribute name="status">
          <value-el>by hand</value-el>
          <value-el>accepted</value-el>
          <value-el>corrected</value-el>
          <value-el>proposed</value-el>
          <value-el>rejected</value-el>
        </attribute>
        <attribute name="proposal" valuetype="String"/>
        <attribute name="parsed" valuetype="String"/>
      </track-spec>
      <track-spec name="units" type="span" ref="g.words"/>
    </group>
  </body>
</annotation-spec>

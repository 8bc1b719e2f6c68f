<?xml version="1.0" encoding="ISO-8859-1"?>
<annotation-spec>
  <head>
    <valuetype-def>
      <valueset name="choiceType">
        <value-el color="#9999FF">1</value-el>
        <value-el color="#66FF66">2</value-el>
        <value-el color="#CCCCCC">equal</value-el>
      </valueset>
    </valuetype-def>
  </head>
  <body>
    <track-spec name="speaker.words" type="primary">
      <attribute name="token" valuetype="String"/>
    </track-spec>
    <track-spec name="trials" type="primary" color-attr="choice">
      <attribute name="trial" valuetype="String"/>
      <attribute name="target" valuetype="String"/>
      <attribute name="option_1" valuetype="String"/>
      <attribute name="option_2" valuetype="String"/>
      <attribute name="choice" valuetype="choiceType"/>
    </track-spec>
  </body>
</annotation-spec>

<?xml version="1.0" encoding="ISO-8859-1"?>
<annotation-spec>
  <head>
    <valuetype-def>
      <valueset name="ratingType">
        <value-el>1</value-el>
        <value-el>2</value-el>
        <value-el>3</value-el>
        <value-el>4</value-el>
        <value-el>5</value-el>
        <value-el>6</value-el>
        <value-el>7</value-el>
      </valueset>
    </valuetype-def>
  </head>
  <body>
    <track-spec name="speaker.words" type="primary">
      <attribute name="token" valuetype="String"/>
    </track-spec>
    <track-spec name="trials" type="primary">
      <attribute name="trial" valuetype="String"/>
      <attribute name="target" valuetype="String"/>
      <attribute name="phrase" valuetype="String"/>
      <attribute name="scale" valuetype="ratingType"/>
    </track-spec>
  </body>
</annotation-spec>

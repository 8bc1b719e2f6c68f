<?xml version="1.0" encoding="UTF-8"?>
<annotation-spec>
  <body>
    <track-spec name="speaker.words" type="primary">
      <attribute name="token" valuetype="String"/>
    </track-spec>
    <track-spec name="trials" type="primary">
      <attribute name="trial" valuetype="String"/>
      <attribute name="target" valuetype="String"/>
      <attribute name="phrase" valuetype="String"/>
      <attribute name="clear" valuetype="String"/>
    </track-spec>
  </body>
</annotation-spec>

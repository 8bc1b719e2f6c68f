<?xml version="1.0" encoding="ISO-8859-1"?>
<annotation-spec>
  <body>
    <track-spec name="speaker.words" type="primary">
      <attribute name="token" valuetype="String"/>
    </track-spec>
    <track-spec name="trials" type="primary">
      <attribute name="trial" valuetype="String"/>
      <attribute name="objects" valuetype="String"/>
      <attribute name="phrase" valuetype="String"/>
      <attribute name="choice" valuetype="String"/>
    </track-spec>
  </body>
</annotation-spec>

OPTIONAL MATCH (:Store {name: 'groundgraph'})-[:TELLS]->(channel:Channel {name: $name})
RETURN channel.delivered AS delivered, channel.sent_us AS sent_us

MATCH (:Store {name: 'groundgraph'})-[:TELLS]->(channel:Channel {name: $name})
SET channel.delivered = $delivered, channel.sent_us = coalesce($sent_us, channel.sent_us)

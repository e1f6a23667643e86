MATCH (store:Store {name: 'groundgraph'})
MERGE (store)-[:TELLS]->(channel:Channel {name: $name})
ON CREATE SET channel.delivered = $delivered, channel.sent_us = 0

// A channel holds only how far its announcements have got. Its address and secret stay out of the graph.
MATCH (world:World {name: $world})
MERGE (world)-[:TELLS]->(channel:Channel {name: $name})
ON CREATE SET channel.delivered = $delivered, channel.sent_us = 0

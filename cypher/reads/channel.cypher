// No row where there is no such world, and nulls where it has no such channel.
MATCH (world:World {name: $world})
OPTIONAL MATCH (world)-[:TELLS]->(channel:Channel {name: $name})
RETURN channel.delivered AS delivered, channel.sent_us AS sent_us

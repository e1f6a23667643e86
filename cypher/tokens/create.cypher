MERGE (token:Token {name: $name})
ON CREATE SET token.id = $id, token.sha256 = $sha256, token.may_write = $may_write, token.worlds = $worlds,
  token.rate = $rate, token.created_us = $created_us, token.expires_us = $expires_us
RETURN token.id = $id AS is_new

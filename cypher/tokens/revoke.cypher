MATCH (token:Token {name: $name})
DELETE token
RETURN count(*) AS revoked
